//! What an explanation warns of.

use std::collections::BTreeSet;

use detect::names::name_set::{NameSet, is_pattern};
use detect::variables::{CREDENTIAL_NAME, could_be_value, credential, in_value, quoted};
use rustc_hash::FxHashSet;

use self::WarningCode::*;
use crate::decide::Verdicts;
use crate::error::Result;
use crate::policy::preset_set::naming;
use crate::policy::presets::SETTINGS;
use crate::source::{Case, Platform, Reader, Slot, trimmed};
use crate::verdict::{Finding, Grant, Guard, Origin, Remedy, Verdict, is_session_variable};
use crate::{AllowedBy, Options, PROFILES, list_call_allowlists};

#[derive(Clone, Copy, strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum WarningCode {
    NotSet,
    OddItem,
    NearMiss,
    UnknownProfile,
    MisplacedOption,
    LooksSecret,
    SessionVariable,
    NoPath,
    Withheld,
    NulInValue,
    InvalidName,
    ValueTooLong,
}

/// `NAME=value` and its terminator, in bytes: the kernel's `MAX_ARG_STRLEN`.
const LINUX_LIMIT: usize = 131_072;
/// The value, in UTF-16 code units.
const WINDOWS_LIMIT: usize = 32_767;

/// Characters that suggest several names, a pattern or an assignment, where one name belongs.
const NOT_IN_A_NAME: [char; 7] = ['*', ',', ';', '=', ' ', '\t', '\n'];

#[derive(Eq, Ord, PartialEq, PartialOrd)]
pub struct Warning {
    pub name: Option<String>,
    pub code: &'static str,
    pub message: String,
}

pub struct Warnings {
    platform: Platform,
    /// The source's own names.
    names: FxHashSet<String>,
    /// The source's values, but for those of its allowlists. `$TOKEN` is easily written for `TOKEN`.
    values: FxHashSet<String>,
    pub all: BTreeSet<Warning>,
}

impl Warnings {
    pub fn new(reader: &Reader, options: &Options) -> Result<Self> {
        let lists =
            list_call_allowlists(options).filter(|list| credential::span_in(list).is_none());
        let lists: FxHashSet<_> = lists.map(|list| reader.case.fold(list)).collect();
        let mut values = FxHashSet::default();
        let names: FxHashSet<_> = reader.source.all_names()?.into_iter().collect();
        for name in &names {
            if !lists.contains(&reader.case.fold(name)) && reader.source.is_key(name)? {
                let value = reader.text(name)?.unwrap_or_default();
                // A value that was typed into a list by mistake has been split at its commas.
                values.extend(trimmed(value.split(',').chain([&*value])).map(str::to_owned));
            }
        }
        Ok(Self { platform: options.platform, names, values, all: BTreeSet::new() })
    }

    pub fn about_options(&mut self, options: &Options, misplaced: &[String]) {
        let known = PROFILES.map(|(name, _)| name);
        if let Some(profile) = options.profile.as_deref().filter(|name| !known.contains(name)) {
            let (profile, known) = (quoted(profile), known.join(", "));
            let message = format!("The profile {profile} adds nothing. The profiles are {known}.");
            self.add(UnknownProfile, None, message);
        }
        for option in misplaced {
            let advice = format!("Give it inside policy: {{ {option}: […] }}.");
            let message = format!("The option {option} does nothing. {advice}");
            self.add(MisplacedOption, None, message);
        }
        let items = options.layers.iter().flat_map(|layer| layer.policy.denied_items());
        for item in items.filter(|item| item.contains('=')) {
            let problem = "in deny is taken as one name, so it may deny nothing";
            self.about_item(OddItem, Some(item), problem);
        }
    }

    /// Items of `deny` that match nothing, and would in another case or without their punctuation.
    pub fn about_near_misses(&mut self, options: &Options, verdicts: &Verdicts) {
        let is_stray = |c: char| !c.is_alphanumeric() && c != '_' && c != '*';
        let used = FxHashSet::from_iter(verdicts.iter().filter_map(|(_, verdict)| match verdict {
            Verdict::Denied(item, _) => Some(*item),
            _ => None,
        }));
        let items = options.layers.iter().flat_map(|layer| layer.policy.denied_items());
        let unused = items.filter(|item| !used.contains(item));
        let unused = NameSet::of(Case::Ignored, unused.map(|it| (it.trim_matches(is_stray), it)));
        for (name, verdict) in verdicts {
            let is_open = !matches!(verdict, Verdict::Denied(..) | Verdict::Explicit(_));
            let is_set = self.names.contains(&**name);
            let Some(item) = unused.find(name).filter(|_| is_open && is_set) else { continue };
            let advice = format!("To deny {name}, write it exactly so.");
            let message = format!("\"{item}\" in deny matches no variable. {advice}");
            self.add(NearMiss, Some(name), message);
        }
    }

