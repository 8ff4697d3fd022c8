//! A value that follows a credential's name, in any common syntax.
//!
//! One grammar covers shells, INI, YAML, JSON, TOML, XML, flags, tables and source code: a name, a
//! separator, perhaps a type or an opening bracket, and a value or a list of them.

use super::name::{MAX_NAME, Name};
use super::rules::{self, Syntax, Takes};
use super::shapes::MIN_LENGTH;
use super::value::{self, Value};
use super::{
    Found, MAX_SPACES, Outcome, ambiguous, contains, escaped, ignoring_no_match, is_quote,
    is_space, require, wrapper,
};
use crate::names::words::is_key_character;
use crate::placeholder;
use crate::text::Offset;
use crate::{Incomplete, Search, Span, Text};

const MAX_ITEMS: usize = 20;

/// Each longer one stands before any that it starts with.
const SEPARATORS: &[&str] = &[
    ":=", ":-", ":", "===", "==", "=>", "=", "?=", "??", "||", "|", "│", ">", ",", "(", "{",
    ".fill(", ".type(", ";s:", "：", "-> ", "<- ", "→",
];
pub const ARROWS: &[&str] = &["-> ", "<- ", "→"];
/// These also stand between expressions in code, so only a quoted value counts after one.
const BEFORE_QUOTES_ONLY: &[&str] = &["===", "==", "??", "||", ",", "(", "{", ".fill(", ".type("];

/// What follows a name: its separator, and the place after that and any spaces.
#[derive(Clone, Copy)]
pub struct Opening {
    pub name_end: usize,
    pub separator: &'static str,
    pub at: usize,
}

/// How a value stands to its name. The rows of `rules.rs` go by this.
pub struct Assignment<'a> {
    pub name: &'a Name<'a>,
    pub separator: &'static str,
    /// All between the name and the value.
    pub gap: &'a [u8],
    /// What stands before the name, on earlier lines too.
    pub earlier: &'a [u8],
    pub has_type: bool,
    /// Whether the value is the argument of a constructor that may also take a name or an id.
    pub has_unknown_wrapper: bool,
    pub is_list: bool,
    pub is_on_next_line: bool,
    pub is_quoted: bool,
}

pub fn at(text: Text, keyword: Span, found: &mut Found) -> Outcome {
    let end = text.skip(keyword.start, MAX_NAME, is_key_character)?;
    if is_escape_sequence(text, end)? {
        return escaped::read_value(text, keyword.start..end, found);
    }
    // Most keywords are followed by no value, which is quicker to see than what the name means.
    let Some(opening) = opening_after(text, end)? else { return Ok(()) };
    let first = text.byte(opening.at)?;
    let may_be_value = is_quote(first)
        || matches!(first, ..b' ' | b'\\')
        || !BEFORE_QUOTES_ONLY.contains(&opening.separator)
        || (first == b'b' && is_quote(text.byte(opening.at + 1)?))
        || text.has_mark(opening.at, "<<\"")?;
    let may_be_column_or_field = opening.separator == ","
        && (text.before(opening.at, 1) == b"," || is_quote(text.byte(end)?));
    let may_be_remark = opening.separator == "(" && text.byte(end)? == b' ';
    require(may_be_value || may_be_column_or_field || may_be_remark)?;
    let Some(name) = Name::parse_unclassified(text, keyword.start..end) else { return Ok(()) };
    let Some(name) = name.classify() else {
        return ambiguous::read_value(text, &name, opening, found);
    };

    if may_be_value {
        ignoring_no_match(values(text, &name, opening, found))?;
    }
    // A name whose value is masked already has no other value to look for.
    require(found.secrets.is_empty() && !text.has_mark(opening.at, placeholder::START)?)?;
    // One rule may skip bytes that another must hold back, so each runs even if one is incomplete.
    let hold_offsets = rules::iter_near_name().filter_map(|rule| {
        let Syntax::NearName { read } = rule.syntax else { return None };
        found.rule = rule;
        ignoring_no_match(read(text, &name, opening, found)).err().map(|it| it.hold_from)
    });
    hold_offsets.min().map_or(Ok(()), |hold_from| Err(Incomplete { hold_from }.into()))
}

