//! Searches a file that starts with a UTF-16 byte-order mark.

use std::io::{self, Cursor, Read};

use super::contents::{Outcome, Reader, fill};
use super::raw::Raw;
use crate::classification::Purpose;
use crate::utf16::{ByteOrder, Decoder, MIXED_ENCODINGS};

const CHUNK_SIZE: u64 = 64 << 10;

impl Reader<'_> {
    /// Searches the window and then `rest`: decoded, and also undecoded for any 8-bit text.
    pub(super) fn search_utf16(&mut self, byte_order: ByteOrder, rest: &mut dyn Read) -> Outcome {
        let head = self.window.split_off(0);
        let mut input = DecodingReader {
            inner: Raw::new(head.as_slice().chain(rest), &self.check.finder),
            decoder: Decoder::new(byte_order),
            decoded: Cursor::default(),
        };
        let outcome = fill(&mut self.window, &mut input);
        self.search_bytes(&mut input).and(outcome)?;

        let mut is_mixed = input.decoder.is_malformed;
        for (found, line) in input.inner.finish_with_lines()? {
            if !self.listed.contains_key(&found.id) {
                is_mixed = true;
                self.list(line, found, false);
            }
        }
        if is_mixed {
            self.report_mixed_encodings();
        }
        Ok(())
    }

    /// The user's own secrets match in both encodings, so the file counts as unchecked only for a
    /// purpose that also detects tokens.
    pub(super) fn report_mixed_encodings(&mut self) {
        self.skip(MIXED_ENCODINGS, self.check.finder.purpose != Purpose::Check);
    }
}

/// Reads UTF-16 from `inner`, and yields UTF-8.
struct DecodingReader<R> {
    inner: R,
    decoder: Decoder,
    decoded: Cursor<Vec<u8>>,
}

impl<R: Read> Read for DecodingReader<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.decoded.position() == self.decoded.get_ref().len() as u64 {
            let mut chunk = Vec::new();
            let byte_count = self.inner.by_ref().take(CHUNK_SIZE).read_to_end(&mut chunk)?;
            let is_last = (byte_count as u64) < CHUNK_SIZE;
            self.decoded = Cursor::new(self.decoder.decode(&chunk, is_last, drop));
        }
        self.decoded.read(buffer)
    }
}
