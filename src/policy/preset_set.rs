//! Choosing presets, and finding a name in the chosen ones.

use std::sync::LazyLock;

use detect::names::name_set::NameSet;
use detect::variables::quoted;
use serde::Deserialize;

use super::presets::{PRESETS, Preset, SETTINGS};
use crate::AllowedBy;
use crate::source::{Case, trimmed};
use crate::verdict::{Grant, Origin};

/// Names of presets that exist.
#[derive(Clone, Debug, Default, Deserialize, PartialEq)]
#[serde(try_from = "Vec<String>")]
pub struct PresetNames(pub Vec<&'static str>);

impl TryFrom<Vec<String>> for PresetNames {
    type Error = String;

    /// Case and spaces do not matter, and an item may be a list with commas.
    fn try_from(items: Vec<String>) -> Result<Self, String> {
        let known = |name: &str| {
            let preset = PRESETS.iter().find(|preset| preset.name.eq_ignore_ascii_case(name));
            preset.map(|preset| preset.name).ok_or_else(|| {
                let names = Self::matching(|_| true).0.join(", ");
                format!("unknown preset {}, expected one of {names}", quoted(name))
            })
        };
        let names = trimmed(items.iter().flat_map(|item| item.split(',')));
        names.map(known).collect::<Result<_, _>>().map(Self)
    }
}

impl PresetNames {
    pub fn matching(is_chosen: impl Fn(&Preset) -> bool) -> Self {
        Self(PRESETS.iter().filter(|preset| is_chosen(preset)).map(|preset| preset.name).collect())
    }
}

/// A preset, and one of its items.
type Entry = (&'static Preset, &'static str);

fn index(case: Case) -> &'static NameSet<'static, Entry> {
    fn build(case: Case) -> NameSet<'static, Entry> {
        let items =
            PRESETS.iter().flat_map(|preset| preset.items().map(move |it| (it, (preset, it))));
        NameSet::of(case, items)
    }
    static MATTERS: LazyLock<NameSet<Entry>> = LazyLock::new(|| build(Case::Matters));
    static IGNORED: LazyLock<NameSet<Entry>> = LazyLock::new(|| build(Case::Ignored));
    if case == Case::Matters { &MATTERS } else { &IGNORED }
}

/// The preset that names a variable exactly, chosen or not. No two name the same one.
pub fn naming(case: Case, name: &str) -> Option<&'static Preset> {
    Some(index(case).by_name(name)?.0)
}

pub struct PresetSet {
    pub case: Case,
    /// Each preset's name, with the layer that chose it. The first counts.
    pub chosen: Vec<(&'static str, Origin)>,
}

impl PresetSet {
    pub fn choose(&mut self, names: &PresetNames, origin: Origin) {
        let is_chosen = |preset: &&Preset| names.0.contains(&preset.name);
        self.chosen.extend(PRESETS.iter().filter(is_chosen).map(|preset| (preset.name, origin)));
    }

    pub fn by_name(&self, name: &str) -> Option<Grant<'static>> {
        let preset = naming(self.case, name)?;
        Some(Grant { rule: AllowedBy::Preset(preset.name), origin: self.origin_of(preset)? })
    }

    /// The first pattern that matches, and whether its preset is strict.
    pub fn by_pattern(&self, name: &str) -> Option<(Grant<'static>, bool)> {
        let is_capability = || naming(self.case, name).is_some_and(|preset| !preset.by_default);
        index(self.case).by_pattern(name).find_map(|(preset, pattern)| {
            let rule = AllowedBy::Pattern(pattern, Some(preset.name));
            let grant = Grant { rule, origin: self.origin_of(preset)? };
            (preset.name != SETTINGS || !is_capability()).then_some((grant, preset.is_strict))
        })
    }

    fn origin_of(&self, preset: &Preset) -> Option<Origin> {
        self.chosen.iter().find(|(name, _)| *name == preset.name).map(|(_, origin)| *origin)
    }
}

#[cfg(test)]
mod tests {
    use detect::names::name_set::is_pattern;

    use super::*;

    #[test]
    fn no_two_presets_name_the_same_variable() {
        for preset in &PRESETS {
            for name in preset.items().filter(|item| !is_pattern(item)) {
                assert_eq!(naming(Case::Ignored, name).unwrap().name, preset.name, "{name}");
            }
        }
    }
}
