//! What can be decided about a variable, and what would change that.

pub use detect::variables::finding::{Concern, Finding, Guard};
use strum::{EnumString, IntoStaticStr, VariantNames};

use crate::AllowedBy;

#[derive(Clone, Debug, PartialEq, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Verdict<'a> {
    /// It is in `explicit_env`. If a grant would pass it too, it keeps that place in the result.
    Explicit(Option<Grant<'a>>),
    /// By this item of `deny`.
    Denied(&'a str, Origin),
    Kept(Grant<'a>),
    /// The grant covers it, and a guard withholds it.
    Withheld(Grant<'a>, &'static Finding),
    /// A guard withholds the value, and the child gets this text in its place.
    StandIn(Grant<'a>, &'static Finding, String),
    NotAllowed,
}

impl<'a> Verdict<'a> {
    /// What allows the variable, even if a guard then withholds it.
    pub fn grant(&self) -> Option<Grant<'a>> {
        match *self {
            Self::Kept(grant) | Self::Withheld(grant, _) | Self::StandIn(grant, ..) => Some(grant),
            Self::Explicit(grant) => grant,
            Self::Denied(..) | Self::NotAllowed => None,
        }
    }

    pub fn finding(&self) -> Option<&'static Finding> {
        match *self {
            Self::Withheld(_, finding) | Self::StandIn(_, finding, _) => Some(finding),
            _ => None,
        }
    }
}

/// The rule that allows a name, and the layer that the rule comes from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grant<'a> {
    pub rule: AllowedBy<'a>,
    pub origin: Origin,
}

impl AllowedBy<'_> {
    /// Whether the guards apply. They do not apply to a name that someone asked for exactly.
    pub fn has_guards(self) -> bool {
        matches!(self, Self::Preset(_) | Self::Pattern(..))
    }

    pub fn preset(self) -> Option<&'static str> {
        match self {
            Self::Preset(preset) => Some(preset),
            Self::Pattern(_, preset) => preset,
            _ => None,
        }
    }
}

/// Where a layer of policy comes from. `ChildEnvOrigin` in `index.d.ts` documents them.
#[derive(Clone, Copy, Debug, Eq, Hash, PartialEq, EnumString, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum Origin {
    Options,
    Defaults,
    File,
    Profile,
    Project,
    Flags,
    Session,
}

/// The narrowest change that passes a variable.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub enum Remedy<'a> {
    /// Choose this preset.
    Preset { preset: &'static str },
    /// Allow all of these by their exact names.
    Allow { allow: Vec<String> },
    /// Take this item out of `deny`.
    Undeny { item: &'a str, origin: Origin },
}

pub fn is_session_variable(name: &str) -> bool {
    crate::SESSION_VARIABLES.iter().any(|(_, variable)| variable.eq_ignore_ascii_case(name))
}