/// Whether a percent escape, an HTML entity or a JSON `\u` escape may start at `at`.
fn is_escape_sequence(text: Text, at: usize) -> Result<bool, Incomplete> {
    Ok(match text.byte(at)? {
        b'%' | b'&' => true,
        b'\\' => text.has_mark(at, "\\u00")?,
        _ => false,
    })
}

/// Skips the size of a C array, or the visibility of a PHP property, as in `["name":protected]`.
fn skip_name_suffix(text: Text, name_end: usize) -> Offset {
    let first = text.byte(name_end)?;
    if first == b'[' {
        let end = text.skip(name_end + 1, 4, |byte| byte.is_ascii_digit())?;
        return Ok(if text.has_mark(end, "] = ")? { end } else { name_end });
    }
    let colon = name_end + usize::from(first == b'"');
    if text.byte(colon)? != b':' || text.byte(colon + 1)? == b' ' {
        return Ok(name_end);
    }
    let name_start = name_end - text.run_before(name_end, MAX_NAME, is_key_character);
    if !matches!(text.before(name_start, 2), [.., b'['] | [b'[', b'"']) {
        return Ok(name_end);
    }
    let is_in_suffix = |byte: u8| is_key_character(byte) || b":\"\\@".contains(&byte);
    let end = text.run_end(colon + 1, 2 * MAX_NAME, is_in_suffix)?;
    let suffix = text.get(colon..end);
    let is_visibility = suffix.ends_with(b":private") || suffix == b":protected";
    Ok(if is_visibility { end } else { name_end })
}

/// Steps over what closes a name, and the separator.
pub fn opening_after(text: Text, name_end: usize) -> Search<Opening> {
    let suffix_end = skip_name_suffix(text, name_end)?;
    let closed = text
        .skip(suffix_end, 6, |byte| is_quote(byte) || matches!(byte, b'\\' | b']' | b')' | b'*'))?;
    let mut at = text.skip(closed, MAX_SPACES, is_space)?;
    // `Unseal Key 1:`
    if at == closed + 1 && text.byte(at)?.is_ascii_digit() && text.byte(at + 1)? == b':' {
        at += 1;
    }
    let (mut separator, first) = ("", text.byte(at)?);
    let candidates = if first.is_ascii_alphanumeric() { &[] } else { SEPARATORS };
    for candidate in candidates.iter().filter(|it| it.as_bytes().first() == Some(&first)) {
        if text.has(at, candidate).map_err(|_| Incomplete { hold_from: at + 1 })? {
            separator = candidate;
            break;
        }
    }
    // In `SECRET_KEY==…`, the value starts with the second sign.
    if separator.starts_with("==")
        && text.before(at, 1).iter().all(u8::is_ascii_uppercase)
        && !b" \"'`".contains(
            &text.byte(at + separator.len()).map_err(|_| Incomplete { hold_from: at + 1 })?,
        )
    {
        separator = "=";
    }
    // `Secrets::Aes128` is a path in code, and `hash("secret") == …` gives a result.
    let is_call = text.get(name_end..closed).contains(&b')')
        && !["||", "??", "{", ".fill(", ".type("].contains(&separator);
    let is_glued = separator.is_empty() && at == closed && !b"\r\n<".contains(&first);
    if is_call || is_glued || text.has_mark(at, "::")? {
        return Ok(None);
    }
    at += separator.len();
    // Markdown puts the colon inside the bold name.
    let at = if text.has_mark(at, "** ")? { at + 2 } else { at };
    Ok(Some(Opening { name_end, separator, at: text.skip(at, MAX_SPACES, is_space)? }))
}

