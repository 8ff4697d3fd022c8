//! Reads JSON more strictly than serde does, and words its errors.

use std::fmt;
use std::marker::PhantomData;

use detect::variables::could_be_value;
use rustc_hash::FxHashSet;
use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// Takes a JSON object only. serde would also read an array as a struct's fields, in order.
#[derive(Default)]
pub struct Object<T>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Object(PhantomData))
    }
}

impl<'de, T: Deserialize<'de>> Visitor<'de> for Object<PhantomData<T>> {
    type Value = Object<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Object<T>, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map)).map(Object)
    }
}

/// The fields of an object, in order. A map would let a repeated one replace the first.
pub struct Entries<K, V>(pub Vec<(K, V)>);

impl<K, V> Default for Entries<K, V> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, K: TryFrom<String, Error = String>, V: Deserialize<'de>> Deserialize<'de>
    for Entries<K, V>
{
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de, K: TryFrom<String, Error = String>, V: Deserialize<'de>> Visitor<'de> for Entries<K, V> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        let mut seen = FxHashSet::default();
        while let Some(key) = map.next_key::<String>()? {
            if !seen.insert(key.clone()) {
                return Err(Error::custom(format!("duplicate field `{key}`")));
            }
            self.0.push((key.try_into().map_err(Error::custom)?, map.next_value()?));
        }
        Ok(self)
    }
}

pub fn describe(error: &serde_json::Error) -> String {
    let message = error.to_string().replace("a sequence", "a list");
    if !error.is_data() {
        let rules = "no comments, no trailing commas, straight double quotes";
        return format!("not valid JSON ({rules}): {message}");
    }
    // serde quotes what is misplaced, which could be a secret in the wrong file.
    let Some((found, expected)) = message.rsplit_once(", expected ") else { return message };
    let field = found.strip_prefix("unknown field `").and_then(|field| field.strip_suffix('`'));
    if field.is_some_and(could_be_value) {
        format!("unknown field (not shown, as it could be a value), expected {expected}")
    } else if found.starts_with("invalid type: ") {
        let kind = found.split(['"', '`']).next().unwrap_or_default().trim_end();
        format!("{kind}, expected {expected}")
    } else {
        message
    }
}
