//! The words of a name or of a setting's key. Case is ignored.

use crate::{Span, pieces};

/// What the name of a variable or a setting is made of.
pub fn is_key_character(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b'.')
}

/// Runs of letters, whole and also split at each hump: `authToken` gives itself, `auth`, `Token`.
pub fn words(name: &str) -> impl Iterator<Item = (Span, &str)> {
    pieces(name, |byte| byte.is_ascii_alphabetic()).flat_map(move |(start, run)| {
        let whole = start..start + run.len();
        let parts = humps(run, start).filter(move |hump| hump.len() < run.len());
        let spans = std::iter::once(whole).chain(parts);
        spans.filter_map(move |span| Some((span.clone(), name.get(span)?)))
    })
}

/// Splits a run of letters, which stands at `start`, wherever a capital follows a small letter.
fn humps(run: &str, mut start: usize) -> impl Iterator<Item = Span> {
    let is_one_word = |a: &u8, b: &u8| !(a.is_ascii_lowercase() && b.is_ascii_uppercase());
    run.as_bytes().chunk_by(is_one_word).map(move |hump| {
        let span = start..start + hump.len();
        start = span.end;
        span
    })
}

/// The words of a name: `X-APIKey2` has `X`, `API` and `Key`.
pub fn split(name: &str) -> Vec<&str> {
    let mut words = Vec::new();
    for (_, run) in pieces(name, |byte| byte.is_ascii_alphabetic()) {
        let is_upper = |at: usize| run.as_bytes().get(at).map(u8::is_ascii_uppercase);
        let starts_word = |&at: &usize| {
            is_upper(at) == Some(true)
                && (is_upper(at - 1) == Some(false) || is_upper(at + 1) == Some(false))
        };
        let mut start = 0;
        for end in (1..run.len()).filter(starts_word).chain([run.len()]) {
            words.extend(run.get(start..end));
            start = end;
        }
    }
    words
}

pub fn last_word(name: &str) -> &str {
    words(name).last().map_or("", |(_, word)| word)
}

/// Whether a word is in a list, or is the plural of one that is.
pub fn is_among(word: &str, list: &[&str]) -> bool {
    let is_listed = |word: &str| {
        // The length and the initial reject nearly every item. Bit 5 makes a letter lowercase.
        let get_initial = |text: &str| text.bytes().next().map(|byte| byte | 0x20);
        let is_similar =
            |item: &&&str| item.len() == word.len() && get_initial(item) == get_initial(word);
        list.iter().filter(is_similar).any(|item| item.eq_ignore_ascii_case(word))
    };
    is_listed(word) || word.strip_suffix(['s', 'S']).is_some_and(is_listed)
}

pub fn has_word(name: &str, list: &[&str]) -> bool {
    words(name).any(|(_, word)| is_among(word, list))
}

/// Whether a word, or its singular, ends in one of a list.
pub fn ends_among(word: &str, endings: &[&str]) -> bool {
    let ends_in = |word: &str, ending: &str| {
        let (word, ending) = (word.bytes().rev(), ending.bytes().rev());
        word.len() >= ending.len() && word.zip(ending).all(|(a, b)| a.to_ascii_uppercase() == b)
    };
    let singular = singular(word);
    endings.iter().any(|ending| ends_in(word, ending) || ends_in(singular, ending))
}

pub fn singular(word: &str) -> &str {
    word.strip_suffix(['s', 'S']).unwrap_or(word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn splits_words_at_punctuation_digits_and_humps() {
        let words: Vec<_> = words("npm__authToken2KEY").map(|(_, word)| word).collect();
        assert_eq!(words, ["npm", "authToken", "auth", "Token", "KEY"]);
    }
}
