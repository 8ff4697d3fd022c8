//! Selects the variables that a child process inherits.
//!
//! This file has the rules of `@spences10/pi-child-env`. Without a policy, a child inherits
//! [`BASELINE`] and then the result of [`list_additional_names`]. JavaScript passes the names in
//! through `binding`, and copies the values itself. Policies and explanations are built on top.

use indexmap::IndexMap;
use rustc_hash::{FxHashMap, FxHashSet};

use self::error::Result;
use self::source::{Case, MAX_CHARACTERS, MAX_NAMES, Name, Platform, Reader, Slot, trimmed};

/// The names that every child inherits, in order.
#[rustfmt::skip]
pub const BASELINE: [&str; 15] = [
    "CI", "COLORTERM", "FORCE_COLOR", "HOME", "LANG", "LOGNAME", "NO_COLOR", "PATH",
    "PI_CODING_AGENT_DIR", "SHELL", "TEMP", "TERM", "TMP", "TMPDIR", "USER",
];

/// An own enumerable name with this prefix is inherited too.
pub const LOCALE_PREFIX: &str = "LC_";

/// The allowlist variable of every profile.
const SHARED_ALLOWLIST: &str = "MY_PI_CHILD_ENV_ALLOWLIST";

/// Each profile with its own allowlist variable. Any other profile has none.
pub const PROFILES: [(&str, &str); 4] = [
    ("mcp", "MY_PI_MCP_ENV_ALLOWLIST"),
    ("lsp", "MY_PI_LSP_ENV_ALLOWLIST"),
    ("hooks", "MY_PI_HOOKS_ENV_ALLOWLIST"),
    ("team-mode", "MY_PI_TEAM_MODE_ENV_ALLOWLIST"),
];

/// Each field of `create_pi_session_env`'s `metadata` with the variable that it sets, in order.
pub const SESSION_VARIABLES: [(&str, &str); 5] = [
    ("session_id", "PI_SESSION_ID"),
    ("session_file", "PI_SESSION_FILE"),
    ("provider", "PI_PROVIDER"),
    ("model", "PI_MODEL"),
    ("reasoning_level", "PI_REASONING_LEVEL"),
];

/// The allowlist variables of `profile`, in order. `extra_allowlist_env_keys` follow them.
pub fn list_allowlist_variables(profile: Option<&str>) -> impl Iterator<Item = &'static str> {
    let entry = PROFILES.iter().find(|(name, _)| profile == Some(name));
    [SHARED_ALLOWLIST].into_iter().chain(entry.map(|&(_, variable)| variable))
}

/// The names that are allowed after [`BASELINE`], in order and without duplicates.
///
/// `source_keys` are own enumerable names of the source, of which those that start with
/// [`LOCALE_PREFIX`] are allowed. `allowlists` yields each allowlist variable with its value.
///
/// ```
/// use pi_child_env_native::list_additional_names;
/// use pi_child_env_native::source::{Case, Slot};
///
/// let source_keys = vec!["API_KEY".into(), "LC_ALL".into()];
/// let extra_allowed_keys = [" EDITOR ".into()];
/// let allowlists = [Ok(("MY_PI_CHILD_ENV_ALLOWLIST", Slot::Text("PAGER, PATH".into())))];
///
/// let allowed = list_additional_names(source_keys, &extra_allowed_keys, allowlists, Case::Matters);
/// let names: Vec<_> = allowed.unwrap().into_iter().map(|(name, _)| name).collect();
/// assert_eq!(names, ["LC_ALL", "EDITOR", "PAGER"]);
/// ```
pub fn list_additional_names<'a>(
    source_keys: Vec<String>,
    extra_allowed_keys: &[String],
    allowlists: impl IntoIterator<Item = Result<(&'a str, Slot)>>,
    case: Case,
) -> Result<Vec<(Name, AllowedBy<'a>)>> {
    let locale = source_keys.into_iter().filter(|name| case.fold(name).starts_with(LOCALE_PREFIX));
    let locale = locale.map(|name| (Name::from(name), AllowedBy::Locale));
    let extra = trimmed(extra_allowed_keys);
    let extra = extra.map(|name| (name.to_owned().into(), AllowedBy::ExtraKey));
    let mut names: Vec<_> = locale.chain(extra).chain(parse_allowlists(allowlists)?).collect();

    let mut seen = FxHashSet::default();
    names.retain(|(name, _)| {
        let key = case.key(name);
        name != "__proto__" && !BASELINE.contains(&&*key) && seen.insert(key)
    });
    Ok(names)
}

