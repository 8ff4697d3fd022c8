//! The stand-in for an address. It keeps the host, so that a tool fails there and tries no other.
//!
//! It must hold no part of the secret. So each reader below takes only a form that it is sure of, and
//! what none of them takes gets an address that leads nowhere.

use detect::names::words::{has_word, is_among, last_word};
use detect::syntax::url;
use detect::values::opaque;
use detect::variables::no_secret::is_plain;

use super::{connection_string, family};
use crate::source::Case;
use crate::verdict::Concern;

/// For an address of which no part is safe to keep. No name under `.invalid` resolves.
const NOWHERE: &str = "withheld:withheld@withheld.invalid/withheld";

/// The last word of a variable that holds an address, whatever its syntax.
const ADDRESS_WORDS: &[&str] = &["CONNECTION", "CONNECTIONSTRING", "DSN", "URI", "URL"];

/// The query parameters that override the host, port or database of a database URL.
const LOCATION_PARAMETERS: &[&str] =
    &["DBNAME", "HOST", "HOSTADDR", "PORT", "SERVICE", "SOCKET", "SOCKETPATH", "UNIX_SOCKET"];

/// There is none for a value that is no address, or whose address is itself the secret.
pub fn stand_in(name: &str, value: &str) -> Option<String> {
    let concern = detect::variables::in_value(name, value).map(|finding| finding.concern);
    // Without a login or a token to take out, the address itself is what is secret.
    if concern != Some(Concern::Secret) && opaque::spans(value).is_empty() {
        return None;
    }
    // A proxy that refuses the stand-in would stop every request, even one that needs no proxy.
    if has_word(name, &["PROXY"]) || family::is_member(Case::Ignored, name) {
        return None;
    }
    let urls: Option<Vec<_>> = value.split_whitespace().map(list_of_urls).collect();
    let text = urls.map(|urls| urls.join(" ")).or_else(|| go_dsn(value));
    let without_login =
        |text: &str| text.replace("withheld:withheld@", "").replace("withheld@", "");
    text.filter(|text| is_plain(&without_login(text)))
        .or_else(|| connection_string::build_stand_in(value))
        .or_else(|| unreadable_address(name, value))
}

/// `user:password@tcp(host)/database`, or the same with `unix(path)`.
fn go_dsn(value: &str) -> Option<String> {
    ["@tcp(", "@unix("].into_iter().find_map(|protocol| {
        let (_, location) = value.rsplit_once(protocol)?;
        Some(format!("withheld:withheld{protocol}{}", location.split('?').next()?))
    })
}

fn unreadable_address(name: &str, value: &str) -> Option<String> {
    let is_scheme = |text: &str| text.chars().all(|c| c.is_ascii_lowercase() || "+:2".contains(c));
    match value.split_once("://") {
        Some((scheme, _)) if is_scheme(scheme) => Some(format!("{scheme}://{NOWHERE}")),
        _ => is_among(last_word(name), ADDRESS_WORDS).then(|| NOWHERE.into()),
    }
}

/// URLs that `,` or `|` separate, as in `GOPROXY`.
fn list_of_urls(list: &str) -> Option<String> {
    let mut text = String::new();
    let mut start = 0;
    for (at, separator) in list.match_indices([',', '|']) {
        let rest = list.get(at + 1..)?;
        let next = rest.split([',', '|']).next()?;
        // Any other comma is part of a password, or of a list of hosts.
        if next.contains("://") || is_keyword(rest) {
            text += &one_url(list.get(start..at)?)?;
            text += separator;
            start = at + 1;
        }
    }
    let last = list.get(start..)?;
    if is_keyword(last) && !text.is_empty() {
        return Some(text + last);
    }
    Some(text + &one_url(last)?)
}

/// What may end Go's list of proxies.
fn is_keyword(item: &str) -> bool {
    matches!(item, "direct" | "off")
}

