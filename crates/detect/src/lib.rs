//! What looks secret in a variable or a text, or would make a child misbehave. No state, no I/O.
//!
//! Each module uses only those before it in this list:
//!
//! 1. `text`, `names` and `placeholder` are the basic types and words.
//! 2. `values` judges a single value, and `syntax` reads one.
//! 3. `formats` knows vendors' tokens and private keys.
//! 4. `variables` has the guards.
//! 5. `context` finds a secret by what stands around it.
//! 6. `discover` searches a text with all of those.
//!
//! There is one exception, which no move can end. A token may be the base64 of a text that holds a
//! secret, so `formats/token.rs` asks the guards about that text.

/// Secrets that their surroundings give away. `rules.rs` is the table.
pub mod context;

/// Secrets that have a form of their own.
pub mod formats {
    pub(crate) mod prefix_search;
    pub mod private_key;
    pub mod table;
    pub mod token;
}

/// What a name says.
pub mod names {
    pub mod case;
    pub mod name_set;
    pub mod vocabulary;
    pub mod words;
}

/// The search of a text or a stream for formats and contexts.
pub mod discover;

/// What stands in a masked text in place of a secret.
pub mod placeholder;

/// A text that is being searched, and what is found in it.
pub mod text;

/// The one reader of each syntax.
pub mod syntax {
    pub mod dotenv;
    pub mod interpolation;
    pub mod quoting;
    pub mod url;
}

/// What a value looks like.
pub mod values {
    pub mod expression;
    pub mod literal;
    pub mod opaque;
    pub mod path;
    pub mod randomness;
    pub mod strength;
}

/// The guards that withhold a variable.
pub mod variables;

#[cfg(any(test, feature = "testing"))]
pub mod testing;

// What nearly every module, and every user of this crate, speaks of.
pub use self::discover::discover;
pub use self::text::{Discovery, FoundBy, Incomplete, KeyLine, Search, Text};
pub use self::values::randomness::Level;
pub use self::values::strength::MatchScope;

/// Bytes of the name for a rule about names, and of the value for any other.
pub type Span = std::ops::Range<usize>;

/// The pieces of a text between separators, each with its offset. None is empty.
pub fn pieces(
    text: &str,
    belongs: impl Fn(u8) -> bool + Copy,
) -> impl Iterator<Item = (usize, &str)> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let bytes = text.as_bytes();
        let start = end + bytes.get(end..)?.iter().position(|&byte| belongs(byte))?;
        end = start + bytes.get(start..)?.iter().take_while(|&&byte| belongs(byte)).count();
        Some((start, text.get(start..end)?))
    })
}

/// What stands between separators, each with its span, in bytes that may not be UTF-8.
pub fn split_bytes(
    bytes: &[u8],
    is_separator: impl Fn(&u8) -> bool,
) -> impl Iterator<Item = (Span, &[u8])> {
    let mut start = 0;
    bytes.split(is_separator).map(move |word| {
        let span = start..start + word.len();
        start = span.end + 1;
        (span, word)
    })
}

/// The span of all of a text, if a condition holds.
pub(crate) fn whole_if(condition: bool, text: &str) -> Vec<Span> {
    Vec::from_iter(condition.then_some(0..text.len()))
}
