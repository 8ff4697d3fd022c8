//! Lossless streaming conversion between UTF-16 and UTF-8. Only a byte-order mark (BOM) selects UTF-16.

use std::collections::VecDeque;

/// Represents an unpaired surrogate in decoded text. This byte never occurs in valid UTF-8.
const UNPAIRED_SURROGATE: u8 = 0xff;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ByteOrder {
    LittleEndian,
    BigEndian,
}

impl ByteOrder {
    /// Returns `None` unless `head` starts with a UTF-16 BOM.
    pub fn from_bom(head: &[u8]) -> Option<Self> {
        match head {
            [0xff, 0xfe, ..] => Some(Self::LittleEndian),
            [0xfe, 0xff, ..] => Some(Self::BigEndian),
            _ => None,
        }
    }

    fn read_unit(self, bytes: [u8; 2]) -> u16 {
        match self {
            Self::LittleEndian => u16::from_le_bytes(bytes),
            Self::BigEndian => u16::from_be_bytes(bytes),
        }
    }

    fn write_unit(self, unit: u16, output: &mut Vec<u8>) {
        output.extend(match self {
            Self::LittleEndian => unit.to_le_bytes(),
            Self::BigEndian => unit.to_be_bytes(),
        });
    }
}

pub struct Decoder {
    byte_order: ByteOrder,
    /// Input that is not decoded yet: a leading surrogate, an odd byte, or both.
    pub remainder: Vec<u8>,
    /// Whether the input had a sequence that does not occur in UTF-16 text.
    pub is_malformed: bool,
}

impl Decoder {
    pub fn new(byte_order: ByteOrder) -> Self {
        Self { byte_order, remainder: Vec::new(), is_malformed: false }
    }

    /// Returns `chunk` as UTF-8. Each unpaired surrogate is also passed to `on_unpaired`.
    pub fn decode(
        &mut self,
        chunk: &[u8],
        is_last: bool,
        mut on_unpaired: impl FnMut(u16),
    ) -> Vec<u8> {
        self.remainder.extend_from_slice(chunk);
        let (mut pairs, _) = self.remainder.as_chunks();
        if let [complete @ .., last] = pairs
            && !is_last
            && (0xd800..0xdc00).contains(&self.byte_order.read_unit(*last))
        {
            pairs = complete;
        }
        let mut output = Vec::with_capacity(pairs.len());
        for result in char::decode_utf16(pairs.iter().map(|pair| self.byte_order.read_unit(*pair)))
        {
            match result {
                Ok(character) if character.is_ascii() => output.push(character as u8),
                Ok(character) => {
                    // Both are unassigned. They are a misaligned LF and an 8-bit CRLF.
                    self.is_malformed |= matches!(character, '\u{a00}' | '\u{a0d}');
                    output.extend_from_slice(character.encode_utf8(&mut [0; 4]).as_bytes());
                }
                Err(error) => {
                    self.is_malformed = true;
                    on_unpaired(error.unpaired_surrogate());
                    output.push(UNPAIRED_SURROGATE);
                }
            }
        }
        self.remainder.drain(..2 * pairs.len());
        self.is_malformed |= is_last && !self.remainder.is_empty();
        output
    }
}

/// The inverse of [`Decoder`].
pub struct Encoder {
    byte_order: ByteOrder,
    /// The start of a UTF-8 sequence that the last chunk did not complete.
    pub remainder: Vec<u8>,
    /// The units that the decoder reported and that are not written yet, in input order.
    pub unpaired_surrogates: VecDeque<u16>,
}

impl Encoder {
    pub fn new(byte_order: ByteOrder) -> Self {
        Self { byte_order, remainder: Vec::new(), unpaired_surrogates: VecDeque::new() }
    }

    pub fn encode(&mut self, chunk: &[u8], output: &mut Vec<u8>) {
        let input = [&std::mem::take(&mut self.remainder), chunk].concat();
        for segment in input.utf8_chunks() {
            let mut surrogate = None;
            if segment.invalid() == [UNPAIRED_SURROGATE] {
                surrogate = self.unpaired_surrogates.pop_front();
                self.remainder.clear();
            } else {
                segment.invalid().clone_into(&mut self.remainder);
            }
            for unit in segment.valid().encode_utf16().chain(surrogate) {
                self.byte_order.write_unit(unit, output);
            }
        }
    }
}

