//! Layers, compiled so that a match gives the rule that decided and its origin.

use detect::names::name_set::{NameSet, is_pattern};
use rustc_hash::FxHashSet;

use super::Layer;
use super::preset_set::PresetSet;
use crate::AllowedBy;
use crate::error::{Code, Result};
use crate::source::{Case, Name, trimmed};
use crate::verdict::{Grant, Origin};

/// Each pattern is tried on each name, so there is a limit to their number and to their length.
const MAX_PATTERNS: usize = 1000;
const MAX_PATTERN_LENGTH: usize = 1000;

pub struct Rules<'a> {
    /// Gives the item that denies a name.
    pub deny: NameSet<'a, (&'a str, Origin)>,
    /// The exact names in `allow`, in order.
    pub allowed_names: Vec<(&'a str, Origin)>,
    pub allowed_patterns: NameSet<'a, Grant<'a>>,
    pub presets: PresetSet,
    /// The folded names of `explicit_env`.
    pub explicit: FxHashSet<Name>,
}

impl<'a> Rules<'a> {
    pub fn compile<V>(layers: &'a [Layer], explicit_env: &[(Name, V)], case: Case) -> Result<Self> {
        check_limits(layers)?;
        let mut rules = Self {
            deny: NameSet::new(case),
            allowed_names: Vec::new(),
            allowed_patterns: NameSet::new(case),
            presets: PresetSet { case, chosen: Vec::new() },
            explicit: explicit_env.iter().map(|(name, _)| case.key(name)).collect(),
        };
        for &Layer { origin, ref policy } in layers {
            rules.presets.choose(&policy.presets, origin);
            // A name may really have a separator in it, so the whole item counts too.
            let with_separators =
                trimmed(&policy.deny).filter(|item| item.contains([',', ';', ' ']));
            for item in policy.denied_items().chain(with_separators) {
                rules.deny.add(item, (item, origin));
            }
            for item in trimmed(&policy.allow) {
                if is_pattern(item) {
                    let rule = AllowedBy::Pattern(item, None);
                    rules.allowed_patterns.add(item, Grant { rule, origin });
                } else {
                    rules.allowed_names.push((item, origin));
                }
            }
        }
        Ok(rules)
    }

    /// Whether a name can pass that no list spells out.
    pub fn has_presets_or_patterns(&self) -> bool {
        !self.allowed_patterns.is_empty() || !self.presets.chosen.is_empty()
    }
}

pub fn check_limits(layers: &[Layer]) -> Result<()> {
    let policies = layers.iter().map(|layer| &layer.policy);
    let items = policies.flat_map(|policy| trimmed(&policy.allow).chain(policy.denied_items()));
    let patterns = Vec::from_iter(items.filter(|item| is_pattern(item)).take(MAX_PATTERNS + 1));
    let is_too_long = |pattern: &&str| pattern.chars().count() > MAX_PATTERN_LENGTH;
    if patterns.len() > MAX_PATTERNS || patterns.iter().any(is_too_long) {
        let limit = format!("{MAX_PATTERNS} patterns, each of {MAX_PATTERN_LENGTH} characters");
        return Err(Code::OverLimit.because(format!("the policy is over the limit of {limit}")));
    }
    Ok(())
}