fn values(text: Text, name: &Name, opening: Opening, found: &mut Found) -> Outcome {
    let Opening { name_end, separator, at } = opening;
    if text.has_mark(at, "[-")? {
        found.rule = &rules::SETTING;
        return changed_word(text, name, at, found);
    }
    if let Some(key) = value::read_symbol_key(text, at, name.before)?
        && found.select_rule(&rules::UNQUOTED_KEY).is_ok()
    {
        found.judge(name, &key);
        require(found.secrets.is_empty())?;
    }
    let after_separator = at;
    let at = after_type(text, at)?;
    // Without a separator, the only wrapper is a string prefix, as in `password b'…'`.
    let may_be_wrapped =
        !separator.is_empty() || text.bytes.get(at + 1).is_none_or(|&byte| is_quote(byte));
    let wrapped = if may_be_wrapped { wrapper::find_value(text, at)? } else { None };
    let start = wrapped.as_ref().map_or_else(|| after_bracket(text, at), |it| Ok(it.start))?;
    let gap = text.get(at..start);
    require(!gap.contains(&b'\n') || !separator.is_empty())?;
    let is_on_next_line = gap.contains(&b'\n') && wrapped.is_none();

    let value = value::at(text, start)?;
    if !value.is_quoted {
        require(!BEFORE_QUOTES_ONLY.contains(&separator))?;
        // After an empty `NAME=`, the next line is another setting.
        require(!is_on_next_line || (separator != "=" && ends_line(text, &value)?))?;
    }

    let is_list = gap.starts_with(b"[") || gap.trim_ascii_end().ends_with(b"-");
    // A short value matters only if a list continues after it, or ` -> ` and a new value follow.
    let is_last = !is_list && text.bytes.get(value.end).is_some_and(|&byte| byte != b' ');
    require(value.span.len() >= MIN_LENGTH || !is_last)?;
    let assignment = Assignment {
        name,
        separator,
        gap: text.get(name_end..value.span.start),
        earlier: text.before(name_end - name.text.len(), 90),
        has_type: at > after_separator,
        has_unknown_wrapper: wrapped.is_some_and(|it| it.has_unknown_type),
        is_list,
        is_on_next_line,
        is_quoted: value.is_quoted,
    };
    let fits = |rule: &&rules::Rule| match rule.syntax {
        Syntax::AfterName { applies } => applies(&assignment),
        _ => false,
    };
    let Some(rule) = rules::all().find(fits) else { return Ok(()) };
    found.rule = rule;
    found.judge(name, &value);
    if let Some(new) = value::successor(text, &value)? {
        found.judge(name, &new);
    }
    if is_list { further_items(text, name, value, found) } else { Ok(()) }
}

/// git's diff of words has `[-old-]{+new+}`.
fn changed_word(text: Text, name: &Name, at: usize, found: &mut Found) -> Outcome {
    let old = value::at(text, at + "[-".len())?;
    found.judge(name, &old);
    require(text.has_mark(old.end, "-]{+")?)?;
    found.judge(name, &value::at(text, old.end + "-]{+".len())?);
    Ok(())
}

/// The items of a list after its first. In a diff, the `+` line after a `-` line is one too.
fn further_items(text: Text, name: &Name, mut value: Value, found: &mut Found) -> Outcome {
    for _ in 0..MAX_ITEMS {
        let is_between = |byte: u8| byte.is_ascii_whitespace() || b",-+".contains(&byte);
        let next = text.skip(value.end, MAX_SPACES, is_between)?;
        let has_dash = text.before(next, 2) == b"- " || contains(text.get(value.end..next), "\n+ ");
        let has_comma = value.is_quoted && text.get(value.end..next).contains(&b',');
        require(has_dash || (has_comma && is_quote(text.byte(next)?)))?;
        value = value::at(text, next)?;
        require(text.byte(value.end).map_err(|_| Incomplete { hold_from: next })? != b':')?;
        found.judge_as(Takes::RandomToken, name, &value);
    }
    Ok(())
}

pub fn ends_line(text: Text, value: &Value) -> Result<bool, Incomplete> {
    let next = text.byte(value.end).map_err(|_| Incomplete { hold_from: value.span.start })?;
    Ok(next == b'\n' || next == b'\r')
}

