//! How a failure reaches JavaScript: as a thrown error with a `code`.

use napi_derive::napi;
use strum::VariantNames;

use crate::error::{Code, Error};

/// napi-rs knows a function that throws by this name of its return type.
pub type Result<T> = std::result::Result<T, Thrown>;

/// Its status is the error's `code`.
pub type Thrown = napi::Error<&'static str>;

impl From<Error> for Thrown {
    fn from(error: Error) -> Self {
        match error {
            Error::Refused(code, message) => Self::new(code.into(), message),
            // napi throws the pending exception, if there is one, in place of this.
            Error::Source => Self::new("unreadable_source", "could not read the environment"),
        }
    }
}

/// Whether a `code` is one that `ChildEnvErrorCode` documents.
#[napi(catch_unwind, js_name = "is_documented_code", ts_return_type = "code is ChildEnvErrorCode")]
pub fn is_documented_code(code: String) -> bool {
    Code::VARIANTS.contains(&&*code)
}

/// Why a program could not start, under the code that Node would give it.
#[cfg(unix)]
pub fn not_started(error: std::io::Error) -> Thrown {
    let code = match error.raw_os_error() {
        Some(libc::E2BIG) => "E2BIG",
        Some(libc::EACCES) => "EACCES",
        Some(libc::EAGAIN) => "EAGAIN",
        Some(libc::ELOOP) => "ELOOP",
        Some(libc::EMFILE) => "EMFILE",
        Some(libc::ENAMETOOLONG) => "ENAMETOOLONG",
        Some(libc::ENOENT) => "ENOENT",
        Some(libc::ENOEXEC) => "ENOEXEC",
        Some(libc::ENOMEM) => "ENOMEM",
        Some(libc::ENOTDIR) => "ENOTDIR",
        Some(libc::EPERM) => "EPERM",
        Some(libc::ETXTBSY) => "ETXTBSY",
        _ => "EINVAL",
    };
    Thrown::new(code, error)
}
