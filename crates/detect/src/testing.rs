//! Made-up secrets for tests.

#![allow(clippy::indexing_slicing, clippy::string_slice, clippy::unwrap_used)]

use crate::variables::{OPAQUE, secret};
use crate::{Text, discover};

/// Fills in the made-up secrets of an example, so that none stands in the source in one piece.
pub fn with_secrets(example: &str) -> String {
    example
        .replace("{S}", &["q7Vx2LmZ9Rk", "4TbW8nYc3Jd"].concat())
        .replace("{HEX}", &"9f3a77c01be45d28a6f1".repeat(2))
        .replace("{UUID}", &["3f2b8c1e-7a4d-4e9b", "b6c5-0d1e2f3a4b5c"].join("-"))
}

/// Each example is `NAME=value`. One that the guard stops has `«` and `»` around each span.
pub fn check_guard(find: fn(&str, &str) -> Vec<crate::Span>, stops: &[&str], passes: &[&str]) {
    assert!(stops.iter().all(|example| example.contains('«')) && !passes.is_empty());
    for example in stops.iter().chain(passes).map(|text| with_secrets(text)) {
        let mut text = example.replace(['«', '»'], "");
        let (name, value) = text.split_once('=').unwrap();
        let is_about_name = stops[0].find('«') < stops[0].find('=');
        let offset = if is_about_name { 0 } else { name.len() + 1 };
        for span in find(name, value).iter().rev() {
            text.insert(offset + span.end, '»');
            text.insert(offset + span.start, '«');
        }
        assert_eq!(text, example);
    }
}

/// Random text from a seed, so that a run repeats.
pub struct Random(pub u64);

impl Random {
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(0x5851_f42d_4c95_7f2d).wrapping_add(0x1405_7b7e_f767_814f);
        (self.0 >> 33) as usize % limit
    }

    pub fn of(&mut self, characters: &str, length: usize) -> String {
        (0..length)
            .map(|_| char::from(characters.as_bytes()[self.below(characters.len())]))
            .collect()
    }

    /// Fills in `{uuid}`, `{hex:32}` and the like, as `__test__/support/random.mjs` does.
    pub fn fill(&mut self, template: &str) -> String {
        let mut pieces = template.split('{');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let filled =
                piece.split_once('}').and_then(|(slot, rest)| Some(self.draw(slot)? + rest));
            text += &filled.unwrap_or_else(|| format!("{{{piece}"));
        }
        text
    }

    fn draw(&mut self, slot: &str) -> Option<String> {
        if slot == "uuid" {
            return Some(self.fill("{hex:8}-{hex:4}-{hex:4}-{hex:4}-{hex:12}"));
        }
        let (alphabet, length) = slot.split_once(':')?;
        let characters = match alphabet {
            "hex" => BASE62[..16].into(),
            "base32" => format!("{}234567", &BASE62[36..]),
            "base36" => BASE62[..36].into(),
            "base62" | "encoded" => BASE62.into(),
            "base64" => format!("{BASE62}+/"),
            "base64url" => format!("{BASE62}-_"),
            _ => return None,
        };
        let text = self.of(&characters, length.parse().ok()?);
        Some(if alphabet == "encoded" {
            data_encoding::BASE64.encode(text.as_bytes())
        } else {
            text
        })
    }
}

pub const BASE62: &str = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

/// A text with `«` and `»` around each secret that shows itself in it.
pub fn marked(text: &str, by_context: bool) -> String {
    let mut result = String::new();
    let mut done = 0;
    let mut found = discover(Text::whole(text), 0, by_context).secrets;
    found.sort_by_key(|(_, found)| (found.span.start, usize::MAX - found.span.end));
    for (_, found) in found {
        if found.span.start >= done {
            result += &format!("{}«{}»", &text[done..found.span.start], &text[found.span.clone()]);
            done = found.span.end;
        }
    }
    result + &text[done..]
}

/// Each pair is two lines of `NAME=value`. The guards must pass the first, and stop the second.
pub fn check_twins(pairs: &[(&str, &str)]) {
    let mut random = Random(1);
    let mut is_stopped = |line: &str| {
        let line = random.fill(line);
        let (name, value) = line.split_once('=').unwrap();
        secret(name, value).or(OPAQUE.check(name, value)).is_some()
    };
    for (harmless, twin) in pairs {
        assert!(!is_stopped(harmless), "{harmless}");
        assert!(is_stopped(twin), "{twin}");
    }
}
