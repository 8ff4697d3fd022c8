//! A secret in a sentence, as in "here is the key for staging: …" or "the db password is …".
//!
//! This is for the user's message only. Output has too many random words near "key" and "token".

use super::is_token_byte;
use crate::names::vocabulary::{
    Certainty, IDS, Kind, NOT_SECRET, OTHER_KEYS, PASSWORD_ELSEWHERE, kind_of_word,
};
use crate::names::words::{has_word, is_among};
use crate::values::{literal, opaque, path, strength};
use crate::variables::no_secret;
use crate::{Discovery, FoundBy, pieces};

/// How far from a credential's word a random token may be. Any other value must follow closely.
const NEAR: usize = 120;
const CLOSE: usize = 64;

/// What may stand right before the value that a sentence gives.
const LINKS: &[&str] = &["IS", "TO", "NOW", "BE", "WAS"];

/// What may follow a credential's word. After any other word it only describes, as in "token parser".
#[rustfmt::skip]
const AFTER_NOUN: &[&str] = &[
    "AND", "AT", "AUTH", "BELOW", "BUT", "FOR", "FROM", "HERE", "I", "IN", "INTO", "OF", "ON", "PLEASE", "SHOULD",
    "THAT", "VALUE", "WE", "WHICH", "WILL", "WITH",
];

/// What a password is encoded, hashed or kept with.
#[rustfmt::skip]
const TERMS: &[&str] = &[
    "AES", "ARGON", "ASCII", "BASE", "BCRYPT", "BIT", "BYTE", "CHAR", "CHARACTER", "DIGIT", "ENCODED", "ENCRYPTED",
    "ESCAPED", "HASHED", "HMAC", "MD", "PBKDF", "SCRYPT", "SHA", "UTF",
];

pub fn find(message: &str) -> Vec<Discovery> {
    let mut found = Vec::new();
    let mut piece_end = 0;
    for piece in message.split_inclusive(ends_word) {
        piece_end += piece.len();
        let opened = piece.trim_start_matches(['"', '\'', '`', '(', '<']);
        let start = piece_end - opened.len();
        let text = opened.trim_end_matches(|c| ends_word(c) || "\"'`)>.,;?".contains(c));
        if text.len() < 8 || text.trim_end_matches('=').contains('=') || path::is_path(text) {
            continue;
        }
        let after = between(message, start + text.len(), piece_end + NEAR);
        if let Some(secret) = (Word { text, message, start, after }).secret() {
            found.push(Discovery {
                span: start..start + secret.len(),
                label: "pasted".into(),
                found_by: FoundBy::Context,
                rule: "handed-over",
            });
        }
    }
    found
}

/// Scripts without case have no spaces between words either.
fn ends_word(c: char) -> bool {
    !c.is_ascii_graphic() && !c.is_lowercase() && !c.is_uppercase()
}

/// The whole characters between two offsets.
fn between(message: &str, from: usize, to: usize) -> &str {
    let span = message.ceil_char_boundary(from)..message.floor_char_boundary(to);
    message.get(span).unwrap_or_default()
}

/// A word of a message, without the quotes and the punctuation around it.
struct Word<'a> {
    text: &'a str,
    message: &'a str,
    start: usize,
    /// What follows it, as far as that counts.
    after: &'a str,
}

impl<'a> Word<'a> {
    /// The secret that it is, if the sentence hands it over as one.
    fn secret(&self) -> Option<&'a str> {
        let token = self.text.trim_end_matches('!');
        if is_token(token) {
            return self.is_meant_as_token(token).then_some(token);
        }
        self.is_meant_as_password().then_some(self.text)
    }

    fn is_meant_as_token(&self, token: &str) -> bool {
        if has_word(self.before(24), IDS) || no_secret::is_no_secret("", token) {
            return false;
        }
        // Nothing but a secret is this random and no hash, so a mention nearby will do.
        let mentions = |text| nouns(text, Of::AnyCredential).next().is_some() || is_foreign(text);
        let is_mentioned =
            !opaque::is_hash(token) && (mentions(self.before(NEAR)) || mentions(self.after));
        is_mentioned || self.is_given_as(Of::AnyCredential)
    }

    fn is_meant_as_password(&self) -> bool {
        let word = self.text;
        let is_password = strength::is_chosen(word)
            || (literal::is_random_password(word) && !word.contains(['/', '(', '[']));
        let is_term = has_word(word, TERMS) && !word.contains(['!', '#', '$', '*']);
        is_password && !is_term && !word.starts_with('#') && self.is_given_as(Of::Password)
    }

    fn is_given_as(&self, of: Of) -> bool {
        is_given_before(self.before(CLOSE), self.text, of) || is_given_after(self.after, of)
    }

    fn before(&self, length: usize) -> &'a str {
        between(self.message, self.start.saturating_sub(length), self.start)
    }
}

