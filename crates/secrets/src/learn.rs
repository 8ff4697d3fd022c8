//! What the registry learns from each kind of source.

use detect::context::{is_secret_file, prose};
use detect::formats::token;
use detect::names::words::{is_among, last_word, words};
use detect::syntax::url;
use detect::values::{literal, strength};
use detect::variables::{no_secret, random_value};
use detect::{Discovery, FoundBy, MatchScope, Span, Text, discover};
use rustc_hash::FxHashSet;

use super::classification::EXEMPTION;
use super::entries::{self, Entry};
use super::env_values::Variables;
use super::files::{self, FileKind};
use super::location::{Location, LocationKind, TextLocation};
use super::parts::{self, Part};
use super::registry::{Basis, DECLARED, Evidence, FROM_SOURCE, Registry};
use crate::{NotCovered, Result};

const NAME_WORDS: &[&str] = &["DATABASE", "DB", "NAME", "USER", "USERNAME"];
/// Maximum number of bytes between a value and the comment that exempts it.
const MAX_COMMENT_DISTANCE: usize = 1024;

impl Registry {
    /// Learns what is secret in a variable. Says whether that was anything.
    pub fn learn_variable(&mut self, kind: LocationKind, name: &str, value: &str) -> Result<bool> {
        let (parts, evidence) = match kind {
            LocationKind::Caller => (parts::of_declared(value), DECLARED),
            LocationKind::Typed | LocationKind::Command => (parts::of_typed(value), DECLARED),
            _ => (self.parts_in(kind, Some(name), value, |_| false), FROM_SOURCE),
        };
        let location = Location { kind, name: name.into(), place: String::new() };
        let has_parts = !parts.is_empty();
        // One part that is over a limit must not keep the others from being learned.
        let mut outcome = Ok(());
        for part in parts {
            outcome = outcome.and(self.add(part, evidence, location.clone()));
        }
        outcome.map(|()| has_parts)
    }

    /// Returns the secrets in a setting, without samples and references. `is_literal` identifies
    /// a text that only resembles a reference.
    fn parts_in(
        &mut self,
        kind: LocationKind,
        name: Option<&str>,
        value: &str,
        is_literal: impl Fn(&str) -> bool,
    ) -> Vec<Part> {
        // Its format or another name must not make a secret of what the project gives to browsers.
        if name.is_some_and(|name| no_secret::is_for_browsers(name, value)) {
            let keys = token::in_value("", value).into_iter().filter_map(|span| value.get(span));
            self.judge.public.extend(keys.chain([value]).map(String::from));
        }
        let mut parts = parts::of_variable(name, value);
        // People do choose `Password123!`. A project's file has it from a manual.
        let is_chosen = |text: &str| {
            let kinds = [char::is_uppercase, char::is_lowercase, char::is_numeric];
            kind == LocationKind::Environment && kinds.iter().all(|kind| text.contains(*kind))
        };
        let is_harmless = |part: &Part| {
            (is_sample(&part.text, name.unwrap_or_default()) && !is_chosen(&part.text))
                // No loader expands a reference in the environment.
                || (kind != LocationKind::Environment && literal::is_reference(&part.text) && !is_literal(&part.text))
                || url::names_its_owner(value, &part.text)
        };
        parts.retain(|part| part.key.is_some() || !is_harmless(part));
        parts
    }

    /// Takes note of the values in an example file, which are no secrets of the project. A random
    /// one may be a copy of the real one, so it counts only once it has been published.
    pub fn learn_example(&mut self, path: &str, text: &str, is_published: bool) {
        let mut values = Vec::new();
        for entry in read_entries(path, text) {
            let parts = parts::of_variable(entry.name.as_deref(), &entry.value);
            values.extend(parts.into_iter().map(|part| part.text));
            values.extend(list_random_items(&entry).map(String::from));
        }
        let by_context = discover(Text::whole(text), 0, true).secrets.into_iter();
        let by_context =
            by_context.filter(|(_, it)| matches!(it.found_by, FoundBy::Context | FoundBy::Login));
        values.extend(by_context.filter_map(|(_, it)| text.get(it.span)).map(String::from));
        self.judge.samples.extend(values.into_iter().filter(|value| {
            // People do publish a real key in an example by mistake.
            !is_in_vendor_format(value)
                && (is_published || strength::match_scope(value, true) < MatchScope::Everywhere)
        }));
    }

