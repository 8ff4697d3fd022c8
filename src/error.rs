//! Why a call fails.

use crate::source::{MAX_CHARACTERS, MAX_NAMES};

/// An error's `code`. `ChildEnvErrorCode` in `index.d.ts` documents them.
#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Code {
    InvalidOption,
    OverLimit,
    UnknownPreset,
    UnknownProfile,
    PolicyUnreadable,
    PolicyInvalid,
    PolicyUnwritable,
}

#[derive(Debug, PartialEq)]
pub enum Error {
    /// The message names the cause, and holds no value.
    Refused(Code, String),
    /// The source could not be read, as when a getter throws. The host holds the cause.
    Source,
}

pub type Result<T> = std::result::Result<T, Error>;

impl Code {
    pub fn because(self, message: impl Into<String>) -> Error {
        Error::Refused(self, message.into())
    }
}

impl Error {
    /// Says which option or file the error is about.
    pub fn within(self, place: impl std::fmt::Display) -> Self {
        match self {
            Self::Refused(code, message) => code.because(format!("{place}: {message}")),
            Self::Source => Self::Source,
        }
    }
}

pub(crate) fn not_a_list(variable: &str) -> Error {
    let problem = "must be a string of comma-separated names";
    Code::InvalidOption.because(format!("source_env.{} {problem}", shown(variable)))
}

pub(crate) fn list_over_limit(variable: &str) -> Error {
    let problem = format!("is over the limit of {MAX_NAMES} names or {MAX_CHARACTERS} characters");
    Code::OverLimit.because(format!("source_env.{} {problem}", shown(variable)))
}

fn shown(variable: &str) -> &str {
    if detect::variables::could_be_value(variable) { "(not shown)" } else { variable }
}
