//! JavaScript strings as Rust strings, without loss.
//!
//! A JavaScript string may hold a lone surrogate, and a Rust string may not. So a lone one moves
//! to the same place in plane 16, which is for private use. A character that is really there is
//! carried as its two surrogates, moved likewise.

use napi::bindgen_prelude::{FromNapiValue, ToNapiValue, Uint32Array};
use napi::{Env, JsString, Result, sys};

use crate::source::{MAX_CHARACTERS, Slot};

const PLANE_16: u32 = 0x10_0000;

fn is_moved(c: char) -> bool {
    ('\u{10d800}'..='\u{10dfff}').contains(&c)
}

/// A string that crosses in either direction without loss. A plain `String` would turn a lone
/// surrogate into U+FFFD, and so name another variable.
pub struct JsText(String);

impl JsText {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    /// There is none if it has a lone surrogate, which no file of UTF-8 can hold.
    pub fn into_unicode(self) -> Option<String> {
        String::from_utf16(&units(&self.0)).ok()
    }
}

impl From<String> for JsText {
    fn from(text: String) -> Self {
        Self(text)
    }
}

impl From<&str> for JsText {
    fn from(text: &str) -> Self {
        Self(text.into())
    }
}

impl From<JsText> for String {
    fn from(JsText(text): JsText) -> Self {
        text
    }
}

#[allow(unsafe_code, reason = "napi declares these methods unsafe")]
impl FromNapiValue for JsText {
    unsafe fn from_napi_value(env: sys::napi_env, value: sys::napi_value) -> Result<Self> {
        // SAFETY: the caller vouches for both handles, and they are passed on unchanged.
        from_js(unsafe { JsString::from_napi_value(env, value) }?).map(Self)
    }
}

#[allow(unsafe_code, reason = "napi declares these methods unsafe")]
impl ToNapiValue for JsText {
    unsafe fn to_napi_value(env: sys::napi_env, text: Self) -> Result<sys::napi_value> {
        // SAFETY: the caller vouches for `env`, in which the string has just been made.
        unsafe { JsString::to_napi_value(env, to_js(&Env::from_raw(env), &text.0)?) }
    }
}

fn from_js(string: JsString) -> Result<String> {
    let units = string.into_utf16()?;
    Ok(decode(units.strip_suffix(&[0]).unwrap_or(&units))) // without N-API's terminator
}

/// Many strings as one, since each string that crosses costs more than its bytes.
#[napi_derive::napi(object, object_to_js = false)]
pub struct PackedStrings<'env> {
    pub joined: JsString<'env>,
    pub lengths: Uint32Array,
}

pub fn unpack(PackedStrings { joined, lengths }: PackedStrings) -> Result<Vec<String>> {
    let units = joined.into_utf16()?;
    let mut rest = &units[..];
    let next = |&length: &u32| decode(rest.split_off(..length as usize).unwrap_or_default());
    Ok(lengths.iter().map(next).collect())
}

fn decode(units: &[u16]) -> String {
    // With no early exit, the compiler tests many units at once.
    let is_ascii = units.iter().fold(0, |all, unit| all | unit) < 0x80;
    if is_ascii {
        let bytes = units.iter().map(|&unit| unit as u8).collect();
        return String::from_utf8(bytes).unwrap_or_default();
    }
    let moved = |unit: &u16| char::from_u32(PLANE_16 + u32::from(*unit));
    let mut text = String::with_capacity(units.len());
    for decoded in char::decode_utf16(units.iter().copied()) {
        match decoded {
            Ok(c) if is_moved(c) => {
                text.extend(c.encode_utf16(&mut [0; 2]).iter().filter_map(moved))
            }
            Ok(c) => text.push(c),
            Err(lone) => text.extend(moved(&lone.unpaired_surrogate())),
        }
    }
    text
}

/// A value, which is not copied if it is over the limit.
pub fn slot_from_js(string: JsString) -> Result<Slot> {
    let is_too_long = string.utf16_len()? > MAX_CHARACTERS;
    Ok(if is_too_long { Slot::TooLong } else { Slot::Text(from_js(string)?) })
}

/// The code units that JavaScript has for a text, and sorts it by.
pub fn units(text: &str) -> Vec<u16> {
    let mut units = Vec::with_capacity(text.len());
    for c in text.chars() {
        match is_moved(c) {
            true => units.push(c as u16),
            false => units.extend_from_slice(c.encode_utf16(&mut [0; 2])),
        }
    }
    units
}

pub fn to_js<'env>(env: &'env Env, text: &str) -> Result<JsString<'env>> {
    // Under WebAssembly, emnapi truncates a Latin-1 string at its first NUL.
    if text.bytes().all(|byte| matches!(byte, 1..=0x7f)) {
        env.create_string_latin1(text)
    } else {
        env.create_string_utf16(units(text))
    }
}
