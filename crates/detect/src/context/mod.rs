//! Secrets that their surroundings give away: a value under a credential's name, or in a login.
//!
//! # How a text is searched
//!
//! 1. `keywords.rs` finds each keyword. A keyword is part of a credential's name, such as `token`,
//!    or it belongs to one rule, as `://` does.
//! 2. At a name, `name.rs` decides whether the whole name is a credential's, and `assignment.rs`
//!    reads what follows it. At any other keyword, that rule's own function reads on.
//!    `rules.rs` is the table of all rules. `wrapper.rs` skips what a debugger prints before a
//!    value, and `ambiguous.rs` takes the names that `name.rs` rejects.
//! 3. `value.rs` says where the value ends, and `shapes.rs` whether it looks like a secret.
//! 4. `found.rs` collects the spans.
//!
//! # What every rule must keep to
//!
//! - **It reads a bounded stretch** around its keyword, so that the time is linear in the text.
//! - **It reads ahead only through [`Text`]'s methods**, which fail with [`Incomplete`] at the end
//!   of a stream's chunk. The rule passes that on with `?`, and is tried again when there is more
//!   text. A stream thus gets the same answer wherever its chunks end.
//! - **It adds only what is certain.** A span that was added stays, even if the rule stops later.

mod ambiguous;
mod assignment;
mod beside;
mod column;
mod command;
mod escaped;
mod found;
mod keywords;
mod login;
mod mnemonic;
mod name;
pub mod prose;
mod rules;
mod shapes;
mod sql_rows;
mod value;
mod web;
mod web_key;
mod wrapper;

use self::found::Found;
pub use self::found::is_secret_file;
pub use self::keywords::search;
pub use self::name::is_credential_name;
use crate::{Incomplete, Search, Text};

/// Why a rule ended early.
pub enum Stop {
    /// The text is not as the rule requires.
    NoMatch,
    /// The rule must see more of the text.
    NeedsMore(Incomplete),
}

impl From<Incomplete> for Stop {
    fn from(cause: Incomplete) -> Self {
        Self::NeedsMore(cause)
    }
}

type Outcome = Result<(), Stop>;

/// Ends a rule unless a condition holds.
fn require(holds: bool) -> Outcome {
    if holds { Ok(()) } else { Err(Stop::NoMatch) }
}

/// A rule that does not match is no failure: the next one is tried. Only an incomplete text is.
fn ignoring_no_match(outcome: Outcome) -> Search<()> {
    match outcome {
        Err(Stop::NeedsMore(cause)) => Err(cause),
        Ok(()) | Err(Stop::NoMatch) => Ok(None),
    }
}

/// The longest value that may hold any symbol, and the longest of all.
const MAX_PASSWORD: usize = 256;
const MAX_VALUE: usize = 4096;
/// The columns of a table can be far apart.
const MAX_SPACES: usize = 80;

/// How many bytes at a stream's end could be the start of a secret whose keyword comes after it.
pub fn unmarked_start(text: Text) -> usize {
    web::unmarked_start(text).max(login::go_password(text, text.bytes.len()).len())
}

/// Whether a row of a table applies. A test turns each row off in turn, to show that it is needed.
#[cfg(not(test))]
fn is_in_use(_row: &str) -> bool {
    true
}

#[cfg(test)]
use self::tests::is_in_use;

fn is_quote(byte: u8) -> bool {
    matches!(byte, b'"' | b'\'' | b'`')
}

fn is_space(byte: u8) -> bool {
    byte == b' ' || byte == b'\t'
}

/// What base64, hex and most tokens are made of.
fn is_token_byte(byte: u8) -> bool {
    // `|` has no branch, unlike `||`, so the compiler can test many bytes at once.
    let is_digit_or_separator = matches!(byte, b'0'..=b'9' | b'-' | b'.' | b'/');
    let is_symbol = (byte == b'_') | (byte == b'+') | (byte == b'=') | (byte == b'~');
    byte.is_ascii_alphabetic() | is_digit_or_separator | is_symbol
}

/// Whether a text has a word, in any case.
fn contains(text: &[u8], word: &str) -> bool {
    // Most texts lack the word's first letter. A fold with no early exit sees that many bytes at once.
    let letter = word.trim_start().bytes().next().unwrap_or_default();
    let has_letter = text.iter().fold(false, |has, byte| has | byte.eq_ignore_ascii_case(&letter));
    has_letter
        && text.windows(word.len()).any(|window| window.eq_ignore_ascii_case(word.as_bytes()))
}

#[cfg(test)]
mod tests;
