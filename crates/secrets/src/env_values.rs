//! The values of a `.env` that depend on more than their own line: references to other variables,
//! and passwords that only resemble such references.

use detect::syntax::interpolation::{Interpolator, split_name};
use detect::values::{literal, strength};
use rustc_hash::FxHashMap;

use crate::entries::Entry;

/// Maximum number of bytes that the expansion of one value reads.
const MAX_EXPANSION_BYTES: usize = 16 << 10;
/// Maximum number of values that are expanded in one file.
const MAX_EXPANSIONS: usize = 2000;

/// A value that contains one of these is a template, a command or a path in a secret store.
const REFERENCE_MARKERS: &[&str] = &["${", "{{", "#{", "$(", "://", "vault:", "arn:", "ref+", " "];

/// The variables of one `.env`.
pub struct Variables<'a>(FxHashMap<&'a str, &'a str>);

impl<'a> Variables<'a> {
    pub fn new(entries: &'a [Entry]) -> Self {
        Self(entries.iter().map(|entry| (&*entry.label, &*entry.value)).collect())
    }

    /// Returns an entry for each value that interpolation produces: with the file's own variables,
    /// and with all of them unset, which selects the defaults.
    pub fn expand_references(&self, entries: &[Entry]) -> Vec<Entry> {
        let mut expanded = Vec::new();
        for entry in entries.iter().filter(|entry| entry.value.contains('$')).take(MAX_EXPANSIONS) {
            for uses_file in [true, false] {
                let lookup = |name: &str| {
                    self.0.get(name).copied().filter(|_| uses_file && name != entry.label)
                };
                let mut interpolator = Interpolator::new(lookup, MAX_EXPANSION_BYTES);
                let Some(value) = interpolator.expand(&entry.value) else { continue };
                // The text around an unset variable is usually a public prefix or suffix.
                let is_fragment = interpolator.has_unset_variable
                    && !strength::is_chosen(&value)
                    && !literal::is_random(&value);
                if !is_fragment {
                    expanded.push(Entry { value, ..entry.clone() });
                }
            }
        }
        expanded
    }

    /// Whether `text`, which resembles a reference or code, is a literal password such as
    /// `$Heron47pond`. Node and dotenv never expand a value, and few loaders do in single quotes.
    pub fn is_literal(&self, text: &str, is_single_quoted: bool) -> bool {
        let has_digit = text.contains(|c: char| c.is_ascii_digit());
        let resembles_password = text.contains(char::is_lowercase)
            && (has_digit || (is_single_quoted && text.contains(char::is_uppercase)));
        let names_variable =
            text.strip_prefix('$').is_some_and(|rest| self.0.contains_key(split_name(rest).0));
        resembles_password
            && !names_variable
            && !text.starts_with(['<', '`', '%'])
            && !text.starts_with("$env:")
            && !REFERENCE_MARKERS.iter().any(|marker| text.contains(marker))
    }
}
