//! The masker and its streams. `registry.rs` has the masker's other methods.

use detect::syntax::dotenv;
use detect::syntax::quoting::{self, Syntax};
use napi::Env;
use napi::bindgen_prelude::BufferSlice;
use napi_derive::napi;
use secrets::mask::{self, stream};
use secrets::registry::Registry;
use secrets::utf16::MIXED_ENCODINGS;

use super::types::files::Loader;
use super::types::secrets::{Replacement, TextLocation};

#[napi]
pub struct Masker(pub(super) mask::Masker);

#[napi]
impl Masker {
    /// With a key of 16 bytes it masks for a model, and its placeholders have tags.
    #[napi(constructor, catch_unwind)]
    pub fn new(key: Option<&[u8]>, by_context: bool) -> napi::Result<Self> {
        let key = key.map(<&[u8; 16]>::try_from).transpose();
        let key = key.map_err(|_| napi::Error::from_reason("a key has 16 bytes"))?;
        Ok(Self(mask::Masker::new(key.map(Registry::for_model).unwrap_or_default(), by_context)))
    }

    /// Takes a string as UTF-8, and says what to replace in it.
    #[napi(catch_unwind)]
    pub fn find(&mut self, text: &[u8], is_ascii: bool, source: TextLocation) -> Vec<Replacement> {
        let mut counter = UnitCounter { text, is_ascii, bytes: 0, units: 0 };
        let mut replacements = Vec::new();
        for found in self.0.find(text, &source.into()) {
            let start = counter.units_before(found.span.start);
            let end = counter.units_before(found.span.end);
            replacements.push(Replacement { start, end, text: found.text });
        }
        replacements
    }
}

/// Turns rising offsets in UTF-8 into offsets in JavaScript's code units, in one pass.
struct UnitCounter<'a> {
    text: &'a [u8],
    is_ascii: bool,
    bytes: usize,
    units: u32,
}

impl UnitCounter<'_> {
    fn units_before(&mut self, offset: usize) -> u32 {
        if self.is_ascii {
            return offset as u32;
        }
        let units_of = |&byte: &u8| {
            let starts_character = byte & 0xc0 != 0x80;
            let starts_surrogate_pair = byte >= 0xf0;
            u32::from(starts_character) + u32::from(starts_surrogate_pair)
        };
        let between = self.text.get(self.bytes..offset).unwrap_or_default();
        self.units += between.iter().map(units_of).sum::<u32>();
        self.bytes = offset;
        self.units
    }
}

#[napi]
pub struct Stream(stream::Stream);

#[napi]
impl Stream {
    #[napi(constructor, catch_unwind)]
    pub fn new(source: TextLocation) -> Self {
        Self(stream::Stream::new(source.into()))
    }

    #[napi(catch_unwind)]
    pub fn push(
        &mut self,
        env: Env,
        masker: &mut Masker,
        chunk: &[u8],
        is_last: bool,
    ) -> napi::Result<BufferSlice<'_>> {
        BufferSlice::copy_from(&env, self.0.push(&mut masker.0, chunk, is_last))
    }

    #[napi(catch_unwind, js_name = "show_held")]
    pub fn show_held(&mut self, env: Env, masker: &mut Masker) -> napi::Result<BufferSlice<'_>> {
        BufferSlice::copy_from(&env, self.0.show_held(&mut masker.0))
    }

    #[napi(catch_unwind)]
    pub fn held(&self) -> u32 {
        self.0.held() as u32
    }

    #[napi(catch_unwind, js_name = "is_utf16")]
    pub fn is_utf16(&self) -> bool {
        self.0.is_utf16()
    }

    /// Why a secret in the input so far may have been missed, or null.
    #[napi(catch_unwind, js_name = "get_encoding_problem")]
    pub fn get_encoding_problem(&self) -> Option<&'static str> {
        self.0.has_mixed_encodings().then_some(MIXED_ENCODINGS)
    }
}

/// What source code, or a shell, makes of a text that follows `before` on its line.
#[napi(catch_unwind)]
pub fn unquoted(is_shell: bool, before: String, text: String) -> Option<String> {
    quoting::unquoted(if is_shell { Syntax::Shell } else { Syntax::Code }, &before, &text)
}

/// The value that a loader reads from what follows a line's `=` in `.env`.
#[napi(catch_unwind, js_name = "dotenv_value")]
pub fn dotenv_value(loader: Loader, rest: String) -> Option<String> {
    dotenv::Loader::from(loader).read(&rest)
}