/// The size in UTF-16, in bytes, of the characters that start in `decoded`.
pub fn get_encoded_length(decoded: &[u8]) -> usize {
    let get_length = |byte: &u8| match byte {
        0x80..0xc0 => 0,
        0xf0..0xf8 => 4,
        _ => 2,
    };
    decoded.iter().map(get_length).sum()
}

/// Detects UTF-16 that follows a line of 8-bit text, which `>>` in Windows PowerShell 5 produces.
/// It examines only the first NUL of the input, so that strings inside a binary file do not count.
#[derive(Default)]
pub struct AppendedUtf16Detector {
    /// Up to `LOOK_BEHIND` bytes before the first NUL.
    before: Vec<u8>,
    /// Up to `LOOK_AHEAD` bytes, starting at the first NUL.
    after: Vec<u8>,
}

impl AppendedUtf16Detector {
    /// A line feed, a BOM and one character.
    const LOOK_BEHIND: usize = 4;
    /// Four code units.
    const LOOK_AHEAD: usize = 8;

    pub fn push(&mut self, mut chunk: &[u8]) {
        if self.after.is_empty() {
            let (text, rest) = chunk.split_at(memchr::memchr(0, chunk).unwrap_or(chunk.len()));
            self.before.extend(text.iter().skip(text.len().saturating_sub(Self::LOOK_BEHIND)));
            self.before.drain(..self.before.len().saturating_sub(Self::LOOK_BEHIND));
            chunk = rest;
        }
        self.after.extend(chunk.iter().take(Self::LOOK_AHEAD - self.after.len()));
    }

    pub fn is_detected(&self) -> bool {
        let starts_line = matches!(
            self.before[..],
            [.., b'\n'] | [.., b'\n', _] | [.., b'\n', 0xfe, 0xff] | [.., b'\n', 0xff, 0xfe, _]
        );
        let is_ascii_unit = |unit: &[u8]| matches!(unit, [0, b'\t'..=b'\r' | b' '..=b'~']);
        starts_line
            && self.after.len() == Self::LOOK_AHEAD
            && self.after.chunks(2).all(is_ascii_unit)
    }
}

/// The cause that `mask` and `check` report for input that is partly UTF-16.
pub const MIXED_ENCODINGS: &str = "it mixes UTF-16 with 8-bit text, or its UTF-16 is malformed";

#[cfg(test)]
mod tests {
    use detect::testing::Random;

    use super::*;

    #[test]
    fn any_bytes_round_trip_in_any_chunks() {
        let mut random = Random(1);
        for index in 0..2000 {
            let byte_order =
                if index % 2 == 0 { ByteOrder::LittleEndian } else { ByteOrder::BigEndian };
            let bytes = Vec::from_iter(random.of("a\0ØÜÿ\n", 24).chars().map(|c| c as u8));
            let (mut decoder, mut encoder) = (Decoder::new(byte_order), Encoder::new(byte_order));
            let (mut decoded, mut output) = (Vec::new(), Vec::new());
            for chunk in bytes.chunks(1 + index % 5).chain([&[][..]]) {
                let record = |unit| encoder.unpaired_surrogates.push_back(unit);
                decoded.extend(decoder.decode(chunk, chunk.is_empty(), record));
            }
            decoded.chunks(1 + index % 3).for_each(|chunk| encoder.encode(chunk, &mut output));
            assert_eq!(get_encoded_length(&decoded), output.len());
            assert_eq!([output, decoder.remainder].concat(), bytes);
        }
    }

    #[test]
    fn appended_utf16_is_detected_only_at_the_start_of_a_line() {
        for (bytes, expected) in [
            (&b"A=1\r\nK\0E\0Y\0=\0a\0"[..], true),
            (b"A=1\n\xff\xfeK\0E\0Y\0=\0a\0", true),
            (b"A=1\n\xfe\xff\0K\0E\0Y\0=", true),
            (b"MZ\0\0\nK\0E\0Y\0=\0a\0", false),
            (b"a\nb\0src/main.rs\0", false),
        ] {
            for chunk_size in [1, 3, 100] {
                let mut detector = AppendedUtf16Detector::default();
                bytes.chunks(chunk_size).for_each(|chunk| detector.push(chunk));
                assert_eq!(detector.is_detected(), expected);
            }
        }
    }
}
