//! The forms in which output can show a secret: escaped, in UTF-16, in base64, or in hex.

use data_encoding::{BASE64_NOPAD, BASE64URL_NOPAD};
use detect::MatchScope;

use super::dumps;
use super::escapes::escapes;
use super::needle::Form::{self, Encoded, Text, Word};
use super::needle::{Needle, RUN};
use crate::parts::{MIN_SECRET, Part};

/// A piece of a phrase is easily innocent, so in base64 it takes twelve bytes of one, not nine.
const PHRASE_RUN: usize = 16;

/// `is_as_written` says that the part was read from a text, with that text's escapes in it.
pub fn needles(part: &Part, is_as_written: bool) -> impl Iterator<Item = Needle> + use<> {
    let mut needles = Vec::from_iter(escapes(&part.text, is_as_written).into_iter().map(whole));
    needles.push(whole(utf16(&part.text)));
    if !part.text.is_ascii() {
        needles.extend(
            [u16::to_le_bytes, u16::to_be_bytes]
                .map(|to_bytes| whole(decode_utf16_as_utf8(&part.text, to_bytes))),
        );
    }
    for random in part.random.iter().filter_map(|span| part.text.get(span.clone())) {
        let escaped = escapes(random, is_as_written);
        needles.extend(escaped.into_iter().map(|text| any_piece(text, RUN, Text)));
        needles.push(any_piece(utf16(random), 2 * RUN - 1, Text));
        needles.extend(base64(random).map(|text| any_piece(text, RUN, Encoded)));
        needles.extend(dumps::needles(random.as_bytes()));
    }
    if part.is_phrase {
        needles.extend(base64(&part.text).map(|text| any_piece(text, PHRASE_RUN, Encoded)));
        needles.extend(dumps::needles(part.text.as_bytes()));
    }
    if part.scope < MatchScope::Everywhere {
        for needle in needles.iter_mut().filter(|needle| needle.form == Text) {
            needle.form = Word;
        }
    }
    needles.sort_by(|a, b| (&a.text, a.min).cmp(&(&b.text, b.min)));
    needles.dedup_by(|a, b| a.text == b.text);
    let shortest = MIN_SECRET.min(part.text.len());
    needles.into_iter().filter(move |needle| needle.text.len() >= needle.min.max(shortest))
}

fn whole(text: String) -> Needle {
    Needle { min: text.len(), text, form: Text }
}

/// A needle of which any piece of `min` bytes is a match.
fn any_piece(text: String, min: usize, form: Form) -> Needle {
    Needle { min: min.min(text.len()), text, form }
}

/// As UTF-16 looks when it is read as UTF-8, in either byte order. That holds for ASCII.
fn utf16(text: &str) -> String {
    text.chars().flat_map(|c| ['\0', c]).skip(1).collect()
}

/// What [`Visible::of_tool_output`](super::colours::Visible::of_tool_output) makes of `text` in UTF-16.
fn decode_utf16_as_utf8(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> String {
    let bytes = Vec::from_iter(text.encode_utf16().flat_map(to_bytes));
    String::from_utf8_lossy(&bytes).replace('\0', "")
}

/// At each of the three offsets, the characters that depend on nothing but the text.
fn base64(text: &str) -> impl Iterator<Item = String> {
    (0..3).flat_map(move |offset: usize| {
        let bytes = [&vec![0; offset], text.as_bytes()].concat();
        let own = (offset * 8).div_ceil(6)..bytes.len() * 8 / 6;
        [BASE64_NOPAD, BASE64URL_NOPAD]
            .map(|base| base.encode(&bytes).get(own.clone()).unwrap_or_default().into())
    })
}