    /// An allowed name without a value.
    pub fn about_unset(&mut self, name: &str, grant: Grant) {
        let place = match grant.rule {
            AllowedBy::ExtraKey => "extra_allowed_keys",
            AllowedBy::Allow if grant.origin != Origin::Defaults => "allow",
            AllowedBy::Allowlist(list) => list,
            _ => return,
        };
        let problem = if is_pattern(name) {
            "is taken literally; patterns work only in a policy's allow and deny"
        } else if name.contains(NOT_IN_A_NAME) {
            "is taken as one name; give each name as an item of its own, without a value"
        } else {
            "is not set"
        };
        let code = if name.contains(NOT_IN_A_NAME) { OddItem } else { NotSet };
        // An item of an allowlist is part of a value, so it is shown only if it looks like a name.
        let may_be_shown = !matches!(grant.rule, AllowedBy::Allowlist(_)) || looks_like_names(name);
        self.about_item(code, may_be_shown.then_some(name), &format!("in {place} {problem}"));
    }

    pub fn about_inherited(&mut self, name: &str, grant: Grant, value: &Slot) {
        if is_session_variable(name) {
            let problem =
                "is inherited, so it may describe another session. Use create_pi_session_env";
            self.about(SessionVariable, name, problem);
        }
        if !grant.rule.has_guards()
            && let Slot::Text(value) = value
            && let Some(finding) =
                CREDENTIAL_NAME.check(name, value).or_else(|| in_value(name, value))
        {
            self.about(LooksSecret, name, &format!("is kept, though {}", finding.detail));
        }
        self.about_passed(name, value);
    }

    /// What would make `spawn` fail, or change a variable on its way.
    pub fn about_passed(&mut self, name: &str, value: &Slot) {
        if name.is_empty() || name.contains(['=', '\0']) {
            let problem = "cannot reach a child: it is empty, or holds = or NUL";
            self.add(InvalidName, Some(name), format!("The name \"{name}\" {problem}."));
        }
        let value = if let Slot::Text(value) = value { Some(value) } else { None };
        if value.is_some_and(|value| value.contains('\0')) {
            let problem = "holds a NUL. spawn will throw, and print the value in its error";
            self.about(NulInValue, name, problem);
        }
        let (size, limit, unit) = match self.platform {
            Platform::Linux => (value.map(|it| name.len() + it.len() + 2), LINUX_LIMIT, "bytes"),
            Platform::Windows => {
                (value.map(|it| it.encode_utf16().count()), WINDOWS_LIMIT, "characters")
            }
            Platform::Other => return,
        };
        if size.is_none_or(|size| size > limit) {
            let problem = format!("is over the system's limit of {limit} {unit} for one variable");
            self.about(ValueTooLong, name, &problem);
        }
    }

    pub fn about_withheld(
        &mut self,
        name: &str,
        grant: Grant,
        finding: &Finding,
        fix: Option<&Remedy>,
    ) {
        let Finding { guard, detail, .. } = finding;
        // `settings` is meant to withhold secrets, so that needs no warning.
        if grant.rule.preset() == Some(SETTINGS) && *guard != Guard::Family {
            return;
        }
        let advice = match fix {
            Some(Remedy::Allow { allow }) if allow == &[name] => {
                "To pass it, allow it by its exact name"
            }
            Some(Remedy::Allow { allow }) => {
                &format!("To pass it, allow {} by name", allow.join(" and "))
            }
            Some(Remedy::Preset { preset }) => &format!("The preset {preset} passes it"),
            Some(Remedy::Undeny { item, .. }) => &format!("To pass it, take {item} out of deny"),
            None => "Check that GIT_CONFIG_COUNT is the number of settings",
        };
        self.about(Withheld, name, &format!("is withheld: {detail}. {advice}"));
    }

    pub fn no_path(&mut self) {
        let message = "The child gets no PATH, so it may not find programs.";
        self.add(NoPath, Some("PATH"), message.into());
    }

    fn about_item(&mut self, code: WarningCode, item: Option<&str>, problem: &str) {
        let shown = item.filter(|item| !self.values.contains(*item) && !could_be_value(item));
        let message = match shown {
            Some(item) => format!("\"{item}\" {problem}."),
            None => format!("An item {problem}. It is not shown, as it could be a value."),
        };
        self.add(code, shown, message);
    }

    fn about(&mut self, code: WarningCode, name: &str, problem: &str) {
        self.add(code, Some(name), format!("{name} {problem}."));
    }

    fn add(&mut self, code: WarningCode, name: Option<&str>, message: String) {
        self.all.insert(Warning { name: name.map(str::to_owned), code: code.into(), message });
    }
}

/// A preset's name, or upper-case words with digits in short ones only: `S3_*`, but not `9F3A77C01B`.
fn looks_like_names(item: &str) -> bool {
    let is_word = |word: &str| {
        word.chars().all(|c| c.is_ascii_uppercase() || (c.is_ascii_digit() && word.len() <= 6))
    };
    item.split(|c| c == '_' || NOT_IN_A_NAME.contains(&c)).all(is_word)
        || naming(Case::Matters, item).is_some()
}
