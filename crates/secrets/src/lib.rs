//! Every rule about a secret: what is learned from where, what a placeholder stands for, and where
//! a secret may go. Start at [`classification`] and [`registry`].

pub mod archive;
mod authors;
#[cfg(not(target_family = "wasm"))]
pub mod check;
pub mod classification;
pub mod config_files;
pub mod destination;
pub mod entries;
mod env_values;
pub mod files;
mod learn;
pub mod location;
pub mod mask;
pub mod parts;
pub mod registry;
pub mod tagged_text;
pub mod tags;
pub mod traits;
pub mod utf16;

/// Says what could not be learned, and so may go unmasked. It holds no secret.
#[derive(Debug, PartialEq)]
pub struct NotCovered(pub String);

pub type Result<T> = std::result::Result<T, NotCovered>;