/// What a sentence must speak of.
#[derive(Clone, Copy, PartialEq)]
enum Of {
    AnyCredential,
    Password,
}

fn is_token(word: &str) -> bool {
    word.len() >= 16
        && word.bytes().all(is_token_byte)
        && literal::is_random(word)
        && (literal::is_random_password(word) || opaque::is_hash(word))
}

fn is_foreign(text: &str) -> bool {
    let lower = text.to_lowercase();
    PASSWORD_ELSEWHERE.iter().any(|word| lower.contains(word))
}

/// The end of each word of a text that speaks of a credential itself.
fn nouns(text: &str, of: Of) -> impl Iterator<Item = usize> {
    let words = Vec::from_iter(pieces(text, |byte| byte.is_ascii_alphabetic()));
    (0..words.len()).filter_map(move |index| {
        let &(start, word) = words.get(index)?;
        let kind = kind_of_word(word, Certainty::Likely)?;
        let previous =
            index.checked_sub(1).and_then(|at| words.get(at)).map_or("", |(_, word)| word);
        let is_other = kind != Kind::Password
            && (of == Of::Password
                || [OTHER_KEYS, NOT_SECRET, IDS].iter().any(|list| is_among(previous, list)));
        let end = start + word.len();
        let rest = text.get(end..)?.strip_prefix([' ', '_', '-']).unwrap_or_default();
        let next = rest.split(' ').next().unwrap_or_default();
        let next = next.trim_end_matches([':', ',', '.', '\n']);
        let only_describes = next.bytes().all(|byte| byte.is_ascii_alphabetic())
            && !next.is_empty()
            && !is_among(next, LINKS)
            && !is_among(next, AFTER_NOUN);
        (!is_other && !only_describes).then_some(end)
    })
}

/// Whether a text ends in "the key for staging is", "token:" or the like.
fn is_given_before(before: &str, word: &str, of: Of) -> bool {
    let sentence = before.rsplit(". ").next().unwrap_or(before);
    let Some(end) = nouns(sentence, of).last() else { return is_foreign(sentence) };
    let between = sentence.get(end..).unwrap_or_default().trim_matches([' ', '\n', '"', '\'', '`']);
    let is_linked = between.is_empty()
        || between.ends_with([':', '='])
        || is_among(between.rsplit(' ').next().unwrap_or_default(), LINKS);
    // Only a password has such a symbol. Names of files, versions and tickets have digits too.
    is_linked || (of == Of::Password && word.contains(['!', '#', '$', '*']))
}

/// Whether a text starts with "as the password", "is my API key" or the like.
fn is_given_after(after: &str, of: Of) -> bool {
    let after = after.trim_start_matches([' ', '"', '\'', '`']);
    let is_linked = ["as ", "is ", "for the "].iter().any(|link| after.starts_with(link));
    let is_close = |end: usize| after.get(..end).is_some_and(|text| text.split(' ').count() <= 5);
    is_linked && nouns(after, of).next().is_some_and(is_close)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Random;

    #[test]
    fn a_sentence_hands_over_just_the_marked_words() {
        for template in [
            "the db password is «Tulip-garden42».",
            "Das Passwort für die Datenbank lautet «Tulpe#Garten42», danke",
            "la contraseña es «tulipan2024»",
            "数据库密码是«Tulip-garden42»。",
            "пароль от базы «Тюльпан_42»",
            "bearer auth, here you go: «{base62:32}»",
            "the API key is «{uuid}»",
            "use this token: «{hex:40}»",
            "use «Tulip-garden42» as the password",
            "put «{base62:32}» in .env, it is my API key",
            "the password is base64-encoded",
            "drop the foreign key fk_{base62:24}",
            "why KeyError: '{uuid}'",
            "the React key is {base62:21}",
            "the primary key is {uuid}",
            "pi-child-env note: #3fa9c2d1: the password. #7c01be45: only a PIECE of a value.",
            "the token parser broke in {hex:40}",
            "sign it with my GPG key {hex:16}",
            "the key of row {uuid} is wrong",
            "fix the password reset in auth-v2.ts and login2024",
            "hash the password with Argon2id",
        ] {
            let expected = Random(1).fill(template);
            let text = expected.replace(['«', '»'], "");
            let found: Vec<_> =
                find(&text).into_iter().filter_map(|found| text.get(found.span)).collect();
            assert_eq!(found, Vec::from_iter(expected.split(['«', '»']).nth(1)), "{text}");
        }
    }
}
