//! What a masker's registry learns, and what it can be asked.
//!
//! Output is UTF-8, so a lone surrogate in a value is learned as what it becomes there.

use napi_derive::napi;
use secrets::destination::permission;
use secrets::registry::Registry;
use secrets::tags::{Forgotten, Tag};
use secrets::{NotCovered, location};

use super::error::{Result, Thrown};
use super::mask::Masker;
use super::types::each;
use super::types::secrets::{
    Description, Facts, LocationKind, Permission, TaggedText, TextLocation,
};
use crate::error::Code;

#[napi]
impl Masker {
    /// Says whether any of the value will be masked.
    #[napi(catch_unwind, js_name = "learn_variable")]
    pub fn learn_variable(
        &mut self,
        kind: LocationKind,
        name: String,
        value: String,
    ) -> Result<bool> {
        self.0.registry.learn_variable(kind.into(), &name, &value).map_err(over_limit)
    }

    #[napi(catch_unwind, js_name = "learn_file")]
    pub fn learn_file(&mut self, file: TextLocation, text: String) -> Result<()> {
        self.learn_with(Registry::learn_file, file, &text)
    }

    /// Registers the secrets that the context rules detect in a configuration file.
    #[napi(catch_unwind, js_name = "learn_config_file")]
    pub fn learn_config_file(&mut self, file: TextLocation, text: String) -> Result<()> {
        self.learn_with(Registry::learn_config_file, file, &text)
    }

    /// Whether a `.env` has a random value that only `learn_random_values` would register.
    #[napi(catch_unwind, js_name = "has_random_values")]
    pub fn has_random_values(&self, path: String, text: String) -> bool {
        !self.0.registry.list_random_values(&path, &text).is_empty()
    }

    /// Registers the random values of a private `.env`, whatever their names.
    #[napi(catch_unwind, js_name = "learn_random_values")]
    pub fn learn_random_values(&mut self, file: TextLocation, text: String) -> Result<()> {
        self.learn_with(Registry::learn_random_values, file, &text)
    }

    #[napi(catch_unwind, js_name = "learn_example")]
    pub fn learn_example(&mut self, path: String, text: String, is_published: bool) {
        self.0.registry.learn_example(&path, &text, is_published);
    }

    #[napi(catch_unwind, js_name = "learn_message")]
    pub fn learn_message(&mut self, text: String) {
        self.0.registry.learn_message(&text);
    }

    #[napi(catch_unwind, js_name = "learn_author")]
    pub fn learn_author(&mut self, text: String, is_by_model: bool) {
        self.0.registry.learn_author(&text, is_by_model);
    }

    #[napi(catch_unwind, js_name = "set_never_mask")]
    pub fn set_never_mask(&mut self, items: Vec<String>) {
        self.0.registry.judge.never_mask = items.into_iter().collect();
    }

    /// What the user should be told. Each notice is given once.
    #[napi(catch_unwind, js_name = "take_notices")]
    pub fn take_notices(&mut self) -> Vec<String> {
        std::mem::take(&mut self.0.registry.notices)
    }

    #[napi(catch_unwind)]
    pub fn count(&self) -> u32 {
        self.0.registry.secrets.len() as u32
    }

    /// Whether a secret has been learned that is no copy of one of the first `known`.
    #[napi(catch_unwind, js_name = "has_secret_beyond")]
    pub fn has_secret_beyond(&mut self, known: u32) -> bool {
        self.0.has_secret_beyond(known as usize)
    }

    /// Every known secret, without its text.
    #[napi(catch_unwind)]
    pub fn list(&self) -> Vec<Description> {
        let registry = &self.0.registry;
        each(registry.secrets.iter().map(|secret| registry.describe(secret)))
    }

    /// The text that a tag stands for, and the secrets in it. Null if the tag is unknown.
    #[napi(catch_unwind)]
    pub fn resolve(&mut self, tag: String) -> Result<Option<TaggedText>> {
        Ok(self.0.resolve(tag_from(tag)?).map(Into::into))
    }

    /// The tag of another spelling of what a tag stands for.
    #[napi(catch_unwind)]
    pub fn respell(&mut self, tag: String, text: String) -> Result<Option<String>> {
        Ok(self.0.registry.respell(tag_from(tag)?, &text).map(String::from))
    }

    /// Takes a placeholder of a session's history, so that its text is recognised if it shows again.
    #[napi(catch_unwind)]
    pub fn expect(&mut self, tag: String, label: String, is_from_user: bool) -> Result<()> {
        let tag = tag_from(tag)?;
        let tags = &mut self.0.registry.tags;
        if tags.get(tag).is_none() {
            tags.tagger.forgotten.entry(tag).or_insert(Forgotten { label, is_from_user });
        }
        Ok(())
    }

    /// Whether two texts have had this tag, so that neither may be restored.
    #[napi(catch_unwind, js_name = "is_ambiguous")]
    pub fn is_ambiguous(&self, tag: String) -> Result<bool> {
        Ok(self.0.registry.tags.is_ambiguous(tag_from(tag)?))
    }

    /// Whether the text of a tag may go somewhere.
    #[napi(catch_unwind)]
    pub fn permission(&mut self, tag: String, facts: Facts) -> Result<Permission> {
        let moving = self.0.resolve(tag_from(tag)?).unwrap_or_default();
        Ok(permission(&moving, &facts.into()).into())
    }

    #[napi(catch_unwind, js_name = "mark_placed")]
    pub fn mark_placed(&mut self, tag: String) -> Result<()> {
        let ids = self.0.secrets_behind(tag_from(tag)?);
        ids.into_iter().for_each(|id| self.0.registry.mark_placed(id));
        Ok(())
    }
}

impl Masker {
    fn learn_with(
        &mut self,
        learn: fn(&mut Registry, &location::TextLocation, &str) -> secrets::Result<()>,
        file: TextLocation,
        text: &str,
    ) -> Result<()> {
        let file = file.into();
        let result = learn(&mut self.0.registry, &file, text);
        if self.0.registry.is_for_model {
            // This records each secret's unescaped value in this file.
            self.0.find(text.as_bytes(), &file);
        }
        result.map_err(over_limit)
    }
}

fn over_limit(NotCovered(message): NotCovered) -> Thrown {
    Code::OverLimit.because(message).into()
}

fn tag_from(digits: String) -> Result<Tag> {
    digits.try_into().map_err(|_| Code::InvalidOption.because("a tag has eight hex digits").into())
}
