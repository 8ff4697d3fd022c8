//! The family guard: git fails on half of `GIT_CONFIG_COUNT` with its `KEY_n` and `VALUE_n`.

use detect::variables::setting::holds_credential;
use rustc_hash::FxHashSet;

use crate::error::Result;
use crate::policy::rules::Rules;
use crate::source::{Case, Name, Reader};
use crate::verdict::{Concern, Finding, Guard, Verdict};

const COUNT: &str = "GIT_CONFIG_COUNT";
const KEY: &str = "GIT_CONFIG_KEY_";
const VALUE: &str = "GIT_CONFIG_VALUE_";

/// For a member that is withheld only because another member is.
pub static INCOMPLETE: Finding = Finding {
    guard: Guard::Family,
    concern: Concern::Hazard,
    detail: "git needs every GIT_CONFIG_ setting or none, and not all can pass",
};

/// For a value that looks harmless, but stands under a key such as `sendemail.smtpPass`.
static CREDENTIAL: Finding = Finding { concern: Concern::Secret, ..INCOMPLETE };

pub fn is_member(case: Case, name: &str) -> bool {
    let name = case.fold(name);
    name == COUNT || name.starts_with(KEY) || name.starts_with(VALUE)
}

/// Withholds the members that a preset or a pattern passes, unless the child gets all the family.
pub fn guard(reader: &Reader, rules: &Rules, verdicts: &mut [(Name, Verdict)]) -> Result<()> {
    let mut members =
        Vec::from_iter(verdicts.iter_mut().filter(|(name, _)| is_member(reader.case, name)));
    if !members.iter().any(|(_, verdict)| is_guarded(verdict)) {
        return Ok(());
    }

    let mut passing: FxHashSet<String> =
        rules.explicit.iter().map(|name| name.to_string()).collect();
    for (name, verdict) in &mut members {
        let Verdict::Kept(grant) = *verdict else { continue };
        if grant.rule.has_guards() && has_credential_key(reader, name)? {
            *verdict = Verdict::Withheld(grant, &CREDENTIAL);
        } else if reader.get(name)?.is_string() {
            passing.insert(reader.case.fold(name).into());
        }
    }
    if is_whole(reader, &passing)? {
        return Ok(());
    }
    for (_, verdict) in members.into_iter().filter(|(_, verdict)| is_guarded(verdict)) {
        *verdict = match *verdict {
            Verdict::Kept(grant) => Verdict::Withheld(grant, &INCOMPLETE),
            // The explicit value still passes, but no longer in the inherited one's place.
            _ => Verdict::Explicit(None),
        };
    }
    Ok(())
}

/// Whether a preset or a pattern passes the variable, so that nobody asked for it by name.
fn is_guarded(verdict: &Verdict) -> bool {
    match verdict {
        Verdict::Kept(grant) | Verdict::Explicit(Some(grant)) => grant.rule.has_guards(),
        _ => false,
    }
}

/// Whether a name is a `VALUE_n` that holds a credential, going by its `KEY_n`.
pub fn has_credential_key(reader: &Reader, name: &str) -> Result<bool> {
    let folded = reader.case.fold(name);
    let Some(number) = folded.strip_prefix(VALUE) else { return Ok(false) };
    let setting = reader.text(&format!("{KEY}{number}"))?.zip(reader.text(name)?);
    Ok(setting.is_some_and(|(key, value)| holds_credential(&key, &value)))
}

/// `passing` holds the folded names of the members that would reach the child.
fn is_whole(reader: &Reader, passing: &FxHashSet<String>) -> Result<bool> {
    for name in reader.source.all_names()?.iter().filter(|name| is_member(reader.case, name)) {
        if reader.get(name)?.is_string() && !passing.contains(&*reader.case.fold(name)) {
            return Ok(false);
        }
    }
    let Some(count) = reader.text(COUNT)?.filter(|count| !count.is_empty()) else {
        return Ok(true);
    };
    let has_pair = |n| [KEY, VALUE].iter().all(|prefix| passing.contains(&format!("{prefix}{n}")));
    Ok(count.parse::<u32>().is_ok_and(|count| (0..count).all(has_pair)))
}
