//! Chosen passwords that only their context identifies. Each is masked as a whole word throughout
//! the text in which it was detected, and not in other texts.

use detect::values::strength;
use detect::{MatchScope, Text};
use memchr::memmem::Finder;

use super::index::{Hit, Hits};
use super::needle::Form;
use crate::registry::Secret;

/// Each password costs one substring search of the text. For a few, that is far faster than an
/// `Index`. Any further password is masked only where its context stands.
const MAX_PASSWORDS: usize = 64;

/// The passwords of one text or stream, each with its index in the registry.
#[derive(Default)]
pub struct LocalPasswords(Vec<(usize, Finder<'static>)>);

impl LocalPasswords {
    /// Ignores a secret that the masker's own index covers, or that consists of plain words.
    pub fn add(&mut self, secret_id: usize, secrets: &[Secret]) {
        if let Some(secret) = secrets.get(secret_id)
            && secret.scope == MatchScope::InPlace
            && self.0.len() < MAX_PASSWORDS
            && self.0.iter().all(|(id, _)| *id != secret_id)
            && strength::is_chosen(&secret.text)
        {
            self.0.push((secret_id, Finder::new(&secret.text).into_owned()));
        }
    }

    /// Adds the occurrences from offset `from` on to `found`, and lowers its `hold_from` if an
    /// incomplete `text` ends in a password or in a prefix of one.
    pub fn search(&self, text: Text, from: usize, found: &mut Hits) {
        for (secret_id, finder) in &self.0 {
            let password = finder.needle();
            found.hits.extend(finder.find_iter(text.after(from)).map(|offset| Hit {
                span: from + offset..from + offset + password.len(),
                secret: *secret_id,
                form: Form::Word,
            }));
            if !text.is_complete {
                let mut starts = text.bytes.len().saturating_sub(password.len())..found.hold_from;
                let prefix_start = starts.find(|&start| password.starts_with(text.after(start)));
                found.hold_from = prefix_start.unwrap_or(found.hold_from);
            }
        }
    }
}
