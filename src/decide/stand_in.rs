//! What a child gets in place of a withheld value, where a tool that missed the variable would take
//! another key, account or host without a word. With a stand-in, that tool fails instead.
//!
//! Any other secret gets none: a stand-in for `TF_VAR_db_password` could be stored as the password.
//! `companion.rs` makes such a tool fail through a second variable.

pub use detect::variables::no_secret::STAND_IN;

use super::{accounts, address};

/// `set_in_project` are the names to which the project's `.env` gives another value.
pub fn for_variable(name: &str, value: &str, set_in_project: &[String]) -> Option<String> {
    let would_fall_back =
        || accounts::selects_account(name) || set_in_project.iter().any(|other| other == name);
    address::stand_in(name, value).or_else(|| would_fall_back().then(|| STAND_IN.into()))
}
