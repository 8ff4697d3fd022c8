//! Searches the undecoded bytes of a file as they are read. An archive's library skips headers,
//! comments and padding, and a UTF-16 decoder obscures any 8-bit text.

use std::collections::BTreeMap;
use std::io::{self, Read};

use super::contents::{LineCounter, OVERLAP, WINDOW};
use crate::mask::finder::{Finder, Found};

pub struct Raw<'a, R> {
    inner: R,
    finder: &'a Finder,
    window: Vec<u8>,
    /// The line number at the start of `window`.
    start_line: u64,
    /// Each secret, with the line of its first occurrence.
    first_lines: BTreeMap<Found, u64>,
}

impl<'a, R: Read> Raw<'a, R> {
    pub fn new(inner: R, finder: &'a Finder) -> Self {
        Self { inner, finder, window: Vec::new(), start_line: 1, first_lines: BTreeMap::new() }
    }

    /// Reads what is left, and gives each secret once.
    pub fn finish(self) -> io::Result<Vec<Found>> {
        Ok(self.finish_with_lines()?.into_keys().collect())
    }

    /// Like `finish`, with the line of each secret's first occurrence.
    pub fn finish_with_lines(mut self) -> io::Result<BTreeMap<Found, u64>> {
        io::copy(&mut self, &mut io::sink())?;
        self.search();
        Ok(self.first_lines)
    }

    fn search(&mut self) {
        let mut lines = LineCounter::new(self.start_line);
        for (start, found) in self.finder.find(&self.window) {
            self.first_lines.entry(found).or_insert_with(|| lines.line_at(&self.window, start));
        }
        let end = self.window.len().saturating_sub(OVERLAP);
        self.start_line = LineCounter::new(self.start_line).line_at(&self.window, end);
        self.window.drain(..end);
    }
}

impl<R: Read> Read for Raw<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.inner.read(buffer)?;
        self.window.extend(buffer.get(..count).unwrap_or_default());
        if self.window.len() >= WINDOW {
            self.search();
        }
        Ok(count)
    }
}
