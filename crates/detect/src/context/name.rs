//! Whether a name in a text says that its value is a credential.
//!
//! This asks for more than the guard for variables does. Source code is full of keys and tokens that
//! are no secret, so the credential's word must come last, and `key` needs a word that qualifies it.

use crate::names::vocabulary::{
    Certainty, KEY_QUALIFIERS, Kind, NOT_SECRET, OTHER_PASSES, SUFFIXES, is_credential_word,
    is_session_cookie, is_vendor, kind_of_word,
};
use crate::names::words::{ends_among, is_among, is_key_character, singular, split};
use crate::placeholder;
use crate::{Span, Text};

pub const MAX_NAME: usize = 64;

const GO_TESTS: &[&str] = &["Benchmark", "Example", "Fuzz", "Test"];

#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub text: &'a str,
    /// What a placeholder shows.
    pub label: &'a str,
    /// The part of its line that stands before it.
    pub before: &'a [u8],
    pub kind: Kind,
    /// Whether it says "password". A "secret" is as often the name of one.
    pub takes_chosen: bool,
}

impl<'a> Name<'a> {
    /// The credential's name that starts at or before a keyword, and ends where the span does.
    pub fn at(text: Text<'a>, keyword: Span) -> Option<Self> {
        Self::parse_unclassified(text, keyword)?.classify()
    }

    /// Parses the name around `keyword` as a token's, whatever its words are.
    pub fn parse_unclassified(text: Text<'a>, Span { start: keyword, end }: Span) -> Option<Self> {
        let start = keyword - text.run_before(keyword, MAX_NAME, is_key_character);
        let before = text.line_before(start);
        if end - start >= MAX_NAME || is_inside_a_value(before) {
            return None;
        }
        // The rest of an escape sequence, such as `\n` or `%22`, is not part of the name.
        let from_name = text.after(start);
        let escape_length = match (before, from_name) {
            ([.., b'\\'], [b'n' | b't', ..]) => 1,
            ([.., b'\\'], [b'u', b'0', b'0', ..]) => 5,
            ([.., b'%'], [b'2' | b'3', ..]) => 2,
            _ => 0,
        };
        let name = text.str(start + escape_length..end);
        if is_in_placeholder(before, from_name)
            || is_verdict_of_test(before, from_name)
            || names_something_else(name, before)
        {
            return None;
        }
        Some(Self { label: name.trim_matches(['-', '.', '_']), before, ..Self::of_token(name) })
    }

    /// Returns the name of a database column, if it is a credential's.
    pub fn of_column(name: &'a str) -> Option<Self> {
        Self { before: b"(", ..Self::of_token(name) }.classify()
    }

    /// Sets `kind` and `takes_chosen`. Returns `None` if the name is not a credential's.
    pub fn classify(self) -> Option<Self> {
        let name = self.text;
        let kind = kind_of(name, self.before)?;
        let says_password = kind == Kind::Password && !super::contains(name.as_bytes(), "secret");
        // Redis has this name for a replica's password.
        let takes_chosen = says_password || name.ends_with("masterauth");
        let kind = if takes_chosen { Kind::Password } else { kind };
        Some(Self { kind, takes_chosen, ..self })
    }

    /// For a place that holds a password, and has no name of its own.
    pub fn of_password(label: &'a str) -> Self {
        Self { text: label, label, before: b"", kind: Kind::Password, takes_chosen: true }
    }

    pub fn of_token(label: &'a str) -> Self {
        Self { kind: Kind::Token, takes_chosen: false, ..Self::of_password(label) }
    }

    pub fn starts_setting(&self) -> bool {
        self.before.last().is_none_or(|byte| b" \t:;+-".contains(byte))
    }

    pub fn is_in_code_style(&self) -> bool {
        self.text.contains(|c: char| c.is_ascii_lowercase())
    }

    pub fn is_salt(&self) -> bool {
        self.before.starts_with(b"define(")
    }

    /// A database's or a cache's key, git's key for signing, or a pod with its checksum in `Podfile.lock`.
    pub fn may_hold_a_hash(&self, hash: &str) -> bool {
        let is_pod = self.before == b"  "
            && hash.len() == 40
            && self.text.starts_with(|c: char| c.is_ascii_uppercase())
            && self.is_in_code_style()
            && !self.text.contains(['_', '-']);
        let is_bare_key = self.text == "key" && self.before.is_empty();
        is_pod
            || is_bare_key
            || self.text.ends_with("signingkey")
            || super::contains(self.text.as_bytes(), "primary")
            || self.before.to_ascii_lowercase().ends_with(b"primary ")
    }
}

/// Deep in `a=b=c=…`, a name is a part of an earlier one's value. Reading on from each is slow.
fn is_inside_a_value(before: &[u8]) -> bool {
    let fourth_sign = || before.iter().filter(|&&byte| byte == b'=').nth(3);
    before.ends_with(b"=")
        && fourth_sign().is_some()
        && before.iter().fold(true, |all, &byte| all & super::is_token_byte(byte))
}

fn is_in_placeholder(before: &[u8], from_name: &[u8]) -> bool {
    before.ends_with(placeholder::START.as_bytes())
        || (before.ends_with(b"[") && from_name.starts_with(b"secret:"))
}

