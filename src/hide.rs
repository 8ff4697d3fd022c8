//! Which variables `hide_secrets` keeps from every child: secret, opaque and denied ones.

use crate::decide::companion::Companion;
use crate::decide::secrecy::secrecy;
use crate::decide::{Decider, Scope, family, stand_in};
use crate::error::Result;
use crate::policy::Policy;
use crate::source::Reader;
use crate::verdict::{Origin, Verdict};
use crate::{AllowedBy, Options};

#[derive(Default)]
pub struct Hidden {
    pub name: String,
    /// The value that a child gets under `name`, if it does not get the real one.
    pub stand_in: Option<String>,
    /// The other variables that such a child gets.
    pub companions: Vec<Companion>,
}

/// `of_shell` are the options of the model's shell. Only the file's top level applies to every
/// child. But if another extension provides that shell, each of its `deny` lists must hold for all.
pub fn hidden(reader: &Reader, of_shell: Options, includes_shell: bool) -> Result<Vec<Hidden>> {
    let Options { mut layers, stand_ins, .. } = of_shell;
    layers.retain(|layer| includes_shell || layer.origin == Origin::File);
    for layer in layers.iter_mut().filter(|layer| layer.origin != Origin::File) {
        let deny = std::mem::take(&mut layer.policy.deny);
        layer.policy = Policy { deny, ..Policy::default() };
    }
    let options = Options { layers, ..Options::default() };
    let decider = Decider::new::<()>(reader, &options, &Vec::new())?.with_every_preset();
    let set_in_project = stand_ins.unwrap_or_default();

    let mut hidden = Vec::new();
    let mut git_settings = Vec::new();
    for (name, verdict) in decider.decide(Scope::Everything)? {
        // On Windows a verdict may spell a name otherwise than the source does.
        let name = reader.spelling(&name)?.to_owned();
        if matches!(verdict, Verdict::Denied(..)) {
            hidden.push(Hidden { name, ..Hidden::default() });
        } else if is_secret_for_others(reader, &name, &verdict)? {
            let value = reader.text(&name)?;
            let stand_in = value.and_then(|it| stand_in::for_variable(&name, &it, &set_in_project));
            let companions = decider.find_companions(&name)?;
            hidden.push(Hidden { name, stand_in, companions });
        } else if family::is_member(reader.case, &name) {
            git_settings.push(Hidden { name, ..Hidden::default() });
        }
    }
    // git fails on half of its `GIT_CONFIG_` variables.
    if hidden.iter().any(|variable| family::is_member(reader.case, &variable.name)) {
        hidden.extend(git_settings);
    }
    Ok(hidden)
}

fn is_secret_for_others(reader: &Reader, name: &str, verdict: &Verdict) -> Result<bool> {
    // These pass unchecked for a caller that asks, but that is no reason to give them to every child.
    let is_unchecked = |rule| matches!(rule, AllowedBy::Locale | AllowedBy::Allowlist(_));
    match verdict {
        Verdict::Kept(grant) if !is_unchecked(grant.rule) => Ok(false),
        _ => Ok(secrecy(reader, name)?.is_some()),
    }
}
