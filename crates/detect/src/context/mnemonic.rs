//! The recovery phrase of a wallet, as BIP 39 defines it.

use super::assignment::opening_after;
use super::name::MAX_NAME;
use super::{Found, MAX_SPACES, Outcome, Stop, is_quote, require};
use crate::names::words::is_key_character;
use crate::values::literal;
use crate::{Span, Text};

const WORD_COUNTS: [usize; 5] = [12, 15, 18, 21, 24];
/// 24 words of 8 letters, and enough to see that a longer text continues.
const MAX_LENGTH: usize = 24 * 9 + 2;

/// Common English words that the BIP 39 list lacks. Its words have 3 to 8 letters.
const STOP_WORDS: &[&str] = &["and", "are", "but", "for", "not", "the", "was", "with", "your"];

/// Reads the words after a name that contains `mnemonic` or `phrase`.
pub fn read_phrase(text: Text, keyword: Span, found: &mut Found) -> Outcome {
    let name_end = text.skip(keyword.end, MAX_NAME, is_key_character)?;
    let opening = opening_after(text, name_end)?.ok_or(Stop::NoMatch)?;
    let is_padding = |byte: u8| byte.is_ascii_whitespace() || is_quote(byte) || byte == b'\\';
    let start = text.skip(opening.at, MAX_SPACES, is_padding)?;
    // After only a space, the words are the rest of a sentence.
    require(!opening.separator.is_empty() || start > opening.at)?;

    let end = text.run_end(start, MAX_LENGTH, |byte| byte.is_ascii_lowercase() || byte == b' ')?;
    let phrase = text.str(start..end).trim_end();
    let words = Vec::from_iter(phrase.split(' '));
    let is_listed = |word: &&str| (3..=8).contains(&word.len()) && !STOP_WORDS.contains(word);
    require(WORD_COUNTS.contains(&words.len()) && words.iter().all(is_listed))?;
    require(!literal::is_default(phrase))?;
    found.add(start..start + phrase.len(), "mnemonic");
    Ok(())
}
