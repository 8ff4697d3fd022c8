//! What a tag stands for, and what may be said of each secret.

use detect::MatchScope;

use crate::classification::Classification;
use crate::location::Location;
use crate::mask::Masker;
use crate::registry::{Registry, Secret};
use crate::tags::{Remembered, Tag};
use crate::traits::{Traits, traits};

/// A known secret, without its text.
pub struct Description {
    pub tag: Tag,
    /// Its tag; or for a line of a private key, the tag that all its lines share.
    pub id: Tag,
    pub label: String,
    /// Every name that it goes by.
    pub names: Vec<String>,
    pub scope: MatchScope,
    pub rule: &'static str,
    pub classification: Classification,
    pub locations: Vec<Location>,
}

#[derive(Default)]
pub struct TaggedText {
    pub tag: Tag,
    /// That of its secret, for whose sake a piece or an encoding is masked.
    pub id: Tag,
    pub text: String,
    /// What the text meant where it was first shown, without escapes or percent-encoding.
    pub value: String,
    pub label: String,
    pub traits: Traits,
    /// Those of which the text is the whole, a piece or an encoding.
    pub secrets: Vec<Description>,
}

impl Masker {
    /// The secret that a tag was made for, and then any other in its text, as a login's base64 has.
    pub fn secrets_behind(&mut self, tag: Tag) -> Vec<usize> {
        let Some(remembered) = self.registry.tags.get(tag) else { return Vec::new() };
        let (own, text) = (remembered.secret, remembered.text.clone());
        let mut others = self.secrets_in(&text);
        // A piece that is too short for the matcher may have been found by its context.
        if text.len() < 12 {
            let secrets = self.registry.secrets.iter().enumerate();
            others.extend(secrets.filter(|(_, it)| it.text.contains(&text)).map(|(id, _)| id));
        }
        own.into_iter().chain(others.into_iter().filter(|id| Some(*id) != own)).collect()
    }

    pub fn resolve(&mut self, tag: Tag) -> Option<TaggedText> {
        let ids = self.secrets_behind(tag);
        let secrets = Vec::from_iter(ids.iter().filter_map(|&id| self.registry.secrets.get(id)));
        let traits = traits(self.registry.tags.get(tag)?, &secrets);
        let Remembered { text, label, value, .. } = self.registry.tags.get(tag)?.clone();
        let id = secrets.first().map_or(tag, |secret| secret.id);
        let secrets = secrets.iter().map(|secret| self.registry.describe(secret)).collect();
        let value = value.unwrap_or(text.clone());
        Some(TaggedText { tag, id, text, value, label, traits, secrets })
    }
}

impl Registry {
    pub fn describe(&self, secret: &Secret) -> Description {
        let &Secret { id, scope, rule, .. } = secret;
        let (label, locations) = (secret.label.clone(), secret.locations.clone());
        let names = locations.iter().map(|location| &location.name);
        let names = names.chain([&label]).chain(&secret.placed_as).cloned().collect();
        let (tag, classification) = (self.tags.tagger.tag_of(&secret.text), self.classify(secret));
        Description { tag, id, label, names, scope, rule, classification, locations }
    }
}
