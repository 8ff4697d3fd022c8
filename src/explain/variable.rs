//! A verdict as its row of an explanation.

use crate::AllowedBy;
use crate::verdict::{Origin, Verdict};

/// `VariableExplanation` in `index.d.ts` documents the fields.
pub struct Variable<'a> {
    pub name: String,
    pub kept: bool,
    pub reason: &'static str,
    pub list: Option<&'a str>,
    pub pattern: Option<&'a str>,
    pub preset: Option<&'a str>,
    pub detail: Option<&'static str>,
    pub suggested_preset: Option<&'a str>,
    pub origin: Option<Origin>,
}

impl<'a> Variable<'a> {
    pub fn new(name: &str, verdict: &Verdict<'a>) -> Self {
        let (rule, origin) = verdict.grant().map(|grant| (grant.rule, grant.origin)).unzip();
        let (pattern, origin) = match (verdict, rule) {
            (&Verdict::Denied(item, origin), _) => (Some(item), Some(origin)),
            (_, Some(AllowedBy::Pattern(pattern, _))) => (Some(pattern), origin),
            _ => (None, origin),
        };
        Self {
            name: name.into(),
            kept: matches!(verdict, Verdict::Explicit(_) | Verdict::Kept(_) | Verdict::StandIn(..)),
            // A reason is the name of the rule, the guard or else the verdict.
            reason: match verdict {
                Verdict::Kept(grant) => grant.rule.into(),
                Verdict::Withheld(_, finding) => finding.guard.into(),
                other => other.into(),
            },
            list: if let Some(AllowedBy::Allowlist(list)) = rule { Some(list) } else { None },
            pattern,
            preset: rule.and_then(AllowedBy::preset),
            detail: verdict.finding().map(|finding| finding.detail),
            suggested_preset: None,
            origin: origin.filter(|origin| *origin != Origin::Options),
        }
    }
}