impl Assignment<'_> {
    /// Whether the name's line has a word before it.
    pub fn follows(&self, word: &str) -> bool {
        contains(self.name.before, word)
    }

    pub fn is_after_space(&self) -> bool {
        self.separator.is_empty() && !self.is_quoted
    }

    pub fn is_setter(&self) -> bool {
        let setters = [".password", "setPassword", "withPassword"];
        self.separator == "(" && setters.iter().any(|end| self.name.text.ends_with(end))
    }

    fn starts_line(&self) -> bool {
        self.name.before.trim_ascii().is_empty()
    }
}

/// `Server=db;Password=…`, or libpq's `host=db password=…`. A call has commas.
pub fn is_in_connection_string(at: &Assignment) -> bool {
    let is_libpq = || at.name.before.ends_with(b" ") && at.follows("host=") && !at.follows(", ");
    at.gap == b"=" && (at.name.before.ends_with(b";") || is_libpq())
}

pub fn is_sql(at: &Assignment) -> bool {
    at.name.text == "PASSWORD"
        && at.gap.ends_with(b"'")
        && ["USER ", "ROLE ", "LOGIN "].iter().any(|word| at.follows(word))
}

/// `login NAME password …`, on one line or two.
pub fn is_netrc(at: &Assignment) -> bool {
    let earlier =
        || at.earlier.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()).rev();
    let is_entry = || earlier().nth(3) == Some(b"machine") || earlier().nth(2) == Some(b"default");
    at.separator.is_empty()
        && at.name.text == "password"
        && earlier().nth(1) == Some(b"login")
        && is_entry()
}

/// A line of a server's configuration, or what follows a login.
pub fn is_directive(at: &Assignment) -> bool {
    at.separator.is_empty()
        && at.name.takes_chosen
        && (at.starts_line() || at.follows("login "))
        && at.name.text.bytes().all(|byte| byte.is_ascii_lowercase())
}

/// Configuration quotes a value with spaces right at the sign. Code and translations do not.
pub fn is_quoted_setting(at: &Assignment) -> bool {
    let exports = ["export ", "ENV ", "+ ", " -e "];
    let is_exported = || exports.iter().any(|start| at.name.before.ends_with(start.as_bytes()));
    at.separator == "=" && at.gap.len() == 2 && at.is_quoted && (at.starts_line() || is_exported())
}

/// Steps over a type and its `=`, as in `KEY: &'static str = "…"`.
fn after_type(text: Text, at: usize) -> Offset {
    let in_type = |byte: u8| {
        byte.is_ascii_alphanumeric()
            || matches!(byte, b' ' | b'_' | b'&' | b'\'' | b'|' | b'?' | b'<' | b'>' | b'[' | b']')
    };
    if is_quote(text.byte(at)?) {
        return Ok(at);
    }
    // Until a space shows otherwise, this may be the value itself.
    let end = text.run_end(at, 48, in_type)?;
    let is_type = text.before(end, 1) == b" "
        && text.has(end, "= ").map_err(|_| Incomplete { hold_from: at })?
        && !contains(text.get(at..end), " where ");
    Ok(if is_type { end + 2 } else { at })
}

/// Skips what opens a list or a block, and a line break: `[`, `<![CDATA[`, `|⏎`, `⏎ - `.
fn after_bracket(text: Text, at: usize) -> Offset {
    let at = match text.byte(at)? {
        b'[' if !text.has(at, placeholder::START)? => at + 1,
        b'<' if text.has(at, "<![CDATA[")? => at + "<![CDATA[".len(),
        // The header of a YAML block scalar.
        b'|' | b'>' => {
            let end = text.run_end(at, 3, |byte| b"|>+-".contains(&byte))?;
            let next = text.byte(end).map_err(|_| Incomplete { hold_from: at })?;
            if next == b'\n' || next == b'\r' { end } else { at }
        }
        _ => at,
    };
    let next = text.skip(at, MAX_SPACES, |byte| byte.is_ascii_whitespace())?;
    if next > at && text.has(next, "- ")? {
        return text.skip(next + 2, MAX_SPACES, is_space);
    }
    Ok(next)
}
