//! Names that are a credential's only with more evidence: from the parent's name, or from the value.

use super::assignment::Opening;
use super::name::Name;
use super::{Found, Outcome, is_quote, require, rules, value};
use crate::Text;
use crate::names::vocabulary::{
    Certainty, IDS, KEY_QUALIFIERS, Kind, NOT_SECRET, OTHER_KEYS, PUBLIC_ATTRIBUTES,
    PUBLIC_KEY_QUALIFIERS, is_vendor, kind_of_word, only_describes,
};
use crate::names::words::{is_among, is_key_character, last_word, split};
use crate::text::LOOK_BEHIND;

/// Most keywords in code end up here, so a short or lowercase value is rejected before the name is split.
const MIN_VALUE_LENGTH: usize = 16;

/// Reads the value after a name that [`Name::classify`] rejected.
pub fn read_value(text: Text, name: &Name, opening: Opening, found: &mut Found) -> Outcome {
    require([":", "=", "=>", ":="].contains(&opening.separator))?;
    let start = text.skip(opening.at, 8, |byte| is_quote(byte) || byte == b'\\')?;
    let is_in_value = |byte: u8| byte > b' ' && !is_quote(byte) && !b".,;".contains(&byte);
    let sample = start..text.run_end(start, 2 * MIN_VALUE_LENGTH, is_in_value)?;
    require(sample.len() >= MIN_VALUE_LENGTH)?;
    let is_digit_or_capital = |byte: &&u8| byte.is_ascii_digit() || byte.is_ascii_uppercase();
    require(text.get(sample).iter().filter(is_digit_or_capital).count() >= 2)?;

    if name.text.eq_ignore_ascii_case("key") {
        let parent = find_parent(text.before(opening.name_end - name.text.len(), LOOK_BEHIND))
            .unwrap_or_default();
        require(is_key_owner(parent))?;
        found.select_rule(&rules::NESTED_KEY)?;
    } else {
        require(may_be_credential(name.text))?;
        found.select_rule(&rules::AMBIGUOUS_NAME)?;
    }
    found.judge(name, &value::at(text, opening.at)?);
    Ok(())
}

/// Whether the field `key` of an object named `parent` is a credential.
fn is_key_owner(parent: &str) -> bool {
    // An account, a service or a role has a `key` that identifies it.
    let identified = ["ACCOUNT", "APPLICATION", "PRIMARY", "ROLE", "SECONDARY", "SERVICE"];
    let mut words = split(parent);
    words.pop_if(|word| is_among(word, &["CONFIG", "OPTIONS", "SETTINGS"]));
    let last = words.last().copied().unwrap_or_default();
    is_vendor(&words.concat())
        || is_among(last, &["TOKEN", "AUTHENTICATION"])
        || (is_among(last, KEY_QUALIFIERS) && !is_among(last, &identified))
}

/// Whether `name` is a session's, ends in `key` after an unknown word, or has a credential's word
/// before its last.
fn may_be_credential(name: &str) -> bool {
    if ["session", "sessionId", "session_id"].contains(&name) {
        return true;
    }
    let words = split(name);
    let Some((last, earlier @ [.., previous])) = words.split_last() else { return false };
    let is_public = |word: &&str| is_among(word, NOT_SECRET) || is_among(word, PUBLIC_ATTRIBUTES);
    if only_describes(name) || is_among(last, IDS) || words.iter().any(is_public) {
        return false;
    }
    if last.eq_ignore_ascii_case("key") {
        return ![OTHER_KEYS, PUBLIC_KEY_QUALIFIERS].iter().any(|list| is_among(previous, list));
    }
    let has_qualified_key = earlier.array_windows().any(|[qualifier, word]| {
        is_among(qualifier, KEY_QUALIFIERS) && word.eq_ignore_ascii_case("key")
    });
    // In code, `token` is more often a lexer's or a blockchain's.
    let is_variable = !name.contains(|c: char| c.is_ascii_lowercase());
    has_qualified_key
        || earlier.iter().any(|word| match kind_of_word(word, Certainty::Plain) {
            Some(Kind::Password) => true,
            Some(Kind::Token) => is_variable,
            Some(Kind::Key) | None => false,
        })
}

/// Returns the name of the object that contains the field whose name follows `before`.
fn find_parent(before: &[u8]) -> Option<&str> {
    let header = match before {
        // A .NET configuration path, such as `Jwt:Key`.
        [.., last, b':'] if last.is_ascii_alphanumeric() => before,
        _ => find_json_header(before).or_else(|| find_yaml_header(before))?,
    };
    let end = header.iter().rposition(|&byte| !b" \t\r\n\"'\\:=>]".contains(&byte))? + 1;
    let name = header.get(..end)?.rsplit(|&byte| !is_key_character(byte)).next()?;
    str::from_utf8(name).ok().filter(|name| !last_word(name).is_empty())
}

/// Returns the text before the last unclosed brace.
fn find_json_header(before: &[u8]) -> Option<&[u8]> {
    let mut depth = 0;
    let brace = before.iter().rposition(|&byte| {
        depth += i32::from(byte == b'}') - i32::from(byte == b'{');
        depth < 0
    })?;
    before.get(..brace)
}

/// Returns the nearest earlier line with less indentation, if it ends in a colon.
fn find_yaml_header(before: &[u8]) -> Option<&[u8]> {
    let mut lines = before.rsplit(|&byte| byte == b'\n');
    let indentation = lines.next().filter(|line| line.trim_ascii().is_empty())?.len();
    let is_outer = |line: &&[u8]| {
        !line.trim_ascii().is_empty() && line.len() - line.trim_ascii_start().len() < indentation
    };
    lines.find(is_outer).filter(|line| line.trim_ascii_end().ends_with(b":"))
}
