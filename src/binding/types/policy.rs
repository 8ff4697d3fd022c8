//! A call's options, and the policy file.

use napi_derive::napi;
use strum::VariantNames;

use super::{each, string_enum};
use crate::binding::text::JsText;
use crate::error::{Code, Error, Result};
use crate::policy::{self, edit, file, presets, resolve};
use crate::source::Platform;
use crate::verdict;

string_enum!(Origin mirrors verdict::Origin { Options, Defaults, File, Profile, Project, Flags, Session });
string_enum!(HideSecrets mirrors file::HideSecrets { FromAll, ExceptUserCommands, FromNone });

/// A call's options, as `js/lib/options.js` has checked them.
#[napi(object, object_to_js = false)]
pub struct Options {
    pub platform: String,
    #[napi(ts_type = "string | undefined")]
    pub profile: Option<JsText>,
    #[napi(js_name = "extra_allowed_keys", ts_type = "string[] | undefined")]
    pub extra_allowed_keys: Option<Vec<JsText>>,
    #[napi(js_name = "extra_allowlist_env_keys", ts_type = "string[] | undefined")]
    pub extra_allowlist_env_keys: Option<Vec<JsText>>,
    /// There is none for a call without a policy.
    #[napi(ts_type = "PolicyOptions | undefined")]
    pub policy: Option<PolicyOptions>,
}

#[napi(object, object_to_js = false)]
#[derive(Default)]
pub struct PolicyOptions {
    pub layers: Vec<GivenLayer>,
    #[napi(js_name = "stand_ins", ts_type = "string[] | undefined")]
    pub stand_ins: Option<Vec<String>>,
}

/// A layer whose origin and presets are still to be checked.
#[napi(object, object_to_js = false)]
pub struct GivenLayer {
    pub origin: String,
    pub lists: GivenLists,
}

#[napi(object, object_to_js = false)]
pub struct GivenLists {
    #[napi(ts_type = "string[] | undefined")]
    pub presets: Option<Vec<JsText>>,
    #[napi(ts_type = "string[] | undefined")]
    pub allow: Option<Vec<JsText>>,
    #[napi(ts_type = "string[] | undefined")]
    pub deny: Option<Vec<JsText>>,
}

/// A list that is left out is empty.
pub fn names(list: Option<Vec<JsText>>) -> Vec<String> {
    each(list.unwrap_or_default())
}

impl TryFrom<Options> for crate::Options {
    type Error = Error;

    fn try_from(options: Options) -> Result<Self> {
        let PolicyOptions { layers, stand_ins } = options.policy.unwrap_or_default();
        Ok(Self {
            platform: Platform::named(&options.platform),
            profile: options.profile.map(Into::into),
            extra_allowed_keys: names(options.extra_allowed_keys),
            extra_allowlist_env_keys: names(options.extra_allowlist_env_keys),
            layers: layers.into_iter().map(TryInto::try_into).collect::<Result<_>>()?,
            stand_ins,
            handed_over: Default::default(),
        })
    }
}

impl TryFrom<GivenLayer> for policy::Layer {
    type Error = Error;

    fn try_from(GivenLayer { origin, lists }: GivenLayer) -> Result<Self> {
        let origin = origin.parse().map_err(|_| {
            let given = detect::variables::quoted(&origin);
            let known = verdict::Origin::VARIANTS.join(", ");
            let problem = format!("unknown origin {given}, expected one of {known}");
            Code::InvalidOption.because(problem).within("layers")
        })?;
        let option = if origin == verdict::Origin::Options { "policy.presets" } else { "layers" };
        let policy = policy::Policy::try_from(lists).map_err(|error| error.within(option))?;
        Ok(Self { origin, policy })
    }
}

impl TryFrom<GivenLists> for policy::Policy {
    type Error = Error;

    fn try_from(lists: GivenLists) -> Result<Self> {
        let presets = names(lists.presets).try_into();
        Ok(Self {
            presets: presets.map_err(|problem| Code::UnknownPreset.because(problem))?,
            allow: names(lists.allow),
            deny: names(lists.deny),
        })
    }
}

/// What the policy file means for one profile. docs/policy.md describes the file's fields.
#[napi(object, object_from_js = false)]
pub struct ResolvedPolicy {
    #[napi(ts_type = "Profile")]
    pub profile: Option<&'static str>,
    pub options: EnvOptions,
    /// The file's top-level lists, joined with the profile's.
    pub policy: Lists,
    #[napi(js_name = "scrub_user_commands")]
    pub scrub_user_commands: bool,
    #[napi(js_name = "allow_user_commands")]
    pub allow_user_commands: Vec<String>,
    #[napi(js_name = "protect_process")]
    pub protect_process: bool,
    #[napi(js_name = "hide_secrets")]
    pub hide_secrets: HideSecrets,
    #[napi(js_name = "mask_output")]
    pub mask_output: bool,
    pub secrets: Vec<SecretCommand>,
    #[napi(js_name = "never_mask")]
    pub never_mask: Vec<String>,
}

