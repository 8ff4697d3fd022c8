//! Logins in URLs, anywhere in a text and with any scheme or none.
//!
//! A URL parser would refuse what people really write: lists, and passwords that hold `/` or `#`.

use std::net::Ipv4Addr;

use crate::Span;
use crate::values::opaque;

/// User names that services ask for when the token is elsewhere.
#[rustfmt::skip]
const PUBLIC_USERS: &[&str] = &[
    "", "__token__", "anonymous", "aws", "git", "gitlab-ci-token", "oauth2", "oauth2accesstoken",
    "token", "VssSessionToken", "x-access-token", "x-token-auth",
];

/// Schemes in which a lone user name is just that. Elsewhere it is often a token.
const SCHEMES_WITH_USERS: &[&str] =
    &["postgres", "postgresql", "mysql", "mariadb", "sftp", "rsync"];

/// What follows an `@` that has no host: tags of packages and images, and variants of locales.
#[rustfmt::skip]
const TAGS: &[&str] = &[
    "beta", "canary", "latest", "main", "master", "next", "sha256", "stable",
    "boldquot", "cyrillic", "devanagari", "euro", "iqtelif", "latin", "quot", "valencia",
];

/// What stands before the `@` of a URL: `user:password`, a token, or only a user's name.
pub struct Login {
    pub span: Span,
    is_plain_user: bool,
}

impl Login {
    /// The password; and before it the user name, if that is the token.
    pub fn secrets(&self, text: &str) -> Vec<Span> {
        let Span { start, end } = self.span;
        let login = text.get(start..end).unwrap_or_default();
        let Some((user, password)) = login.split_once(':') else {
            return Vec::from_iter((!self.is_plain_user).then_some(start..end));
        };
        let mut secrets = Vec::new();
        if password.is_empty() || !opaque::spans(user).is_empty() {
            secrets.push(start..start + user.len());
        }
        if !password.is_empty() {
            secrets.push(end - password.len()..end);
        }
        secrets
    }
}

/// The one reader of logins, for variables, stand-ins and text.
pub fn logins(text: &str) -> Vec<Login> {
    let mut logins: Vec<Login> = Vec::new();
    let mut start = 0;
    for (at, _) in text.match_indices('@') {
        let Some((before, after)) = text.get(start..at).zip(text.get(at + 1..)) else { continue };
        let is_same_url = !before.contains(|c: char| c.is_whitespace() || c == '/');
        match logins.last_mut() {
            // The password has an `@` of its own.
            Some(Login { span, is_plain_user: false }) if span.end + 1 == start && is_same_url => {
                span.end = at
            }
            _ => logins.extend(login_length(before, after).map(|length| Login {
                span: at - length..at,
                is_plain_user: ends_in_plain_user(before),
            })),
        }
        start = at + 1;
    }
    logins
}

/// Whether a URL's password is only the name of its user or its database, as a local one often is.
pub fn names_its_owner(url: &str, password: &str) -> bool {
    let is_named =
        [format!("//{password}:"), format!("/{password}?")].iter().any(|name| url.contains(name))
            || url.ends_with(&format!("/{password}"));
    is_named && opaque::spans(password).is_empty()
}

/// The length of the login that `before` ends in. `after` is what follows the `@`.
fn login_length(before: &str, after: &str) -> Option<usize> {
    let Some((_, login)) = before.rsplit_once("://") else {
        return bare_login_length(before, after);
    };
    let Some((host, path)) = login.split_once(['/', '?', '#']) else { return Some(login.len()) };
    if ends_in_password(host, path, after) {
        return Some(login.len());
    }
    bare_login_length(path, after)
}

/// Whether `name:text` before a slash is a user and the start of a password. Otherwise it is a host
/// and its port, and the `@` is in the path, as in `https://host:8080/@scope`.
fn ends_in_password(host: &str, path: &str, after: &str) -> bool {
    let Some((name, port)) = host.rsplit_once(':') else { return false };
    let is_ipv6_address = port.ends_with(']');
    let suits_a_path =
        path.is_empty() || path.ends_with('/') || path.ends_with(".git") || is_tag(after);
    let suits_a_host = if name.contains('.') || name == "localhost" {
        suits_a_path || path.contains(char::is_whitespace)
    } else {
        suits_a_path && !after.contains('@')
    };
    let is_port = port.parse::<u16>().is_ok() && suits_a_host && !has_port(after);
    !is_port && !is_ipv6_address
}

fn ends_in_plain_user(text: &str) -> bool {
    let parts = text.rsplit_once("://").filter(|(_, user)| !user.contains(':'));
    let Some((scheme, user)) = parts else { return false };
    let has_users = SCHEMES_WITH_USERS.iter().any(|known| scheme.ends_with(known));
    PUBLIC_USERS.contains(&user)
        || scheme.ends_with("ssh")
        || (has_users && opaque::spans(user).is_empty())
}

/// Tells `user:password` from a list of paths such as `/usr/lib:/opt/python`, and from `npm:name`.
fn bare_login_length(before: &str, after: &str) -> Option<usize> {
    let word = before.rsplit(char::is_whitespace).next()?;
    let (user, password) = word.rsplit_once(':')?;
    let is_path = password.starts_with(['/', '\\'])
        || password.ends_with(['/', '\\'])
        || (password.contains('/') && user.contains('/'));
    (!is_path && !is_tag(after) && user != "mailto").then_some(word.len())
}

/// The host, or whatever stands in its place, and what follows that.
fn split_host(text: &str) -> (&str, &str) {
    let end = text.find(|c: char| !c.is_ascii_alphanumeric() && !".-_^~".contains(c));
    text.split_at(end.unwrap_or(text.len()))
}

fn has_port(after: &str) -> bool {
    let (_, rest) = split_host(after);
    !is_tag(after)
        && rest.strip_prefix(':').is_some_and(|port| port.starts_with(|c: char| c.is_ascii_digit()))
}

/// Whether what follows an `@` is a version or a tag, and no host.
fn is_tag(after: &str) -> bool {
    let (tag, _) = split_host(after);
    let version = tag.trim_start_matches(['^', '~', 'v']).split('-').next().unwrap_or_default();
    let is_version = version.starts_with(|c: char| c.is_ascii_digit())
        && version.bytes().all(|byte| byte.is_ascii_digit() || b".x".contains(&byte));
    TAGS.contains(&tag) || (is_version && version.parse::<Ipv4Addr>().is_err())
}
