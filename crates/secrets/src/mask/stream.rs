//! Masks a stream, and preserves its encoding.
//!
//! Input with a UTF-16 byte-order mark is decoded, masked and encoded again. The result is then
//! masked as 8-bit text like any other input, because a program may have appended such text.

use super::Masker;
use super::byte_stream::{ByteStream, Segment};
use crate::location::TextLocation;
use crate::utf16::{self, AppendedUtf16Detector, ByteOrder, Decoder, Encoder};

pub struct Stream {
    /// The input so far, until it is long enough to show whether it has a byte-order mark.
    head: Option<Vec<u8>>,
    utf16: Option<Utf16Stage>,
    bytes: ByteStream,
    appended_utf16: AppendedUtf16Detector,
    has_8bit_secret: bool,
}

impl Stream {
    pub fn new(source: TextLocation) -> Self {
        Self {
            head: Some(Vec::new()),
            utf16: None,
            bytes: ByteStream::new(source),
            appended_utf16: AppendedUtf16Detector::default(),
            has_8bit_secret: false,
        }
    }

    /// Returns the masked output, and buffers only the bytes that could still belong to a secret.
    pub fn push(&mut self, masker: &mut Masker, chunk: &[u8], is_last: bool) -> Vec<u8> {
        if let Some(head) = self.head.take() {
            let input = if head.is_empty() { chunk } else { &[&head, chunk].concat() };
            if !is_last && matches!(input, [] | [0xfe | 0xff]) {
                self.head = Some(input.to_vec());
                return Vec::new();
            }
            let create_stage = |order| Utf16Stage::new(order, self.bytes.source.clone());
            self.utf16 = ByteOrder::from_bom(input).map(create_stage);
            return self.push(masker, input, is_last);
        }
        if let Some(stage) = &mut self.utf16 {
            let encoded = stage.push(masker, chunk, is_last);
            return self.mask_bytes(masker, &encoded, is_last);
        }
        self.appended_utf16.push(chunk);
        self.mask_bytes(masker, chunk, is_last)
    }

    fn mask_bytes(&mut self, masker: &mut Masker, chunk: &[u8], is_last: bool) -> Vec<u8> {
        let is_for_model = masker.registry.is_for_model;
        let mut output = Vec::with_capacity(chunk.len());
        self.bytes.push(masker, chunk, is_last, |segment| match segment {
            Segment::Text(text) => output.extend_from_slice(text),
            Segment::Placeholder { text, secret } => {
                let is_utf16 = secret.contains(&0);
                self.has_8bit_secret |= !is_utf16;
                if is_utf16 && !is_for_model {
                    write_interleaved(text, secret, &mut output);
                } else {
                    output.extend_from_slice(text.as_bytes());
                }
            }
        });
        output
    }

    /// Releases the buffered bytes that cannot reveal a secret. Call it when the input is idle.
    pub fn show_held(&mut self, masker: &mut Masker) -> Vec<u8> {
        let mut output = Vec::new();
        if let Some(stage) = &mut self.utf16 {
            let mut encoded = Vec::new();
            stage.encoder.encode(&stage.decoded.show_held(masker), &mut encoded);
            output = self.mask_bytes(masker, &encoded, false);
        }
        output.extend(self.bytes.show_held(masker));
        output
    }

    /// The number of input bytes that are buffered.
    pub fn held(&self) -> usize {
        self.head.as_ref().map_or(0, Vec::len)
            + self.utf16.as_ref().map_or(0, Utf16Stage::count_buffered_bytes)
            + self.bytes.get_buffered().len()
    }

    pub fn is_utf16(&self) -> bool {
        self.utf16.is_some()
    }

    /// Whether the input so far is partly UTF-16, so that a secret may have been missed.
    pub fn has_mixed_encodings(&self) -> bool {
        match &self.utf16 {
            Some(stage) => stage.decoder.is_malformed || self.has_8bit_secret,
            None => self.appended_utf16.is_detected(),
        }
    }
}

/// Writes `placeholder` with a NUL between its bytes, as in `secret`: ASCII in UTF-16 of either byte order.
fn write_interleaved(placeholder: &str, secret: &[u8], output: &mut Vec<u8>) {
    let interleaved = placeholder.bytes().flat_map(|byte| [0, byte]);
    output.extend(interleaved.skip(usize::from(!secret.starts_with(&[0]))));
    output.extend(secret.last().filter(|&&byte| byte == 0));
}

struct Utf16Stage {
    decoder: Decoder,
    decoded: ByteStream,
    encoder: Encoder,
}

impl Utf16Stage {
    fn new(byte_order: ByteOrder, source: TextLocation) -> Self {
        Self {
            decoder: Decoder::new(byte_order),
            decoded: ByteStream::new(source),
            encoder: Encoder::new(byte_order),
        }
    }

    fn push(&mut self, masker: &mut Masker, chunk: &[u8], is_last: bool) -> Vec<u8> {
        let record_surrogate = |unit| self.encoder.unpaired_surrogates.push_back(unit);
        let text = self.decoder.decode(chunk, is_last, record_surrogate);
        let is_for_model = masker.registry.is_for_model;
        let mut output = Vec::with_capacity(chunk.len());
        self.decoded.push(masker, &text, is_last, |segment| match segment {
            Segment::Text(text) => self.encoder.encode(text, &mut output),
            // Pi decodes all output as UTF-8, and the model must be able to copy the placeholder.
            Segment::Placeholder { text, .. } if is_for_model => output.extend(text.bytes()),
            Segment::Placeholder { text, .. } => self.encoder.encode(text.as_bytes(), &mut output),
        });
        if is_last {
            output.append(&mut self.decoder.remainder);
        }
        output
    }

    fn count_buffered_bytes(&self) -> usize {
        self.decoder.remainder.len()
            + utf16::get_encoded_length(self.decoded.get_buffered())
            + utf16::get_encoded_length(&self.encoder.remainder)
    }
}
