//! Secrets in the URLs of a value: a login, a webhook's path, or a token in any path.

use std::sync::LazyLock;

use crate::formats::table;
use crate::syntax::url::logins;
use crate::values::opaque;
use crate::{Span, pieces};

pub fn credentials(_: &str, value: &str) -> Vec<Span> {
    logins(value).iter().flat_map(|login| login.secrets(value)).collect()
}

/// How the URL of each vendor's webhook starts.
static HOOKS: LazyLock<Vec<&str>> = LazyLock::new(|| {
    table::prefixes().map(|(prefix, _)| prefix).filter(|prefix| prefix.ends_with('/')).collect()
});

pub fn webhooks(_: &str, value: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    if !value.contains('/') {
        return spans;
    }
    for hook in HOOKS.iter() {
        let Some(at) = value.find(hook) else { continue };
        let start = at + hook.len();
        let length = value.bytes().skip(start).take_while(|&byte| is_url_character(byte)).count();
        spans.push(start..start + length);
    }
    spans
}

fn is_url_character(byte: u8) -> bool {
    !byte.is_ascii_whitespace() && !b"\"',|".contains(&byte)
}

pub fn tokens_in_paths(_: &str, text: &str) -> Vec<Span> {
    let mut tokens = Vec::new();
    if !text.contains(':') {
        return tokens;
    }
    for (url_start, url) in pieces(text, is_url_character) {
        let Some(path) = path_of(url) else { continue };
        let path_start = url_start + url.len() - path.len();
        let before_query = path.split('?').next().unwrap_or(path);
        let mut previous = "";
        for (offset, segment) in pieces(before_query, |byte| byte != b'/') {
            if is_token(segment, previous, path) {
                let start = path_start + offset;
                tokens.push(start..start + segment.len());
            }
            previous = segment;
        }
    }
    tokens
}

/// All that follows the slash after a URL's host.
fn path_of(url: &str) -> Option<&str> {
    let (_, rest) = url.split_once("://")?;
    let (host, path) = rest.split_once('/')?;
    (!host.is_empty()).then_some(path)
}

/// A random segment is a token, unless it is a hash or a UUID. After conda's `/t/` those are too, and
/// so is hex that is all of the path but for a version, as Infura and QuickNode give a key.
fn is_token(segment: &str, previous: &str, path: &str) -> bool {
    let before = path.trim_end_matches('/').strip_suffix(segment).unwrap_or("/");
    let is_whole_path =
        matches!(before.trim_start_matches("ws/").as_bytes(), [] | [b'v', b'0'..=b'9', b'/']);
    opaque::spans(segment).into_iter().any(|span| {
        let is_long_and_alone = is_whole_path && span.len() == segment.len() && span.len() >= 32;
        let is_hash = segment.get(span).is_some_and(opaque::is_hash);
        previous == "t" || is_long_and_alone || !is_hash
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::check_guard;

    #[test]
    fn url_credentials() {
        let stops = &[
            "A=u:«p»@h",
            "A=x://«t»@h",
            "A=a,http://u:«p/w»@h",
            "A=ssh://u:«p»@h",
            r"A=DOMAIN\u:«p»@h:80",
            "A=//u:«p»@h",
            "A=u:«p»@10.0.0.1",
            "A=u:«p»@3proxy",
            "A=https://u:«p@ss»@h/a https://u:«q»@h",
            "A=https://«{S}»:«x-oauth-basic»@h",
            "A=https://«token1»:@h",
            "A=redis://«word»@h",
            "A=http://me:«2024#{S}»@proxy",
            "A=http://me:«2024/{S}»@proxy.example",
            "A=http://me:«2024?a=b»@proxy.example:8080",
            "A=http://me:«2024/a b»@proxy.example",
            "A=http://me:«2024/@a»@proxy.example",
            "A=http://a.b:«2024/»@proxy.example:8080",
        ];
        let passes = &[
            "A=a@b.example",
            "A=git@h:a/b",
            "A=ssh://git@h/a",
            "A=http://[::1]/@s",
            "A=https://h:8443/@scope/name",
            "A=https://h:8443/repo.git@feature",
            "A=https://h:8443/name@1.2.0",
            "A=https://h/name@feature",
            "A=https://h.example:8443/@scope/name@1.2.0",
            "A=http://localhost:8080/a me@corp.example",
            "A=/a:/b/python@x",
            "A=a:/b/python@x",
            "A=/a:b/python@x",
            "A=a:node_modules/@scope",
            r"A=C:\a\@s",
            "A=https://oauth2accesstoken@pkg.example/simple",
            "A=postgres://app_user@localhost/app",
            "A=ca_ES:ca@valencia",
            "A=npm:x@1.3.0",
            "A=npm:x@^v2",
            "A=npm:x@latest",
            "A=node:22@sha256:{HEX}",
            "A=mailto:me@corp.example",
        ];
        check_guard(credentials, stops, passes);
    }

    #[test]
    fn webhook() {
        let stops = &["A=https://hooks.slack.com/services/«T0/B0/x» more"];
        let passes = &["A=https://discord.com/api/users"];
        check_guard(webhooks, stops, passes);
    }

    #[test]
    fn url_token() {
        let stops = &[
            "A=https://dl.example/«{S}»/project/simple/",
            "A=https://rpc.example/v3/«{HEX}»",
            "A=https://node.example/«{HEX}»/",
            "A=https://conda.example/t/«ab-{UUID}»/channel",
            "A=https://a.example/x,https://b.example/«{HEX}12345678»/",
        ];
        let passes = &[
            "A=https://git.example/me/app/commit/{HEX}",
            "A=https://git.example/archive/{HEX}.zip",
            "A=https://pkgs.example/org/{UUID}/_packaging/feed",
            "A=https://forum.example/t/some-topic/12",
            "A=file:///nix/store/{S}",
        ];
        check_guard(tokens_in_paths, stops, passes);
    }
}
