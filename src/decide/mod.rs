//! One [`Verdict`] for each variable. Building, explaining and hiding only present these.
//!
//! A decision has three steps:
//!
//! 1. `candidates` lists the names to look at, in the order of the result.
//! 2. `table.rs` gives each its verdict, by the first row of the table that applies.
//! 3. `family.rs` withholds git's `GIT_CONFIG_` variables, unless all of them pass.

mod accounts;
mod address;
pub mod companion;
mod connection_string;
pub mod family;
pub mod secrecy;
pub mod stand_in;
mod table;

use std::collections::hash_map::Entry;

use rustc_hash::FxHashMap;

use self::companion::{Companion, get_companions};
use crate::error::Result;
use crate::policy::preset_set::PresetNames;
use crate::policy::resolve;
use crate::policy::rules::Rules;
use crate::source::{Name, Reader};
use crate::verdict::{Concern, Grant, Origin, Verdict};
use crate::{AllowedBy, Env, Options, list_allowed_names, list_allowlisted_names};

/// Which variables get a verdict.
#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    /// Those that some rule allows. No other is looked at.
    Allowed,
    /// All the source's own enumerable ones too.
    Everything,
}

/// In the order of the result. A name that is allowed need not be set.
pub type Verdicts<'a> = Vec<(Name, Verdict<'a>)>;

/// A source, under the policy of some options.
pub struct Decider<'a, 'r> {
    reader: &'r Reader<'r>,
    options: &'a Options,
    rules: Rules<'a>,
}

impl<'a, 'r> Decider<'a, 'r> {
    pub fn new<V>(reader: &'r Reader, options: &'a Options, explicit: &Env<V>) -> Result<Self> {
        Ok(Self { reader, options, rules: Rules::compile(&options.layers, explicit, reader.case)? })
    }

    pub fn with_every_preset(mut self) -> Self {
        self.rules.presets.choose(&PresetNames::matching(|_| true), Origin::Options);
        self
    }

    /// The names that a child inherits, and the stand-ins and companions that it gets. No name is in both.
    pub fn passed(&self) -> Result<(Vec<Name>, Env<String>)> {
        let (mut names, mut stand_ins, mut companions) = (Vec::new(), Vec::new(), Vec::new());
        for (name, verdict) in self.decide(Scope::Allowed)? {
            let is_secret = verdict.finding().is_some_and(|it| it.concern != Concern::Hazard);
            if is_secret && self.options.stand_ins.is_some() {
                companions.extend(self.find_companions(&name)?);
            }
            match verdict {
                Verdict::Kept(_) | Verdict::Explicit(Some(_)) => names.push(name),
                Verdict::StandIn(_, _, text) => stand_ins.push((name, text)),
                _ => {}
            }
        }
        for companion in companions {
            self.merge_companion(companion, &mut names, &mut stand_ins)?;
        }
        Ok((names, stand_ins))
    }

    /// Returns the companions of `withheld_name` that apply under this source and its `deny` lists.
    pub fn find_companions(&self, withheld_name: &str) -> Result<Vec<Companion>> {
        let mut companions = Vec::new();
        for companion in get_companions(withheld_name) {
            let applies = companion.is_list_item || !self.reader.get(companion.name)?.is_string();
            if applies && self.rules.deny.find(companion.name).is_none() {
                companions.push(companion);
            }
        }
        Ok(companions)
    }

    /// Adds `companion` to `stand_ins`. An inherited list moves there from `names`, to be extended.
    fn merge_companion(
        &self,
        Companion { name, text, is_list_item }: Companion,
        names: &mut Vec<Name>,
        stand_ins: &mut Env<String>,
    ) -> Result<()> {
        let case = self.reader.case;
        let is_same = |other: &str| case.fold(other) == case.fold(name);
        if let Some(index) = names.iter().position(|other| is_same(other)) {
            let inherited_name = names.remove(index);
            stand_ins
                .extend(self.reader.text(name)?.map(|value| (inherited_name, value.to_string())));
        }
        match stand_ins.iter_mut().find(|(other, _)| is_same(other)) {
            Some((_, list)) if is_list_item => list.insert_str(0, &format!("{text} ")),
            Some(_) => {}
            None => stand_ins.push((name.into(), text)),
        }
        Ok(())
    }

    /// Each name that may get a verdict, with the grant that spells it out, if one does.
    fn candidates(&self, scope: Scope) -> Result<Vec<(Name, Option<Grant<'a>>)>> {
        let &Self { reader, options, ref rules } = self;
        let is_models_shell = options.layers.iter().any(resolve::is_of_models_shell);
        let mut candidates = Vec::new();
        let original =
            [list_allowed_names(reader, options)?, list_allowlisted_names(reader, options)?];
        for (name, rule) in original.into_iter().flatten() {
            let is_left_out = match rule {
                AllowedBy::Allowlist(_) => false,
                _ if options.handed_over.contains(&*name) => true,
                // The model's shell is to have no secret, not even one whose name starts with `LC_`.
                AllowedBy::Locale => is_models_shell && secrecy::secrecy(reader, &name)?.is_some(),
                _ => false,
            };
            if !is_left_out {
                candidates.push((name, Some(Grant { rule, origin: Origin::Options })));
            }
        }
        for &(name, origin) in &rules.allowed_names {
            let grant = Grant { rule: AllowedBy::Allow, origin };
            candidates.push((name.to_owned().into(), Some(grant)));
        }
        if scope == Scope::Everything || rules.has_presets_or_patterns() {
            let all_names = reader.source.all_names()?;
            candidates.extend(all_names.into_iter().map(|name| (name.into(), None)));
        }
        candidates.extend(options.handed_over.iter().map(|name| (name.clone().into(), None)));
        Ok(candidates)
    }

    pub fn decide(&self, scope: Scope) -> Result<Verdicts<'a>> {
        let &Self { reader, ref rules, .. } = self;
        let candidates = self.candidates(scope)?;
        let mut decided = FxHashMap::with_capacity_and_hasher(candidates.len(), Default::default());
        let mut verdicts = Vec::with_capacity(candidates.len());
        for (name, named_by) in candidates {
            let Entry::Vacant(undecided) = decided.entry(reader.case.key(&name)) else { continue };
            let verdict = self.verdict(&name, named_by)?;
            if verdict.grant().is_some() || (scope == Scope::Everything && self.is_set(&name)?) {
                undecided.insert(());
                verdicts.push((name, verdict));
            }
        }
        if rules.has_presets_or_patterns() {
            family::guard(reader, rules, &mut verdicts)?;
        }
        Ok(verdicts)
    }

    fn is_set(&self, name: &str) -> Result<bool> {
        Ok(self.options.handed_over.contains(name) || self.reader.source.is_key(name)?)
    }
}
