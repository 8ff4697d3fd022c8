//! Values that look secret, or stand under a credential's name, and are no secret. The guards, the
//! masker and `check` all ask here.

use crate::Text;
use crate::formats::{private_key, token};
use crate::names::words::{has_word, is_among, split};
use crate::values::opaque;
use crate::variables::{in_value, setting};

/// What a child gets in place of a key, where it would otherwise take another.
pub const STAND_IN: &str = "withheld-by-pi-child-env";

/// How dotenvx, SOPS, Jasypt, Ansible, ejson, Spring and AWS's KMS mark what is encrypted for committing.
const CIPHERTEXT_STARTS: &[&str] =
    &["encrypted:", "ENC[", "ENC(", "$ANSIBLE_VAULT", "EJ[1:", "{cipher}", "AQICAH"];

/// How each starts: the one key of Azure's storage emulator, that of its Cosmos DB emulator, and the
/// tokens that the OAuth standards print, in RFC 6749 and RFC 7009.
#[rustfmt::skip]
const PUBLISHED_STARTS: &[&str] = &[
    "Eby8vdM02xNOcqFlqUwJPLlmEtlC", "C2y6yDjf5/R+ob0N8A7Cgv30VRDJ",
    "2YotnFZFEjr1zCsicM", "tGzv3JOkF0XG5Qx2Tl", "czZCaGRSa3F0MzpnWDFm", "45ghiukldjahdnhzd",
];

#[rustfmt::skip]
const BROWSER_PREFIXES: &[&str] = &[
    "EXPO_PUBLIC_", "GATSBY_", "NEXT_PUBLIC_", "NG_APP_", "NUXT_PUBLIC_", "PLASMO_PUBLIC_", "PUBLIC_",
    "REACT_APP_", "STORYBOOK_", "VITE_", "VUE_APP_",
];

/// With one of these, a name says "secret" whatever else it says.
const SECRET_WORDS: &[&str] =
    &["ADMIN", "MASTER", "PASS", "PASSPHRASE", "PASSWORD", "PRIVATE", "ROLE", "SECRET"];

/// Random-looking values that a terminal or a desktop sets.
#[rustfmt::skip]
const TERMINAL_SESSIONS: &[&str] = &[
    "ATUIN_HISTORY_ID", "ATUIN_SESSION", "GNOME_TERMINAL_SCREEN", "INVOCATION_ID", "ITERM_SESSION_ID",
    "LSCOLORS", "LaunchInstanceID", "STARSHIP_SESSION_KEY", "TERM_SESSION_ID", "WT_PROFILE_ID", "WT_SESSION",
];

pub fn is_no_secret(name: &str, value: &str) -> bool {
    value == STAND_IN
        || is_for_browsers(name, value)
        || is_public_key(name, value)
        || is_ciphertext(value)
        || is_published(value)
        || token::is_anonymous_jwt(value)
        || is_sentry_dsn(value)
        || is_name_of_secret(name, value)
        || is_dsn_without_login(name, value)
        || is_terminal_session(name, value)
}

fn is_dsn_without_login(name: &str, value: &str) -> bool {
    has_word(name, &["DSN"]) && value.contains([':', '=']) && is_plain(value)
}

fn is_terminal_session(name: &str, value: &str) -> bool {
    TERMINAL_SESSIONS.contains(&name) && in_value("", value).is_none()
}

fn is_ciphertext(value: &str) -> bool {
    // A SealedSecret's starts with the length of its RSA block, 512 bytes, and is longer than that.
    let is_sealed = value.len() > 700
        && matches!(value.as_bytes(), [b'A', b'g', b'A'..=b'D', ..])
        && value.bytes().all(private_key::is_base64);
    is_sealed || CIPHERTEXT_STARTS.iter().any(|start| value.starts_with(start))
}

/// Such a key alone, or an emulator's connection string that has it.
fn is_published(value: &str) -> bool {
    let key = value.split_once("AccountKey=").map_or(value, |(_, key)| key);
    PUBLISHED_STARTS.iter().any(|start| key.starts_with(start))
}

/// Whether no part of a value is a secret, or looks random.
pub fn is_plain(value: &str) -> bool {
    in_value("", value).is_none() && opaque::spans(value).is_empty()
}

