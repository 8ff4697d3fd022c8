//! Masks UTF-8 or binary input that arrives in chunks. `stream.rs` adds UTF-16.

use detect::Text;
use detect::text::LOOK_BEHIND;

use super::colours::Visible;
use super::local_passwords::LocalPasswords;
use super::scan::Scanned;
use super::{Masker, Progress};
use crate::location::TextLocation;

/// If more colour codes than this are held back, they are passed on ahead of the text around them.
const MAX_HELD_CODES: usize = 8 << 10;

/// A run of the output.
pub enum Segment<'a> {
    Text(&'a [u8]),
    /// `text` replaces the input bytes `secret`.
    Placeholder {
        text: &'a str,
        secret: &'a [u8],
    },
}

pub struct ByteStream {
    pub source: TextLocation,
    /// A little that has been passed on, without colour codes, and then all that is held back.
    pending: Vec<u8>,
    progress: Progress,
    passwords: LocalPasswords,
}

impl ByteStream {
    pub fn new(source: TextLocation) -> Self {
        Self {
            source,
            pending: Vec::new(),
            progress: Progress::default(),
            passwords: LocalPasswords::default(),
        }
    }

    /// Passes the output to `write`, and buffers only the bytes that could still belong to a secret.
    pub fn push(
        &mut self,
        masker: &mut Masker,
        chunk: &[u8],
        is_last: bool,
        mut write: impl FnMut(Segment),
    ) {
        self.pending.extend_from_slice(chunk);
        let raw = Text { bytes: &self.pending, is_complete: is_last };
        let visible = Visible::of(raw, self.progress.settled);
        let Scanned { replacements, progress: next } =
            masker.scan(&visible, self.progress, &mut self.passwords, &self.source);

        let mut passed = self.progress.settled;
        for replacement in replacements {
            write(Segment::Text(raw.get(passed..replacement.span.start)));
            let secret = raw.get(replacement.span.clone());
            write(Segment::Placeholder { text: &replacement.text, secret });
            passed = replacement.span.end;
        }
        let held_from = visible.raw_offset(next.settled);
        write(Segment::Text(raw.get(passed..held_from)));

        // What no search will look back at is dropped.
        let done = next.resume_from.saturating_sub(LOOK_BEHIND);
        let mut stripped_until = next.settled;
        let held_codes =
            (raw.bytes.len() - held_from).saturating_sub(visible.bytes.len() - next.settled);
        if held_codes > MAX_HELD_CODES {
            let held = next.settled..visible.bytes.len() + 1;
            visible.codes_within(&held).for_each(|code| write(Segment::Text(raw.get(code))));
            stripped_until = visible.bytes.len();
        }
        let without_codes = visible.bytes.get(done..stripped_until).unwrap_or_default();
        self.pending = [without_codes, raw.after(visible.raw_offset(stripped_until))].concat();
        self.progress =
            Progress { settled: next.settled - done, resume_from: next.resume_from - done };
    }

    /// For a silence, as after a prompt: passes on what is held, as far as that is harmless.
    pub fn show_held(&mut self, masker: &Masker) -> Vec<u8> {
        let raw = Text { bytes: &self.pending, is_complete: false };
        let visible = Visible::of(raw, self.progress.settled);
        let end = masker.harmless_until(&visible.bytes, self.progress);
        let output = raw.get(self.progress.settled..visible.raw_offset(end)).to_vec();
        let shown = visible.bytes.get(..end).unwrap_or_default();
        self.pending = [shown, raw.after(visible.raw_offset(end))].concat();
        self.progress.settled = end;
        output
    }

    /// The input that has not been written yet.
    pub fn get_buffered(&self) -> &[u8] {
        self.pending.get(self.progress.settled..).unwrap_or_default()
    }
}
