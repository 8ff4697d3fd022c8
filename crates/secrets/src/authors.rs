//! Who wrote a text first. What the model made up itself is no secret from it.

use std::hash::{BuildHasher, RandomState};

use detect::{Level, pieces};
use rustc_hash::FxHashMap;

/// Past this many, nothing more counts as the model's own, and so more is masked.
const MAX_RUNS: usize = 1 << 20;

/// Only hashes are kept, as the runs of other authors may be secrets that we did not find.
#[derive(Clone, Default)]
pub struct Authors {
    hasher: RandomState,
    model_was_first: FxHashMap<u64, bool>,
}

fn random_runs(text: &str) -> impl Iterator<Item = &str> {
    let runs = pieces(text, |byte| byte.is_ascii_alphanumeric()).map(|(_, run)| run);
    runs.filter(|run| run.len() >= 8 && Level::UNREADABLE.is_met_by(run))
}

impl Authors {
    /// Takes each text of a conversation, in order.
    pub fn note(&mut self, text: &str, is_by_model: bool) {
        random_runs(text).for_each(|run| self.note_exactly(run, is_by_model));
    }

    /// For a value that has no random run, such as a weak password.
    pub fn note_exactly(&mut self, text: &str, is_by_model: bool) {
        if self.model_was_first.len() < MAX_RUNS {
            self.model_was_first.entry(self.hasher.hash_one(text)).or_insert(is_by_model);
        }
    }

    pub fn is_by_model(&self, text: &str) -> bool {
        if self.model_was_first.is_empty() {
            return false;
        }
        let was_first = |run| self.model_was_first.get(&self.hasher.hash_one(run)) == Some(&true);
        let mut runs = random_runs(text).peekable();
        if runs.peek().is_none() {
            return was_first(text);
        }
        runs.all(was_first)
    }
}
