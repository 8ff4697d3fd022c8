//! The syntax between a separator and a string: constructors, type annotations, addresses and
//! string prefixes, as debuggers and `repr` functions print them. Wrappers may nest.

use super::{MAX_SPACES, is_quote};
use crate::{Incomplete, Search, Text};

const MAX_DEPTH: usize = 8;
const MAX_WORD: usize = 48;

/// Constructors whose argument is the value itself. The empty name is a parenthesis.
#[rustfmt::skip]
const CONTAINERS: &[&str] = &[
    "", "[]byte", "[]string", "Buffer.from", "bytearray", "Ok", "Optional", "SecretStr", "Some",
    "String::from",
];

/// Types that are printed with their size, as in PHP's `string(16)`. The empty name is a
/// parenthesized annotation, such as go-spew's `(len=16)`.
const SIZED_TYPES: &[&str] = &["", "Set", "string"];

/// Tokens that stand directly before a quote.
const STRING_PREFIXES: &[&str] = &["<<", "@", "L", "N", "b", "r", "r#", "u", "~c"];

/// Tokens that stand before a string or a constructor, with their separator.
const KEYWORDS: &[&str] = &[
    "Just ",
    "[String: ",
    "\\\n",
    "\\\r",
    "chr ",
    "data: ",
    "inner: ",
    "new ",
    "value: ",
    "value=",
];

pub struct Wrapped {
    /// The offset of the value, or of its opening quote.
    pub start: usize,
    /// Whether a wrapper is not in [`CONTAINERS`], so that its argument may be a name or an id.
    pub has_unknown_type: bool,
}

/// Finds the value inside the wrappers that start at `from`. Returns `None` if there is no wrapper.
pub fn find_value(text: Text, from: usize) -> Search<Wrapped> {
    let first = text.skip(from, MAX_SPACES, |byte| byte.is_ascii_whitespace())?;
    if is_quote(text.byte(first)?) {
        let start = skip_repeated_quotes(text, first)?;
        return Ok((start > first).then_some(Wrapped { start, has_unknown_type: false }));
    }
    // Until a quote follows, the first word may be an unquoted value.
    skip_wrappers(text, first).map_err(|_| Incomplete { hold_from: first })
}

fn skip_wrappers(text: Text, first: usize) -> Search<Wrapped> {
    let (mut start, mut has_unknown_type) = (first, false);
    let mut unquoted = None;
    for _ in 0..MAX_DEPTH {
        if is_quote(text.byte(text.skip(start, 7, |byte| byte == b'\\')?)?) {
            let start = skip_repeated_quotes(text, start)?;
            return Ok((start > first).then_some(Wrapped { start, has_unknown_type }));
        }
        let word_end = skip_word(text, start)?;
        let word = text.str(start..word_end);
        let end = if let Some(end) = skip_annotation(text, start, word)? {
            end
        } else if let Some(end) = skip_opening_bracket(text, word_end, word)? {
            let is_container = CONTAINERS.contains(&word);
            has_unknown_type |= !is_container;
            // Scala prints `Some(value)`, and Java `Optional[value]`. The second is also a type in Python.
            if is_container && !word.is_empty() {
                let has_unknown_type = has_unknown_type || text.before(end, 1) == b"[";
                unquoted = Some(Wrapped { start: end, has_unknown_type });
            }
            end
        } else if word.contains("::") {
            // A path, as in `Ok(Plugin::ClearPassword)`, is code.
            return Ok(None);
        } else {
            break;
        };
        start = text.skip(end, MAX_SPACES, |byte| byte.is_ascii_whitespace())?;
    }
    Ok(unquoted)
}

/// Returns the offset of the last quote of Python's `"""`, or of the `""` inside a CSV field.
fn skip_repeated_quotes(text: Text, start: usize) -> Result<usize, Incomplete> {
    let end = text.skip(start, 3, |byte| byte == b'"')?;
    Ok(if end > start + 1 && text.byte(end)?.is_ascii_alphanumeric() { end - 1 } else { start })
}

/// Skips a qualified name, such as `Auth::Bearer` or `[]byte`.
fn skip_word(text: Text, start: usize) -> Result<usize, Incomplete> {
    let start = if text.has(start, "[]")? { start + 2 } else { start };
    text.skip(start, MAX_WORD, |byte| byte.is_ascii_alphanumeric() || b"_.:".contains(&byte))
}

/// Skips a token that describes the string after it. `word` is the name at `start`, or empty.
fn skip_annotation(text: Text, start: usize, word: &str) -> Search<usize> {
    let (word_end, first) = (start + word.len(), text.byte(start)?);
    let is_candidate = |token: &&&str| token.as_bytes().first() == Some(&first);
    for keyword in KEYWORDS.iter().filter(is_candidate) {
        if text.has(start, keyword)? {
            return Ok(Some(start + keyword.len()));
        }
    }
    for prefix in STRING_PREFIXES.iter().filter(is_candidate) {
        if text.has(start, prefix)? && is_quote(text.byte(start + prefix.len())?) {
            return Ok(Some(start + prefix.len()));
        }
    }
    // The length in the output of PHP's `serialize`, as in `s:16:"…"`.
    if word.strip_suffix(':').is_some_and(|length| length.parse::<u16>().is_ok()) {
        return Ok(Some(word_end));
    }
    // A pointer, and the symbol that gdb resolves it to.
    if word.starts_with("0x") && word.len() <= 18 && text.byte(word_end)? == b' ' {
        let symbol_end = skip_group(text, word_end + 1, *b"<>")?;
        return Ok(Some(symbol_end.unwrap_or(word_end)));
    }
    if SIZED_TYPES.contains(&word) { skip_group(text, word_end, *b"()") } else { Ok(None) }
}

/// Skips a pair of brackets at `start` that contains only a type, a size or a symbol.
fn skip_group(text: Text, start: usize, [open, close]: [u8; 2]) -> Search<usize> {
    if text.byte(start)? != open {
        return Ok(None);
    }
    let is_content = |byte: u8| byte.is_ascii_alphanumeric() || b" _.:*+=".contains(&byte);
    let end = text.skip(start + 1, MAX_WORD, is_content)?;
    Ok((text.byte(end)? == close).then_some(end + 1))
}

/// Skips the bracket at `word_end`, if `word` is a constructor.
fn skip_opening_bracket(text: Text, word_end: usize, word: &str) -> Search<usize> {
    let end = match text.byte(word_end)? {
        b'(' => word_end + 1,
        b'[' if word == "Optional" => word_end + 1,
        // Without a type before it, a brace opens a map, whose first string is a key.
        b'{' if !word.is_empty() || text.before(word_end, 2) == b") " => word_end + 1,
        b' ' if !word.is_empty() && text.byte(word_end + 1)? == b'{' => word_end + 2,
        _ => return Ok(None),
    };
    Ok((CONTAINERS.contains(&word) || is_constructor(word)).then_some(end))
}

/// Whether `path` names a type that may hold a secret. A function's argument is usually a lookup key.
fn is_constructor(path: &str) -> bool {
    let path = ["::new", "::from", ".new", ".of"]
        .iter()
        .find_map(|method| path.strip_suffix(method))
        .unwrap_or(path);
    let name = path.rsplit([':', '.']).next().unwrap_or_default();
    // Go capitalizes its functions too.
    let is_lookup = ["Get", "Find", "Load", "Lookup"].iter().any(|verb| name.starts_with(verb));
    let is_id = ["Id", "ID", "uid"].iter().any(|suffix| name.ends_with(suffix));
    name.starts_with(|c: char| c.is_ascii_uppercase()) && !is_lookup && !is_id
}
