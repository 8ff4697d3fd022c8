//! The one reader of values. It takes a value whole: up to its closing quote or the end of its
//! field, through escapes and in any script.

use super::{MAX_PASSWORD, MAX_VALUE, is_quote, is_token_byte};
use crate::names::words::is_key_character;
use crate::syntax::quoting::Quoting;
use crate::values::literal;
use crate::{Incomplete, Level, Search, Span, Text};

pub struct Value {
    pub span: Span,
    pub is_quoted: bool,
    /// The place after it and its closing quote.
    pub end: usize,
}

/// Words before a credential in a header.
const SCHEMES: [&str; 8] =
    ["apikey ", "basic ", "bearer ", "bot ", "key ", "oauth ", "ssws ", "token "];

/// The value at a place, which may open with a quote and a scheme.
pub fn at(text: Text, at: usize) -> Result<Value, Incomplete> {
    // In a string within a string, the quotes are escaped.
    let quote_at = text.skip(at, 7, |byte| byte == b'\\')?;
    let quote = Some(text.byte(quote_at)?).filter(|&byte| is_quote(byte));
    let opened = if quote.is_some() { quote_at + 1 } else { after_colour(text, at)? };
    let start = after_scheme(text, opened)?;

    let backslashes = quote_at - at;
    if let Some(quote) = quote
        && start == opened
        && let Some(close) = closing_quote(text, start, quote, backslashes)?
    {
        return Ok(Value { span: start..close - backslashes, is_quoted: true, end: close + 1 });
    }
    let span = unquoted(text, start)?;
    Ok(Value { end: span.end, span, is_quoted: quote.is_some() })
}

/// Reads an unquoted generated key with symbols, such as Django's. [`unquoted`] would cut it at a
/// `&` or a `)`, and the rest could parse as code. `before` is its line, up to its name.
pub fn read_symbol_key(text: Text, start: usize, before: &[u8]) -> Search<Value> {
    // The byte at the minimum length rejects most values without a scan.
    let last = text.bytes.get(start + literal::MIN_SYMBOL_KEY_LENGTH - 1);
    if last.is_some_and(|&byte| !literal::is_symbol_key_byte(byte)) {
        return Ok(None);
    }
    let end = text.run_end(start, MAX_PASSWORD, literal::is_symbol_key_byte)?;
    // In a query, `&` starts the next parameter.
    if end - start < literal::MIN_SYMBOL_KEY_LENGTH || matches!(before.last(), Some(b'?' | b'&')) {
        return Ok(None);
    }
    let is_whole_word = ends_word(text, end).map_err(|_| Incomplete { hold_from: start })?;
    let word = text.str(start..end);
    let is_argument = before.iter().rfind(|byte| b"()".contains(byte)) == Some(&b'(');
    let key = if is_argument { word.trim_end_matches(')') } else { word };
    let span = start..start + key.len();
    let is_key = is_whole_word && literal::is_symbol_key(key);
    Ok(is_key.then_some(Value { end: span.end, span, is_quoted: true }))
}

/// Steps over a word such as `Bearer`, and its space.
fn after_scheme(text: Text, at: usize) -> Result<usize, Incomplete> {
    let word_end = text.run_end(at, 7, |byte| byte.is_ascii_alphabetic())?;
    if text.get(word_end..word_end + 1) != b" " {
        return Ok(at);
    }
    let with_space = text.get(at..word_end + 1);
    let is_scheme = SCHEMES.iter().any(|scheme| scheme.as_bytes().eq_ignore_ascii_case(with_space));
    Ok(if is_scheme { word_end + 1 } else { at })
}

/// How JSON and source code write the character that starts a colour code.
const ESCAPES: [&str; 3] = ["\\u001b[", "\\x1b[", "\\033["];

/// The length of such an escape, if one stands at a place.
fn colour_escape(text: Text, at: usize) -> Search<usize> {
    for escape in ESCAPES {
        if text.has(at, escape)? {
            return Ok(Some(escape.len()));
        }
    }
    Ok(None)
}

/// Steps over an escaped colour code.
fn after_colour(text: Text, at: usize) -> Result<usize, Incomplete> {
    let Some(length) = colour_escape(text, at)? else { return Ok(at) };
    Ok(text.skip(at + length, 16, |byte| byte.is_ascii_digit() || byte == b';')? + 1)
}

