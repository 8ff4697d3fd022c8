//! Settings within a value: `?token=…`, `-Dproxy.password=…`, `--token …`, `Authorization: …`,
//! `Bearer …` and `"key": …`.

use crate::names::vocabulary::{
    Certainty, is_credential_key, is_credential_word, is_switch, may_name_a_file, only_describes,
};
use crate::names::words::{is_among, is_key_character, words};
use crate::syntax::quoting::Quoting;
use crate::values::{opaque, path};
use crate::{Span, pieces};

const LOG_LEVELS: &[&str] = &["trace", "debug", "info", "warn", "error"];

/// Whether a setting holds a credential, going by its key.
pub fn holds_credential(key: &str, value: &str) -> bool {
    let first = value.split(',').next().unwrap_or(value);
    let is_plain =
        is_switch(value) || LOG_LEVELS.iter().any(|level| level.eq_ignore_ascii_case(first));
    let is_key_file = may_name_a_file(key) && path::is_path(value);
    // make's option holds descriptors, or the path of a pipe.
    is_credential_key(key) && !is_plain && !is_key_file && key != "--jobserver-auth"
}

pub fn credentials(_: &str, text: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    let mut read_to = 0;
    for (start, key) in pieces(text, is_key_character) {
        let (before, after) = text.split_at(start);
        let (_, after) = after.split_at(key.len());
        let Some(rest) = after_separator(before, key, after) else { continue };
        if start < read_to || !is_credential_key(key) {
            continue;
        }
        let (rest, value) = value_at(rest);
        let start = text.len() - rest.len();
        if holds_credential(key, value) {
            spans.push(start..start + value.len());
            read_to = start + value.len();
        } else {
            // More settings may follow a comma.
            read_to = start + value.find(',').unwrap_or(value.len());
        }
    }
    spans
}

/// What follows a key and its separator, if it is a key.
fn after_separator<'a>(before: &str, key: &str, after: &'a str) -> Option<&'a str> {
    let (separator, rest) = after.trim_start_matches(['"', '\'', '\\']).split_at_checked(1)?;
    let is_setting = match separator {
        "=" => true,
        // Not a port, a list of paths, or a Rust module.
        ":" => !before.ends_with('/') && !rest.starts_with(|c| matches!(c, '0'..='9' | '/' | ':')),
        " " => key.starts_with("--") || key == "Bearer",
        _ => false,
    };
    is_setting.then_some(rest)
}

/// The text from where a setting's value starts, and the value.
fn value_at(text: &str) -> (&str, &str) {
    /// No credential is longer, and the limit keeps a long list of settings linear.
    const MAX_VALUE: usize = 4096;

    let text = text.trim_start_matches(' ');
    let unquoted = text.trim_start_matches('\\').strip_prefix(['"', '\'']).unwrap_or(text);
    let opening = text.get(..text.len() - unquoted.len()).unwrap_or_default().as_bytes();
    let rest =
        ["Basic ", "Bearer ", "token "].iter().find_map(|scheme| unquoted.strip_prefix(scheme));
    let rest = rest.unwrap_or(unquoted);
    let near = rest.get(..rest.floor_char_boundary(MAX_VALUE)).unwrap_or(rest);
    let end = match opening {
        [escapes @ .., quote] => {
            let quoting = Quoting::of_lines(*quote, Some(escapes.len()));
            quoting.close(near.as_bytes()).map_or(near.len(), |at| at - escapes.len())
        }
        [] => near.find([' ', ';', '&', '"', '\'', '\n']).unwrap_or(near.len()),
    };
    (rest, near.get(..end).unwrap_or(near))
}

/// What may stand between a key and its value.
const SEPARATORS: [char; 8] = ['=', ':', ' ', '"', '\'', '\\', '[', ','];

/// Random values, under any key. A hash or a UUID counts only under a key that hints at a secret.
pub fn random_ones(_: &str, text: &str) -> Vec<Span> {
    if !text.contains(SEPARATORS) {
        return Vec::new();
    }
    let mut spans = opaque::spans(text);
    let mut previous_end = 0;
    spans.retain(|span| {
        let before = text.get(previous_end..span.start).unwrap_or_default();
        previous_end = span.end;
        is_random_setting(before, text.get(span.clone()).unwrap_or_default())
    });
    spans
}

/// `before` is the text between the previous random value and this one.
fn is_random_setting(before: &str, value: &str) -> bool {
    // The value may start with plain words, as in `key=production-…`.
    let before = before.trim_end_matches(|c: char| c.is_ascii() && is_key_character(c as u8));
    let up_to_key = before.trim_end_matches(SEPARATORS);
    let has_separator = up_to_key.len() < before.len();
    let key = pieces(up_to_key, is_key_character).last().map_or("", |(_, key)| key);
    let is_public_key = key.starts_with("ssh-") || key.starts_with("ecdsa-");
    if !has_separator || is_public_key {
        return false;
    }
    let is_header = before.ends_with(": ") && key.contains('-');
    is_header || hints_at_secret(key) || !opaque::is_hash(value)
}

fn hints_at_secret(key: &str) -> bool {
    let hints = |word| is_credential_word(word, Certainty::Possible) || is_among(word, &["LOGIN"]);
    !only_describes(key) && words(key).any(|(_, word)| hints(word))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::check_guard;

    #[test]
    fn credential_setting() {
        let stops = &[
            "A=h/?a=1&api_key=«x»&b=2",
            "A=h/?sv=1&sig=«x»",
            "A=-Dhttp.proxyPassword=«x» -Xmx1g",
            "A=-Dpw=«x»",
            "A=-Dpassword.db=«x»",
            "A=-Djwt.signingKey=«x»",
            "A=--token «x»",
            "A=token=«a,secret=b»",
            "A=auth=debug,secret=«b»",
            "A=Authorization: Basic «x»",
            "A=Bearer «x»",
            r#"A={"secret": "«x y»", "b": 1}"#,
            r#"A={\"secret\":\"«x»\"}"#,
            "A=Server=db;Password=«a,b»;Pooling=true",
        ];
        let passes = &[
            "A=-Dssl.keyStore=/f",
            "A=--tls-key /etc/ssl/a.key",
            "A=app::auth=DEBUG",
            "A=app::auth=debug,app::db=info",
            "A=app::token::parse",
            "A=http://auth:80",
            "A=/home/pat:bin",
            "A=?token=&a=1",
            "A=-Dsonar.projectKey=app",
            "A=-Dpassword.encoder.type=bcrypt",
            "A=-Dauth.level=basic",
            "A='user.signingkey=ABCD1234'",
            "A=the token is",
        ];
        check_guard(credentials, stops, passes);
    }

    #[test]
    fn random_setting() {
        let stops = &[
            "A=-Dunknown=«{S}»",
            "A=--unknown «{S}»",
            "A=-Dsonar.login=«{HEX}»",
            "A=-Dtoken.id=«{UUID}»",
            "A=X-Vendor-Api: «{HEX}»",
            r#"A={"a":["«{S}»"]}"#,
            "A=-Da=«{S}» -Db=production-«{S}»",
        ];
        let passes = &[
            "A={S}",
            "A=build-{S}",
            "A=-Dcommit={HEX}",
            "A=-Dbuild-id={HEX}",
            "A=commit: {HEX}",
            "A=-Dtmp=/var/folders/{S}",
            "A=unix:path=/run/bus,guid={HEX}",
            "A=ssh-ed25519 AAAAC3{S}",
        ];
        check_guard(random_ones, stops, passes);
    }
}
