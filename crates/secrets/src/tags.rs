//! A tag is eight hex digits of a keyed hash of the exact text that a placeholder replaced.
//!
//! SipHash-2-4 has a specified output, so the same key gives the same tags in every version.

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;
use siphasher::sip::SipHasher24;

pub type Key = [u8; 16];

#[derive(Clone, Copy, Debug, Default, Eq, Hash, Ord, PartialEq, PartialOrd)]
pub struct Tag(pub u32);

impl From<Tag> for String {
    fn from(Tag(number): Tag) -> Self {
        format!("{number:08x}")
    }
}

impl TryFrom<String> for Tag {
    type Error = std::num::ParseIntError;

    fn try_from(digits: String) -> Result<Self, Self::Error> {
        u32::from_str_radix(&digits, 16).map(Self)
    }
}

/// Texts past this total are masked all the same. Only a file that holds one can get it back.
const MAX_REMEMBERED: usize = 64 << 20;
/// Roughly what one text costs besides its bytes.
const OVERHEAD: usize = 128;

/// The text that a tag was given for.
#[derive(Clone)]
pub struct Remembered {
    pub text: String,
    pub label: String,
    /// The secret of which the text is the whole, a piece or an encoding, if it was learned.
    pub secret: Option<usize>,
    /// What the text meant where it was first shown, which differs if it was escaped or encoded there.
    pub value: Option<String>,
}

#[derive(Clone, Default)]
pub struct Tagger {
    hasher: SipHasher24,
    pub forgotten: FxHashMap<Tag, Forgotten>,
}

impl Tagger {
    pub fn tag_of(&self, text: &str) -> Tag {
        Tag(self.hasher.hash(text.as_bytes()) as u32)
    }
}

/// A tag in a session's history that stands for nothing yet.
#[derive(Clone)]
pub struct Forgotten {
    pub label: String,
    pub is_from_user: bool,
}

#[derive(Default)]
pub struct Tags {
    pub tagger: Tagger,
    /// `None` marks a tag that two texts share.
    texts: FxHashMap<Tag, Option<Remembered>>,
    bytes: usize,
}

impl Tags {
    pub fn new(key: &Key) -> Self {
        let tagger = Tagger { hasher: SipHasher24::new_with_key(key), ..Tagger::default() };
        Self { tagger, ..Self::default() }
    }

    /// Gives the tag of a text, and records what it stands for.
    pub fn remember(&mut self, text: &str, label: &str, secret: Option<usize>) -> Tag {
        let tag = self.tagger.tag_of(text);
        self.tagger.forgotten.remove(&tag);
        match self.texts.entry(tag) {
            Entry::Occupied(mut known) => match known.get_mut() {
                Some(tagged) if tagged.text == text => tagged.secret = tagged.secret.or(secret),
                other => *other = None,
            },
            Entry::Vacant(free) if self.bytes < MAX_REMEMBERED => {
                self.bytes += text.len() + OVERHEAD;
                let (text, label) = (text.into(), label.into());
                free.insert(Some(Remembered { text, label, secret, value: None }));
            }
            Entry::Vacant(_) => {}
        }
        tag
    }

    pub fn note_value(&mut self, tag: Tag, value: impl FnOnce() -> String) {
        if let Some(Some(tagged)) = self.texts.get_mut(&tag) {
            tagged.value.get_or_insert_with(value);
        }
    }

    pub fn get(&self, tag: Tag) -> Option<&Remembered> {
        self.texts.get(&tag)?.as_ref()
    }

    pub fn is_ambiguous(&self, tag: Tag) -> bool {
        matches!(self.texts.get(&tag), Some(None))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tag_is_the_low_half_of_siphash_2_4() {
        // The first of the test vectors in SipHash's reference implementation.
        let tags = Tags::new(&std::array::from_fn(|index| index as u8));
        assert_eq!(tags.tagger.tag_of(""), Tag(0xdd0e_0e31));
    }

    #[test]
    fn two_texts_with_one_tag_are_both_forgotten() {
        let mut tags = Tags::new(&[7; 16]);
        let mut seen = FxHashMap::default();
        let (first, second) = (0..)
            .map(|number: u32| number.to_string())
            .find_map(|text| Some((seen.insert(tags.tagger.tag_of(&text), text.clone())?, text)))
            .unwrap();
        let tag = tags.remember(&first, "A", None);
        assert_eq!(tags.get(tag).unwrap().text, first);
        tags.remember(&second, "B", None);
        tags.remember(&first, "A", None);
        assert!(tags.get(tag).is_none() && tags.is_ambiguous(tag));
    }
}