/// Automake writes `PASS: name` at the start of a line, and Go after its dashes.
fn is_verdict_of_test(before: &[u8], from_name: &[u8]) -> bool {
    let Some(test) = from_name.strip_prefix(b"PASS: ") else { return false };
    before.is_empty() || GO_TESTS.iter().any(|kind| test.starts_with(kind.as_bytes()))
}

/// Whether it names a product, a resource or an algorithm, whatever its words say.
fn names_something_else(name: &str, before: &[u8]) -> bool {
    // The last is a table in generated parsers.
    let is_proper_name = ["auth0", "oauth2", "tokenData"].iter().any(|end| name.ends_with(end));
    let word_start = memchr::memrchr3(b' ', b'"', b'\'', before).map_or(0, |at| at + 1);
    let word_before = before.get(word_start..).unwrap_or_default();
    let is_resource = word_before.ends_with(b"checksum/") || word_before.starts_with(b"arn:");
    // As OpenSSL lists ciphers.
    let is_key_exchange =
        name.ends_with("PSK") && (name.starts_with('k') || before.ends_with(b"!"));
    is_proper_name || is_resource || is_key_exchange
}

pub fn is_credential_name(name: &str) -> bool {
    kind_of(name, b"/").is_some()
}

fn kind_of(name: &str, before: &[u8]) -> Option<Kind> {
    let words = telling_words(name, before);
    let (&last, earlier) = words.split_last()?;
    let previous = earlier.last().copied().unwrap_or_default();

    let kind = kind_of_word(last, Certainty::Likely);
    if kind == Some(Kind::Password) {
        let is_other_pass = last.eq_ignore_ascii_case("pass") && is_among(previous, OTHER_PASSES);
        let is_about_one = is_among(previous, &["FORGOT", "HASH", "HASHED"]);
        return (!is_other_pass && !is_about_one).then_some(Kind::Password);
    }
    let is_credential = match kind {
        Some(Kind::Key) => is_secret_key(name, last, previous, before),
        Some(_) => true,
        // A variable's name is no word of a sentence or of code, so there less certainty will do.
        None if is_variable(name) && is_credential_word(last, Certainty::Possible) => true,
        None if is_variable(name) && name.ends_with("OTP_SEED") => true,
        None => is_session_cookie(name, Certainty::Likely),
    };
    (is_credential && !is_public(name, earlier, before)).then_some(Kind::Token)
}

/// A name's words, up to the one that says what the value is. `API_KEY_PROD` gives `API` and `KEY`.
fn telling_words<'a>(name: &'a str, before: &'a [u8]) -> Vec<&'a str> {
    let mut words = split(name);
    if let Some(word) = word_before(name, before) {
        words.insert(0, word);
    }
    // Vault's `secret_id` is the password of a role, and Consul's `SecretID` a token.
    let is_secret_id = name == "secret_id" || name == "SecretID";
    let says_nothing = |word: &mut &str| {
        is_among(word, SUFFIXES) || (is_secret_id && word.eq_ignore_ascii_case("id"))
    };
    while words.pop_if(says_nothing).is_some() {}
    words
}

/// People write `API key` and `Next Token` with a space, so a name of one word has the one before too.
fn word_before<'a>(name: &str, before: &'a [u8]) -> Option<&'a str> {
    let line = before.strip_suffix(b" ")?;
    if !name.bytes().all(|byte| byte.is_ascii_alphabetic()) {
        return None;
    }
    let word = line.rsplit(|byte| !byte.is_ascii_alphabetic()).next()?;
    str::from_utf8(word).ok()
}

/// Whether a token or a key of this name is meant to be shown. `earlier` are its words but the last.
fn is_public(name: &str, earlier: &[&str], before: &[u8]) -> bool {
    let is_presigned = is_in_query(before) && name.to_ascii_lowercase().contains("x-amz-");
    // AWS calls the id that makes a call idempotent `ClientToken`, or `clientToken`.
    let is_request_id = name.ends_with("lientToken");
    // Two words count, as .NET names an assembly by its `PublicKeyToken`.
    let has_public_word = earlier.iter().rev().take(2).any(|word| is_among(word, NOT_SECRET));
    is_presigned || is_request_id || has_public_word || name.starts_with("csrf")
}

/// `last` is the name's last word, which ends in "key". `previous` is the word before that.
fn is_secret_key(name: &str, last: &str, previous: &str, before: &[u8]) -> bool {
    let qualifier_length = singular(last).len().saturating_sub("key".len());
    let qualifier = last.get(..qualifier_length).unwrap_or_default();
    if !qualifier.is_empty() {
        return ends_among(qualifier, KEY_QUALIFIERS);
    }
    match name {
        // In a query, or as a setting of its own in an INI file.
        "key" => is_in_query(before) || before.is_empty() || is_among(previous, KEY_QUALIFIERS),
        "--key" => true,
        // Azure's names for the keys of an account.
        "key1" | "key2" => before.ends_with(b"\""),
        _ => {
            let owner = name.strip_suffix(last).unwrap_or_default();
            is_variable(name)
                || is_among(previous, KEY_QUALIFIERS)
                || is_vendor(owner.trim_end_matches(['_', '-', '.']))
        }
    }
}

fn is_in_query(before: &[u8]) -> bool {
    matches!(before.last(), Some(b'?' | b'&')) || before.ends_with(b"&amp;")
}

fn is_variable(name: &str) -> bool {
    name.contains('_') && !name.contains(|c: char| c.is_ascii_lowercase())
}
