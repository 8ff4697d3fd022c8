//! Session cookies, and the secrets of vendors that have no prefix of their own.

use super::assignment::opening_after;
use super::name::{MAX_NAME, Name};
use super::value::{self, Value};
use super::{
    Found, MAX_PASSWORD, MAX_SPACES, MAX_VALUE, Outcome, contains, is_quote, is_token_byte, require,
};
use crate::formats::private_key::is_base64;
use crate::names::vocabulary::{Certainty, is_session_cookie};
use crate::names::words::is_key_character;
use crate::values::{literal, opaque};
use crate::{Span, Text};

const MAX_COOKIES: usize = 50;

/// The pairs of a `Cookie` or `Set-Cookie` header, also as a list's first item.
pub fn cookies(text: Text, keyword: Span, found: &mut Found) -> Outcome {
    let Some(opening) = opening_after(text, keyword.end)? else { return Ok(()) };
    let opens = |byte: u8| is_quote(byte) || byte.is_ascii_whitespace() || b"[-\\".contains(&byte);
    let mut at = text.skip(opening.at, MAX_SPACES, opens)?;
    for _ in 0..MAX_COOKIES {
        let name_end = text.skip(at, MAX_NAME, is_key_character)?;
        require(text.byte(name_end)? == b'=')?;
        let cookie = text.str(at..name_end);
        let in_value = |byte: u8| is_token_byte(byte) || b"%:|".contains(&byte);
        let is_session = is_session_cookie(cookie, Certainty::Possible);
        let read = if is_session { Text::run_end } else { Text::skip };
        let end = read(text, name_end + 1, MAX_VALUE, in_value)?;
        if is_session && !text.has(end, crate::placeholder::START)? {
            let name = Name::of_token(cookie.trim_matches(['.', '_']));
            found.judge(&name, &Value { span: name_end + 1..end, is_quoted: false, end });
        }
        require(text.has_mark(end, "; ")?)?;
        at = end + 2;
    }
    Ok(())
}

/// Reads a row of a Netscape cookie file, as curl and wget write it. `keyword` ends in its path.
pub fn read_cookie_jar_row(text: Text, keyword: Span, found: &mut Found) -> Outcome {
    let before = text.line_before(keyword.start);
    require(before.ends_with(b"\tTRU") || before.ends_with(b"\tFALS"))?;
    // The fields are the path, the `secure` flag, the expiry time and the name.
    let mut field = keyword.clone();
    let mut start = keyword.end;
    for _ in 0..4 {
        field = start..text.skip(start, MAX_PASSWORD, |byte| byte > b' ')?;
        require(text.byte(field.end)? == b'\t')?;
        start = field.end + 1;
    }
    let cookie = text.str(field);
    let is_http_only = contains(before, "#HttpOnly_") && !contains(cookie.as_bytes(), "srf");
    require(is_http_only || is_session_cookie(cookie, Certainty::Possible))?;
    found.judge(&Name::of_token(cookie.trim_matches(['.', '_'])), &value::at(text, start)?);
    Ok(())
}

fn add(found: &mut Found, span: Span, label: &str) {
    if literal::is_random(found.text.str(span.clone())) {
        found.add(span, label);
    }
}

/// AWS's secret key and session token, in the cells after a key's id.
pub fn after_aws_id(text: Text, keyword: Span, found: &mut Found) -> Outcome {
    require(!matches!(text.before(keyword.start, 1), [b'A'..=b'Z']))?;
    let mut at =
        text.skip(keyword.start, 21, |byte| byte.is_ascii_uppercase() || byte.is_ascii_digit())?;
    require(at == keyword.start + 20)?;
    for _ in 0..3 {
        let start = text.skip(at, 8, |byte| b" \t,:|\"'".contains(&byte))?;
        at = text.run_end(start, MAX_VALUE, |byte| is_base64(byte) || byte == b'-')?;
        match at - start {
            40 => add(found, start..at, "aws-secret-key"),
            100.. => add(found, start..at, "aws-session-token"),
            // The time at which it expires.
            13 if text.byte(at)? == b':' => {
                at = text.skip(at, 16, |byte| byte.is_ascii_graphic())?
            }
            _ => break,
        }
    }
    Ok(())
}

