//! How much of an unfinished line may be shown: under twelve bytes of anything that could be a secret.

use detect::values::opaque;
use detect::{Span, Text, discover, split_bytes};

use super::needle::RUN;
use super::{Masker, Progress};

impl Masker {
    /// The end of what may be passed on. It is not before what has been.
    pub(super) fn harmless_until(&self, bytes: &[u8], progress: Progress) -> usize {
        let Progress { settled, resume_from } = progress;
        let text = Text { bytes, is_complete: true };
        let shown = discover(text, resume_from, self.by_context).secrets;
        let known = self.index.search(text, resume_from).hits;
        let spans = shown.into_iter().map(|(_, found)| found.span);
        let spans = spans.chain(known.into_iter().map(|hit| hit.span));

        // A secret that matches only as a whole may have begun.
        let begun = self.index.search(Text { bytes, is_complete: false }, resume_from).hold_from;
        let long_start = Some(begun..bytes.len()).filter(|span| span.len() >= RUN);

        let held =
            spans.chain(long_start).chain(long_words(bytes)).filter(|span| span.end > settled);
        held.map(|span| span.start.max(settled)).min().unwrap_or(bytes.len())
    }
}

/// The words that are long enough to give a secret away, but for plain paths and addresses.
fn long_words(bytes: &[u8]) -> impl Iterator<Item = Span> {
    split_bytes(bytes, |byte| b" \t\r\n\"':=".contains(byte)).filter_map(|(span, word)| {
        let is_path_or_host =
            word.starts_with(b"/") && opaque::spans(&String::from_utf8_lossy(word)).is_empty();
        (word.len() >= RUN && !is_path_or_host).then_some(span)
    })
}
