//! Reads `child-env.json`.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;
use strum::VariantNames;

use super::json::{Entries, Object, describe};
use super::preset_set::PresetNames;
use super::secrets::{SecretCommand, SecretName};
use super::{Policy, Profile};
use crate::error::{Code, Result};

const MAX_BYTES: usize = 1 << 20;

/// docs/policy.md says what each field does.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct PolicyFile {
    #[serde(rename = "$schema")]
    _schema: String,
    pub presets: PresetNames,
    pub allow: Vec<String>,
    pub deny: Vec<String>,
    pub profiles: Entries<Profile, Object<Policy>>,
    pub projects: Entries<Folder, Object<Policy>>,
    #[serde(default = "on")]
    pub default_presets: bool,
    pub scrub_user_commands: bool,
    pub allow_user_commands: Vec<String>,
    #[serde(default = "on")]
    pub protect_process: bool,
    pub hide_secrets: HideSecrets,
    #[serde(default = "on")]
    pub mask_output: bool,
    pub secrets: Entries<SecretName, Object<SecretCommand>>,
    /// Tags and exact names.
    pub never_mask: Vec<String>,
}

fn on() -> bool {
    true
}

/// From which of Pi's other children secrets are hidden.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "Value")]
pub enum HideSecrets {
    /// `true` in the file.
    FromAll,
    #[default]
    ExceptUserCommands,
    /// `false` in the file.
    FromNone,
}

impl TryFrom<Value> for HideSecrets {
    type Error = &'static str;

    fn try_from(value: Value) -> std::result::Result<Self, Self::Error> {
        match value {
            Value::Bool(true) => Ok(Self::FromAll),
            Value::Bool(false) => Ok(Self::FromNone),
            _ if value == "except_user_commands" => Ok(Self::ExceptUserCommands),
            _ => Err("hide_secrets must be true, false or \"except_user_commands\""),
        }
    }
}

/// A key of `projects`.
pub struct Folder(pub PathBuf);

impl TryFrom<String> for Folder {
    type Error = String;

    /// One file may serve Windows and Unix, so a path of either is valid on both.
    fn try_from(path: String) -> std::result::Result<Self, String> {
        let has_drive = matches!(path.as_bytes(), [_, b':', b'\\' | b'/', ..]);
        if path.starts_with('/') || path.starts_with(r"\\") || has_drive {
            return Ok(Self(path.into()));
        }
        Err(format!("unknown field `{path}`, expected the absolute path of a project, without ~"))
    }
}

impl Folder {
    /// Whether a real path is this folder, or below it.
    pub fn holds(&self, path: &Path, real_path: RealPath) -> bool {
        real_path(&self.0).is_some_and(|folder| path.starts_with(folder))
    }
}

/// Follows the links in a path, if that is absolute and exists. WebAssembly has to ask its host.
pub type RealPath<'a> = &'a dyn Fn(&Path) -> Option<PathBuf>;

impl TryFrom<String> for Profile {
    type Error = String;

    fn try_from(name: String) -> std::result::Result<Self, String> {
        let names = Self::VARIANTS.join("`, `");
        name.parse().ok().ok_or(format!("unknown field `{name}`, expected one of `{names}`"))
    }
}

/// The text in a file's bytes.
pub fn decode(bytes: Vec<u8>) -> Result<String> {
    check_size(bytes.len())?;
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let text =
        text.ok_or(Code::PolicyInvalid.because("the file is not UTF-8 text; save it as UTF-8"))?;
    Ok(text.trim_start_matches('\u{feff}').to_owned())
}

pub fn check_size(bytes: usize) -> Result<()> {
    if bytes > MAX_BYTES {
        return Err(Code::OverLimit.because("the file is over the limit of 1 MiB"));
    }
    Ok(())
}

pub fn parse(text: &str) -> Result<PolicyFile> {
    if text.trim().is_empty() {
        return Err(Code::PolicyInvalid.because("the file is empty; an empty policy is {}"));
    }
    let parsed = serde_json::from_str(text).map(|Object(file)| file);
    parsed.map_err(|error| Code::PolicyInvalid.because(describe(&error)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_misplaced_string_is_not_quoted() {
        let error = parse(r#"{"allow": "made-up, expected secret"}"#).err().unwrap();
        let message = "invalid type: string, expected a list at line 1 column 36";
        assert_eq!(error, Code::PolicyInvalid.because(message));
    }
}