    /// Learns all that it can from a file. An error names one thing that is not covered.
    pub fn learn_file(&mut self, file: &TextLocation, text: &str) -> Result<()> {
        let (kind, path) = (file.kind, &*file.place);
        let entries = match files::kind_of(path.as_ref()).filter(|_| kind != LocationKind::PiFile) {
            Some(FileKind::Value) if !is_secret_file(text.trim()) => return Ok(()),
            Some(FileKind::Value) => vec![entries::of_whole(path, text)],
            Some(FileKind::Holder) => Vec::new(),
            _ => read_entries(path, text),
        };
        let mut outcome = Ok(());
        if entries.is_empty() && entries::should_have_entries(path, text) {
            outcome = Err(NotCovered("it has no NAME=value line".into()));
        }
        self.learn_project_names(path, &entries);

        let variables = Variables::new(&entries);
        let is_env_file = files::kind_of(path.as_ref()) == Some(FileKind::Env);
        for Entry { label, name, value, is_exempt, is_single_quoted } in &entries {
            let is_literal =
                |text: &str| is_env_file && variables.is_literal(text, *is_single_quoted);
            for part in self.parts_in(kind, name.as_deref(), value, is_literal) {
                // Bytes that are not UTF-8 do no harm in a comment. In a secret they would not match.
                if part.text.contains(char::REPLACEMENT_CHARACTER) {
                    outcome = Err(NotCovered("one of its secrets is not UTF-8 text".into()));
                }
                if *is_exempt {
                    self.judge.exempt.insert(self.tags.tagger.tag_of(&part.text));
                }
                let is_sample =
                    self.may_be_excused(kind, &part.text) && self.judge.is_sample(&part.text);
                if !is_sample {
                    outcome = outcome.and(self.add(part, FROM_SOURCE, file.under(label)));
                }
            }
        }
        for (_, found) in discover(Text::whole(text), 0, true).secrets {
            let secret = text.get(found.span.clone()).unwrap_or_default();
            outcome = outcome.and(self.add_discovery(secret, &found, file));
        }
        outcome
    }

    /// Registers the secrets that the context rules detect in a configuration file.
    pub fn learn_config_file(&mut self, file: &TextLocation, text: &str) -> Result<()> {
        self.learn_project_names(&file.place, &entries::of(&file.place, text));
        let mut result = Ok(());
        for (_, detection) in discover(Text::whole(text), 0, true).secrets {
            let Span { start, end } = detection.span;
            let secret = text.get(start..end).unwrap_or_default();
            // A project is not trusted, so it must not cause ordinary words to be masked elsewhere.
            if literal::is_words(secret) {
                continue;
            }
            let following = text.get(end..text.floor_char_boundary(end + MAX_COMMENT_DISTANCE));
            if following.and_then(|it| it.lines().next()).is_some_and(|it| it.contains(EXEMPTION)) {
                self.judge.exempt.insert(self.tags.tagger.tag_of(secret));
            }
            result = result.and(self.add_discovery(secret, &detection, file));
        }
        result
    }

    /// Returns an entry for each random value in a `.env` that `learn_file` did not register,
    /// unless the file also gives it to a variable that holds an identifier or a public value.
    pub fn list_random_values(&self, path: &str, text: &str) -> Vec<Entry> {
        let entries = read_entries(path, text);
        let public = entries.iter().filter(|it| random_value::is_public(&it.label, &it.value));
        let public = FxHashSet::from_iter(public.map(|entry| &*entry.value));
        let is_new = |value: &&str| {
            self.id_of(value).is_none() && !public.contains(value) && !self.judge.is_public(value)
        };
        let mut values = Vec::new();
        for entry in &entries {
            let Entry { label, is_exempt, .. } = entry;
            values.extend(list_random_items(entry).filter(is_new).map(|value| Entry {
                label: label.clone(),
                value: value.into(),
                is_exempt: *is_exempt,
                ..Entry::default()
            }));
        }
        values
    }

    /// Registers the values of `list_random_values`. The caller has verified that `file` is private.
    pub fn learn_random_values(&mut self, file: &TextLocation, text: &str) -> Result<()> {
        let mut result = Ok(());
        for Entry { label, value, is_exempt, .. } in self.list_random_values(&file.place, text) {
            if is_exempt {
                self.judge.exempt.insert(self.tags.tagger.tag_of(&value));
            }
            result = result.and(self.add(Part::new(&value), FROM_SOURCE, file.under(&label)));
        }
        result
    }

    /// A local password is often just the name of the user, the database or the project.
    fn learn_project_names(&mut self, path: &str, entries: &[Entry]) {
        let naming = entries.iter().filter(|entry| is_among(last_word(&entry.label), NAME_WORDS));
        let names = naming.map(|entry| &*entry.value).chain(path.split(['/', '\\']));
        let plain = names.filter(|name| name.len() < 16 && !literal::is_random_password(name));
        self.judge.samples.extend(plain.map(String::from));
    }

