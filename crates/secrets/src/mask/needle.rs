//! A needle is one way of writing a secret. Any long enough run of it is a match.

use detect::Span;

/// The shortest piece of a needle that matches.
pub const RUN: usize = 12;
/// A run with fewer different bytes, such as `AAAAAAAAAAAA`, says nothing of a secret.
const MIN_VARIETY: usize = 4;
/// How far past its hex a dump's line can go, showing the same bytes as text.
const DUMP_LINE: usize = 80;

#[derive(Clone)]
pub struct Needle<T = String> {
    pub text: T,
    /// The shortest run of it that matches.
    pub min: usize,
    pub form: Form,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    Text,
    /// The text of a weak secret, which counts only as a whole word.
    Word,
    /// Base64 or hex, which other bytes of the same word may surround.
    Encoded,
    /// A line of a dump, whose rest shows the same bytes as text and so goes with a match.
    Dump,
}

/// A stretch in which a text and a needle agree.
pub struct Run {
    pub span: Span,
    /// Where in the needle it starts.
    position: usize,
}

impl Run {
    pub fn through(text: &[u8], at: usize, needle: &Needle<&str>, position: usize) -> Self {
        let (text_before, text_after) = text.split_at(at);
        let (before, after) = needle.text.as_bytes().split_at(position);
        let back =
            text_before.iter().rev().zip(before.iter().rev()).take_while(|(a, b)| a == b).count();
        let forward = text_after.iter().zip(after).take_while(|(a, b)| a == b).count();
        Self { span: at - back..at + forward, position: position - back }
    }

    pub fn could_match(&self, needle: &Needle<&str>) -> bool {
        self.position + needle.min <= needle.text.len()
    }

    /// What to mask, if the run is a match: whole characters, without the spaces around them.
    pub fn matched(&self, text: &[u8], needle: &Needle<&str>) -> Option<Span> {
        if self.span.len() < needle.min {
            return None;
        }
        let start = needle.text.ceil_char_boundary(self.position);
        let end = needle.text.floor_char_boundary(self.position + self.span.len());
        let piece = needle.text.get(start..end)?;
        if piece.len() < needle.text.len() && !is_varied(piece) {
            return None;
        }
        let piece_start = self.span.start + start - self.position;
        let leading_spaces = piece.len() - piece.trim_start_matches(' ').len();
        let mut end = piece_start + piece.trim_end_matches(' ').len();
        if needle.form == Form::Dump {
            let line = text.get(end..)?.iter().take(DUMP_LINE);
            end += line.take_while(|byte| matches!(byte, b' '..=b'~')).count();
        }
        Some(piece_start + leading_spaces..end)
    }
}

fn is_varied(text: &str) -> bool {
    let mut seen = Vec::with_capacity(MIN_VARIETY);
    text.bytes().any(|byte| {
        if !seen.contains(&byte) {
            seen.push(byte);
        }
        seen.len() == MIN_VARIETY
    })
}
