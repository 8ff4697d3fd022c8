//! What can be said of a placeholder without helping to guess its text.

use data_encoding::{BASE64_NOPAD, BASE64URL_NOPAD};
use detect::Text;
use detect::formats::table::JWT;
use detect::formats::{private_key, token};

use crate::registry::{Basis, Secret};
use crate::tags::Remembered;

#[derive(Debug, Default, PartialEq)]
pub enum Form {
    #[default]
    Whole,
    /// Only a part of the secret.
    Piece,
    /// Base64 that holds the secret, perhaps with other text.
    Base64,
    PercentEncoded,
    Escaped,
    /// Hex, or a part of some other encoding.
    OtherEncoding,
    KeyLine,
}

#[derive(Default)]
pub struct Traits {
    pub form: Form,
    /// The label of its vendor's format, and `live` or `test` if its prefix says.
    pub format: Option<String>,
    /// When a JSON Web Token expires, in seconds since 1970.
    pub expires: Option<u32>,
    pub needs_quoting: bool,
}

/// `secrets` are those of which the text is the whole, a piece or an encoding.
pub fn traits(tagged: &Remembered, secrets: &[&Secret]) -> Traits {
    let text = tagged.text.as_str();
    let secret = main_secret(text, secrets);
    let value = tagged.value.as_deref().unwrap_or(text);
    let whole = secret.map_or(text, |secret| &secret.text);
    let is_key = secret.is_some_and(|secret| secret.basis == Basis::PrivateKey);
    let form = match text {
        _ if is_key || tagged.label == private_key::LABEL => Form::KeyLine,
        _ if value != text && text.contains('%') && !text.contains('\\') => Form::PercentEncoded,
        _ if value != text => Form::Escaped,
        _ if text == whole => Form::Whole,
        _ if whole.contains(text) => Form::Piece,
        _ if in_base64(text, whole) => Form::Base64,
        _ => Form::OtherEncoding,
    };
    let label = token::at(Text::whole(whole), 0).ok().flatten().map(|found| found.label);
    let is_special = |c: char| !c.is_ascii_alphanumeric() && !"_-.+/=".contains(c);
    Traits {
        form,
        expires: if label.as_deref() == Some(JWT) { expiry(whole) } else { None },
        format: label.map(|label| with_stage(label, whole)),
        needs_quoting: value.contains(is_special),
    }
}

/// The secret of which a text is a piece or an encoding, or else the first.
fn main_secret<'a>(text: &str, secrets: &[&'a Secret]) -> Option<&'a Secret> {
    let holds_it = |secret: &&Secret| secret.text.contains(text) || in_base64(text, &secret.text);
    // A piece or an encoding may have been found by its own context too, which says less.
    let is_guess = |secret: &&Secret| secret.basis == Basis::Context && secret.text == text;
    let holder = secrets.iter().copied().filter(holds_it).min_by_key(is_guess);
    holder.or(secrets.first().copied())
}

/// Puts `live` or `test` before a format's label, if the token says so as `sk_live_…` does.
fn with_stage(label: String, token: &str) -> String {
    match token.split('_').nth(1) {
        Some(stage @ ("live" | "test")) => format!("{stage} {label}"),
        _ => label,
    }
}

fn from_base64(text: &str) -> Option<Vec<u8>> {
    let bytes = text.trim_end_matches('=').as_bytes();
    BASE64_NOPAD.decode(bytes).or_else(|_| BASE64URL_NOPAD.decode(bytes)).ok()
}

fn in_base64(text: &str, secret: &str) -> bool {
    from_base64(text).is_some_and(|bytes| memchr::memmem::find(&bytes, secret.as_bytes()).is_some())
}

fn expiry(token: &str) -> Option<u32> {
    let claims: serde_json::Value =
        serde_json::from_slice(&from_base64(token.split('.').nth(1)?)?).ok()?;
    claims.get("exp")?.as_u64()?.try_into().ok()
}
