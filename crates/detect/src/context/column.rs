//! The cells below a credential's name in the head of a table.

use super::assignment::Opening;
use super::beside::{MAX_ROWS, is_in_field};
use super::name::Name;
use super::rules::Takes;
use super::value::Value;
use super::{Found, Outcome, Stop, require};
use crate::names::vocabulary::Kind;
use crate::names::words::is_key_character;
use crate::{Span, Text};

const MAX_ROW: usize = 1024;

/// What may set cells apart. The first that a head has is its separator.
const SEPARATORS: [&str; 5] = ["│", "|", "\t", ",", "  "];
const BOX_BAR: &[u8] = "│".as_bytes();

pub fn below(text: Text, name: &Name, opening: Opening, found: &mut Found) -> Outcome {
    require(opening.separator.is_empty() || SEPARATORS.contains(&opening.separator))?;
    require(!is_in_field(name, opening))?;
    let head = head_around(text, name, opening.name_end)?;
    let head_text = text.str(head.clone());
    // A sentence or a call has a space after its commas.
    require(!head_text.contains(", "))?;
    let names = head_text.trim();
    let separator = SEPARATORS.into_iter().find(|separator| names.contains(separator));
    let Some(separator) = separator else { return Ok(()) };

    let heads = cells(text, head.clone(), separator);
    let is_list_in_code =
        separator == "," && (head_text.starts_with(' ') || heads.iter().any(Span::is_empty));
    require(heads.len() >= 2 && !is_list_in_code)?;
    let Some(column) = heads.iter().position(|cell| cell.end == opening.name_end) else {
        return Ok(());
    };

    let takes = if name.kind == Kind::Password { Takes::Chosen } else { Takes::RandomValue };
    let mut end = head.end;
    for _ in 0..MAX_ROWS {
        require(text.byte(end)? == b'\n' && end < text.bytes.len())?;
        let start = end + 1;
        end = text.run_end(start, MAX_ROW, |byte| byte != b'\n')?;
        if is_ruled_line(text.str(start..end)) {
            continue;
        }
        let row = cells(text, start..end, separator);
        let cell = row.get(column).cloned().filter(|_| row.len() == heads.len());
        let Some(span) = cell.filter(|cell| text.str(cell.clone()) != name.text) else { break };
        found.judge_as(takes, name, &Value { span, is_quoted: true, end });
    }
    Ok(())
}

/// The line of a name, if that line has nothing but names and separators.
fn head_around(text: Text, name: &Name, name_end: usize) -> Result<Span, Stop> {
    let is_boxed = name.before.starts_with(BOX_BAR);
    let is_in_head = |byte: u8| {
        is_key_character(byte)
            || matches!(byte, b' ' | b'\t' | b',' | b'|' | b'"' | b'\r')
            || (is_boxed && (BOX_BAR.contains(&byte) || b"()".contains(&byte)))
    };
    require(name.before.len() < 90 && name.before.iter().all(|&byte| is_in_head(byte)))?;
    let start = name_end - name.text.len() - name.before.len();
    Ok(start..text.skip(name_end, 200, is_in_head)?)
}

/// The cells of a line, without their padding and quotes.
fn cells(text: Text, line: Span, separator: &str) -> Vec<Span> {
    // `console.table` draws a box, and puts strings in single quotes.
    let padding: &[char] = if separator == "│" { &[' ', '\'', '\r'] } else { &[' ', '"', '\r'] };
    let mut cells = Vec::new();
    let mut offset = line.start;
    for cell in text.str(line).split(separator) {
        let start = offset + cell.len() - cell.trim_start_matches(padding).len();
        let span = start..start + cell.trim_matches(padding).len();
        // Spaces both pad and separate.
        if separator != "  " || !span.is_empty() {
            cells.push(span);
        }
        offset += cell.len() + separator.len();
    }
    cells
}

fn is_ruled_line(line: &str) -> bool {
    let is_of_rule = |c: char| " \t-+|=:\r".contains(c) || ('─'..='╿').contains(&c);
    !line.is_empty() && line.chars().all(is_of_rule)
}