pub fn is_for_browsers(name: &str, value: &str) -> bool {
    // Firebase, Google Maps and Supabase give their public keys the format of their secret ones.
    let is_meant_for_them = || {
        let format = token::at(Text::whole(value), 0).ok().flatten();
        format.is_some_and(|found| ["google-key", "jwt"].contains(&found.rule))
            && has_word(name, &["ANON", "FIREBASE", "MAP"])
    };
    BROWSER_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
        && !has_word(name, SECRET_WORDS)
        && (in_value("", value).is_none() || is_meant_for_them() || is_firebase_config(name, value))
}

/// The settings of Firebase's SDK for browsers, whose one credential is its public key.
fn is_firebase_config(name: &str, value: &str) -> bool {
    let mut credentials =
        [setting::credentials(name, value), token::in_value(name, value)].concat();
    credentials.retain(|span| !value.get(span.clone()).is_some_and(|key| key.starts_with("AIza")));
    has_word(name, &["FIREBASE"])
        && value.contains("apiKey")
        && !value.contains("PRIVATE KEY")
        && credentials.is_empty()
}

fn is_public_key(name: &str, value: &str) -> bool {
    let starts = ["pk_live_", "pk_test_", "sb_publishable_", "phc_"];
    let name = name.to_ascii_uppercase();
    let joined = name.replace(['_', '-', '.'], "");
    let is_named_so =
        ["PUBKEY", "PUBLICKEY", "PUBLISHABLEKEY", "SITEKEY"].iter().any(|end| joined.contains(end));
    (starts.iter().any(|start| value.starts_with(start)) && !value.contains([' ', ',', ':']))
        || (is_named_so && !has_word(&name, SECRET_WORDS) && in_value("", value).is_none())
}

/// Its key can only send events, and is shipped to browsers: `https://KEY@host/PROJECT`.
fn is_sentry_dsn(value: &str) -> bool {
    let parts = value.split_once("://").and_then(|(_, rest)| rest.split_once('@'));
    parts.is_some_and(|(key, rest)| {
        let project = rest.split_once('/').map_or("", |(_, project)| project);
        key.len() == 32 && opaque::is_hash(key) && project.parse::<u64>().is_ok()
    })
}

/// Vault's `SECRET_ID` is random, and is a password. AWS's `ACCESS_KEY_ID` chooses the account.
fn is_name_of_secret(name: &str, value: &str) -> bool {
    let [.., owner, last] = split(name)[..] else { return false };
    is_among(last, &["ID"])
        && is_among(owner, &["CLIENT", "KEY", "SECRET"])
        && !has_word(name, &["ACCESS"])
        && (is_plain(value) || is_among(owner, &["CLIENT"]) && in_value("", value).is_none())
}

#[cfg(test)]
mod tests {
    use crate::testing::check_twins;

    #[test]
    fn each_kind_is_no_secret_and_its_twin_is_one() {
        check_twins(&[
            ("NEXT_PUBLIC_MAP_KEY={base62:32}", "NEXT_PUBLIC_MAP_SECRET={base62:32}"),
            ("VITE_FIREBASE_KEY=AIza{base62:35}", "VITE_FIREBASE_KEY=sk_live_{base62:35}"),
            ("DOTENV_PUBLIC_KEY={hex:66}", "DOTENV_PRIVATE_KEY={hex:64}"),
            ("CAPTCHA_SITE_KEY={base62:40}", "CAPTCHA_SECRET_KEY={base62:40}"),
            ("API_KEY=encrypted:{base64:80}", "API_KEY={base64:80}"),
            ("SENTRY_DSN=https://{hex:32}@a.example/12", "SENTRY_DSN=https://{hex:32}:p@a/12"),
            ("STRIPE_SECRET_ID=prod/stripe/key-2", "VAULT_SECRET_ID={uuid}"),
            ("AZURE_KEY_VAULT=kv-shop-01", "AZURE_KEY=kv-shop-01"),
            ("MAILER_DSN=smtp://localhost:1025", "MAILER_DSN=smtp://me:p@localhost:1025"),
            ("TERM_SESSION_ID={uuid}", "APP_SESSION_ID={uuid}"),
        ]);
    }
}
