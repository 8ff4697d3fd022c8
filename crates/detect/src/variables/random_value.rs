//! Random values in a private `.env`, which are secrets whatever their variable's name.

use crate::names::words::{ends_among, has_word, is_among, split};
use crate::values::{literal, opaque, path};
use crate::variables::harmless;
use crate::variables::no_secret::is_no_secret;
use crate::{Span, pieces};

/// A name that ends in one of these holds an identifier, a digest or a public key.
#[rustfmt::skip]
const IDENTIFIER_WORDS: &[&str] = &[
    "ACCOUNT", "ADDRESS", "AUD", "AUDIENCE", "CERT", "CERTIFICATE", "CHANNEL", "CHECKSUM", "CID",
    "CLUSTER", "COLLECTION", "CONTRACT", "DATABASE", "DATASET", "DIR", "DOMAIN", "FILE", "FINGERPRINT",
    "FOLDER", "GROUP", "GUID", "HASH", "HOST", "HOSTNAME", "INDEX", "INTEGRITY", "KID", "MODEL",
    "NAMESPACE", "ORG", "ORGANIZATION", "PATH", "PREFIX", "PROJECT", "REGION", "RELEASE", "SID", "SLUG",
    "SUBSCRIPTION", "TABLE", "TEAM", "TEMPLATE", "TENANT", "THUMBPRINT", "UID", "USER", "USERNAME",
    "WORKSPACE", "ZONE",
];
/// An identifier's name may also be written without a separator.
const IDENTIFIER_ENDINGS: &[&str] = &["APPID", "CLIENTID", "PROJECTID", "TENANTID", "USERID"];
/// These mark a public value anywhere in a name, as in `SHEET_ID_PROD`.
const PUBLIC_WORDS: &[&str] = &["ANON", "ID", "PUB", "PUBLIC", "PUBLISHABLE"];

/// The prefixes of public keys, and of the object ids of Stripe, OpenAI, Vercel and AWS.
#[rustfmt::skip]
const PUBLIC_PREFIXES: &[&str] = &[
    "LS0tLS1C", "age1", "pk-", "pk.", "pk_", "sha256", "sha384", "sha512",
    "acct_", "cus_", "plan_", "price_", "prod_", "asst_", "org-", "org_", "proj_", "vs_", "prj_", "team_",
    "ami-", "i-", "sg-", "subnet-", "vpc-",
];

const MIN_PASSWORD_LENGTH: usize = 12;

/// Returns the spans of the random items in `value`, which may be a comma-separated list.
pub fn find_secrets(name: &str, value: &str) -> Vec<Span> {
    if is_public(name, value) || value.contains('\n') {
        return Vec::new();
    }
    if literal::has_many_symbols(value) && is_random_secret(value) {
        return Vec::from_iter(Some(0..value.len()));
    }
    let items = pieces(value, |byte| byte != b',').filter(|(_, item)| is_random_secret(item));
    items.map(|(start, item)| start..start + item.len()).collect()
}

/// Whether the variable holds an identifier or a value that is meant to be published.
pub fn is_public(name: &str, value: &str) -> bool {
    let last_word = split(name).pop().unwrap_or_default();
    let is_public_name = is_among(last_word, IDENTIFIER_WORDS)
        || ends_among(last_word, IDENTIFIER_ENDINGS)
        || has_word(name, PUBLIC_WORDS);
    is_no_secret(name, value)
        || harmless::is_id(name, value)
        || (is_public_name && !has_word(name, harmless::BEARER_IDS))
}

fn is_random_secret(item: &str) -> bool {
    let is_wallet_address = item.len() == 42 && item.starts_with("0x");
    let is_public = is_wallet_address
        || PUBLIC_PREFIXES.iter().any(|prefix| item.starts_with(prefix))
        || item.contains("://")
        || item.contains([' ', '"'])
        || path::is_path(item)
        || path::is_host(item.rsplit('@').next().unwrap_or(item));
    let random_length: usize = opaque::spans(item).iter().map(Span::len).sum();
    let is_token = random_length * 2 >= item.len() && literal::is_random(item);
    let is_password = item.len() >= MIN_PASSWORD_LENGTH
        && item.contains(char::is_uppercase)
        && item.contains(char::is_lowercase)
        && !item.contains(['-', '_', '.', '/', ':'])
        && literal::is_random_password(item);
    (is_token || is_password || literal::has_many_symbols(item))
        && !is_public
        && !literal::is_default(item)
        && !literal::is_reference(item)
}
