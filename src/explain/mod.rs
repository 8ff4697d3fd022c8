//! A decision as a report. It holds names and reasons, and never a value.

pub mod remedy;
pub mod variable;
pub mod warnings;

use std::collections::BTreeSet;

use self::remedy::{Advice, Advisor};
use self::variable::Variable;
use self::warnings::{Warning, Warnings};
use crate::decide::secrecy::secrecy;
use crate::decide::{Decider, Scope};
use crate::error::Result;
use crate::policy::presets::SETTINGS;
use crate::source::{Reader, Slot};
use crate::verdict::{Concern, Remedy, Verdict};
use crate::{Env, Options, merge_explicit_env};

/// `ChildEnvExplanation` in `index.d.ts` documents the fields.
#[derive(Default)]
pub struct Explanation<'a> {
    pub variables: Vec<Variable<'a>>,
    pub warnings: BTreeSet<Warning>,
    pub secrets: Vec<String>,
    pub opaque: Vec<String>,
    pub remedies: Vec<Advice<'a>>,
}

/// `misplaced` are the lists of a policy that the caller gave as options.
pub fn explain<'a>(
    reader: &Reader,
    options: &'a Options,
    explicit_env: Env<Slot>,
    misplaced: &[String],
) -> Result<Explanation<'a>> {
    let decider = Decider::new(reader, options, &explicit_env)?;
    let verdicts = decider.decide(Scope::Everything)?;
    let mut advisor = Advisor::new(reader.case, &verdicts, decider.with_every_preset())?;
    let mut warnings = Warnings::new(reader, options)?;
    warnings.about_options(options, misplaced);
    warnings.about_near_misses(options, &verdicts);
    let mut explanation = Explanation::default();

    for (name, verdict) in &verdicts {
        let value = reader.get(name)?;
        let is_handed_over = options.handed_over.contains(&**name);
        match verdict {
            Verdict::Explicit(_) => continue,
            _ if is_handed_over => {}
            Verdict::Kept(grant) if !value.is_string() => {
                warnings.about_unset(name, *grant);
                continue;
            }
            Verdict::Kept(grant) => warnings.about_inherited(name, *grant, &value),
            _ => {}
        }
        let remedy = advisor.advise(name, verdict);
        if let Some((grant, finding)) = verdict.grant().zip(verdict.finding()) {
            warnings.about_withheld(name, grant, finding, remedy.as_ref());
        }
        let concern = match verdict {
            _ if is_handed_over => Some(Concern::Secret),
            // Every guard has just looked at it.
            Verdict::Kept(grant) if grant.rule.preset() == Some(SETTINGS) => None,
            _ => secrecy(reader, name)?,
        };
        match concern {
            Some(Concern::Secret) => explanation.secrets.push(name.to_string()),
            Some(_) => explanation.opaque.push(name.to_string()),
            None => {}
        }
        let mut variable = Variable::new(name, verdict);
        if *verdict == Verdict::NotAllowed {
            variable.detail = advisor.obstacle(name).map(|finding| finding.detail);
        }
        if let Some(Remedy::Preset { preset }) = remedy {
            variable.suggested_preset = Some(preset);
        }
        explanation.variables.push(variable);
    }

    let replaced = verdicts.iter().filter(|(_, it)| matches!(it, Verdict::Explicit(Some(_))));
    let replaced = replaced.map(|(name, _)| (name.clone(), Slot::Unset)).collect();
    for (name, value) in &merge_explicit_env(replaced, explicit_env, reader)? {
        warnings.about_passed(name, value);
        explanation.variables.push(Variable::new(name, &Verdict::Explicit(None)));
    }
    if !explanation.variables.iter().any(|it| it.kept && reader.case.fold(&it.name) == "PATH") {
        warnings.no_path();
    }
    Ok(Explanation { warnings: warnings.all, remedies: advisor.finish(), ..explanation })
}
