//! The private members of a JSON Web Key, as JSON or as JavaScript prints one.

use super::assignment::opening_after;
use super::{Found, MAX_SPACES, Outcome, Stop, is_quote, require, value};
use crate::text::LOOK_BEHIND;
use crate::{Incomplete, Span, Text};

/// The members that RFC 7518 keeps private.
const PRIVATE: [&str; 7] = ["d", "dp", "dq", "k", "p", "q", "qi"];

/// What shows that an object is a key: its type, its curve, or RSA's usual exponent.
const SIGNS: [&str; 3] = ["kty", "crv", "AQAB"];

const MAX_MEMBERS: usize = 16;
/// The base64 of 32 bytes.
const MIN_LENGTH: usize = 43;

/// Reads from a member to the end of its object. The members come in any order.
pub fn members(text: Text, keyword: Span, found: &mut Found) -> Outcome {
    let mut private = Vec::new();
    let earlier = String::from_utf8_lossy(text.before(keyword.start, LOOK_BEHIND));
    let in_object = earlier.rsplit('{').next().unwrap_or_default();
    let mut is_key = SIGNS.iter().any(|sign| in_object.contains(sign));
    let outcome = read_members(text, keyword.start, &mut private, &mut is_key);
    if is_key {
        private.into_iter().for_each(|span| found.add(span, "web-key"));
        return outcome;
    }
    // The type may still come, and the values must wait for it.
    match (outcome, private.first()) {
        (Err(Stop::NeedsMore(_)), Some(first)) => Err(Incomplete { hold_from: first.start }.into()),
        (outcome, _) => outcome,
    }
}

fn read_members(text: Text, mut at: usize, private: &mut Vec<Span>, is_key: &mut bool) -> Outcome {
    let is_between =
        |byte: u8| byte.is_ascii_whitespace() || is_quote(byte) || b",\\".contains(&byte);
    for _ in 0..MAX_MEMBERS {
        let start = text.skip(at, MAX_SPACES, is_between)?;
        let end = text.skip(start, 8, |byte| byte.is_ascii_alphanumeric() || byte == b'_')?;
        let opening =
            opening_after(text, end)?.filter(|it| it.separator == ":").ok_or(Stop::NoMatch)?;
        let name = text.str(start..end);
        *is_key |= SIGNS.contains(&name);
        if text.byte(opening.at)? == b'[' {
            at = text.skip(opening.at, 200, |byte| byte != b']')? + 1;
            continue;
        }
        let value = value::at(text, opening.at)?;
        let is_base64 = |byte: &u8| byte.is_ascii_alphanumeric() || b"-_=".contains(byte);
        let is_long =
            value.span.len() >= MIN_LENGTH && text.get(value.span.clone()).iter().all(is_base64);
        if is_long && PRIVATE.contains(&name) {
            private.push(value.span);
        }
        // Most objects with a `d` are no key, and their first member shows that.
        require(*is_key || !private.is_empty())?;
        at = value.end;
    }
    Ok(())
}