/// The value that replaces this one on its line, as in a plan's `"old" -> "new"`.
pub fn successor(text: Text, old: &Value) -> Search<Value> {
    for arrow in [" -> ", " => ", " → "] {
        if text.has_mark(old.end, arrow)? {
            return at(text, old.end + arrow.len()).map(Some);
        }
    }
    Ok(None)
}

/// `depth` is the number of backslashes before the opening quote.
fn closing_quote(text: Text, start: usize, quote: u8, depth: usize) -> Search<usize> {
    let limit = text.run_end(start, MAX_VALUE, is_token_byte)? + MAX_PASSWORD;
    let quoting =
        Quoting { depth: Some(depth), doubles: quote == b'\'', ..Quoting::of_code(quote) };
    let close = quoting.close(text.get(start..limit.min(text.bytes.len())));
    // After a single quote, only the next byte shows that it is not doubled.
    let read_to = start + close.map_or_else(|end| end, |at| at + usize::from(quoting.doubles));
    if read_to >= text.bytes.len() && !text.is_complete {
        return Err(Incomplete { hold_from: start });
    }
    Ok(close.ok().map(|at| start + at))
}

/// A word, without the next setting or the punctuation after it. It is empty if it is too long.
pub fn unquoted(text: Text, start: usize) -> Result<Span, Incomplete> {
    let span = word(text, start)?;
    let value = before_next_setting(text.str(span));
    Ok(start..start + value.trim_end_matches([',', ';', '.', ':', ')', ']', '}', '>', '|']).len())
}

/// All up to white space, a quote that ends a string, or an escape of either.
pub fn word(text: Text, start: usize) -> Result<Span, Incomplete> {
    let hold = |_| Incomplete { hold_from: start };
    let token_end = text.run_end(start, MAX_VALUE, is_token_byte)?;
    let limit = (token_end + MAX_PASSWORD).min(start + MAX_VALUE);
    for at in token_end..limit {
        if at > start && closes_changed_word(text, at).map_err(hold)? {
            return Ok(start..at - 1);
        }
        if ends_word(text, at).map_err(hold)? {
            return Ok(start..at);
        }
    }
    Ok(start..start)
}

/// git's diff of words closes the old one with `-]`, and the new one with `+}`. `at` is the bracket.
fn closes_changed_word(text: Text, at: usize) -> Result<bool, Incomplete> {
    Ok(match (text.before(at, 1), text.byte(at)?) {
        (b"+", b'}') => text.byte(at + 1)? <= b' ',
        (b"-", b']') => b"{ \n".contains(&text.byte(at + 1)?),
        _ => false,
    })
}

fn ends_word(text: Text, at: usize) -> Result<bool, Incomplete> {
    Ok(match text.byte(at)? {
        b'\\' => {
            matches!(text.byte(at + 1)?, b'n' | b'r' | b't' | b'"' | b'\'' | b'\\' | ..=b' ')
                || colour_escape(text, at)?.is_some()
        }
        // The first bytes of quotation marks and wide punctuation, in UTF-8.
        0xe2 | 0xe3 | 0xef => true,
        byte => byte <= b' ' || is_quote(byte),
    })
}

/// Cuts a value where the next setting of a query, a connection string or XML begins.
fn before_next_setting(value: &str) -> &str {
    let starts_setting = |&(at, separator): &(usize, &str)| {
        let rest = value.get(at + 1..).unwrap_or_default();
        let rest = rest.strip_prefix("amp;").unwrap_or(rest);
        if separator == "<" {
            return rest.starts_with('/');
        }
        let name = rest.split(['=', ':']).next().unwrap_or_default();
        // `;User Id=` ends at its space.
        let has_value = name.len() < rest.len() || separator == ";";
        let is_long_token = at >= 16 && value.bytes().take(at).all(is_token_byte);
        let is_word = name.len() >= 2 && !Level::UNREADABLE.is_met_by(name);
        has_value && name.bytes().all(is_key_character) && (is_word || is_long_token)
    };
    let end = value.match_indices(['&', ';', ',', '<']).find(starts_setting);
    end.and_then(|(at, _)| value.get(..at)).unwrap_or(value)
}
