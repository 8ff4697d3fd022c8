//! How sure we are that a value is a secret, which decides how far its mask reaches.

use crate::names::vocabulary::{Certainty, Kind, kind_of_word};
use crate::names::words::words;
use crate::values::{literal, opaque, path};
use crate::{Level, pieces};

/// From least to most. The first two are weak: a password that a person chose.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub enum MatchScope {
    /// Only where its syntax shows it.
    InPlace,
    /// Wherever it stands as a whole word.
    AsWord,
    /// Strong: whole, cut and encoded.
    #[default]
    Everywhere,
}

/// `is_vouched_for` says that it is from a source or a login, or was handed over.
pub fn match_scope(value: &str, is_vouched_for: bool) -> MatchScope {
    let has_few_words = word_share(value) < 1.0 / 3.0 && Level::ODD.is_met_by(value);
    let is_strong = has_few_words
        || literal::is_random_password(value)
        || literal::has_many_symbols(value)
        || !opaque::spans(value).is_empty();
    match (is_strong, is_vouched_for) {
        (true, _) => MatchScope::Everywhere,
        (false, true) => MatchScope::AsWord,
        (false, false) => MatchScope::InPlace,
    }
}

/// How much of a text is words, with the character after each.
pub fn word_share(text: &str) -> f32 {
    let runs = pieces(text, |byte| byte.is_ascii_alphanumeric()).map(|(_, run)| run);
    let is_word = |run: &&str| {
        run.len() >= 2
            && !run.starts_with(|c: char| c.is_ascii_digit())
            && !Level::NO_WORD.is_met_by(run)
    };
    let in_words: usize = runs.filter(is_word).map(|run| run.len() + 1).sum();
    in_words as f32 / text.len().max(1) as f32
}

/// A label may have one of these in any language, so their digits are no sign of a password.
const TERMS: &[&str] = &["2FA", "FIDO2", "OAuth2", "POP3", "U2F", "WPA2", "WPA3"];

/// Whether a value looks like a password that a person chose: words with a digit or a symbol.
/// A label or a message has neither, or speaks of a password, or is in a script without spaces.
pub fn is_chosen(value: &str) -> bool {
    (8..=80).contains(&value.len())
        && has_digit_or_symbol(value)
        && has_letters_with_case(value)
        && !looks_like_code_or_markup(value)
        && !speaks_of_password(value)
        && !path::is_host(value)
        && literal::is_password(value)
}

/// Punctuation at either end does not count, as a label has that too.
fn has_digit_or_symbol(value: &str) -> bool {
    let inner = value.trim_matches(|c: char| !c.is_alphanumeric());
    let mut words = inner.split(['-', ' ']).filter(|word| !TERMS.contains(word));
    words.any(|word| word.contains(|c: char| c.is_ascii_digit() || "!#$*^".contains(c)))
}

/// A script without case has no spaces either, so its sentences would pass for one word.
fn has_letters_with_case(value: &str) -> bool {
    let letters = || value.chars().filter(|c| c.is_alphabetic());
    letters().count() >= 4 && letters().all(|c| c.is_lowercase() || c.is_uppercase())
}

fn looks_like_code_or_markup(value: &str) -> bool {
    let is_variable_or_flag = value.starts_with(['$', '-']);
    let is_constant = value.contains('_') && !value.contains(char::is_lowercase);
    let is_syntax = |c: char| "\\/<>[]{}()|=".contains(c) || (!c.is_ascii() && !c.is_alphabetic());
    let has_markup = ["%s", "%1", "%d", "&#", "**", "::"].iter().any(|mark| value.contains(mark));
    is_variable_or_flag || is_constant || value.contains(is_syntax) || has_markup
}

fn speaks_of_password(value: &str) -> bool {
    let is_password = |word| kind_of_word(word, Certainty::Likely) == Some(Kind::Password);
    ["-encoded", "-encrypted", "-hashed"].iter().any(|end| value.ends_with(end))
        || words(value).any(|(_, word)| is_password(word))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Random;

    #[test]
    fn a_chosen_password_is_weak_and_a_generated_one_strong() {
        for chosen in ["Maple-Street-1987", "Harbour#Lane42", "Größe_Straße7", "Пароль_Зима2024"]
        {
            assert!(is_chosen(chosen), "{chosen}");
            assert_eq!(
                [match_scope(chosen, false), match_scope(chosen, true)],
                [MatchScope::InPlace, MatchScope::AsWord]
            );
        }
        let mut random = Random(1);
        let weak = (0..1000)
            .filter(|_| match_scope(&random.fill("{base62:16}"), false) != MatchScope::Everywhere);
        assert!(weak.count() <= 5);
    }

    #[test]
    fn a_label_is_no_password_in_any_language() {
        for label in [
            "Felhasználó",
            "Mot de passe",
            "密码至少8位",
            "App-Passwort",
            "password2",
            "Contrase\\u00f1a",
        ] {
            assert!(!is_chosen(label), "{label}");
        }
    }
}
