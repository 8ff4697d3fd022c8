//! Finds the secrets in a text whose classification counts for a purpose, and learns nothing. Several
//! threads can share one.

use detect::discover::private_keys;
use detect::variables::safe_label;
use detect::{FoundBy, Span, Text, discover};

use super::colours::Visible;
use super::for_model::forgotten_words;
use super::index::Index;
use super::{Masker, forms, whole_words};
use crate::classification::{Judge, PassesIfIn, Purpose, Value};
use crate::parts::Part;
use crate::registry::Basis;
use crate::tags::{Tag, Tagger};

pub struct Finder {
    pub purpose: Purpose,
    index: Index,
    /// For each secret of the index: what is reported of it, if anything.
    secrets: Vec<Option<Found>>,
    judge: Judge,
    tagger: Tagger,
}

/// A secret, without its text or its place.
#[derive(Clone, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Found {
    pub name: String,
    pub rule: &'static str,
    pub id: Tag,
    pub passes_if_in: PassesIfIn,
    pub is_private_key: bool,
}

impl Masker {
    pub fn finder(&mut self, purpose: Purpose) -> Finder {
        self.index_new_secrets();
        let registry = &self.registry;
        let (judge, tagger) = (registry.judge.clone(), registry.tags.tagger.clone());
        let index = self.index.clone();
        let mut finder = Finder { purpose, index, secrets: Vec::new(), judge, tagger };
        let mut signatures = Vec::new();
        for secret in &registry.secrets {
            let reported = finder.reported(&secret.value(), secret.rule, true);
            let found = reported.filter(|_| !secret.is_public_line);
            match signature_of(&secret.text) {
                Some(signature) => {
                    finder.secrets.push(None);
                    signatures.push((found, Part::new(signature)));
                }
                None => finder.secrets.push(found),
            }
        }
        // Each signature is a secret of its own, after those of the registry.
        for (found, part) in signatures {
            for needle in forms::needles(&part, false) {
                finder.index.add(needle, finder.secrets.len());
            }
            finder.secrets.push(found);
        }
        finder.index.sort();
        finder
    }
}

/// Of a JSON Web Token only this is looked for, as other tokens have much the same claims.
fn signature_of(text: &str) -> Option<&str> {
    let (_, signature) = text.strip_prefix("eyJ")?.rsplit_once('.')?;
    Some(signature).filter(|signature| signature.len() >= 20)
}

impl Finder {
    /// The names of the user's own secrets that it looks for.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        let wanted = self.secrets.iter().flatten();
        wanted
            .filter(|found| found.passes_if_in != PassesIfIn::LastCommit)
            .map(|found| &*found.name)
    }

    /// Each secret with its place, in order.
    pub fn find(&self, bytes: &[u8]) -> Vec<(usize, Found)> {
        let visible = Visible::of(Text { bytes, is_complete: true }, 0);
        let text = visible.text();
        let mut known = whole_words::keep(self.index.search(text, 0).hits, text, &mut 0);
        known.sort_by_key(|hit| hit.span.start);
        let mut finds: Vec<(usize, Found)> = Vec::new();
        let mut add = |span: &Span, found: Option<Found>| {
            if let Some(found) = found {
                finds.push((span.start, found));
            }
        };
        for hit in &known {
            add(&hit.span, self.secrets.get(hit.secret).cloned().flatten());
        }

        let shown = match self.purpose {
            Purpose::Check => private_keys(text),
            _ => discover(text, 0, self.purpose == Purpose::CheckAll).secrets,
        };
        for (_, found) in shown {
            // A known value has been judged above, even if it is no secret. But a token that only
            // shares its claims with a known one has not.
            let before = known.partition_point(|hit| hit.span.start < found.span.end);
            let last = before.checked_sub(1).and_then(|last| known.get(last));
            let is_known = last.is_some_and(|hit| hit.span.end >= found.span.end);
            let is_public_line =
                matches!(&found.found_by, FoundBy::PrivateKey(line) if line.private.is_empty());
            let value = Value::of_find(text.str(found.span.clone()), &found, &self.tagger);
            if !is_known && !is_public_line {
                add(&found.span, self.reported(&value, found.rule, false));
            }
        }
        // These were masked before a restart, and have not been met since.
        for (word, found, is_from_user) in forgotten_words(text.bytes, &self.tagger) {
            let value = Value { is_from_user, ..Value::of_find(word, &found, &self.tagger) };
            add(&found.span, self.reported(&value, found.rule, true));
        }
        let is_exempt = |id| self.purpose != Purpose::Push && self.judge.exempt.contains(&id);
        finds.retain(|(_, found)| !is_exempt(found.id));
        finds.sort();
        finds.into_iter().map(|(start, found)| (visible.raw_offset(start), found)).collect()
    }

    /// What is reported of a value, if it counts.
    fn reported(&self, value: &Value, rule: &'static str, was_masked: bool) -> Option<Found> {
        let passes_if_in = self.judge.classify(value).counts_for(self.purpose, was_masked)?;
        let (name, id) = (safe_label(value.names.first()?), value.id);
        Some(Found {
            name,
            rule,
            id,
            passes_if_in,
            is_private_key: value.basis == Basis::PrivateKey,
        })
    }
}
