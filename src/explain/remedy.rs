//! Finds the narrowest change that passes a variable, by deciding as if every preset were chosen.

use indexmap::IndexMap;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::decide::family::{INCOMPLETE, is_member};
use crate::decide::{Decider, Scope, Verdicts};
use crate::error::Result;
use crate::policy::presets::SETTINGS;
use crate::source::{Case, Name};
use crate::verdict::{Finding, Guard, Remedy, Verdict};

/// A remedy, and the variables that it is for.
pub struct Advice<'a> {
    pub remedy: Remedy<'a>,
    pub passes: Vec<String>,
}

pub struct Advisor<'a> {
    case: Case,
    /// The keys are folded names.
    with_every_preset: FxHashMap<Name, Verdict<'a>>,
    /// The members of git's family share one remedy, since git fails on half a family.
    for_family: Option<Remedy<'a>>,
    advice: IndexMap<Remedy<'a>, Vec<String>, FxBuildHasher>,
}

impl<'a> Advisor<'a> {
    pub fn new(case: Case, verdicts: &Verdicts<'a>, widest: Decider<'a, '_>) -> Result<Self> {
        let widest = widest.decide(Scope::Allowed)?.into_iter();
        Ok(Self {
            case,
            with_every_preset: widest.map(|(name, verdict)| (case.key(&name), verdict)).collect(),
            for_family: family_remedy(case, verdicts),
            advice: IndexMap::default(),
        })
    }

    /// Notes the remedy for a variable that the child does not get as it is, and returns it.
    pub fn advise(&mut self, name: &str, verdict: &Verdict<'a>) -> Option<Remedy<'a>> {
        let preset = match self.with_every_preset.get(&*self.case.fold(name)) {
            Some(Verdict::Kept(grant)) => grant.rule.preset(),
            _ => None,
        };
        let remedy = match (verdict, preset) {
            (Verdict::Explicit(_) | Verdict::Kept(_), _) => return None,
            (&Verdict::Denied(item, origin), _) => Remedy::Undeny { item, origin },
            (_, Some(preset)) if preset != SETTINGS => Remedy::Preset { preset },
            _ if is_member(self.case, name) => self.for_family.clone()?,
            _ => Remedy::Allow { allow: vec![name.into()] },
        };
        // `settings` is far wider than one name, so it is offered only as a second choice.
        if preset == Some(SETTINGS) {
            self.advice.entry(Remedy::Preset { preset: SETTINGS }).or_default().push(name.into());
        }
        self.advice.entry(remedy.clone()).or_default().push(name.into());
        Some(remedy)
    }

    /// What the value guard would find in a variable, if the preset that covers it were chosen.
    pub fn obstacle(&self, name: &str) -> Option<&'static Finding> {
        let verdict = self.with_every_preset.get(&*self.case.fold(name))?;
        let is_by_shape = verdict.grant()?.rule.preset() == Some(SETTINGS);
        verdict.finding().filter(|finding| finding.guard == Guard::Value && !is_by_shape)
    }

    pub fn finish(self) -> Vec<Advice<'a>> {
        self.advice.into_iter().map(|(remedy, passes)| Advice { remedy, passes }).collect()
    }
}

/// Allows each member that stands in the way of the rest. There is none if git's count is wrong.
fn family_remedy<'a>(case: Case, verdicts: &Verdicts<'a>) -> Option<Remedy<'a>> {
    /// Each member's advice lists all the others, so a very large family gets no advice.
    const MAX_MEMBERS: usize = 200;

    let mut allow = Vec::new();
    for (name, verdict) in verdicts.iter().filter(|(name, _)| is_member(case, name)) {
        match *verdict {
            Verdict::Denied(item, origin) => return Some(Remedy::Undeny { item, origin }),
            Verdict::Explicit(_) | Verdict::Kept(_) => {}
            Verdict::Withheld(_, finding) if finding == &INCOMPLETE => {}
            _ => allow.push(name.to_string()),
        }
    }
    (1..=MAX_MEMBERS).contains(&allow.len()).then_some(Remedy::Allow { allow })
}
