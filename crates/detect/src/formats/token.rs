//! Tokens in their vendors' formats.
//!
//! The guard is lenient: a known prefix before anything that is not words is enough to withhold a
//! variable. Masking is strict, and also checks the length and the alphabet.

use std::sync::LazyLock;

use data_encoding::BASE64URL_NOPAD;

use crate::formats::table::{AIRTABLE, AMBIGUOUS_PREFIXES, DISCORD, ENCODED, Format, JWT};
use crate::formats::{private_key, table};
use crate::names::words::is_key_character;
use crate::values::{literal, opaque};
use crate::variables::secret_parts;
use crate::{Discovery, FoundBy, Incomplete, Level, Search, Span, Text, pieces};

/// The fewest characters that follow a prefix.
const MIN_BODY: usize = 16;

pub fn in_value(_: &str, value: &str) -> Vec<Span> {
    let words = pieces(value, |byte| is_key_character(byte) || byte == b'~');
    // A token that stands alone may be base64, and so go on past the end of the word.
    let is_alone = |start| start == 0 && !value.contains([' ', ':', ',', ';']);
    let end_of = |start, word: &str| if is_alone(start) { value.len() } else { start + word.len() };
    words.filter(|(_, word)| is_token(word)).map(|(at, word)| at..end_of(at, word)).collect()
}

fn is_token(word: &str) -> bool {
    let has_exact_format = || matches!(at(Text::whole(word), 0), Ok(Some(_)));
    word.len() > MIN_BODY
        && formats_at(word.as_bytes())
            .filter(|(_, format)| format.label != DISCORD || word.contains('.'))
            .filter(|(prefix, _)| !AMBIGUOUS_PREFIXES.contains(prefix) || has_exact_format())
            .any(|(prefix, _)| word.get(prefix.len()..).is_some_and(is_body))
}

/// Tells a token's body from words, as in `sk-learn-experiments-2026`.
fn is_body(text: &str) -> bool {
    let is_no_word = |run: &str| {
        let digits = run.bytes().filter(u8::is_ascii_digit).count();
        run.len() >= MIN_BODY || (run.len() >= 12 && digits > 4)
    };
    text.len() >= MIN_BODY
        && (text.split(['-', '_', '.']).any(is_no_word) || !opaque::spans(text).is_empty())
}

/// For each byte, the prefixes that start with it and their formats, the longest first.
static PREFIXES: LazyLock<[Vec<(&str, &Format)>; 128]> = LazyLock::new(|| {
    let mut all = Vec::from_iter(table::prefixes());
    all.sort_by_key(|(prefix, _)| std::cmp::Reverse(prefix.len()));
    let starting_with = |byte| all.iter().filter(move |it| it.0.bytes().next() == Some(byte));
    std::array::from_fn(|byte| starting_with(byte as u8).copied().collect())
});

/// The prefixes that have the same first byte as a text.
pub fn prefixes_like(text: &[u8]) -> impl Iterator<Item = (&'static str, &'static Format)> {
    let list = text.first().and_then(|&first| PREFIXES.get(usize::from(first)));
    list.map(Vec::as_slice).unwrap_or_default().iter().copied()
}

/// The prefixes that a text starts with, the longest first.
fn formats_at(text: &[u8]) -> impl Iterator<Item = (&'static str, &'static Format)> {
    // Every prefix has three bytes, which are far quicker to compare than the whole.
    prefixes_like(text).filter(move |(prefix, _)| {
        prefix.as_bytes().first_chunk::<3>() == text.first_chunk()
            && text.starts_with(prefix.as_bytes())
    })
}

