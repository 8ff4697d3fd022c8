//! A text as a terminal shows it. `grep --color` puts its escape codes inside a secret, and a
//! JSON log has them in escaped form between a name and its value.

use std::borrow::Cow;

use detect::{Search, Span, Text, split_bytes};

const ESCAPE: u8 = 0x1b;
const UTF8_BOM: &[u8] = "\u{feff}".as_bytes();
/// What follows the backslash where JSON, shells or a language's debug output escape `ESCAPE`.
const ESCAPE_SPELLINGS: [&str; 7] = ["u001b", "u001B", "u{1b}", "x1b", "x1B", "033", "e"];
/// The backslash doubles with each string that encloses the code.
const MAX_BACKSLASHES: usize = 4;
const MAX_PARAMETERS: usize = 40;

pub struct Visible<'a> {
    pub raw: Text<'a>,
    /// The text without its colour codes.
    pub bytes: Cow<'a, [u8]>,
    /// Each code: before which visible byte it stands, and where it is in the raw text.
    codes: Vec<(usize, Span)>,
}

impl<'a> Visible<'a> {
    /// Removes the codes from offset `from` on, and a leading byte-order mark. A code that is
    /// truncated by the end of an incomplete text is excluded too.
    pub fn of(raw: Text<'a>, from: usize) -> Self {
        let (codes, end) = find_codes(raw, from);
        Self::remove_spans(raw, codes, end)
    }

    /// For a complete text that Pi decoded as UTF-8: also removes the NULs of its UTF-16 lines.
    pub fn of_tool_output(raw: Text<'a>) -> Self {
        let (mut spans, end) = find_codes(raw, 0);
        if memchr::memchr(0, raw.bytes).is_some() {
            spans.extend(find_utf16_nuls(raw.bytes).map(|offset| offset..offset + 1));
            spans.sort_by_key(|span| span.start);
        }
        Self::remove_spans(raw, spans, end)
    }

    /// `spans` are in ascending order, and end at or before `end`.
    fn remove_spans(raw: Text<'a>, spans: Vec<Span>, end: usize) -> Self {
        if spans.is_empty() {
            return Self { raw, bytes: raw.get(0..end).into(), codes: Vec::new() };
        }
        let (mut bytes, mut codes) = (Vec::with_capacity(end), Vec::with_capacity(spans.len()));
        let mut copied = 0;
        for span in spans {
            bytes.extend_from_slice(raw.get(copied..span.start));
            copied = span.end;
            codes.push((bytes.len(), span));
        }
        bytes.extend_from_slice(raw.get(copied..end));
        Self { raw, bytes: bytes.into(), codes }
    }

    pub fn text(&self) -> Text<'_> {
        Text { bytes: &self.bytes, ..self.raw }
    }

    /// Where a visible byte is in the raw text.
    pub fn raw_offset(&self, at: usize) -> usize {
        let before = self.codes.partition_point(|(place, _)| *place <= at);
        let last = before.checked_sub(1).and_then(|last| self.codes.get(last));
        last.map_or(at, |(place, code)| code.end + at - place)
    }

    /// The raw span of a visible one that is not empty.
    pub fn raw_span(&self, span: &Span) -> Span {
        self.raw_offset(span.start)..self.raw_offset(span.end - 1) + 1
    }

    /// The raw spans of the codes between the bytes of a visible span.
    pub fn codes_within(&self, span: &Span) -> impl Iterator<Item = Span> {
        let first = self.codes.partition_point(|(place, _)| *place <= span.start);
        let from_first = self.codes.get(first..).unwrap_or_default().iter();
        from_first.take_while(|(place, _)| *place < span.end).map(|(_, code)| code.clone())
    }
}

/// Returns the spans of the codes from offset `from` on, and the offset of a truncated code or else
/// the length of `raw`.
fn find_codes(raw: Text, from: usize) -> (Vec<Span>, usize) {
    let mut codes = Vec::new();
    if from == 0 && raw.bytes.starts_with(UTF8_BOM) {
        codes.push(0..UTF8_BOM.len());
    } else if from == 0 && !raw.is_complete && UTF8_BOM.starts_with(raw.bytes) {
        return (codes, 0);
    }
    let mut offset = from;
    while let Some(distance) = memchr::memchr2(ESCAPE, b'\\', raw.after(offset)) {
        let run_start = offset + distance;
        let run_length = count_leading_backslashes(raw.after(run_start));
        offset = run_start + run_length.max(1);
        let start = run_start + run_length.saturating_sub(MAX_BACKSLASHES);
        match find_code_end(raw, offset, run_length > 0) {
            Ok(end) => codes.extend(end.map(|end| start..end)),
            Err(_) => return (codes, start),
        }
    }
    (codes, raw.bytes.len())
}

/// Compares a block at a time, so that a long run costs no more than other text.
fn count_leading_backslashes(bytes: &[u8]) -> usize {
    const BLOCK: [u8; 32] = [b'\\'; 32];
    let block_count = bytes.as_chunks().0.iter().take_while(|&&block| block == BLOCK).count();
    let offset = block_count * BLOCK.len();
    offset + bytes.iter().skip(offset).take_while(|&&byte| byte == b'\\').count()
}

/// The offsets of the single NULs in each line where they make up a quarter of the bytes or more.
fn find_utf16_nuls(bytes: &[u8]) -> impl Iterator<Item = usize> {
    split_bytes(bytes, |&byte| byte == b'\n').flat_map(|(span, line)| {
        let is_single = |&offset: &usize| {
            line.get(offset + 1) != Some(&0) && line.get(offset.wrapping_sub(1)) != Some(&0)
        };
        let nuls = memchr::memchr_iter(0, line).filter(is_single);
        let offsets = Vec::from_iter(nuls.map(|offset| span.start + offset));
        if offsets.len() * 4 >= line.len() { offsets } else { Vec::new() }
    })
}

/// Returns the end of a code that sets a colour (`m`) or clears the rest of the line (`K`).
/// `offset` follows an `ESCAPE` byte, or a backslash if `is_escaped`.
fn find_code_end(raw: Text, mut offset: usize, is_escaped: bool) -> Search<usize> {
    if is_escaped {
        let rest = raw.after(offset);
        let agrees = |spelling: &&str| spelling.bytes().zip(rest).all(|(a, b)| a == *b);
        let Some(spelling) = ESCAPE_SPELLINGS.into_iter().find(agrees) else { return Ok(None) };
        if !raw.has(offset, spelling)? {
            return Ok(None);
        }
        offset += spelling.len();
    }
    if !raw.has(offset, "[")? {
        return Ok(None);
    }
    let is_parameter = |byte: u8| byte.is_ascii_digit() || byte == b';' || byte == b':';
    let end = raw.run_end(offset + 1, MAX_PARAMETERS, is_parameter)?;
    Ok((raw.has(end, "m")? || raw.has(end, "K")?).then_some(end + 1))
}
