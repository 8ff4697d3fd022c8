//! An explanation, and what is hidden from every child. `index.d.ts` documents the explanation.

use napi_derive::napi;

use super::each;
use super::policy::Origin;
use crate::binding::text::JsText;
use crate::explain::{self, remedy, variable, warnings};
use crate::{hide, verdict};

#[napi(object, object_from_js = false)]
pub struct Explanation {
    pub variables: Vec<VariableExplanation>,
    pub warnings: Vec<Warning>,
    pub secrets: Vec<JsText>,
    pub opaque: Vec<JsText>,
    pub remedies: Vec<Remedy>,
}

impl From<explain::Explanation<'_>> for Explanation {
    fn from(explanation: explain::Explanation) -> Self {
        Self {
            variables: each(explanation.variables),
            warnings: each(explanation.warnings),
            secrets: each(explanation.secrets),
            opaque: each(explanation.opaque),
            remedies: each(explanation.remedies),
        }
    }
}

#[napi(object, object_from_js = false)]
pub struct VariableExplanation {
    pub name: JsText,
    pub kept: bool,
    pub reason: &'static str,
    pub list: Option<JsText>,
    pub pattern: Option<JsText>,
    pub preset: Option<JsText>,
    pub detail: Option<&'static str>,
    #[napi(js_name = "suggested_preset")]
    pub suggested_preset: Option<JsText>,
    pub origin: Option<Origin>,
}

impl From<variable::Variable<'_>> for VariableExplanation {
    fn from(variable: variable::Variable) -> Self {
        Self {
            name: variable.name.into(),
            kept: variable.kept,
            reason: variable.reason,
            list: variable.list.map(Into::into),
            pattern: variable.pattern.map(Into::into),
            preset: variable.preset.map(Into::into),
            detail: variable.detail,
            suggested_preset: variable.suggested_preset.map(Into::into),
            origin: variable.origin.map(Into::into),
        }
    }
}

#[napi(object, object_from_js = false)]
pub struct Warning {
    pub name: Option<JsText>,
    pub code: &'static str,
    pub message: JsText,
}

impl From<warnings::Warning> for Warning {
    fn from(warnings::Warning { name, code, message }: warnings::Warning) -> Self {
        Self { name: name.map(Into::into), code, message: message.into() }
    }
}

#[napi(discriminant = "kind", discriminant_case = "snake_case")]
pub enum Remedy {
    Preset { preset: String, passes: Vec<JsText> },
    Allow { allow: Vec<JsText>, passes: Vec<JsText> },
    Undeny { item: JsText, origin: Origin, passes: Vec<JsText> },
}

impl From<remedy::Advice<'_>> for Remedy {
    fn from(advice: remedy::Advice) -> Self {
        let passes = each(advice.passes);
        match advice.remedy {
            verdict::Remedy::Preset { preset } => Self::Preset { preset: preset.into(), passes },
            verdict::Remedy::Allow { allow } => Self::Allow { allow: each(allow), passes },
            verdict::Remedy::Undeny { item, origin } => {
                Self::Undeny { item: item.into(), origin: origin.into(), passes }
            }
        }
    }
}

#[napi(object, object_from_js = false)]
pub struct Hidden {
    pub name: JsText,
    /// The value that a child gets under `name`, if it does not get the real one.
    #[napi(js_name = "stand_in")]
    pub stand_in: Option<StandIn>,
    /// The other variables that such a child gets.
    pub companions: Option<Vec<Companion>>,
}

#[napi(object, object_from_js = false)]
pub struct StandIn {
    pub name: JsText,
    pub text: JsText,
}

#[napi(object, object_from_js = false)]
pub struct Companion {
    pub name: &'static str,
    pub text: JsText,
    /// Whether `text` is prepended to a space-separated list. Otherwise it is a default value.
    #[napi(js_name = "is_list_item")]
    pub is_list_item: bool,
}

impl From<hide::Hidden> for Hidden {
    fn from(hide::Hidden { name, stand_in, companions }: hide::Hidden) -> Self {
        let companions = Vec::from_iter(companions.into_iter().map(|it| Companion {
            name: it.name,
            text: it.text.into(),
            is_list_item: it.is_list_item,
        }));
        Self {
            stand_in: stand_in.map(|text| StandIn { name: name.clone().into(), text: text.into() }),
            name: name.into(),
            companions: (!companions.is_empty()).then_some(companions),
        }
    }
}