impl From<resolve::Resolved> for ResolvedPolicy {
    fn from(resolve::Resolved { profile, options, policy, file }: resolve::Resolved) -> Self {
        let secrets = file.secrets.0.into_iter();
        let secrets =
            secrets.map(|(name, it)| SecretCommand { name: name.0, command: it.0.command });
        Self {
            profile: profile.map(Into::into),
            options: options.into(),
            policy: policy.into(),
            scrub_user_commands: file.scrub_user_commands,
            allow_user_commands: file.allow_user_commands,
            protect_process: file.protect_process,
            hide_secrets: file.hide_secrets.into(),
            mask_output: file.mask_output,
            secrets: secrets.collect(),
            never_mask: file.never_mask,
        }
    }
}

/// What `load_env_options` returns.
#[napi(object, object_from_js = false)]
pub struct EnvOptions {
    #[napi(ts_type = "Exclude<Profile, 'bash'>")]
    pub profile: Option<&'static str>,
    #[napi(js_name = "extra_allowlist_env_keys")]
    pub extra_allowlist_env_keys: Option<Vec<&'static str>>,
    pub layers: Vec<Layer>,
    #[napi(js_name = "stand_ins")]
    pub stand_ins: bool,
}

impl From<resolve::EnvOptions> for EnvOptions {
    fn from(options: resolve::EnvOptions) -> Self {
        Self {
            profile: options.profile.map(Into::into),
            extra_allowlist_env_keys: options.allowlist_variable.map(|name| vec![name]),
            layers: each(options.layers),
            stand_ins: options.stand_ins,
        }
    }
}

#[napi(object, object_from_js = false)]
pub struct Lists {
    #[napi(ts_type = "Array<ChildEnvPreset>")]
    pub presets: Vec<&'static str>,
    pub allow: Vec<JsText>,
    pub deny: Vec<JsText>,
}

impl From<policy::Policy> for Lists {
    fn from(policy::Policy { presets, allow, deny }: policy::Policy) -> Self {
        Self { presets: presets.0, allow: each(allow), deny: each(deny) }
    }
}

#[napi(object, object_from_js = false)]
pub struct Layer {
    pub origin: Origin,
    #[napi(ts_type = "Array<ChildEnvPreset>")]
    pub presets: Vec<&'static str>,
    pub allow: Vec<JsText>,
    pub deny: Vec<JsText>,
}

impl From<policy::Layer> for Layer {
    fn from(layer: policy::Layer) -> Self {
        let Lists { presets, allow, deny } = layer.policy.into();
        Self { origin: layer.origin.into(), presets, allow, deny }
    }
}

/// A command that prints the value of a variable.
#[napi(object)]
pub struct SecretCommand {
    pub name: String,
    #[napi(ts_type = "[program: string, ...args: string[]]")]
    pub command: Vec<String>,
}

/// A change to the policy file. `src/policy/edit.rs` describes each kind.
#[napi(discriminant = "kind", discriminant_case = "snake_case")]
pub enum Edit {
    Allow { names: Vec<JsText>, project: Option<JsText> },
    Revoke { name: JsText, project: JsText },
    NeverMask { tag: String },
}

impl TryFrom<Edit> for edit::Edit {
    type Error = Error;

    fn try_from(edit: Edit) -> Result<Self> {
        let unicode = |text: JsText| {
            text.into_unicode().ok_or(Code::InvalidOption.because("a name or path is not Unicode"))
        };
        Ok(match edit {
            Edit::Allow { names, project } => Self::Allow {
                names: names.into_iter().map(unicode).collect::<Result<_>>()?,
                project: project.map(unicode).transpose()?,
            },
            Edit::Revoke { name, project } => {
                Self::Revoke { name: unicode(name)?, project: unicode(project)? }
            }
            Edit::NeverMask { tag } => Self::NeverMask { tag },
        })
    }
}

/// The presets and the profiles that exist.
#[napi(object, object_from_js = false)]
pub struct Catalog {
    pub presets: Vec<Preset>,
    #[napi(ts_type = "Array<Profile>")]
    pub profiles: Vec<&'static str>,
}

#[napi(object, object_from_js = false)]
pub struct Preset {
    pub name: &'static str,
    /// What a child can do with it.
    pub grants: &'static str,
    /// Whether the model's shell gets it unasked.
    #[napi(js_name = "by_default")]
    pub by_default: bool,
    /// Whether its patterns stop opaque values too.
    #[napi(js_name = "is_strict")]
    pub is_strict: bool,
    pub entries: Vec<PresetEntry>,
}

#[napi(object, object_from_js = false)]
pub struct PresetEntry {
    /// Names and patterns, separated by spaces.
    pub items: &'static str,
    pub reason: &'static str,
}

impl From<&presets::Preset> for Preset {
    fn from(preset: &presets::Preset) -> Self {
        let &presets::Preset { name, grants, by_default, is_strict, entries } = preset;
        let entries = entries.iter().map(|&(items, reason)| PresetEntry { items, reason });
        Self { name, grants, by_default, is_strict, entries: entries.collect() }
    }
}
