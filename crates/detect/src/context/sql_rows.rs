//! The values of credential columns in SQL's `INSERT`, and in the `COPY` blocks of `pg_dump`.

use super::beside::MAX_ROWS;
use super::name::Name;
use super::value::Value;
use super::{Found, MAX_SPACES, MAX_VALUE, Outcome, Stop, is_quote, require};
use crate::names::words::is_key_character;
use crate::{Incomplete, Span, Text};

const MAX_COLUMN_LIST: usize = 1024;
const MAX_NESTING: usize = 4;

/// For each column, its name if that is a credential's.
type Columns<'a> = [Option<Name<'a>>];

/// Reads the table name and the column list after `keyword`, and then the rows.
pub fn read_rows(text: Text, keyword: Span, found: &mut Found) -> Outcome {
    let is_in_name = |byte: u8| is_key_character(byte) || is_quote(byte) || b" []".contains(&byte);
    let open = text.skip(keyword.end, MAX_SPACES, is_in_name)?;
    require(text.byte(open)? == b'(')?;
    let is_in_list = |byte: u8| is_in_name(byte) || byte == b',' || byte.is_ascii_whitespace();
    let close = text.skip(open + 1, MAX_COLUMN_LIST, is_in_list)?;
    require(text.byte(close)? == b')')?;

    let columns = Vec::from_iter(text.str(open + 1..close).split(',').map(|column| {
        let column = column.trim_matches(|c: char| !c.is_ascii_alphanumeric());
        Name::of_column(column)
    }));
    require(columns.iter().any(Option::is_some))?;

    let verb = text.skip(close + 1, MAX_SPACES, |byte| byte.is_ascii_whitespace())?;
    if text.has_mark(verb, "FROM stdin;\n")? {
        return read_copy_rows(text, verb + "FROM stdin;\n".len(), &columns, found);
    }
    require(text.has_mark(verb, "VALUES")? || text.has_mark(verb, "values")?)?;
    read_tuples(text, verb + "VALUES".len(), &columns, found)
}

/// Reads lines of tab-separated fields, up to the first line with another number of fields.
fn read_copy_rows(text: Text, mut start: usize, columns: &Columns, found: &mut Found) -> Outcome {
    for _ in 0..MAX_ROWS {
        for (index, column) in columns.iter().enumerate() {
            let is_in_field = |byte: u8| byte != b'\t' && byte != b'\n';
            let end = text.run_end(start, MAX_VALUE, is_in_field)?;
            let delimiter = if index + 1 < columns.len() { b'\t' } else { b'\n' };
            require(end <= text.bytes.len() && text.byte(end)? == delimiter)?;
            if let Some(name) = column {
                found.judge(name, &Value { span: start..end, is_quoted: true, end });
            }
            start = end + 1;
        }
    }
    Ok(())
}

/// Reads `(a, 'b'), (c, 'd')`. Only a field that is one string literal can be a secret.
fn read_tuples(text: Text, mut at: usize, columns: &Columns, found: &mut Found) -> Outcome {
    for _ in 0..MAX_ROWS {
        at = text.skip(at, MAX_SPACES, |byte| byte.is_ascii_whitespace() || byte == b',')?;
        require(text.byte(at)? == b'(')?;
        for column in columns {
            let start = text.skip(at + 1, MAX_SPACES, |byte| byte.is_ascii_whitespace())?;
            at = find_field_end(text, start)?;
            let field = text.get(start..at).trim_ascii_end();
            if let (Some(name), [b'\'', .., b'\'']) = (column, field) {
                let span = start + 1..start + field.len() - 1;
                found.judge(name, &Value { span, is_quoted: true, end: at });
            }
        }
        require(text.byte(at)? == b')')?;
        at += 1;
    }
    Ok(())
}

/// Returns the offset of the first comma or closing parenthesis outside strings and calls.
fn find_field_end(text: Text, start: usize) -> Result<usize, Stop> {
    let (mut is_in_string, mut depth) = (false, 0);
    for at in start..start + MAX_VALUE {
        let byte = text.byte(at).map_err(|_| Incomplete { hold_from: start })?;
        require(at < text.bytes.len())?;
        match byte {
            b'\'' => is_in_string = !is_in_string,
            _ if is_in_string => {}
            b',' | b')' if depth == 0 => return Ok(at),
            b'(' if depth == MAX_NESTING => break,
            b'(' => depth += 1,
            b')' => depth -= 1,
            _ => {}
        }
    }
    Err(Stop::NoMatch)
}
