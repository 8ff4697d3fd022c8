//! A JavaScript object as a [`Source`] for a policy, through the callback of `js/lib/source.js`.

use napi::bindgen_prelude::{FnArgs, FromNapiValue, Function, Unknown};
use napi::{Env, JsString, ValueType};
use rustc_hash::FxHashMap;

use super::text::{self, JsText};
use super::types::each;
use crate::error::{Error, Result};
use crate::source::{Slot, Source};

/// `js/lib/source.js` answers a question about a name.
pub type Ask<'env> = Function<'env, FnArgs<(Question, JsString<'env>)>, Unknown<'env>>;

#[napi_derive::napi]
pub enum Question {
    /// The value under this name.
    Get,
    /// The own enumerable names that start with this prefix.
    Keys,
    /// Every name, inherited ones too, as `PackedStrings`.
    AllNames,
    /// Whether this name is own and enumerable.
    IsKey,
    /// Each own enumerable name and then its string, as `PackedStrings`.
    Entries,
}

pub struct JsSource<'env> {
    env: &'env Env,
    callback: Ask<'env>,
    /// Own enumerable strings that have been read ahead.
    entries: FxHashMap<String, String>,
}

impl<'env> JsSource<'env> {
    pub fn new(env: &'env Env, callback: Ask<'env>) -> Self {
        Self { env, callback, entries: FxHashMap::default() }
    }

    /// Reads every value in one crossing, for work that looks at all of them anyway.
    pub fn read_ahead(mut self) -> Result<Self> {
        let mut strings = text::unpack(self.ask(Question::Entries, "")?)?.into_iter();
        self.entries.reserve(strings.len() / 2);
        self.entries.extend(std::iter::from_fn(|| strings.next().zip(strings.next())));
        Ok(self)
    }

    fn ask<T: FromNapiValue>(&self, question: Question, name: &str) -> napi::Result<T> {
        let arguments = (question, text::to_js(self.env, name)?);
        // Unlike `call`, `apply` leaves an exception pending, so it reaches the caller as thrown.
        T::from_unknown(self.callback.apply((), arguments.into())?)
    }
}

impl Source for JsSource<'_> {
    fn get(&self, name: &str) -> Result<Slot> {
        if let Some(value) = self.entries.get(name) {
            return Ok(Slot::Text(value.clone()));
        }
        Ok(read_slot(self.ask(Question::Get, name)?)?)
    }

    fn keys(&self, prefix: &str) -> Result<Vec<String>> {
        Ok(each(self.ask::<Vec<JsText>>(Question::Keys, prefix)?))
    }

    fn all_names(&self) -> Result<Vec<String>> {
        Ok(text::unpack(self.ask(Question::AllNames, "")?)?)
    }

    fn is_key(&self, name: &str) -> Result<bool> {
        Ok(self.entries.contains_key(name) || self.ask(Question::IsKey, name)?)
    }
}

/// Converts the value of a variable.
pub fn read_slot(value: Unknown) -> napi::Result<Slot> {
    match value.get_type()? {
        ValueType::String => text::slot_from_js(JsString::from_unknown(value)?),
        ValueType::Undefined | ValueType::Null => Ok(Slot::Unset),
        _ => Ok(Slot::NotText),
    }
}

impl From<napi::Error> for Error {
    fn from(_: napi::Error) -> Self {
        Self::Source
    }
}