/// The length of the start of a token that is public, such as `sk-ant-api03-`.
pub fn public_length(token: &str) -> usize {
    if token.starts_with("eyJ") {
        // The header of a JSON Web Token.
        return token.find('.').unwrap_or_default();
    }
    if token.starts_with(literal::DJANGO_PREFIX) {
        return literal::DJANGO_PREFIX.len();
    }
    let prefix = formats_at(token.as_bytes()).next();
    let Some(rest) = prefix.and_then(|(prefix, _)| token.strip_prefix(prefix)) else { return 0 };
    // Slack puts the numbers of a workspace and of a user before the secret.
    let is_slack_id = |run: &str| {
        token.starts_with("xox") && run.bytes().all(|byte| byte.is_ascii_digit() || byte == b'-')
    };
    let is_label = |run: &&str| {
        let is_word = run.len() <= 8 && !run.contains(char::is_uppercase);
        run.ends_with('-') && (is_word || is_slack_id(run))
    };
    let labels = rest.split_inclusive('-').take(3).take_while(is_label);
    let prefix_length = token.len() - rest.len();
    prefix_length + labels.map(str::len).sum::<usize>()
}

/// Whether `value` is a JSON Web Token that grants only the role `anon`, and names no user.
/// Supabase's public key is such a token, and applications ship it to browsers.
pub fn is_anonymous_jwt(value: &str) -> bool {
    let mut parts = value.splitn(3, '.');
    let (Some(header), Some(payload), Some(signature)) = (parts.next(), parts.next(), parts.next())
    else {
        return false;
    };
    let is_base64url = |byte: u8| byte != b'.' && is_key_character(byte);
    let parse_claims = || {
        let json = BASE64URL_NOPAD.decode(payload.as_bytes()).ok()?;
        serde_json::from_slice::<serde_json::Value>(&json).ok()
    };
    header.starts_with("eyJ")
        && header.bytes().chain(signature.bytes()).all(is_base64url)
        && parse_claims().is_some_and(|claims| {
            claims.get("role").is_some_and(|role| role == "anon") && claims.get("sub").is_none()
        })
}

/// The longest token that starts at a place.
pub fn at(text: Text, start: usize) -> Search<Discovery> {
    let mut longest: Option<Discovery> = None;
    for (prefix, format) in formats_at(text.after(start)) {
        if !may_follow(prefix, text.before(start, 16)) {
            continue;
        }
        let body_start = start + prefix.len();
        let secret_start = if prefix.ends_with('/') { body_start } else { start };
        let belongs =
            |byte: u8| byte.is_ascii_alphanumeric() || format.symbols.as_bytes().contains(&byte);
        // There is room for one byte too many, and for the full stop of a sentence.
        let limit = before_repeats(text, prefix, body_start, format.length.end() + 2);
        let end = text.run_end(body_start, limit, belongs);
        let end = end.map_err(|_| Incomplete { hold_from: secret_start })?;
        let body = text.str(body_start..end);
        let body = body.strip_suffix('.').unwrap_or(body);
        let span = secret_start..body_start + body.len();
        if longest.as_ref().is_none_or(|other| span.end > other.span.end)
            && format.length.contains(&body.len())
            && is_real(format, text.str(span.clone()), body)
        {
            let (label, rule) = (format.label.into(), format.label);
            longest = Some(Discovery { span, label, found_by: FoundBy::Format, rule });
        }
    }
    Ok(longest)
}

/// How long a body can be before its own prefix has started three more tokens. No real one goes on
/// there, and stopping keeps a flood of one prefix from being read thousands of times.
fn before_repeats(text: Text, prefix: &str, start: usize, limit: usize) -> usize {
    let rest = text.after(start);
    let near = rest.get(..limit).unwrap_or(rest);
    let firsts = memchr::memchr_iter(prefix.bytes().next().unwrap_or_default(), near);
    let mut repeats = firsts.filter(|&at| {
        text.after(start + at).starts_with(prefix.as_bytes())
            && may_follow(prefix, text.before(start + at, 16))
    });
    repeats.nth(2).unwrap_or(limit)
}

