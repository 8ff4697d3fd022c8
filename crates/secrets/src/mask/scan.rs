//! One pass over a text, step by step. `mod.rs` says what each step must keep to.

use detect::discover::Discoveries;
use detect::formats::private_key::is_base64;
use detect::placeholder::{self, Placeholder};
use detect::syntax::quoting;
use detect::values::literal;
use detect::variables::safe_label;
use detect::{Text, discover};

use super::choose::{Match, Subject, choose};
use super::colours::Visible;
use super::index::Hit;
use super::local_passwords::LocalPasswords;
use super::needle::Form;
use super::{Masker, Progress, Replacement, for_model, whole_words};
use crate::classification::{Classification, Value};
use crate::location::{LocationKind, TextLocation};

pub(super) struct Scanned {
    /// The replacements that are certain, as spans of the raw text.
    pub replacements: Vec<Replacement>,
    pub progress: Progress,
}

impl Masker {
    pub(super) fn scan(
        &mut self,
        visible: &Visible,
        from: Progress,
        passwords: &mut LocalPasswords,
        source: &TextLocation,
    ) -> Scanned {
        let text = visible.text();
        let start = from.resume_from;

        // 1. Find the secrets that show themselves, and learn them.
        let discoveries = discover(text, start, self.by_context);
        let mut matches = self.learn_discoveries(text, &discoveries, passwords, source);
        let hold_from = self.learn_for_model(text, start, discoveries.hold_from, source);

        // 2. Find every known secret, those just learned included.
        let (hits, hold_from) = self.search_known(text, start, hold_from, passwords);
        matches.extend(self.matches_of(hits, text, source));

        // 3. Drop what is no secret in this text, and settle what does not depend on more text.
        matches.retain(|found| self.is_to_be_masked(found, text, source));
        let (chosen, mut progress) = choose(matches, from, hold_from);
        progress.resume_from = progress.resume_from.min(discoveries.resume_from).max(start);

        // 4. Write the placeholders.
        let replacements =
            chosen.iter().filter_map(|found| self.replacement(found, visible, source)).collect();
        Scanned { replacements, progress }
    }

    /// In Pi, a text may also hold the end of a private key, or a secret of an earlier session.
    /// Gives the new `hold_from`.
    fn learn_for_model(
        &mut self,
        text: Text,
        start: usize,
        hold_from: usize,
        source: &TextLocation,
    ) -> usize {
        if !self.registry.is_for_model {
            return hold_from;
        }
        let hold_from = hold_from.min(for_model::hold_from(text));
        for_model::learn_key_ends(&mut self.registry, text, start, source);
        for_model::recall(&mut self.registry, text, start..hold_from, source);
        hold_from
    }

    /// Gives the hits, and the new `hold_from`.
    fn search_known(
        &mut self,
        text: Text,
        start: usize,
        hold_from: usize,
        passwords: &LocalPasswords,
    ) -> (Vec<Hit>, usize) {
        self.index_new_secrets();
        let mut found = self.index.search(text, start);
        passwords.search(text, start, &mut found);
        let mut hold_from = hold_from.min(found.hold_from);
        let hits = whole_words::keep(found.hits, text, &mut hold_from);
        (hits, hold_from)
    }

    /// For the model, a hit inside base64 or hex grows to the whole word, so that it can copy that.
    fn matches_of(&mut self, hits: Vec<Hit>, text: Text, source: &TextLocation) -> Vec<Match> {
        let mut matches = Vec::with_capacity(hits.len());
        let mut last_word = 0..0;
        for Hit { span, secret, form } in hits {
            let mut found = Match::new(span, Subject::Known(secret));
            if self.registry.is_for_model && form == Form::Encoded {
                // This gives the part alone a tag too, as stored sessions may have that one.
                self.placeholder(&found, text, source);
                if found.span.start < last_word.start || found.span.end > last_word.end {
                    last_word = for_model::whole_word(text, &found.span);
                }
                found = Match::new(last_word.clone(), found.subject);
            }
            matches.push(found);
        }
        matches
    }

    /// Colour codes that stood inside the secret follow its placeholder.
    fn replacement(
        &mut self,
        found: &Match,
        visible: &Visible,
        source: &TextLocation,
    ) -> Option<Replacement> {
        let mut text = self.placeholder(found, visible.text(), source)?;
        let codes = visible.codes_within(&found.span).map(|code| visible.raw.str(code));
        text.extend(codes.filter(|&code| code != "\0"));
        Some(Replacement { span: visible.raw_span(&found.span), text })
    }

    /// Turns discoveries into matches.
    fn learn_discoveries(
        &mut self,
        text: Text,
        found: &Discoveries,
        passwords: &mut LocalPasswords,
        source: &TextLocation,
    ) -> Vec<Match> {
        let registry = &mut self.registry;
        let mut matches = Vec::new();
        for (found_from, discovery) in &found.secrets {
            let (span, secret) = (discovery.span.clone(), text.str(discovery.span.clone()));
            // A secret that is still buffered is detected again by the next scan.
            if span.start < found.hold_from {
                registry.learn_discovery(secret, discovery, source);
            }
            let value = || Value::of_find(secret, discovery, &registry.tags.tagger);
            let subject = match registry.id_of(secret) {
                Some(id) => {
                    passwords.add(id, &registry.secrets);
                    Subject::Known(id)
                }
                None if registry.judge.classify(&value()) == Classification::NoSecret => continue,
                None => Subject::Unlearned(safe_label(&discovery.label)),
            };
            matches.push(Match { span, subject, found_from: *found_from });
        }
        // Any other label could be a secret that only looks like a placeholder.
        let is_ours = |it: &&Placeholder| registry.labels.contains(text.str(it.label.clone()));
        let ours = found.placeholders.iter().filter(is_ours);
        matches.extend(ours.map(|it| Match::new(it.span.clone(), Subject::Placeholder)));
        matches
    }

    /// Whether a match is to be masked in this text.
    fn is_to_be_masked(&self, found: &Match, text: Text, source: &TextLocation) -> bool {
        let Subject::Known(id) = found.subject else { return true };
        let Some(secret) = self.registry.secrets.get(id) else { return true };
        // A project is not trusted, so it must not erase words of the user's instructions.
        let is_in_instructions = source.kind == LocationKind::Message
            && !secret.may_mask_instructions()
            && !literal::is_one_random_word(text.str(found.span.clone()));
        let goes_on = text.after(found.span.end).first().is_some_and(|&byte| is_base64(byte));
        let is_in_public_key = secret.is_public_line && goes_on;
        !is_in_instructions
            && !is_in_public_key
            && self.registry.classify(secret) != Classification::NoSecret
    }

    fn placeholder(&mut self, found: &Match, text: Text, source: &TextLocation) -> Option<String> {
        let Match { span, subject, .. } = found;
        let (label, id) = match subject {
            Subject::Placeholder => return None,
            Subject::Known(id) => (self.registry.secrets.get(*id)?.label.clone(), Some(*id)),
            Subject::Unlearned(label) => (label.clone(), None),
        };
        let tag = self.registry.is_for_model.then(|| {
            let tags = &mut self.registry.tags;
            // A match in UTF-16 has NULs, which must not be restored with the secret.
            let replaced = String::from_utf8_lossy(text.get(span.clone())).replace('\0', "");
            let tag = tags.remember(&replaced, &label, id);
            let before = || String::from_utf8_lossy(text.line_before(span.start));
            tags.note_value(tag, || quoting::value_of(&source.place, &before(), &replaced));
            tag.into()
        });
        Some(placeholder::format(&label, tag))
    }
}
