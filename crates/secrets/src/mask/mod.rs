//! Replaces secrets in a text with placeholders: those that the registry knows, and those that show
//! themselves in the text.
//!
//! # Design
//!
//! A whole text and a stream go through the same function, `scan` in `scan.rs`. It works on the
//! *visible* text, which `colours.rs` makes by taking out a terminal's colour codes. `forms.rs` turns
//! each known secret into the byte strings to look for, such as its base64, and `index.rs` searches
//! for all of those at once. What the `detect` crate finds in the text is learned, and is from then
//! on a known secret too.
//!
//! # What a stream may release
//!
//! **A byte is released only when no text that may follow could make it part of a secret.** Any way
//! to cut a text into chunks therefore gives the same result as the whole text, and the seeded tests
//! in `tests.rs` check just that.
//!
//! To keep this, each step that searches also reports `hold_from`: the first byte about which it
//! cannot be sure yet. `scan` takes the least of these, and settles nothing that starts at or after
//! it. A new step must do the same. For a complete text, `hold_from` is the text's end.
//!
//! There are two exceptions. `unfinished.rs` shows a prompt that waits for an answer. And a bare copy
//! of a secret that only later text identifies is masked only if it has not been released by then.

mod byte_stream;
mod choose;
mod colours;
mod dumps;
mod escapes;
pub mod finder;
mod for_model;
mod forms;
mod index;
mod local_passwords;
mod needle;
mod scan;
pub mod stream;
mod suffixes;
mod unfinished;
mod whole_words;

use std::collections::BTreeSet;

use detect::values::literal;
use detect::{Span, Text};

use self::colours::Visible;
use self::index::Index;
use self::local_passwords::LocalPasswords;
use crate::classification::Classification;
use crate::location::TextLocation;
use crate::registry::{Basis, Registry};

pub struct Masker {
    pub registry: Registry,
    index: Index,
    by_context: bool,
}

#[derive(Debug, PartialEq)]
pub struct Replacement {
    pub span: Span,
    /// The placeholder, and then any colour codes that stood inside the secret.
    pub text: String,
}

/// How far the masking of a text has come, in visible bytes.
#[derive(Clone, Copy, Default)]
struct Progress {
    /// The bytes before this have been passed on or replaced.
    settled: usize,
    /// Where the next search starts. The bytes before this only say what precedes a secret.
    resume_from: usize,
}

impl Masker {
    pub fn new(registry: Registry, by_context: bool) -> Self {
        Self { registry, index: Index::default(), by_context }
    }

    /// What to replace in a whole text, in order.
    pub fn find(&mut self, bytes: &[u8], source: &TextLocation) -> Vec<Replacement> {
        let raw = Text { bytes, is_complete: true };
        let is_for_model = self.registry.is_for_model;
        let visible = if is_for_model { Visible::of_tool_output(raw) } else { Visible::of(raw, 0) };
        self.scan(&visible, Progress::default(), &mut LocalPasswords::default(), source)
            .replacements
    }

    /// The ids of the known secrets of which a text holds the whole, a piece or an encoding.
    pub fn secrets_in(&mut self, text: &str) -> BTreeSet<usize> {
        self.index_new_secrets();
        self.index.search(Text::whole(text), 0).hits.iter().map(|hit| hit.secret).collect()
    }

    /// Whether a secret has been learned after the first `known` ones that is no copy of those:
    /// neither a piece of one, nor an encoding.
    pub fn has_secret_beyond(&mut self, known: usize) -> bool {
        self.index_new_secrets();
        self.registry.secrets.iter().skip(known).any(|secret| {
            let mut rest = secret.text.clone().into_bytes();
            let hits = self.index.search(Text::whole(&secret.text), 0).hits;
            for hit in hits.into_iter().filter(|hit| hit.secret < known) {
                rest.get_mut(hit.span).unwrap_or_default().fill(b' ');
            }
            let is_copy = rest != secret.text.as_bytes()
                && !literal::is_random(&String::from_utf8_lossy(&rest));
            !is_copy && self.registry.classify(secret) != Classification::NoSecret
        })
    }

    fn index_new_secrets(&mut self) {
        for (id, part) in std::mem::take(&mut self.registry.unindexed) {
            let is_as_written =
                self.registry.secrets.get(id).is_some_and(|secret| secret.basis == Basis::Context);
            forms::needles(&part, is_as_written).for_each(|needle| self.index.add(needle, id));
        }
        self.index.sort();
    }
}

#[cfg(test)]
mod tests;
