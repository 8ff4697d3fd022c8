//! Code that stands where a value would: an interpolation or a call, in any common language.
//!
//! A generated password has brackets and a `$` by chance. What tells code apart is that all its
//! names are readable.

use crate::{Level, pieces};

/// How an interpolation opens and closes: in JavaScript, Kotlin and shells, in Ruby, in templates,
/// in Swift, and in Python and C#.
const MARKS: [(&str, char); 5] = [("${", '}'), ("#{", '}'), ("{{", '}'), ("\\(", ')'), ("{", '}')];

pub fn is_code(value: &str) -> bool {
    is_call(value) || is_member_of_variable(value) || has_interpolation(value)
}

/// The reader of values may have taken the closing mark for punctuation, so none is needed.
fn has_interpolation(value: &str) -> bool {
    MARKS.iter().any(|&(open, close)| {
        let Some((before, rest)) = value.split_once(open) else { return false };
        let (inner, after) = rest.split_once(close).unwrap_or((rest, ""));
        is_expression(inner.trim()) && is_plain(before) && is_plain(after)
    })
}

/// Whether text could stand around an interpolation: words, and more interpolations.
fn is_plain(text: &str) -> bool {
    let is_plain_character = |c: char| c.is_ascii_alphanumeric() || " _-.:/@$#{}()\\".contains(c);
    text.chars().all(is_plain_character) && has_readable_names(text)
}

fn has_readable_names(text: &str) -> bool {
    let mut names = pieces(text, |byte| byte.is_ascii_alphanumeric()).map(|(_, name)| name);
    names.all(|name| name.len() < 4 || !Level::GENERATED.is_met_by(name))
}

/// Such as `quote(password)`. `Summer(2024)` is a password.
fn is_call(value: &str) -> bool {
    let Some((_, arguments)) = value.split_once('(') else { return false };
    let takes_a_name =
        arguments.starts_with(|c: char| c.is_ascii_lowercase() || "_$@)".contains(c));
    takes_a_name && value.ends_with(')') && is_expression(value)
}

/// Such as Groovy's `$config.password` or PHP's `$this->password`.
fn is_member_of_variable(value: &str) -> bool {
    let is_member = value.contains('.') || value.contains("->") || value.contains('[');
    value.starts_with('$') && is_member && is_expression(value)
}

fn is_expression(text: &str) -> bool {
    let is_code_character =
        |c: char| c.is_ascii_alphanumeric() || "_.()[]'\", :!?$@->=|+".contains(c);
    let has_word = text.as_bytes().windows(2).any(|pair| pair.iter().all(u8::is_ascii_alphabetic));
    text.starts_with(|c: char| c.is_ascii_alphabetic() || "_$@.".contains(c))
        && text.chars().all(is_code_character)
        && has_word
        && has_readable_names(text)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Random;

    #[test]
    fn a_generated_password_is_hardly_ever_code() {
        let mut random = Random(1);
        let alphabet = String::from_iter('!'..='~');
        let passwords = (0..20_000).map(|_| random.of(&alphabet, 32)).filter(|it| it.len() >= 14);
        let taken_for_code = Vec::from_iter(passwords.filter(|password| is_code(password)));
        assert!(taken_for_code.len() <= 10, "{taken_for_code:?}");
    }
}
