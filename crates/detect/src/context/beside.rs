//! A name that stands beside its value: in a sibling field, in a parent, or on the line above.

use super::assignment::{Opening, ends_line, opening_after};
use super::name::{MAX_NAME, Name};
use super::rules::Takes;
use super::value::{self, Value};
use super::{Found, MAX_SPACES, Outcome, contains, is_quote, is_space, require};
use crate::names::vocabulary::{IDS, NOT_SECRET, only_describes};
use crate::names::words::{has_word, is_among, is_key_character, last_word};
use crate::values::{literal, strength};
use crate::{Incomplete, Search, Span, Text};

/// How far a sibling may stand from the name, and how many children or rows are read.
const MAX_GAP: usize = 240;
pub const MAX_ROWS: usize = 200;

/// Fields that hold their parent's value. `S` is DynamoDB's, and `stringValue` Firestore's.
const VALUE_FIELDS: &[&str] = &["S", "Value", "default", "stringValue", "value"];

/// Whether the name is itself the value of a field, as in `name: API_TOKEN`.
pub fn is_in_field(name: &Name, opening: Opening) -> bool {
    if ![",", "", "{"].contains(&opening.separator) {
        return false;
    }
    let line = name.before.trim_ascii_end();
    let start = memchr::memrchr3(b'{', b',', b'<', line).map_or(0, |at| at + 1);
    let field = line.get(start..).unwrap_or_default();
    field.iter().any(|byte| matches!(byte, b':' | b'=' | b'>' | b'"'))
        && ["name", "key", "variable "].iter().any(|word| contains(field, word))
}

pub fn in_sibling(text: Text, name: &Name, opening: Opening, found: &mut Found) -> Outcome {
    if is_in_field(name, opening) { sibling(text, name, opening.name_end, found) } else { Ok(()) }
}

/// The fields under a plural, such as `tokens:`, and the field `value` under any name.
pub fn in_children(text: Text, name: &Name, opening: Opening, found: &mut Found) -> Outcome {
    let is_plural = name.text.ends_with(['s', 'S']) && !name.text.ends_with("ss");
    require(opening.separator == ":" && (is_plural || b"{\r\n".contains(&text.byte(opening.at)?)))?;
    children(text, opening.at, |child, value| {
        let is_about_it =
            only_describes(child) || has_word(child, IDS) || has_word(child, NOT_SECRET);
        if (is_plural && !is_about_it) || VALUE_FIELDS.contains(&child) {
            found.judge(name, value);
        }
    })
}

/// Terraform's `"sensitive": true`, and the type of a parameter of AWS.
pub fn after_flag(text: Text, keyword: Span, found: &mut Found) -> Outcome {
    let is_set = text.after(keyword.start).starts_with(b"SecureString\"")
        || text.has_mark(text.skip(keyword.end, 3, |byte| b"\": ".contains(&byte))?, "true")?;
    let name = Name { takes_chosen: false, ..Name::of_password("sensitive") };
    if is_set { sibling(text, &name, keyword.end, found) } else { Ok(()) }
}

/// The data of a Kubernetes Secret, which is known by its base64: its `kind` may come after it.
pub fn after_data(text: Text, keyword: Span, found: &mut Found) -> Outcome {
    children(text, keyword.end - 1, |child, value| {
        let plain = literal::decoded(text.str(value.span.clone())).unwrap_or_default();
        if literal::is_one_random_word(plain.trim()) || strength::is_chosen(plain.trim()) {
            found.add(value.span.clone(), child);
        }
    })
}

/// Reads the entries under the `stringData` of a Kubernetes Secret.
pub fn read_string_data(text: Text, keyword: Span, found: &mut Found) -> Outcome {
    require(text.before(keyword.end, "stringData".len()) == b"stringData")?;
    let Some(Opening { separator: ":", at, .. }) = opening_after(text, keyword.end)? else {
        return Ok(());
    };
    children(text, at, |child, value| {
        if !only_describes(child) && !is_among(last_word(child), IDS) {
            found.judge(&Name::of_password(child), value);
        }
    })
}

/// Reads the content of an XML element with attributes, or the body of a multipart form field.
pub fn read_element_content(
    text: Text,
    name: &Name,
    opening: Opening,
    found: &mut Found,
) -> Outcome {
    require(opening.separator.is_empty())?;
    if name.before.ends_with(b"form-data; name=\"") {
        let start = text.skip(opening.at, 4, |byte| byte == b'\r' || byte == b'\n')?;
        found.judge(name, &value::at(text, start)?);
        return Ok(());
    }
    let before_prefix =
        name.before.iter().rfind(|&&byte| !byte.is_ascii_alphabetic() && byte != b':');
    require(before_prefix == Some(&b'<'))?;
    let tag_end = text.skip(opening.at, MAX_GAP, |byte| !b"<>\n".contains(&byte))?;
    require(text.byte(tag_end)? == b'>')?;
    let value = value::at(text, tag_end + 1)?;
    require(text.has(value.end, "</").map_err(|_| Incomplete { hold_from: tag_end + 1 })?)?;
    found.judge(name, &value);
    Ok(())
}

