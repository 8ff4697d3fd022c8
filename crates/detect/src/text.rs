//! A text that is being searched, and that may go on: a stream has only seen its start.

use crate::Span;

#[derive(Clone, Copy)]
pub struct Text<'a> {
    pub bytes: &'a [u8],
    /// Whether nothing follows these bytes.
    pub is_complete: bool,
}

/// The answer depends on bytes that have not arrived yet.
#[derive(Debug, PartialEq)]
pub struct Incomplete {
    /// The first byte that could turn out to be part of a secret.
    pub hold_from: usize,
}

/// A match, no match, or [`Incomplete`].
pub type Search<T> = Result<Option<T>, Incomplete>;

/// A place in the text, or [`Incomplete`].
pub type Offset = Result<usize, Incomplete>;

/// The most that any rule reads before the place where it starts. A stream keeps this much.
pub const LOOK_BEHIND: usize = 160;
const BLOCK: usize = 64;

impl<'a> Text<'a> {
    pub fn whole(text: &'a str) -> Self {
        Self { bytes: text.as_bytes(), is_complete: true }
    }

    pub fn get(self, span: Span) -> &'a [u8] {
        self.bytes.get(span).unwrap_or_default()
    }

    /// A span as a string. It is empty if the bytes are not UTF-8.
    pub fn str(self, span: Span) -> &'a str {
        str::from_utf8(self.get(span)).unwrap_or_default()
    }

    pub fn after(self, at: usize) -> &'a [u8] {
        self.bytes.get(at..).unwrap_or_default()
    }

    /// Each place from `from` on at which a word starts.
    pub fn offsets_of(self, word: &'static str, from: usize) -> impl Iterator<Item = usize> {
        memchr::memmem::find_iter(self.after(from), word).map(move |at| from + at)
    }

    /// Up to `length` bytes before a place.
    pub fn before(self, at: usize, length: usize) -> &'a [u8] {
        self.get(at.saturating_sub(length)..at)
    }

    /// The part of the line before a place, as far back as a stream can be asked to look.
    pub fn line_before(self, at: usize) -> &'a [u8] {
        let before = self.before(at, 90);
        before.get(memchr::memrchr(b'\n', before).map_or(0, |end| end + 1)..).unwrap_or_default()
    }

    /// The length of the run that ends at a place, up to a limit.
    pub fn run_before(self, at: usize, limit: usize, belongs: impl Fn(u8) -> bool) -> usize {
        self.before(at, limit).iter().rev().take_while(|&&byte| belongs(byte)).count()
    }

    /// Where a run of bytes that belong together ends, after `limit` bytes at the latest.
    #[inline]
    pub fn run_end(self, start: usize, limit: usize, belongs: impl Fn(u8) -> bool) -> Offset {
        let rest = self.after(start);
        let within = rest.get(..limit).unwrap_or(rest);
        let run_in = |bytes: &[u8]| bytes.iter().take_while(|&&byte| belongs(byte)).count();
        let mut length = run_in(within.get(..BLOCK).unwrap_or(within));
        // A long run is rare, but a flood has one at every keyword. Whole blocks become vector code.
        if length == BLOCK {
            let is_in_run =
                |block: &&[u8; BLOCK]| block.iter().fold(true, |all, &byte| all & belongs(byte));
            length = BLOCK * within.as_chunks().0.iter().take_while(is_in_run).count();
            length += run_in(within.get(length..).unwrap_or_default());
        }
        if length == rest.len() && length < limit && !self.is_complete {
            return Err(Incomplete { hold_from: start });
        }
        Ok(start + length)
    }

    /// Whether the text has these bytes at a place.
    #[inline]
    pub fn has(self, at: usize, expected: &str) -> Result<bool, Incomplete> {
        let (rest, expected) = (self.after(at), expected.as_bytes());
        if !self.is_complete && rest.len() < expected.len() && expected.starts_with(rest) {
            return Err(Incomplete { hold_from: at });
        }
        Ok(rest.first() == expected.first() && rest.starts_with(expected))
    }

    /// Steps over bytes that are never secret, so that a stream need not hold them back.
    #[inline]
    pub fn skip(self, start: usize, limit: usize, belongs: impl Fn(u8) -> bool) -> Offset {
        self.run_end(start, limit, belongs).map_err(|_| self.hold_nothing())
    }

    /// The byte at a place. The end of a complete text counts as a line break.
    pub fn byte(self, at: usize) -> Result<u8, Incomplete> {
        self.bytes.get(at).copied().or(self.is_complete.then_some(b'\n')).ok_or(self.hold_nothing())
    }

    /// Whether the text has these bytes, which are no secret, at a place.
    pub fn has_mark(self, at: usize, expected: &str) -> Result<bool, Incomplete> {
        self.has(at, expected).map_err(|_| self.hold_nothing())
    }

    pub fn hold_nothing(self) -> Incomplete {
        Incomplete { hold_from: self.bytes.len() }
    }
}

/// A secret that showed itself in a text.
#[derive(Debug, PartialEq)]
pub struct Discovery {
    pub span: Span,
    /// What its placeholder shows.
    pub label: String,
    pub found_by: FoundBy,
    /// The id of its context rule, or the label of its format.
    pub rule: &'static str,
}

/// How a secret showed itself.
#[derive(Clone, Debug, PartialEq)]
pub enum FoundBy {
    /// A line of a private key.
    PrivateKey(KeyLine),
    Format,
    /// A place that can only hold a password, such as a URL's login or a client's flag.
    Login,
    Context,
}

#[derive(Clone, Debug, PartialEq)]
pub struct KeyLine {
    /// The part of the line that no certificate or public key shares.
    pub private: Span,
    /// The key's first line that has such a part, which stands for all of the key.
    pub key: String,
}
