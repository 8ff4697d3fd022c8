//! The shape of a placeholder: `[secret:LABEL]`, or `[secret:LABEL#tag]` with eight hex digits.

use crate::names::words::is_key_character;
use crate::{Incomplete, Search, Span, Text};

pub const START: &str = "[secret:";
pub const MAX_LABEL: usize = 64;

#[derive(Debug, PartialEq)]
pub struct Placeholder {
    pub span: Span,
    pub label: Span,
}

pub fn format(label: &str, tag: Option<String>) -> String {
    tag.map_or_else(|| format!("{START}{label}]"), |tag| format!("{START}{label}#{tag}]"))
}

/// The placeholder at a place where the text has [`START`].
pub fn at(text: Text, start: usize) -> Search<Placeholder> {
    let read = || {
        let label_start = start + START.len();
        let label = label_start..text.run_end(label_start, MAX_LABEL, is_key_character)?;
        let mut end = label.end;
        if text.has(end, "#")? {
            end = text.run_end(end + 1, 8, |byte| byte.is_ascii_hexdigit())?;
        }
        let is_whole = !label.is_empty() && [0, 9].contains(&(end - label.end));
        Ok((is_whole && text.has(end, "]")?).then(|| Placeholder { span: start..end + 1, label }))
    };
    read().map_err(|_: Incomplete| Incomplete { hold_from: start })
}
