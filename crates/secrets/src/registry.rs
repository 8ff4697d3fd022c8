//! The registry: each known secret with its label and locations, and what each tag stands for.
//!
//! It lives in memory only. After a restart it holds what its sources still hold.

use detect::variables::safe_label;
use detect::{FoundBy, MatchScope};
use rustc_hash::{FxHashMap, FxHashSet};

use super::classification::{Classification, Judge, Value};
use super::location::{Budget, Location, LocationKind};
use super::parts::Part;
use super::tags::{Key, Remembered, Tag, Tags};
use crate::{NotCovered, Result};

const MAX_SECRET: usize = 64 << 10;
/// Past its budget, a source may add this much more. Those secrets match only as a whole.
const OVERFLOW: usize = 1 << 20;
/// A value may stand in very many of a project's files, and a few of them say enough.
const MAX_PROJECT_LOCATIONS: usize = 16;

/// What shows a value to be a secret.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Basis {
    Source,
    PrivateKey,
    Format,
    Context,
}

impl From<&FoundBy> for Basis {
    fn from(found_by: &FoundBy) -> Self {
        match found_by {
            FoundBy::PrivateKey(_) => Self::PrivateKey,
            FoundBy::Format => Self::Format,
            FoundBy::Login | FoundBy::Context => Self::Context,
        }
    }
}

/// Why a value is taken for a secret.
#[derive(Clone, Copy)]
pub struct Evidence {
    pub basis: Basis,
    /// The id of the rule that found it.
    pub rule: &'static str,
}

pub const FROM_SOURCE: Evidence = Evidence { basis: Basis::Source, rule: "source" };
pub const DECLARED: Evidence = Evidence { basis: Basis::Source, rule: "declared" };

pub struct Secret {
    pub text: String,
    /// See [`Value::id`].
    pub id: Tag,
    pub label: String,
    pub basis: Basis,
    pub rule: &'static str,
    pub locations: Vec<Location>,
    /// See [`Part::is_public_line`].
    pub is_public_line: bool,
    pub scope: MatchScope,
    /// Whether the model has had it written to a file. That file is then no location of it.
    is_placed: bool,
    /// The name that such a file gives it.
    pub placed_as: Option<String>,
}

#[derive(Default)]
pub struct Registry {
    /// A secret's index is its place in this list.
    pub secrets: Vec<Secret>,
    ids: FxHashMap<String, usize>,
    pub labels: FxHashSet<String>,
    /// What the matcher has yet to take in.
    pub unindexed: Vec<(usize, Part)>,
    spent: FxHashMap<Budget, usize>,
    /// A model goes on to use its placeholders, which therefore have tags.
    pub is_for_model: bool,
    pub tags: Tags,
    pub judge: Judge,
    /// What the user should be told, each thing once.
    pub notices: Vec<String>,
    told: FxHashSet<String>,
}

impl Registry {
    pub fn for_model(key: &Key) -> Self {
        Self { is_for_model: true, tags: Tags::new(key), ..Self::default() }
    }

    pub fn id_of(&self, text: &str) -> Option<usize> {
        self.ids.get(text).copied()
    }

    /// Adds a secret, or one more location of a known one. An error says what is not covered.
    pub fn add(&mut self, mut part: Part, evidence: Evidence, location: Location) -> Result<()> {
        if let Some(id) = self.id_of(&part.text)
            && let Some(secret) = self.secrets.get_mut(id)
        {
            secret.add_location(location);
            // A secret's mask reaches as far as the best of what is known of it.
            if secret.scope < part.scope {
                secret.scope = part.scope;
                self.unindexed.push((id, part));
            }
            return Ok(());
        }
        let label = safe_label(&location.name);
        let budget = location.kind.budget();
        let over_limit = |consequence: &str| {
            let (one, all, of) = (MAX_SECRET >> 10, budget.bytes >> 10, budget.of);
            let limit = format!("{one} KiB for a secret, or of {all} KiB for all from {of}");
            NotCovered(format!("{label} is over the limit of {limit}{consequence}"))
        };
        let spent = self.spent.entry(budget).or_default();
        if part.text.len() > MAX_SECRET || *spent + part.text.len() > budget.bytes + OVERFLOW {
            return Err(over_limit(", so it is masked only where its format or context shows it"));
        }
        *spent += part.text.len();
        let mut outcome = Ok(());
        if *spent > budget.bytes {
            outcome = Err(over_limit(", so its pieces and encodings are not masked"));
            part = Part { random: Vec::new(), is_phrase: false, ..part };
        }

        let id = self.secrets.len();
        if self.is_for_model {
            self.tags.remember(&part.text, &label, Some(id));
        }
        self.ids.insert(part.text.clone(), id);
        self.labels.insert(label.clone());
        self.secrets.push(Secret {
            text: part.text.clone(),
            id: self.tags.tagger.tag_of(part.key.as_ref().unwrap_or(&part.text)),
            label,
            basis: if part.key.is_some() { Basis::PrivateKey } else { evidence.basis },
            rule: evidence.rule,
            locations: vec![location],
            is_public_line: part.is_public_line,
            scope: part.scope,
            is_placed: false,
            placed_as: None,
        });
        if part.scope > MatchScope::InPlace {
            self.unindexed.push((id, part));
        }
        outcome
    }