/// The names in the values of `allowlists`. The limits apply to the total over all the variables.
fn parse_allowlists<'a>(
    allowlists: impl IntoIterator<Item = Result<(&'a str, Slot)>>,
) -> Result<Vec<(Name, AllowedBy<'a>)>> {
    let (mut names, mut character_count) = (Vec::new(), 0);
    for allowlist in allowlists {
        let (variable, items) = match allowlist? {
            (_, Slot::Unset) => continue,
            (variable, Slot::Text(items)) => (variable, items),
            (variable, Slot::NotText) => return Err(error::not_a_list(variable)),
            (variable, Slot::TooLong) => return Err(error::list_over_limit(variable)),
        };
        character_count += items.chars().count();
        let mut seen = FxHashSet::default();
        let distinct = trimmed(items.split(',')).filter(|name| seen.insert(*name));
        let distinct = distinct.take(MAX_NAMES + 1);
        names.extend(distinct.map(|name| (name.to_owned().into(), AllowedBy::Allowlist(variable))));
        if names.len() > MAX_NAMES || character_count > MAX_CHARACTERS {
            return Err(error::list_over_limit(variable));
        }
    }
    Ok(names)
}

/// The result's key for each of `explicit_names`: the first spelling of that name in
/// `inherited_names` or `explicit_names`. The result thus has one key for each variable.
pub fn get_explicit_keys(
    inherited_names: &[Name],
    explicit_names: &[Name],
    case: Case,
) -> Vec<Name> {
    let mut keys: FxHashMap<_, _> =
        inherited_names.iter().map(|name| (case.fold(name), name)).collect();
    explicit_names
        .iter()
        .map(|name| Name::clone(keys.entry(case.fold(name)).or_insert(name)))
        .collect()
}

/// Names with their values, in order. No name repeats in a result.
pub type Env<Value> = Vec<(Name, Value)>;

/// `ChildEnvOptions` in `index.d.ts` documents these.
#[derive(Default)]
pub struct Options {
    pub profile: Option<String>,
    pub extra_allowed_keys: Vec<String>,
    pub extra_allowlist_env_keys: Vec<String>,
    pub platform: Platform,
    /// The policy.
    pub layers: Vec<policy::Layer>,
    /// Turns stand-ins on. It names the variables that need one besides the usual ones.
    pub stand_ins: Option<Vec<String>>,
    /// For an explanation: secrets that the user types or a vault prints, which are in no source.
    pub handed_over: FxHashSet<String>,
}

/// Why a name is allowed. Only a policy gives the last three.
#[derive(Clone, Copy, Debug, PartialEq, strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
pub enum AllowedBy<'a> {
    Baseline,
    Locale,
    ExtraKey,
    /// Listed in this variable.
    Allowlist(&'a str),
    /// Named exactly in `allow`.
    Allow,
    /// Named exactly in this preset.
    Preset(&'static str),
    /// Matched by this pattern, of a preset or else of `allow`.
    Pattern(&'a str, Option<&'static str>),
}

/// The names that are allowed without a policy, in order and without duplicates.
fn list_allowed_names<'a>(
    reader: &Reader,
    options: &'a Options,
) -> Result<Vec<(Name, AllowedBy<'a>)>> {
    let mut names = Vec::from(BASELINE.map(|name| (Name::from(name), AllowedBy::Baseline)));
    names.extend(list_additional_names(
        reader.keys(LOCALE_PREFIX)?,
        &options.extra_allowed_keys,
        read_allowlists(reader, options),
        reader.case,
    )?);
    Ok(names)
}

/// The allowlist variables of a call, in order and without duplicates.
fn list_call_allowlists(options: &Options) -> impl Iterator<Item = &str> {
    let mut seen = FxHashSet::default();
    let extra = options.extra_allowlist_env_keys.iter().map(String::as_str);
    let built_in =
        list_allowlist_variables(options.profile.as_deref()).map(|name| -> &str { name });
    built_in.chain(extra).filter(move |variable| seen.insert(*variable))
}

fn read_allowlists<'a>(
    reader: &Reader,
    options: &'a Options,
) -> impl Iterator<Item = Result<(&'a str, Slot)>> {
    list_call_allowlists(options).map(|variable| Ok((variable, reader.get(variable)?)))
}

/// Every name in the allowlist variables, including those that another rule allows too.
fn list_allowlisted_names<'a>(
    reader: &Reader,
    options: &'a Options,
) -> Result<Vec<(Name, AllowedBy<'a>)>> {
    parse_allowlists(read_allowlists(reader, options))
}

/// `explicit_env` under the result's keys, of which each occurs once. `replaced` has the allowed
/// names that it overrides.
fn merge_explicit_env<V>(
    replaced: Env<V>,
    explicit_env: Env<V>,
    reader: &Reader,
) -> Result<Env<V>> {
    let mut inherited_names = Vec::new();
    for (name, _) in replaced {
        if reader.get(&name)?.is_string() {
            inherited_names.push(name);
        }
    }
    let (explicit_names, values): (Vec<_>, Vec<_>) = explicit_env.into_iter().unzip();
    let keys = get_explicit_keys(&inherited_names, &explicit_names, reader.case);
    Ok(keys.into_iter().zip(values).collect::<IndexMap<_, _>>().into_iter().collect())
}

#[cfg(all(feature = "node", not(test)))]
mod binding;
mod decide;
pub mod error;
pub mod explain;
pub mod hide;
pub mod policy;
pub mod source;
pub mod verdict;

#[cfg(test)]
mod tests;