fn is_real(format: &Format, token: &str, body: &str) -> bool {
    match format.label {
        JWT => {
            let parts: Vec<_> = token.split('.').collect();
            let [header, _, .., signature] = parts[..] else { return false };
            header.len() >= 19 && signature.len() >= 16 && literal::is_random(signature)
        }
        DISCORD => {
            let parts: Vec<_> = token.split('.').collect();
            let [id, _, secret] = parts[..] else { return false };
            let is_number = |text: String| text.parse::<u64>().is_ok();
            literal::is_random(secret) && literal::decoded(id).is_some_and(is_number)
        }
        AIRTABLE => body.split_once('.').is_some_and(|(_, secret)| {
            secret.len() == 64 && opaque::is_hash(secret) && literal::is_random(secret)
        }),
        ENCODED => literal::decoded(token).is_some_and(|text| {
            let has_password = || secret_parts("", &text).iter().any(|it| literal::is_password(it));
            text.contains(private_key::MARK) || has_password()
        }),
        // Symbols can cut a body into runs that are each too short to tell.
        _ => {
            literal::is_random(body) || (Level::DENSE.is_met_by(body) && !literal::is_default(body))
        }
    }
}

/// Whether a token may start after these bytes. A short prefix, or one without a symbol, turns up
/// inside words and base64 by chance, so it must start a word.
pub fn may_follow(prefix: &str, before: &[u8]) -> bool {
    // The key's id in a presigned link is part of the link.
    if before.ends_with(b"-Amz-Credential=") || before.ends_with(b"AWSAccessKeyId=") {
        return false;
    }
    let is_distinctive = prefix.len() >= 4
        && prefix.contains(['_', '-', '/'])
        && !["e2b_", "ops_", "pul-"].contains(&prefix);
    if is_distinctive {
        return true;
    }
    match before {
        [] => true,
        // An escape, such as `\n` or `%20`.
        [.., b'\\', _] | [.., b'%', _, _] => true,
        // A diff starts a line with `+` or `-`.
        [.., b'\n', b'+' | b'-'] => true,
        [.., b'-' | b'_'] => prefix.starts_with(|c: char| c.is_ascii_uppercase()),
        [.., b'/'] => prefix == "eyJ",
        [.., last] => !last.is_ascii_alphanumeric() && *last != b'+',
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::check_guard;

    #[test]
    fn token() {
        let stops = &[
            "A=«ghp_{S}»",
            "A=--flag «sk-ant-api03-{S}» --other",
            "A=«sk-{UUID}»",
            "A=«rubygems_{HEX}»",
            "A=«ABSK{S}+a/b=»",
            "A=https://a.example/«glcbt-64_{S}»/simple",
            "A=«xoxb-1234567890-abcdef012345»",
            "A=«xoxb-ab-cd-123456789012»",
            "A=«ghp_{S}» --other",
        ];
        let passes = &[
            "A=/home/me/sk-learn-experiments-2026/.venv",
            "A=ops_dashboard_production_2026",
            "A=/srv/task-runner-for-the-whole-team/npm_config_registry_notes",
            "A=sk-experimental-notebooks",
            "A=sk-20260115-notes-for-later",
            "A=hf_short",
            "A=x{S}",
            "A=patternMatchingForAllRoutes",
            "A=jina_embeddingsmultilingual",
            "A=sk_internationalization",
        ];
        check_guard(in_value, stops, passes);
    }

    #[test]
    fn only_a_jwt_with_the_role_anon_and_no_subject_is_anonymous() {
        let build_jwt = |claims: &str| {
            let parts = [r#"{"alg":"HS256"}"#, claims, "signature"];
            parts.map(|part| BASE64URL_NOPAD.encode(part.as_bytes())).join(".")
        };
        let anonymous = build_jwt(r#"{"iss":"supabase","role":"anon"}"#);
        let privileged = build_jwt(r#"{"iss":"supabase","role":"service_role"}"#);
        assert!(is_anonymous_jwt(&anonymous));
        assert!(!is_anonymous_jwt(&privileged));
        assert!(!is_anonymous_jwt(&format!("{anonymous},{privileged}")));
        assert!(!is_anonymous_jwt(&build_jwt(r#"{"role":"anon","sub":"7"}"#)));
        assert!(!is_anonymous_jwt(&build_jwt(r#"{"user":{"role":"anon"}}"#)));
    }
}