    /// Gives a tag to another spelling of what a tag stands for, and masks that spelling from now on.
    pub fn respell(&mut self, tag: Tag, text: &str) -> Option<Tag> {
        let tags = &mut self.tags;
        let Remembered { text: old, label, secret, value } = tags.get(tag)?.clone();
        let new = tags.remember(text, &label, secret);
        tags.note_value(new, || value.unwrap_or(old));
        let scope = secret.and_then(|id| self.secrets.get(id)).map(|secret| secret.scope);
        let part = Part { scope: scope.unwrap_or_default(), ..Part::whole(text) };
        if let Some(id) = secret {
            self.unindexed.push((id, part));
        }
        Some(new)
    }

    pub fn mark_placed(&mut self, id: usize) {
        let Some(secret) = self.secrets.get_mut(id) else { return };
        secret.is_placed = true;
        // Nothing may show it to be a password in its new place.
        if secret.scope == MatchScope::InPlace {
            let part = Part::new(&secret.text);
            secret.scope = part.scope;
            self.unindexed.push((id, part));
        }
    }

    pub fn classify(&self, secret: &Secret) -> Classification {
        self.judge.classify(&secret.value())
    }

    pub fn tell_once(&mut self, notice: String) {
        if self.told.insert(notice.clone()) {
            self.notices.push(notice);
        }
    }
}

impl Secret {
    pub fn value(&self) -> Value<'_> {
        let &Self { ref text, id, basis, scope, .. } = self;
        let is_kept = self.locations.iter().any(|it| it.kind == LocationKind::ProjectFile);
        let is_from_user = is_kept || self.placed_as.is_some() || self.may_mask_instructions();
        let names = self.locations.iter().map(|location| &*location.name).collect();
        Value { text, id, names, basis, scope, is_from_user, is_learned: true }
    }

    /// Whether it comes from the user. A project or an output could plant any words as a secret.
    pub fn may_mask_instructions(&self) -> bool {
        self.locations.iter().any(|it| it.kind.needs_consent() || it.is_users_message())
    }

    /// A secret that shows up in output again has not come from there, so that adds nothing.
    fn add_location(&mut self, location: Location) {
        let counts = location.kind.needs_consent()
            || (!location.kind.is_passing_text()
                && !self.is_placed
                && self.locations.len() < MAX_PROJECT_LOCATIONS);
        if counts && !self.locations.contains(&location) {
            self.locations.push(location);
        } else if self.is_placed && location.kind == LocationKind::ProjectFile {
            self.placed_as.get_or_insert(location.name);
        }
    }
}

#[cfg(test)]
mod tests {
    use detect::testing::Random;

    use super::*;
    use crate::location::LocationKind::{Environment, Output, ProjectFile};

    fn add(registry: &mut Registry, text: &str, kind: LocationKind, place: &str) -> Result<()> {
        registry.add(
            Part::new(text),
            FROM_SOURCE,
            Location { kind, name: "A".into(), place: place.into() },
        )
    }

    #[test]
    fn a_secret_gains_a_location_only_where_it_is_kept() {
        let (mut registry, text) = (Registry::default(), Random(1).fill("{base62:30}"));
        for (kind, place) in
            [(ProjectFile, "a"), (ProjectFile, "a"), (Output, "bash"), (ProjectFile, "b")]
        {
            add(&mut registry, &text, kind, place).unwrap();
        }
        // A file that the model put it in must not make it the project's.
        registry.mark_placed(0);
        add(&mut registry, &text, ProjectFile, "c").unwrap();
        assert!(!registry.secrets[0].locations.iter().any(|it| it.kind.needs_consent()));
        add(&mut registry, &text, Environment, "").unwrap();
        let places: Vec<_> = registry.secrets[0].locations.iter().map(|at| &at.place).collect();
        assert_eq!(places, ["a", "b", ""]);
        assert!(
            registry.secrets.len() == 1
                && registry.secrets[0].locations.iter().any(|it| it.kind.needs_consent())
        );
    }

    #[test]
    fn one_source_cannot_use_up_the_budget_of_another() {
        let (mut registry, mut random) = (Registry::default(), Random(2));
        let mut add_large = |kind| add(&mut registry, &random.fill("{base62:60000}"), kind, "");
        assert_eq!(add_large(Output), Ok(()));
        assert!(add_large(Output).unwrap_err().0.ends_with("pieces and encodings are not masked"));
        assert_eq!(add_large(Environment), Ok(()));
    }

    #[test]
    fn never_mask_takes_a_tag_or_every_name() {
        let mut registry = Registry::for_model(&[7; 16]);
        let mut random = Random(4);
        let texts = ["{base62:30}"; 3].map(|text| random.fill(text));
        for (index, name) in [(0, "B_KEY"), (1, "A_KEY"), (2, "A_KEY"), (2, "B_KEY")] {
            registry.learn_variable(Environment, name, &texts[index]).unwrap();
        }
        let tag = registry.tags.tagger.tag_of(&texts[0]).into();
        registry.judge.never_mask = [tag, "A_KEY".into()].into_iter().collect();
        let classifications =
            Vec::from_iter(registry.secrets.iter().map(|it| registry.classify(it)));
        assert_eq!(
            classifications,
            [Classification::NoSecret, Classification::NoSecret, Classification::Yours]
        );
    }

    #[test]
    fn any_text_can_be_read_as_a_file_of_secrets() {
        let mut random = Random(3);
        for run in 0..3000 {
            let text = random.of("\"'`\\:=,#[]{} \n\rKEYpass19", 60).replace('9', "é");
            let place = [".env", "a.json", "a.key"][run % 3].into();
            let file = crate::location::TextLocation { kind: ProjectFile, place };
            let outcome = Registry::default().learn_file(&file, &text);
            assert!(outcome.is_ok() || outcome.unwrap_err().0.contains("no NAME=value"));
        }
    }
}