/// The next field that is called `value` or `default` in the same object, or a plist's `<string>`.
fn sibling(text: Text, name: &Name, from: usize, found: &mut Found) -> Outcome {
    let mut at = from;
    while at < from + MAX_GAP {
        let start = text.skip(at, MAX_GAP, |byte| !byte.is_ascii_alphabetic() && byte != b'}')?;
        at = text.skip(start, MAX_NAME, |byte| byte.is_ascii_alphabetic())?;
        let word = text.str(start..at).to_ascii_lowercase();
        // In a diff, a removed line starts as an item of a list does.
        let may_be_removed = text.before(start, 3) == b"\n- " && word == "value";
        let is_next_item = (text.before(start, 2) == b"- " && !may_be_removed)
            || (word == "name" && text.before(start, 1) != b"/");
        require(!word.is_empty() && !is_next_item)?;
        let names_the_value =
            word.ends_with("value") || word == "default" || text.before(at, 7) == b"<string";
        if !names_the_value {
            continue;
        }
        let Some(Opening { separator: ":" | "=" | ">", at, .. }) = opening_after(text, at)? else {
            continue;
        };

        // XML-RPC has the type inside the value.
        let at = if text.has(at, "<string>")? { at + "<string>".len() } else { at };
        let value = value::at(text, at)?;
        let hold = |_| Incomplete { hold_from: value.span.start };
        let added = added_value(text, &word, &value).map_err(hold)?;
        require(added.is_some() || !may_be_removed)?;
        found.judge(name, &value);
        if let Some(new) = added.or(value::successor(text, &value)?) {
            found.judge(name, &new);
        }
        break;
    }
    Ok(())
}

/// The value of the same field on the next line, if a diff has added that line.
fn added_value(text: Text, field: &str, old: &Value) -> Search<Value> {
    let line_end = text.skip(old.end, 2, |byte| b",\r".contains(&byte))?;
    if !text.has_mark(line_end, "\n+")? {
        return Ok(None);
    }
    let start = text.skip(line_end + 2, MAX_SPACES, |byte| is_space(byte) || is_quote(byte))?;
    let end = text.skip(start, MAX_NAME, |byte| byte.is_ascii_alphabetic())?;
    match opening_after(text, end)? {
        Some(opening) if text.str(start..end).eq_ignore_ascii_case(field) => {
            value::at(text, opening.at).map(Some)
        }
        _ => Ok(None),
    }
}

/// A name that is alone on its line, and a value that is alone on the next. Both may be items of a
/// list, as a container's arguments are, or be numbered, as Redis's answers are.
pub fn on_line_below(text: Text, name: &Name, opening: Opening, found: &mut Found) -> Outcome {
    let is_mark = |byte: u8| byte.is_ascii_digit() || b" \t-)".contains(&byte);
    let is_alone = name.before.iter().all(|&byte| is_mark(byte) || is_quote(byte));
    require(is_alone && opening.separator.is_empty())?;
    let line_end = text.skip(opening.at, 1, |byte| byte == b'\r')?;
    require(text.byte(line_end)? == b'\n')?;

    // The marks end in a space. Any digit after that is the value's own.
    let marks = text.get(line_end + 1..text.run_end(line_end + 1, MAX_SPACES, is_mark)?);
    let length = marks.iter().rposition(|&byte| is_space(byte)).map_or(0, |last| last + 1);
    let value = value::at(text, line_end + 1 + length)?;
    require(ends_line(text, &value)? && !is_setting(text.str(value.span.clone())))?;
    // A list of names has no flag or number before them, and a name may read as a password does.
    let is_argument = name.text.starts_with('-') || name.before.contains(&b')');
    let takes = if is_argument { Takes::Chosen } else { Takes::RandomToken };
    found.judge_as(takes, name, &value);
    Ok(())
}

/// Such as `--port=80` or `COMMIT=…`. Base64 has its `=` at the end.
fn is_setting(line: &str) -> bool {
    line.starts_with("--") || line.trim_end_matches('=').contains(['=', ':'])
}

/// The `child: value` lines, or fields, of the block that opens at a place.
fn children(text: Text, at: usize, mut judge: impl FnMut(&str, &Value)) -> Outcome {
    let is_json = text.byte(at)? == b'{';
    let mut at = if is_json { at + 1 } else { at };
    let mut indentation = None;
    for _ in 0..MAX_ROWS {
        let is_between =
            |byte: u8| byte.is_ascii_whitespace() || b",\\".contains(&byte) || is_quote(byte);
        let mut start = text.skip(at, MAX_SPACES, is_between)?;
        let starts_line = text.before(start, 1) == b"\n";
        // A diff marks a changed line in its first column.
        if starts_line && (text.has_mark(start, "-  ")? || text.has_mark(start, "+  ")?) {
            start = text.skip(start + 1, MAX_SPACES, is_between)?;
        }
        if !is_json {
            let own = indentation_after(text.get(at..start));
            // Comments, and the lines of a child's own block, are skipped.
            if text.byte(start)? == b'#' || indentation.is_some_and(|expected| own > expected) {
                at = text.skip(start, MAX_GAP, |byte| byte != b'\n')?;
                continue;
            }
            // In YAML, each child is indented as the first one is.
            require(own > 0 && own == *indentation.get_or_insert(own))?;
        }
        let end = text.skip(start, MAX_NAME, is_key_character)?;
        require(end > start)?;
        let Some(Opening { separator: ":", at: value_at, .. }) = opening_after(text, end)? else {
            break;
        };
        let value = value::at(text, value_at)?;
        require(!is_json || value.is_quoted || !value.span.is_empty())?;
        judge(text.str(start..end), &value);
        at = if is_json { value.end } else { text.skip(value.end, MAX_GAP, |byte| byte != b'\n')? };
    }
    Ok(())
}

/// How many bytes follow the last line break. With no line break, there is no indentation.
fn indentation_after(gap: &[u8]) -> usize {
    gap.iter().rev().position(|&byte| byte == b'\n').unwrap_or(0)
}