    /// Learns the secrets that only the sentences of a user's message give away.
    pub fn learn_message(&mut self, message: &str) {
        // These come first, since a format or a name makes a better label.
        let discovered = discover(Text::whole(message), 0, true).secrets;
        let mut in_prose = prose::find(message);
        in_prose.retain(|word| {
            let next = discovered.partition_point(|(_, found)| found.span.start < word.span.start);
            discovered.get(next).is_none_or(|(_, found)| found.span.start >= word.span.end)
        });
        for found in discovered.into_iter().map(|(_, found)| found).chain(in_prose) {
            let secret = message.get(found.span.clone()).unwrap_or_default();
            self.learn_discovery(secret, &found, &TextLocation::USERS_MESSAGE);
        }
    }

    /// Learns a secret that showed itself in output, so that a later bare copy is masked too.
    pub fn learn_discovery(&mut self, text: &str, found: &Discovery, from: &TextLocation) {
        if self.add_discovery(text, found, from).is_err() {
            let (kib, of) = (from.kind.budget().bytes >> 10, from.kind.budget().of);
            self.tell_once(format!(
                "there are over {kib} KiB of secrets in {of}. Each further one is masked where its \
                 format or context shows it, but a piece, an encoding or a bare copy of it may not be"
            ));
        }
    }

    /// Takes each text of the conversation in order, to learn which words the model made up.
    pub fn learn_author(&mut self, text: &str, is_by_model: bool) {
        self.judge.authors.note(text, is_by_model);
        if !is_by_model {
            return;
        }
        for (_, found) in discover(Text::whole(text), 0, true).secrets {
            self.judge.authors.note_exactly(text.get(found.span).unwrap_or_default(), true);
        }
        for entry in entries::of(".env", text) {
            self.judge.authors.note_exactly(entry.value.trim(), true);
        }
    }

    /// Whether a sample or a public value can make a text no secret. The user's own always is one.
    fn may_be_excused(&self, kind: LocationKind, text: &str) -> bool {
        !kind.needs_consent() && self.id_of(text).is_none()
    }

    fn add_discovery(&mut self, text: &str, found: &Discovery, from: &TextLocation) -> Result<()> {
        let (kind, location) = (from.kind, from.under(&found.label));
        let is_vouched_for = found.found_by != FoundBy::Context
            || !kind.is_passing_text()
            || location.is_users_message();
        // A file's scanner has already added what it read, under the setting's own name.
        let known = self.id_of(text).and_then(|id| self.secrets.get(id));
        let is_known_here = known.is_some_and(|secret| {
            let is_in_file = secret.locations.iter().any(|location| location.place == from.place);
            let adds_nothing = secret.scope > MatchScope::InPlace || !is_vouched_for;
            (kind.is_passing_text() || is_in_file) && adds_nothing
        });
        if is_known_here || (self.may_be_excused(kind, text) && self.judge.is_public(text)) {
            return Ok(());
        }
        let parts = match &found.found_by {
            FoundBy::PrivateKey(line) => Vec::from_iter(Part::of_key(text, line.clone())),
            _ => parts::of_discovered(text, is_vouched_for),
        };
        let evidence = Evidence { basis: Basis::from(&found.found_by), rule: found.rule };
        parts.into_iter().try_for_each(|part| self.add(part, evidence, location.clone()))
    }
}

/// Returns the entries of a file. For a `.env`, they include the results of interpolation.
fn read_entries(path: &str, text: &str) -> Vec<Entry> {
    let mut entries = entries::of(path, text);
    if matches!(files::kind_of(path.as_ref()), Some(FileKind::Env | FileKind::Example)) {
        entries.extend(Variables::new(&entries).expand_references(&entries));
    }
    entries
}

fn list_random_items(entry: &Entry) -> impl Iterator<Item = &str> {
    let spans = random_value::find_secrets(&entry.label, &entry.value);
    spans.into_iter().filter_map(|span| entry.value.get(span))
}

fn is_in_vendor_format(text: &str) -> bool {
    matches!(token::at(Text::whole(text), 0), Ok(Some(_)))
}

/// Whether a file's value only stands in for a secret, as `your-openai-key` does for `OPENAI_KEY`.
fn is_sample(value: &str, name: &str) -> bool {
    let name_words = words(name).map(|(_, word)| word.to_lowercase()).filter(|word| word.len() > 2);
    let generic = name_words.fold(value.to_lowercase(), |text, word| text.replace(&word, "key"));
    literal::is_default(value) || literal::is_default(&generic)
}
