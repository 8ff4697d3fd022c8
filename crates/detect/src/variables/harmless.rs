//! Variables that a guard would stop, and that a child can have: ids and samples. Without one, a
//! tool takes its default without a word.

use crate::formats::token;
use crate::names::words::{has_word, is_among, split};
use crate::syntax::url;
use crate::values::{literal, opaque};
use crate::variables::credential;
use crate::variables::no_secret::is_plain;

/// The last word of a name whose value says which thing is meant.
#[rustfmt::skip]
const ID_WORDS: &[&str] = &[
    "AMI", "ARN", "BRANCH", "BUCKET", "COMMIT", "DIGEST", "ID", "IMAGE", "NAME", "REF", "REV", "REVISION",
    "SHA", "TAG", "UUID", "VERSION",
];

/// These mean a commit only if the value is one, as in `NX_BASE`.
const COMMIT_WORDS: &[&str] = &["BASE", "HEAD"];

/// Whoever has such an id can use it.
pub(super) const BEARER_IDS: &[&str] = &["EXTERNAL", "LICENSE", "ROLE", "SESSION"];

/// The id of such a key is public.
const KEYS_WITH_IDS: &[&str] = &["GPG", "KMS", "PGP", "SIGNING"];

const LOCAL_HOSTS: &[&str] =
    &["0.0.0.0", "127.0.0.1", "[::1]", "host.docker.internal", "localhost"];

pub fn is_id(name: &str, value: &str) -> bool {
    let words = split(name);
    let Some(last) = words.last() else { return false };
    let names_one = is_among(last, ID_WORDS)
        || (is_among(last, COMMIT_WORDS) && value.len() == 40 && opaque::is_hash(value))
        || (is_among(last, &["HASH"]) && has_word(name, &["COMMIT", "GIT"]));
    if !names_one || has_word(name, BEARER_IDS) {
        return false;
    }
    let is_id_of_key = match words[..] {
        [.., kind, key, _] => is_among(kind, KEYS_WITH_IDS) && is_among(key, &["KEY"]),
        _ => false,
    };
    (is_id_of_key || credential::span_in(name).is_none()) && is_id_or_list_of_ids(value)
}

/// It has no room for a login or a setting, and is in no vendor's format.
fn is_id_or_list_of_ids(value: &str) -> bool {
    let is_id_character = |c: char| c.is_ascii_alphanumeric() || "-_.:/,[]\" ".contains(c);
    value.replace("@sha256:", ":").chars().all(is_id_character)
        && !value.contains("://")
        && !value.contains("PRIVATE KEY")
        && token::in_value("", value).is_empty()
}

/// Such as `dev`, or a local address with such a password.
pub fn is_sample(value: &str) -> bool {
    is_sample_password(value) || is_local_address(value)
}

/// People do choose `Password123!`, so a value with capitals and digits is no sample.
fn is_sample_password(text: &str) -> bool {
    let kinds = [char::is_uppercase, char::is_lowercase, char::is_numeric];
    let is_chosen = kinds.iter().all(|kind| text.contains(*kind));
    let is_words = text.chars().all(|c| c.is_ascii_alphanumeric() || "-_ .!".contains(c));
    let is_flag = text.starts_with('-');
    is_words
        && !is_flag
        && !is_chosen
        && literal::has_only_default_words(&text.to_ascii_lowercase())
}

fn is_local_address(value: &str) -> bool {
    let [login] = &url::logins(value)[..] else { return false };
    let login_text = value.get(login.span.clone()).unwrap_or_default();
    let Some((user, password)) = login_text.split_once(':') else { return false };
    let before = value.get(..login.span.start).unwrap_or_default();
    let after = value.get(login.span.end + 1..).unwrap_or_default();
    let is_at = |host: &&str| {
        after.strip_prefix(host).is_some_and(|rest| rest.is_empty() || rest.starts_with([':', '/']))
    };
    LOCAL_HOSTS.iter().any(is_at)
        && (password == user || is_sample_password(password))
        && opaque::spans(user).is_empty()
        && is_plain(&format!("{before}{after}"))
}

#[cfg(test)]
mod tests {
    use crate::testing::check_twins;

    #[test]
    fn each_kind_passes_and_its_twin_does_not() {
        check_twins(&[
            ("TF_VAR_vpc_id=vpc-0{hex:16}", "TF_VAR_vpc=vpc-0{hex:16}"),
            (r#"TF_VAR_subnet_ids=["subnet-0{hex:16}"]"#, r#"TF_VAR_api_keys=["{base62:30}"]"#),
            ("IMAGE_TAG={hex:40}", "IMAGE_TAG=ghp_{base62:36}"),
            ("APP_IMAGE=r.example/app@sha256:{hex:64}", "APP_IMAGE=me:{base62:20}@r.example/app"),
            ("NX_BASE={hex:40}", "SECRET_KEY_BASE={hex:40}"),
            ("CLOUDFLARE_ACCOUNT_ID={hex:32}", "APP_SESSION_ID={hex:32}"),
            ("VERCEL_PROJECT_ID=prj_{base62:28}", "VAULT_SECRET_ID={uuid}"),
            ("TEST_DB_NAME=test_{hex:24}", "DB_USER_NAME=ghp_{base62:36}"),
            ("GPG_KEY_ID={hex:16}", "B2_APPLICATION_KEY_ID={hex:24}"),
            ("GIT_COMMIT_HASH={hex:40}", "TELEGRAM_API_HASH={hex:32}"),
            ("MAKEFLAGS=-j4 --jobserver-auth=3,4", "MAKEFLAGS=-j4 --auth=made,up"),
            ("SECRET_KEY=dev", "SECRET_KEY=hunter2"),
            ("PGPASSWORD=postgres", "PGPASSWORD=Password123!"),
            ("DB=pg://postgres:postgres@localhost/t", "DB=pg://postgres:postgres@db.example/t"),
            ("DB=pg://shop:shop@127.0.0.1:5432/t", "DB=pg://shop:tiger7@127.0.0.1:5432/t"),
            ("DB=pg://a:a@localhost/t", "DB=pg://a:a@localhost/t?password={base62:20}"),
            ("DB=pg://a:a@localhost", "DB=pg://a:a@localhost.example"),
        ]);
    }
}
