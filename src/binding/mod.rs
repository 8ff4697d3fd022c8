//! The addon's exports. Those behind the package's two functions are in `child_env.rs`.
//!
//! Data crosses N-API as the named objects and enums of `types/`, from which napi-rs generates
//! `npm/binding.d.ts`. A failure is a thrown error with a `code`.

#[cfg(target_family = "wasm")]
mod allocator;
#[cfg(not(target_family = "wasm"))]
mod check;
#[cfg(unix)]
mod child;
mod child_env;
mod error;
#[cfg(unix)]
mod exec;
mod files;
mod mask;
mod policy;
mod protect;
#[cfg(not(target_family = "wasm"))]
mod references;
mod registry;
#[cfg(not(target_family = "wasm"))]
mod replace;
#[cfg(unix)]
mod signals;
mod source;
#[cfg(not(target_family = "wasm"))]
mod task;
mod text;
mod types;

use napi_derive::napi;

/// The loader refuses a binary whose version is not the package's.
#[napi]
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

#[cfg(feature = "test-panic")]
#[napi(catch_unwind)]
pub fn panic() {
    panic!("as a test asked");
}
