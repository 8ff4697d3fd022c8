//! Credentials that only their name and their value together give away.

use crate::Span;
use crate::names::words::ends_among;
use crate::values::opaque;
use crate::whole_if;

/// Bundler's settings that hold a list of groups, which colons separate.
const BUNDLER_GROUPS: &[&str] = &["BUNDLE_WITH", "BUNDLE_WITHOUT", "BUNDLE_ONLY"];

pub fn logins(name: &str, value: &str) -> Vec<Span> {
    let stem = name.trim_end_matches(|c: char| !c.is_ascii_alphabetic());
    let is_token = value.len() >= opaque::MIN_LENGTH
        && ends_among(stem, &["USER", "USERNAME", "LOGIN"])
        && !opaque::spans(value).is_empty();
    let is_bundler_login = name.starts_with("BUNDLE_")
        && !BUNDLER_GROUPS.contains(&name)
        && value.split_once(':').is_some_and(|(user, password)| {
            !user.contains(['/', ' ']) && !password.starts_with(['/', '\\'])
        });
    whole_if(is_token || is_bundler_login, value)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::check_guard;

    #[test]
    fn login() {
        let stops = &[
            "POETRY_HTTP_BASIC_X_USERNAME=«{S}»",
            "SONAR_LOGIN=«{HEX}»",
            "BUNDLE_NEXUS=«me:password»",
        ];
        let passes = &[
            "POETRY_HTTP_BASIC_X_USERNAME=__token__",
            "USER_ID={UUID}",
            "BUNDLE_WITHOUT=development:test",
            r"BUNDLE_PATH=C:\gems",
            "BUNDLE_MIRROR__ALL=https://gems.example",
        ];
        check_guard(logins, stops, passes);
    }
}