fn one_url(item: &str) -> Option<String> {
    let (scheme, rest) = item.split_once("://")?;
    // uv writes `name=https://…`, and JDBC `jdbc:postgresql://…`.
    if !is_made_of(scheme, "+-_.=:") {
        return None;
    }
    let is_http = scheme.ends_with("http") || scheme.ends_with("https");
    let (login, rest) = match url::logins(item).as_slice() {
        [] if is_http => ("", rest),
        // Without a user, a database driver logs in as the operating system's.
        [] => ("withheld:withheld@", rest),
        [login] if login.span.start == scheme.len() + "://".len() => {
            let has_password = item.get(login.span.clone())?.contains(':');
            // Another `@` means that the password may go on.
            let rest = item.get(login.span.end + 1..).filter(|rest| !rest.contains('@'))?;
            (if has_password { "withheld:withheld@" } else { "withheld@" }, rest)
        }
        _ => return None,
    };
    let (host, path) = rest.split_at(rest.find(['/', '?', '#']).unwrap_or(rest.len()));
    let query = if is_http { String::new() } else { get_location_query(path) };
    let path = path.split(['?', '#']).next()?;
    let path = if is_plain(&format!("x://{host}{path}")) { path } else { "/withheld/" };
    is_made_of(host, "-_.:,[]").then(|| format!("{scheme}://{login}{host}{path}{query}"))
}

/// Returns the query of `path` with only its `LOCATION_PARAMETERS`. Any other may hold a secret.
fn get_location_query(path: &str) -> String {
    let Some((_, query)) = path.split_once('?') else { return String::new() };
    let is_location = |parameter: &&str| {
        parameter.split_once('=').is_some_and(|(key, value)| {
            is_among(key, LOCATION_PARAMETERS) && is_made_of(value, "-_.:,/%")
        })
    };
    let parameters = Vec::from_iter(query.split('&').filter(is_location));
    if parameters.is_empty() { String::new() } else { format!("?{}", parameters.join("&")) }
}

/// Whether a text has only letters, digits and these symbols, and is not empty.
fn is_made_of(text: &str, symbols: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || symbols.contains(c))
}

#[cfg(test)]
mod tests {
    use detect::testing::with_secrets;

    use super::*;

    #[test]
    fn keeps_the_host_and_nothing_that_could_be_secret() {
        let rows = [
            ("https://me:{S}@a.example/simple", Some("https://withheld:withheld@a.example/simple")),
            ("https://{S}@a.example", Some("https://withheld@a.example")),
            ("https://me:p@s,s@a.example:8443/", Some("https://withheld:withheld@a.example:8443/")),
            ("https://a.example/{S}/simple/", Some("https://a.example/withheld/")),
            ("postgres://me@db/app?password=x", Some("postgres://withheld@db/app")),
            ("mongodb://u:p@a:1,b:2/app?x=1", Some("mongodb://withheld:withheld@a:1,b:2/app")),
            ("own=https://u:p@a https://b/x", Some("own=https://withheld:withheld@a https://b/x")),
            (
                "https://u:p@a|https://b,direct",
                Some("https://withheld:withheld@a|https://b,direct"),
            ),
            ("u:p@tcp(db:3306)/app?tls=true", Some("withheld:withheld@tcp(db:3306)/app")),
            ("u:p@unix(/run/db)/app", Some("withheld:withheld@unix(/run/db)/app")),
            (
                "postgresql://db/app?user=readonly&password={S}",
                Some("postgresql://withheld:withheld@db/app"),
            ),
            (
                "postgresql://u:p@db/app?sslpassword=x&host=/run/db&port=6543",
                Some("postgresql://withheld:withheld@db/app?host=/run/db&port=6543"),
            ),
            (
                "postgresql:///app?user=u&password={S}",
                Some("postgresql://withheld:withheld@withheld.invalid/withheld"),
            ),
            ("host=db user=u password=p", Some("host=db user=withheld password=withheld")),
            ("https://u:p@s/s@a", Some("https://withheld:withheld@withheld.invalid/withheld")),
            ("https://u:p@s s@a", Some("https://withheld:withheld@withheld.invalid/withheld")),
            (
                "jdbc:sqlserver://db;password=x",
                Some("jdbc:sqlserver://withheld:withheld@withheld.invalid/withheld"),
            ),
            ("https://a.example/hook", None),
            ("u:p@a.example", None),
            ("-Durl=https://u:p@a -Dpw=x", None),
        ];
        for (value, expected) in rows {
            let value = with_secrets(value);
            assert_eq!(stand_in("A", &value).as_deref(), expected, "{value}");
            assert_eq!(stand_in("npm_config_https_proxy", &value), None);
        }
    }
}
