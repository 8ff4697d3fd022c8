//! Names that look like credentials.

use std::sync::LazyLock;

use crate::Span;
use crate::names::case::Case;
use crate::names::name_set::NameSet;
use crate::names::vocabulary::{
    Certainty, is_credential_word, is_switch, may_name_a_file, only_describes,
};
use crate::names::words::{has_word, is_among, words};
use crate::values::{opaque, path};

pub fn in_name(name: &str, value: &str) -> Vec<Span> {
    Vec::from_iter(span_in(name).filter(|_| !is_excused(name, value)))
}

/// These have a credential's word, and hold none.
const HARMLESS: [&str; 5] = ["PWD", "OLDPWD", "GIT_CONFIG_KEY_*", "MAX_*TOKENS", "*_MAX_*TOKENS"];
/// These have no such word, and hold one: sessions of password managers, encoded copies of an
/// environment, and the words that recover a wallet.
#[rustfmt::skip]
const UNMARKED: &[&str] = &[
    "BW_SESSION", "OP_SESSION_*", "DIRENV_DIFF", "__MISE_DIFF", "__MISE_SESSION",
    "*BACKUP_PHRASE", "*RECOVERY_PHRASE", "*RECOVERY_WORDS", "*SEED_PHRASE", "*SEED_WORDS", "*SEEDPHRASE",
    "*WALLET_PHRASE", "*WALLET_SEED", "*WALLET_WORDS",
];

/// For each of those, whether it holds a credential.
static EXCEPTIONS: LazyLock<NameSet<bool>> = LazyLock::new(|| {
    let harmless = HARMLESS.iter().map(|&item| (item, false));
    let unmarked = UNMARKED.iter().map(|&item| (item, true));
    NameSet::of(Case::Ignored, harmless.chain(unmarked))
});

/// Words that belong to the name of a switch, such as `ALWAYS_AUTH`.
#[rustfmt::skip]
const SWITCH_WORDS: &[&str] = &[
    "ALLOW", "ALWAYS", "CHECK", "DISABLE", "ENABLE", "FORCE", "INTEGRITY", "NO", "PIN", "REQUIRE",
    "SKIP", "USE", "VERIFY",
];

/// What in a name marks a credential, whatever the value.
pub fn span_in(name: &str) -> Option<Span> {
    match EXCEPTIONS.find(name) {
        Some(holds_one) => holds_one.then_some(0..name.len()),
        None if is_bundler_host(name) => Some(0..name.len()),
        None => Some(words(name).find(|(_, it)| is_credential_word(it, Certainty::Possible))?.0),
    }
}

/// Whether a credential's name itself hints that the value may be harmless.
pub fn is_doubtful(name: &str) -> bool {
    only_describes(name) || has_word(name, SWITCH_WORDS)
}

/// Whether the value under a credential's name is a switch, or says where or how one is kept.
fn is_excused(name: &str, value: &str) -> bool {
    let is_key_file = may_name_a_file(name) && path::is_path(value);
    is_switch(value) || ((is_key_file || only_describes(name)) && opaque::spans(value).is_empty())
}

/// Bundler keeps a credential under the host's name, with `__` for each dot.
fn is_bundler_host(name: &str) -> bool {
    let parts = name.strip_prefix("BUNDLE_").and_then(|key| key.split_once("__"));
    let Some((first, rest)) = parts else { return false };
    let is_mirror = first == "MIRROR" && (rest.starts_with("ALL") || rest.starts_with("HTTP"));
    let is_group = is_among(first, &["BUILD", "GEM", "LOCAL", "PATH"]);
    // `___` stands for a dash.
    let is_setting = is_group && !rest.replace("___", "-").contains("__");
    !is_mirror && !is_setting
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::check_guard;

    #[test]
    fn credential_name() {
        let stops = &[
            "«PGPASSWORD»=x",
            "MYSQL_«PWD»=x",
            "npm_config__«auth»=x",
            "API_«KEYS»=x",
            "«PassWord»=x",
            "LD_SDK_«KEY»=x",
            "MINIMAX_API_«TOKENS»=x",
            "AWS_ACCESS_«KEY»_ID=x",
            "SLACK_«WEBHOOK»_URL=https://chat.example/hook",
            "«TOKEN»_FILE={S}",
            "CACHE_«KEY»={HEX}",
            "DB_«PASSWORD»=/tmp/x",
            "API_«KEY»=a:b",
            "CARD_«PIN»=1234",
            "«BW_SESSION»=x",
            "«DEPLOYER_SEED_PHRASE»=x",
            "«BUNDLE_GEMS__EXAMPLE__ORG»=me:password",
            "«BUNDLE_GEM__FURY__IO»=x",
            "«BUNDLE_MIRROR__CORP__EXAMPLE»=x",
        ];
        let passes = &[
            "KEYBOARD_LAYOUT=us",
            "GIT_AUTHOR_NAME=Me",
            "TOKENIZERS_PARALLELISM=x",
            "PROXY_BYPASS=x",
            "PWD=x",
            "MAX_OUTPUT_TOKENS=4096",
            "APP_MAX_TOKENS=4096",
            "YARN_NPM_ALWAYS_AUTH=true",
            "MISE_PIN=1",
            "CARGO_REGISTRY_CREDENTIAL_PROVIDER=cargo:token",
            "UV_CREDENTIALS_DIR=/home/me/c",
            "OS_AUTH_URL=https://cloud.example/v3",
            "SONAR_PROJECT_KEY=app",
            "PGSSLKEY=/etc/ssl/client.key",
            "PGSSLKEY=C:/ssl/client.key",
            "GOOGLE_APPLICATION_CREDENTIALS=/home/me/staging.json",
            "BUNDLE_BUILD__PG=--with-pg-config=/opt/pg",
            "BUNDLE_MIRROR__HTTPS://RUBYGEMS__ORG/=https://gems.example",
        ];
        check_guard(in_name, stops, passes);
    }
}