/// What follows the public number of a Telegram bot.
pub fn telegram(text: Text, keyword: Span, found: &mut Found) -> Outcome {
    require(text.run_before(keyword.start, 8, |byte| byte.is_ascii_digit()) == 8)?;
    let end = text.run_end(keyword.start + 1, 37, |byte| is_key_character(byte) && byte != b'.')?;
    require(end - keyword.end == 33)?;
    add(found, keyword.start + 1..end, "telegram-token");
    Ok(())
}

/// The client secret of an Azure application has its mark after three characters.
pub fn azure(text: Text, keyword: Span, found: &mut Found) -> Outcome {
    require(starts_word(text, keyword.start, 3, is_azure_byte))?;
    let end = text.run_end(keyword.start - 3, 42, is_azure_byte)?;
    // A 35th character can only be the full stop of a sentence.
    let end = end - usize::from(end - keyword.end == 35 && text.before(end, 1) == b".");
    require((31..=34).contains(&(end - keyword.end)))?;
    found.add(keyword.start - 3..end, "azure-secret");
    Ok(())
}

/// The offset of the signature `JQQJ9` in the key of an Azure service.
const AZURE_SIGNATURE_OFFSET: usize = 52;

/// Reads Microsoft's common annotated security key, which Azure OpenAI and other services issue.
/// The format is rule SEC101/200 of microsoft/security-utilities.
pub fn read_azure_key(text: Text, keyword: Span, found: &mut Found) -> Outcome {
    let is_in_key = |byte: u8| byte.is_ascii_alphanumeric();
    require(starts_word(text, keyword.start, AZURE_SIGNATURE_OFFSET, is_in_key))?;
    let start = keyword.start - AZURE_SIGNATURE_OFFSET;
    let end = text.run_end(start, 89, |byte| is_in_key(byte) || byte == b'=')?;
    require([84, 88].contains(&(end - start)))?;
    add(found, start..end, "azure-key");
    Ok(())
}

/// Reads a Firecrawl key: `fc-` and 32 hex digits, as in the rules of Kingfisher 1.100.0. It is not
/// in the table of formats, since `prefix_search` skips runs of hex digits and dashes.
pub fn read_firecrawl_key(text: Text, keyword: Span, found: &mut Found) -> Outcome {
    let is_in_word = |byte: u8| is_key_character(byte) && byte != b'.';
    require(starts_word(text, keyword.start, 0, is_in_word))?;
    let end = text.run_end(keyword.start, 36, is_in_word)?;
    require(end - keyword.end == 32 && opaque::is_hash(text.str(keyword.end..end)))?;
    add(found, keyword.start..end, "firecrawl-key");
    Ok(())
}

/// Whether a word starts exactly `length` bytes before `offset`. It may follow an escaped line break.
fn starts_word(text: Text, offset: usize, length: usize, is_in_word: fn(u8) -> bool) -> bool {
    let run_length = text.run_before(offset, length + 2, is_in_word);
    run_length == length || (run_length == length + 1 && text.before(offset - length, 2) == b"\\n")
}

fn is_azure_byte(byte: u8) -> bool {
    is_key_character(byte) || byte == b'~'
}

/// The number of bytes at the end of `text` that could be the start of an Azure secret or key, whose
/// signature has not arrived yet.
pub fn unmarked_start(text: Text) -> usize {
    let measure_run = |limit: usize, is_in_word: fn(u8) -> bool| {
        let length = text.run_before(text.bytes.len(), limit + 2, is_in_word);
        if length <= limit + 1 { length } else { 0 }
    };
    let secret_length = measure_run("abc8Q".len(), is_azure_byte);
    let key_length =
        measure_run(AZURE_SIGNATURE_OFFSET + "JQQJ".len(), |byte| byte.is_ascii_alphanumeric());
    secret_length.max(key_length)
}
