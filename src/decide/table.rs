//! The table of docs/policy.md.

use detect::variables::{CREDENTIAL_NAME, LOADS_CODE, OPAQUE, credential, in_value};

use super::{Decider, stand_in};
use crate::error::Result;
use crate::source::Slot;
use crate::verdict::{Concern, Finding, Grant, Guard, Verdict, is_session_variable};

static STALE: Finding = Finding {
    guard: Guard::Name,
    concern: Concern::Hazard,
    detail: "it describes a Pi session, and goes stale",
};

impl<'a> Decider<'a, '_> {
    /// `named_by` is the grant that passes the name without a policy, or has it in `allow`.
    #[inline]
    pub fn verdict(&self, name: &str, named_by: Option<Grant<'a>>) -> Result<Verdict<'a>> {
        let inherited = if let Some((item, origin)) = self.rules.deny.find(name) {
            Verdict::Denied(item, origin) // row 2
        } else if name == "__proto__" {
            Verdict::NotAllowed // the original never passes it
        } else if let Some(grant) = named_by {
            Verdict::Kept(grant) // row 3
        } else if self.options.handed_over.contains(name) {
            Verdict::NotAllowed // no guard can look at its value, so it needs its exact name
        } else if let Some(grant) = self.rules.presets.by_name(name) {
            self.guarded(name, grant, |value| in_value(name, value))? // row 4
        } else if let Some((grant, is_strict)) = self.pattern_for(name)? {
            self.under_pattern(name, grant, is_strict)? // row 5
        } else {
            Verdict::NotAllowed // row 6
        };
        if self.rules.explicit.contains(&*self.reader.case.fold(name)) {
            let over = if let Verdict::Kept(grant) = inherited { Some(grant) } else { None };
            return Ok(Verdict::Explicit(over)); // row 1
        }
        Ok(inherited)
    }

    /// A pattern sees own enumerable names only.
    fn pattern_for(&self, name: &str) -> Result<Option<(Grant<'a>, bool)>> {
        let in_allow = self.rules.allowed_patterns.find(name).map(|grant| (grant, false));
        let found = in_allow.or_else(|| self.rules.presets.by_pattern(name));
        Ok(if found.is_some() && self.reader.source.is_key(name)? { found } else { None })
    }

    fn under_pattern(&self, name: &str, grant: Grant<'a>, is_strict: bool) -> Result<Verdict<'a>> {
        let has_credential_name = credential::span_in(name).is_some();
        let hazard = LOADS_CODE.check(name, "").or(is_session_variable(name).then_some(&STALE));
        // The value under a credential's name is read only if there is reason to expect a setting.
        let may_be_setting =
            || hazard.is_none() && (credential::is_doubtful(name) || self.is_in_preset(name));
        if has_credential_name && !may_be_setting() {
            return Ok(Verdict::Withheld(grant, &CREDENTIAL_NAME.finding));
        }
        if let Some(finding) = hazard {
            return Ok(Verdict::Withheld(grant, finding));
        }
        self.guarded(name, grant, |value| {
            let by_name =
                if has_credential_name { CREDENTIAL_NAME.check(name, value) } else { None };
            let by_shape = || if is_strict { OPAQUE.check(name, value) } else { None };
            by_name.or_else(|| in_value(name, value)).or_else(by_shape)
        })
    }

    /// Keeps a variable unless the check finds something in its value.
    fn guarded(
        &self,
        name: &str,
        grant: Grant<'a>,
        check: impl Fn(&str) -> Option<&'static Finding>,
    ) -> Result<Verdict<'a>> {
        let value = match self.reader.get(name)? {
            Slot::Text(value) => value,
            Slot::TooLong => return Ok(Verdict::Withheld(grant, &detect::variables::TOO_LONG)),
            Slot::Unset | Slot::NotText => return Ok(Verdict::NotAllowed),
        };
        let Some(finding) = check(&value) else { return Ok(Verdict::Kept(grant)) };
        let may_stand_in = finding.concern != Concern::Hazard && self.is_in_preset(name);
        let set_in_project = self.options.stand_ins.as_deref().filter(|_| may_stand_in);
        Ok(match set_in_project.and_then(|names| stand_in::for_variable(name, &value, names)) {
            Some(text) => Verdict::StandIn(grant, finding, text),
            None => Verdict::Withheld(grant, finding),
        })
    }

    fn is_in_preset(&self, name: &str) -> bool {
        self.rules.presets.by_name(name).is_some() || self.rules.presets.by_pattern(name).is_some()
    }
}

#[cfg(test)]
mod tests {
    use crate::Options;
    use crate::decide::{Decider, Scope};
    use crate::policy::preset_set::PresetNames;
    use crate::policy::{Layer, Policy};
    use crate::source::{Case, Reader};
    use crate::tests::strings;
    use crate::verdict::{Origin, Verdict};

    #[test]
    fn a_typed_or_fetched_value_passes_only_if_the_user_has_named_it() {
        let env = vec![("MY_PI_CHILD_ENV_ALLOWLIST", "LISTED")];
        let policy = Policy { allow: strings(&["ALLOWED", "A_*"]), ..Policy::default() };
        let options = Options {
            layers: vec![Layer { origin: Origin::Options, policy }],
            handed_over: strings(&["LISTED", "ALLOWED", "A_MATCHED", "USER"]).into_iter().collect(),
            ..Options::default()
        };
        let reader = Reader::new(&env, Case::Matters).unwrap();
        let decider = Decider::new::<()>(&reader, &options, &Vec::new()).unwrap();
        let (mut passed, _) = decider.passed().unwrap();
        passed.retain(|name| options.handed_over.contains(&**name));
        assert_eq!(passed, ["LISTED", "ALLOWED"]);
    }

    #[test]
    fn the_first_row_that_applies_wins() {
        const SECRET: &str = "u:p@h";
        let rows = [
            ("A_SET", SECRET, "set"),
            ("A_DENIED", "", "denied"),
            ("A_KEY", SECRET, "kept"),
            ("TZ", "", "kept"),
            ("TZDIR", SECRET, "value_guard"),
            ("A_PLAIN", "", "kept"),
            ("A_TOKEN", "", "name_guard"),
            ("A_URL", SECRET, "value_guard"),
            ("B", "", "not allowed"),
        ];
        let policy = Policy {
            presets: PresetNames(vec!["locale"]),
            allow: strings(&["A_*", "A_KEY", "A_DENIED"]),
            deny: strings(&["A_SET", "A_DENIED"]),
        };
        let layers = vec![Layer { origin: Origin::Options, policy }];
        let options = Options { layers, ..Options::default() };
        let env = rows.map(|(name, value, _)| (name, value)).to_vec();
        let reader = Reader::new(&env, Case::Matters).unwrap();
        let decider = Decider::new(&reader, &options, &vec![("A_SET".into(), ())]).unwrap();
        let verdicts = decider.decide(Scope::Everything).unwrap();
        for (name, _, expected) in rows {
            let found = match verdicts.iter().find(|(other, _)| other == name).unwrap().1 {
                Verdict::Explicit(_) => "set",
                Verdict::Denied(..) => "denied",
                Verdict::Kept(_) => "kept",
                Verdict::Withheld(_, finding) | Verdict::StandIn(_, finding, _) => {
                    finding.guard.into()
                }
                Verdict::NotAllowed => "not allowed",
            };
            assert_eq!(found, expected, "{name}");
        }
    }
}
