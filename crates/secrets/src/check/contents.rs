//! Searches one file in bounded memory.
//!
//! The file passes through a window of fixed size. The end of each window is searched again with the
//! next one, so no secret is cut, and each is listed by the window in which it starts. `archives.rs`
//! hands each entry of an archive back here.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek};
use std::sync::atomic::Ordering::Relaxed;

use detect::Span;
use detect::text::LOOK_BEHIND;
use memchr::memmem;
use rustc_hash::FxHashMap;

use super::archives::Unpacked;
use super::{Check, EntryPath, Finding, Report, Skipped};
use crate::archive::{Archive, archive_of};
use crate::classification::EXEMPTION;
use crate::mask::finder::Found;
use crate::tags::Tag;
use crate::utf16::{AppendedUtf16Detector, ByteOrder};

/// How much is searched at once.
pub(super) const WINDOW: usize = 4 << 20;
/// The end of a window is searched again with the next. The longest secret fits in it, as hex.
pub(super) const OVERLAP: usize = 256 << 10;
/// Enough to tell the kind of any archive.
const HEAD: usize = 512;

/// How many lines of one file are listed for one secret.
const MAX_FINDINGS: usize = 1000;

/// An error says why something was not checked.
pub(super) type Outcome = io::Result<()>;

/// One thread's part of a check.
pub(super) struct Reader<'a> {
    pub check: &'a Check,
    pub report: Report,
    pub window: Vec<u8>,
    pub place: EntryPath,
    pub depth: usize,
    pub unpacked: Unpacked,
    /// How often each secret has been listed for this file.
    pub listed: FxHashMap<Tag, usize>,
}

impl<'a> Reader<'a> {
    pub fn new(check: &'a Check) -> Self {
        Self {
            check,
            report: Report::default(),
            window: Vec::with_capacity(WINDOW),
            place: EntryPath::default(),
            depth: 0,
            unpacked: Unpacked::default(),
            listed: FxHashMap::default(),
        }
    }

    /// Starts on a file. If `read` fails, the file is reported as unchecked.
    pub fn file(&mut self, path: &str, read: impl FnOnce(&mut Self) -> Outcome) {
        path.clone_into(&mut self.place.path);
        self.unpacked = Unpacked::default();
        self.listed.clear();
        self.search_name(path);
        if let Err(error) = read(self) {
            self.skip(&error.to_string(), true);
        }
        self.check.files.fetch_add(1, Relaxed);
    }

    pub fn skip(&mut self, cause: &str, is_unchecked: bool) {
        let (place, cause) = (self.place.clone(), cause.into());
        self.report.skipped.push(Skipped { place, cause, is_unchecked });
    }

    pub fn read(&mut self, mut file: File) -> Outcome {
        self.window.clear();
        fill(&mut self.window, &mut file)?;
        match archive_of(&self.window) {
            None => self.search(&mut file),
            Some(Archive::Zip) => self.zip_file(file),
            Some(_) => {
                file.rewind()?;
                self.read_stream(&mut BufReader::new(file))
            }
        }
    }

    pub fn read_stream(&mut self, stream: &mut dyn Read) -> Outcome {
        let mut head = Vec::new();
        stream.take(HEAD as u64).read_to_end(&mut head)?;
        let Some(archive) = archive_of(&head) else {
            self.window.clear();
            self.window.extend(head);
            let outcome = fill(&mut self.window, stream);
            // What came before a fault is still searched.
            return self.search(stream).and(outcome);
        };
        self.archive(archive, &mut head.chain(stream))
    }

    /// Searches the window, and then the rest.
    fn search(&mut self, rest: &mut dyn Read) -> Outcome {
        match ByteOrder::from_bom(&self.window) {
            Some(byte_order) => self.search_utf16(byte_order, rest),
            None => self.search_bytes(rest),
        }
    }

    /// Searches the window and then `rest` as UTF-8 or binary data.
    pub(super) fn search_bytes(&mut self, rest: &mut dyn Read) -> Outcome {
        let mut lines = LineCounter::new(1);
        let mut appended_utf16 = AppendedUtf16Detector::default();
        let mut outcome = Ok(());
        loop {
            // A secret that starts outside this span belongs to the window before, or to the next.
            let is_last = self.window.len() < WINDOW;
            let end = if is_last { self.window.len() } else { WINDOW - OVERLAP };
            let own = lines.counted..end;
            self.list_window(&own, &mut lines);
            appended_utf16.push(self.window.get(own.clone()).unwrap_or_default());
            if is_last {
                outcome?;
                if appended_utf16.is_detected() {
                    self.report_mixed_encodings();
                }
                return self.zip_at_end(own.start == 0);
            }
            lines.line_at(&self.window, end);
            self.window.drain(..end - LOOK_BEHIND);
            lines.counted = LOOK_BEHIND;
            outcome = self.check.go_on().and_then(|()| fill(&mut self.window, rest));
        }
    }

    /// Lists each secret that starts in a span of the window, once for each line.
    fn list_window(&mut self, own: &Span, lines: &mut LineCounter) {
        let finds = self.check.finder.find(&self.window);
        if finds.is_empty() {
            return;
        }
        let exemptions = Vec::from_iter(memmem::find_iter(&self.window, EXEMPTION));
        let mut last_lines = FxHashMap::default();
        for (start, found) in finds.into_iter().filter(|(start, _)| own.contains(start)) {
            let line = lines.line_at(&self.window, start);
            if last_lines.insert(found.id, line) != Some(line) {
                self.list(line, found, is_exempt(&self.window, start, &exemptions));
            }
        }
    }

    pub(super) fn search_name(&mut self, name: &str) {
        for (_, found) in self.check.finder.find(name.as_bytes()) {
            self.list(0, found, false);
        }
    }

    pub(super) fn list(&mut self, line: u64, found: Found, is_exempt: bool) {
        let count = self.listed.entry(found.id).or_default();
        *count += 1;
        // One key is one finding, however many lines it has.
        let limit = if found.is_private_key { 1 } else { MAX_FINDINGS };
        if *count <= limit {
            let place = self.place.clone();
            self.report.findings.push(Finding { place, line, found, is_exempt });
        }
    }
}

pub(super) fn fill(window: &mut Vec<u8>, from: &mut (impl Read + ?Sized)) -> Outcome {
    from.take((WINDOW - window.len()) as u64).read_to_end(window).map(drop)
}

/// Turns rising offsets in the window into line numbers.
pub(super) struct LineCounter {
    line: u64,
    /// The line breaks before this offset are counted.
    counted: usize,
}

impl LineCounter {
    pub fn new(start_line: u64) -> Self {
        Self { line: start_line, counted: 0 }
    }

    pub fn line_at(&mut self, window: &[u8], offset: usize) -> u64 {
        let between = window.get(self.counted..offset).unwrap_or_default();
        self.line += memchr::memchr_iter(b'\n', between).count() as u64;
        self.counted = offset;
        self.line
    }
}

/// Whether one of the exempting comments, at these offsets, follows a secret on its line.
fn is_exempt(window: &[u8], start: usize, exemptions: &[usize]) -> bool {
    let next = exemptions.get(exemptions.partition_point(|&at| at < start));
    let between = next.and_then(|&at| window.get(start..at));
    between.is_some_and(|text| text.len() < OVERLAP && memchr::memchr(b'\n', text).is_none())
}
