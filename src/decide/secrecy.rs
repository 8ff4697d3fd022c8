//! Whether a variable is a secret, whatever becomes of it.

use detect::variables::{OPAQUE, TOO_LONG, secret};

use super::family::has_credential_key;
use crate::error::Result;
use crate::policy::preset_set::naming;
use crate::source::{Reader, Slot};
use crate::verdict::Concern;

/// [`Concern::Secret`], [`Concern::Opaque`], or nothing for a setting.
pub fn secrecy(reader: &Reader, name: &str) -> Result<Option<Concern>> {
    let value = match reader.get(name)? {
        Slot::Text(value) => value,
        Slot::TooLong => return Ok(Some(TOO_LONG.concern)),
        Slot::Unset | Slot::NotText => return Ok(None),
    };
    if secret(name, &value).is_some() || has_credential_key(reader, name)? {
        return Ok(Some(Concern::Secret));
    }
    // A preset knows what its own names hold, such as the hash in `GITHUB_SHA`.
    let is_opaque = naming(reader.case, name).is_none() && OPAQUE.check(name, &value).is_some();
    Ok(is_opaque.then_some(Concern::Opaque))
}
