//! The one judgement of a value. Masking, questions, `check` and the push guard all read it, and
//! docs/masking.md has the same table.

use detect::values::strength;
use detect::variables::no_secret::is_no_secret;
use detect::{Discovery, FoundBy, MatchScope};
use rustc_hash::FxHashSet;

use self::Classification::{Doubtful, NoSecret, Sure, Yours};
use crate::authors::Authors;
use crate::registry::Basis;
use crate::tags::{Tag, Tagger};

/// A comment with this text tells `check` that the values on its line are no secret.
pub const EXEMPTION: &str = "pi-child-env:allow";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Classification {
    /// From the environment, a vault, a message, or a file of secrets.
    Yours,
    /// A private key, a vendor's format, or a random value under a credential's name.
    Sure(Basis),
    /// A chosen password, by context alone.
    Doubtful,
    NoSecret,
}

/// What is known of a value.
pub struct Value<'a> {
    pub text: &'a str,
    /// Its tag. All lines of a private key have that of the first.
    pub id: Tag,
    pub names: Vec<&'a str>,
    pub basis: Basis,
    pub scope: MatchScope,
    pub is_from_user: bool,
    /// Whether the registry has taken it for a secret.
    pub is_learned: bool,
}

impl<'a> Value<'a> {
    /// One that showed itself, and is in no registry.
    pub fn of_find(text: &'a str, found: &'a Discovery, tagger: &Tagger) -> Self {
        let key = if let FoundBy::PrivateKey(line) = &found.found_by { &line.key } else { text };
        Self {
            text: key,
            id: tagger.tag_of(key),
            names: vec![&found.label],
            basis: Basis::from(&found.found_by),
            scope: strength::match_scope(text, false),
            is_from_user: false,
            is_learned: false,
        }
    }
}

/// What the user, the project and the conversation have said of values.
#[derive(Clone, Default)]
pub struct Judge {
    /// The tags and names that the user has said are no secret.
    pub never_mask: FxHashSet<String>,
    /// The values of the project's example files, and its own names.
    pub samples: FxHashSet<String>,
    /// The values that the project ships to browsers.
    pub public: FxHashSet<String>,
    /// The values that a comment in a file of secrets exempts from `check`.
    pub exempt: FxHashSet<Tag>,
    pub authors: Authors,
}

impl Judge {
    pub fn classify(&self, value: &Value) -> Classification {
        match value.basis {
            _ if self.is_dismissed(value) => NoSecret,
            _ if value.is_from_user => Yours,
            _ if !value.is_learned && self.is_public(value.text) => NoSecret,
            Basis::PrivateKey | Basis::Format => Sure(value.basis),
            _ if value.scope == MatchScope::Everywhere => Sure(Basis::Context),
            _ => Doubtful,
        }
    }

    pub fn is_public(&self, text: &str) -> bool {
        self.is_sample(text) || self.public.contains(text) || is_no_secret("", text)
    }

    /// Such a text is no secret even in a file of secrets.
    pub fn is_sample(&self, text: &str) -> bool {
        self.samples.contains(text) || self.authors.is_by_model(text)
    }

    /// Whether `never_mask` has a value's tag, or every name under which it is known.
    fn is_dismissed(&self, Value { id, names, .. }: &Value) -> bool {
        !self.never_mask.is_empty()
            && (self.never_mask.contains(&String::from(*id))
                || names.iter().all(|name| self.never_mask.contains(*name)))
    }
}

/// Why files or commits are searched.
#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Check,
    CheckAll,
    Push,
}

/// A secret that a search finds is not reported if this has it already.
#[derive(Clone, Copy, Debug, Eq, Ord, PartialEq, PartialOrd)]
pub enum PassesIfIn {
    Nothing,
    LastCommit,
    ThisRemote,
    AnyRemote,
}

impl Classification {
    /// Whether a search reports it. `was_masked` says that this session has met it.
    pub fn counts_for(self, purpose: Purpose, was_masked: bool) -> Option<PassesIfIn> {
        match (purpose, self) {
            (_, NoSecret) => None,
            (Purpose::CheckAll, _) | (Purpose::Check, Yours) => Some(PassesIfIn::Nothing),
            (Purpose::Check, Sure(Basis::PrivateKey)) => Some(PassesIfIn::LastCommit),
            (Purpose::Push, Yours) => Some(PassesIfIn::ThisRemote),
            (Purpose::Push, Sure(Basis::Context)) => was_masked.then_some(PassesIfIn::AnyRemote),
            (Purpose::Push, Sure(_)) => Some(PassesIfIn::AnyRemote),
            (Purpose::Check, Sure(_)) | (_, Doubtful) => None,
        }
    }
}
