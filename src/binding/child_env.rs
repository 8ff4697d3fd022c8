//! The exports behind `js/lib/child-env.js`. Names cross, and JavaScript copies the values.

use napi::Env;
use napi::bindgen_prelude::Unknown;
use napi_derive::napi;

use super::error::Result;
use super::source::{Ask, JsSource, read_slot};
use super::text::JsText;
use super::types::each;
use super::types::policy::{Options, names};
use crate::decide::Decider;
use crate::source::{self, Case, Name, Reader};
use crate::{BASELINE, LOCALE_PREFIX, PROFILES, SESSION_VARIABLES, list_allowlist_variables};

/// The tables of `lib.rs`. JavaScript fetches them once: creating their strings on every call would
/// cost more than the rest of the call.
#[napi(object, object_from_js = false)]
pub struct DefaultRules {
    pub baseline: Vec<&'static str>,
    #[napi(js_name = "locale_prefix")]
    pub locale_prefix: &'static str,
    /// The allowlist variables of a call whose profile is not in `profiles`.
    pub allowlists: Vec<&'static str>,
    pub profiles: Vec<ProfileRules>,
    #[napi(js_name = "session_fields")]
    pub session_fields: Vec<SessionField>,
}

#[napi(object, object_from_js = false)]
pub struct ProfileRules {
    pub name: &'static str,
    pub allowlists: Vec<&'static str>,
}

#[napi(object, object_from_js = false)]
pub struct SessionField {
    pub field: &'static str,
    pub variable: &'static str,
}

#[napi(catch_unwind, js_name = "get_default_rules")]
pub fn get_default_rules() -> DefaultRules {
    let profiles = PROFILES.map(|(name, _)| ProfileRules {
        name,
        allowlists: list_allowlist_variables(Some(name)).collect(),
    });
    let session_fields =
        SESSION_VARIABLES.map(|(field, variable)| SessionField { field, variable });
    DefaultRules {
        baseline: BASELINE.into(),
        locale_prefix: LOCALE_PREFIX,
        allowlists: list_allowlist_variables(None).collect(),
        profiles: profiles.into(),
        session_fields: session_fields.into(),
    }
}

/// An allowlist variable that is set.
#[napi(object, object_to_js = false)]
pub struct Allowlist<'env> {
    pub variable: JsText,
    pub value: Unknown<'env>,
}

/// The names that a call without a policy allows after the baseline. An absent list is empty.
#[napi(catch_unwind, js_name = "list_additional_names")]
pub fn list_additional_names(
    source_keys: Option<Vec<JsText>>,
    extra_allowed_keys: Option<Vec<JsText>>,
    allowlists: Option<Vec<Allowlist>>,
    is_windows: bool,
) -> Result<Vec<JsText>> {
    let allowlists = allowlists.unwrap_or_default();
    // Each value is copied only when it is parsed, so that input over the limit is refused early.
    let allowlists =
        allowlists.iter().map(|list| Ok((list.variable.as_str(), read_slot(list.value)?)));
    let case = if is_windows { Case::Ignored } else { Case::Matters };
    let allowed = crate::list_additional_names(
        names(source_keys),
        &names(extra_allowed_keys),
        allowlists,
        case,
    )?;
    Ok(to_js_names(allowed.into_iter().map(|(name, _)| name)))
}

#[napi(object, object_from_js = false)]
pub struct PolicySelection {
    /// The variables to copy from the source, in order.
    pub names: Vec<JsText>,
    #[napi(js_name = "stand_ins")]
    pub stand_ins: Vec<StandInVariable>,
}

#[napi(object, object_from_js = false)]
pub struct StandInVariable {
    pub name: JsText,
    pub value: JsText,
}

#[napi(catch_unwind, js_name = "select_with_policy")]
pub fn select_with_policy(
    env: Env,
    ask: Ask,
    explicit_names: Vec<JsText>,
    options: Options,
) -> Result<PolicySelection> {
    let options = crate::Options::try_from(options)?;
    let mut source_env = JsSource::new(&env, ask);
    if options.layers.iter().any(|layer| layer.policy.reads_every_value()) {
        source_env = source_env.read_ahead()?;
    }
    let reader = Reader::new(&source_env, options.platform.case())?;
    let explicit_env = from_js_names(explicit_names).into_iter().map(|name| (name, ())).collect();
    let (names, stand_ins) = Decider::new(&reader, &options, &explicit_env)?.passed()?;
    let stand_ins = stand_ins.into_iter().map(|(name, value)| StandInVariable {
        name: name.into_owned().into(),
        value: value.into(),
    });
    Ok(PolicySelection { names: to_js_names(names), stand_ins: stand_ins.collect() })
}

/// Finds a variable among a source's names without regard to case, as Windows does.
#[napi]
pub struct Spellings(source::Spellings);

#[napi]
impl Spellings {
    #[napi(constructor, catch_unwind)]
    pub fn new(source_names: Vec<JsText>) -> Self {
        Self(source::Spellings::new(each(source_names)))
    }

    /// The spellings to try for `name`, in order. The first that is set counts.
    #[napi(catch_unwind, js_name = "list_candidates")]
    pub fn list_candidates(&self, name: JsText) -> Vec<JsText> {
        each(self.0.list_candidates(name.as_str()))
    }
}

/// The result's key for each of `explicit_names`, on Windows. Elsewhere it is the name itself.
#[napi(catch_unwind, js_name = "get_windows_explicit_keys")]
pub fn get_windows_explicit_keys(
    inherited_names: Vec<JsText>,
    explicit_names: Vec<JsText>,
) -> Vec<JsText> {
    let (inherited, explicit) = (from_js_names(inherited_names), from_js_names(explicit_names));
    to_js_names(crate::get_explicit_keys(&inherited, &explicit, Case::Ignored))
}

fn from_js_names(names: Vec<JsText>) -> Vec<Name> {
    names.into_iter().map(|name| String::from(name).into()).collect()
}

fn to_js_names(names: impl IntoIterator<Item = Name>) -> Vec<JsText> {
    each(names.into_iter().map(Name::into_owned))
}
