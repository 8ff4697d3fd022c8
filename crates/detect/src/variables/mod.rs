//! The guards: what in a variable's name or value keeps it from a child.

pub mod credential;
pub mod finding;
mod harmless;
pub mod hazard;
mod in_url;
pub mod no_secret;
pub mod random_value;
pub mod setting;
mod user_name;

use std::borrow::Cow;

use percent_encoding::percent_decode_str;

use self::finding::Concern::{Hazard, Opaque, Secret};
use self::finding::Finding;
use self::finding::Guard::{Name, Value};
use crate::Span;
use crate::formats::{private_key, token};
use crate::names::words::is_key_character;
use crate::placeholder::MAX_LABEL;
use crate::values::opaque;
use crate::variables::no_secret::is_no_secret;

pub struct Detector {
    /// Takes a name and a value. Its time is linear in their length.
    pub find: fn(&str, &str) -> Vec<Span>,
    /// What is said of a variable in which it finds something.
    pub finding: Finding,
}

const IN_URL: &str = "its value holds a URL with credentials";

/// The rows of the value guard. The first that finds something says why.
static VALUE_RULES: [Detector; 9] = [
    Detector {
        find: hazard::shell_function,
        finding: Finding { guard: Value, concern: Hazard, detail: "its value is a shell function" },
    },
    Detector {
        find: private_key::in_value,
        finding: Finding { guard: Value, concern: Secret, detail: "its value holds a private key" },
    },
    Detector {
        find: in_url::credentials,
        finding: Finding { guard: Value, concern: Secret, detail: IN_URL },
    },
    Detector {
        find: in_url::webhooks,
        finding: Finding { guard: Value, concern: Secret, detail: IN_URL },
    },
    Detector {
        find: token::in_value,
        finding: Finding { guard: Value, concern: Secret, detail: "its value holds a token" },
    },
    Detector {
        find: setting::credentials,
        finding: Finding {
            guard: Value,
            concern: Secret,
            detail: "its value holds a password or key setting",
        },
    },
    Detector {
        find: in_url::tokens_in_paths,
        finding: Finding { guard: Value, concern: Secret, detail: IN_URL },
    },
    Detector {
        find: setting::random_ones,
        finding: Finding {
            guard: Value,
            concern: Secret,
            detail: "its value holds a setting that looks random",
        },
    },
    Detector {
        find: user_name::logins,
        finding: Finding {
            guard: Value,
            concern: Secret,
            detail: "its value looks like a token or password given as a login",
        },
    },
];

pub static CREDENTIAL_NAME: Detector = Detector {
    find: credential::in_name,
    finding: Finding { guard: Name, concern: Secret, detail: "its name looks like a credential" },
};

pub static LOADS_CODE: Detector = Detector {
    find: hazard::loads_code,
    finding: Finding { guard: Name, concern: Hazard, detail: "it makes a child load code" },
};

pub static OPAQUE: Detector = Detector {
    find: |_, value| opaque::spans(value),
    finding: Finding { guard: Value, concern: Opaque, detail: "its value looks random" },
};

pub static TOO_LONG: Finding =
    Finding { guard: Value, concern: Opaque, detail: "its value is too long to check" };

impl Detector {
    pub fn check(&'static self, name: &str, value: &str) -> Option<&'static Finding> {
        if (self.find)(name, value).is_empty() {
            return None;
        }
        let is_excused = self.finding.concern != Hazard
            && (is_no_secret(name, value)
                || harmless::is_id(name, value)
                || harmless::is_sample(value));
        (!is_excused).then_some(&self.finding)
    }
}

/// The value guard.
pub fn in_value(name: &str, value: &str) -> Option<&'static Finding> {
    readings(value).find_map(|text| VALUE_RULES.iter().find_map(|rule| rule.check(name, &text)))
}

/// Why a variable counts as a secret, if it does.
pub fn secret(name: &str, value: &str) -> Option<&'static Finding> {
    CREDENTIAL_NAME.check(name, value).or_else(|| {
        readings(value).find_map(|text| secret_rules().find_map(|rule| rule.check(name, &text)))
    })
}

/// The pieces of a value that are secret.
pub fn secret_parts(name: &str, value: &str) -> Vec<String> {
    let mut parts = Vec::new();
    if is_no_secret(name, value) || harmless::is_id(name, value) {
        return parts;
    }
    for text in readings(value) {
        let spans = secret_rules().flat_map(|rule| (rule.find)(name, &text));
        parts.extend(spans.filter_map(|span| text.get(span)).map(str::to_owned));
    }
    parts
}

/// Whether a word from the user may be a value, typed where a name belongs. No message shows one.
pub fn could_be_value(word: &str) -> bool {
    word.contains('=') || in_value("", word).is_some() || !opaque::spans(word).is_empty()
}

/// A word from the user, for a message.
pub fn quoted(word: &str) -> String {
    if could_be_value(word) {
        return "(not shown, as it could be a value)".into();
    }
    serde_json::Value::from(word).to_string()
}

/// A label goes into output, so it is short, plain, and no secret itself.
pub fn safe_label(label: &str) -> String {
    if label.is_empty() || could_be_value(label) {
        return "unnamed".into();
    }
    let plain = |c: char| if u8::try_from(c).is_ok_and(is_key_character) { c } else { '_' };
    label.chars().take(MAX_LABEL).map(plain).collect()
}

fn secret_rules() -> impl Iterator<Item = &'static Detector> {
    VALUE_RULES.iter().filter(|rule| rule.finding.concern == Secret)
}

/// A value, and what it says once percent-decoded if that differs.
fn readings(value: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let decoded = value.contains('%').then(|| percent_decode_str(value).decode_utf8_lossy());
    [value.into()].into_iter().chain(decoded.filter(|decoded| decoded != value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_also_read_percent_decoded() {
        assert_eq!(in_value("A", "u%3Apass%40h").unwrap().detail, IN_URL);
        assert_eq!(secret_parts("A", "x://u:a%2Fb@h"), ["a%2Fb", "a/b"]);
    }
}
