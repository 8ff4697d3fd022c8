//! A policy as people write it, in layers that each know their origin.

pub mod edit;
pub mod file;
mod json;
pub mod preset_set;
pub mod presets;
pub mod resolve;
pub mod rules;
pub mod secrets;

use serde::Deserialize;

use self::preset_set::PresetNames;
use crate::source::trimmed;
use crate::verdict::Origin;

/// The kinds of child.
#[derive(Clone, Copy, PartialEq, strum::EnumString, strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum Profile {
    Mcp,
    Lsp,
    Hooks,
    TeamMode,
    /// The model's shell. The original has no such profile.
    Bash,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Layer {
    pub origin: Origin,
    pub policy: Policy,
}

#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct Policy {
    pub presets: PresetNames,
    pub allow: Vec<String>,
    pub deny: Vec<String>,
}

impl Policy {
    /// People type several names in one item.
    pub fn split(self) -> Self {
        let allow = trimmed(self.allow.iter().flat_map(|item| item.split(',')));
        let allow = allow.map(str::to_owned).collect();
        Self { allow, deny: self.denied_items().map(str::to_owned).collect(), ..self }
    }

    /// In `deny`, where a miss is a leak, any separator counts.
    pub fn denied_items(&self) -> impl Iterator<Item = &str> {
        let is_separator = |c: char| c == ',' || c == ';' || c.is_whitespace();
        trimmed(self.deny.iter().flat_map(move |item| item.split(is_separator)))
    }

    pub fn reads_every_value(&self) -> bool {
        self.presets.0.contains(&presets::SETTINGS)
    }

    pub fn add(&mut self, other: &Self) {
        self.presets.0.extend(&other.presets.0);
        self.allow.extend_from_slice(&other.allow);
        self.deny.extend_from_slice(&other.deny);
    }
}
