//! A setting inside a URL, HTML or JSON string, whose quotes and separator are escaped.

use super::name::Name;
use super::value::Value;
use super::{Found, MAX_VALUE, Outcome, Stop, is_token_byte, require, rules};
use crate::{Incomplete, Search, Span, Text};

const SEPARATORS: &[&str] = &["%3A", "%3D", "%3a", "%3d", "\\u003d", ":", "="];
const QUOTES_AND_SPACES: &[&str] = &[
    "%22", "%27", "%20", "&quot;", "&#34;", "&#39;", "&#x27;", "\\u0022", "\\u0027", " ", "+",
    "Bearer",
];
/// The symbols of base64, percent-encoded.
const BASE64_SYMBOLS: &[&str] = &["%2B", "%2F"];

/// Reads the value after a name that an escape sequence follows. `keyword` extends to the name's end.
pub fn read_value(text: Text, keyword: Span, found: &mut Found) -> Outcome {
    let separator = skip_all(text, keyword.end, QUOTES_AND_SPACES)?;
    let separator_end = skip_one(text, separator, SEPARATORS)?.ok_or(Stop::NoMatch)?;
    let name = Name::at(text, keyword).ok_or(Stop::NoMatch)?;
    let start = skip_all(text, separator_end, QUOTES_AND_SPACES)?;
    let end = find_token_end(text, start).map_err(|_| Incomplete { hold_from: start })?;
    require(end < start + MAX_VALUE)?;
    found.select_rule(&rules::ESCAPED_SETTING)?;
    found.judge(&name, &Value { span: start..end, is_quoted: true, end });
    Ok(())
}

fn find_token_end(text: Text, start: usize) -> Result<usize, Incomplete> {
    let mut end = start;
    while end < start + MAX_VALUE {
        end = text.run_end(end, start + MAX_VALUE - end, is_token_byte)?;
        let Some(next) = skip_one(text, end, BASE64_SYMBOLS)? else { break };
        end = next;
    }
    // Padding ends the token, which also bounds the cost of `token%3Dtoken%3D…`.
    skip_all(text, end, &["%3D"])
}

fn skip_one(text: Text, start: usize, sequences: &[&str]) -> Search<usize> {
    for sequence in sequences {
        if text.has(start, sequence)? {
            return Ok(Some(start + sequence.len()));
        }
    }
    Ok(None)
}

fn skip_all(text: Text, mut start: usize, sequences: &[&str]) -> Result<usize, Incomplete> {
    for _ in 0..4 {
        let Some(end) = skip_one(text, start, sequences)? else { break };
        start = end;
    }
    Ok(start)
}
