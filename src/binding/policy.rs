//! What is built on the two functions: explaining, hiding, the policy file, and what exists.

use std::path::{Path, PathBuf};

use napi::bindgen_prelude::Function;
use napi::{Env, JsString};
use napi_derive::napi;
use strum::VariantNames;

use super::error::Result;
use super::source::{Ask, JsSource};
use super::text::{self, JsText};
use super::types::each;
use super::types::explanation::{Explanation, Hidden};
use super::types::policy::{Catalog, Edit, GivenLists, Options, ResolvedPolicy};
use crate::error::Error;
use crate::policy::presets::PRESETS;
use crate::policy::{Profile, edit, file, resolve};
use crate::source::{Platform, Reader};
use crate::{explain, hide};

#[napi(object, object_to_js = false)]
pub struct ExplainRequest<'env> {
    pub options: Options,
    #[napi(js_name = "explicit_names")]
    pub explicit_names: Vec<JsText>,
    #[napi(js_name = "explicit_values")]
    pub explicit_values: Vec<JsString<'env>>,
    /// The lists of a policy that the caller gave as options, where they do nothing.
    pub misplaced: Vec<String>,
    /// More variables, whose values are typed or fetched.
    #[napi(js_name = "handed_over")]
    pub handed_over: Vec<String>,
}

#[napi(catch_unwind)]
pub fn explain(env: Env, ask: Ask, request: ExplainRequest) -> Result<Explanation> {
    let mut options = crate::Options::try_from(request.options)?;
    options.handed_over.extend(request.handed_over);
    let source = JsSource::new(&env, ask).read_ahead()?;
    let reader = Reader::new(&source, options.platform.case())?;
    let mut explicit_env = Vec::new();
    for (name, value) in request.explicit_names.into_iter().zip(request.explicit_values) {
        let value = text::slot_from_js(value).map_err(Error::from)?;
        explicit_env.push((String::from(name).into(), value));
    }

    let mut explanation = explain::explain(&reader, &options, explicit_env, &request.misplaced)?;
    explanation.variables.sort_by_cached_key(|variable| text::units(&variable.name));
    explanation.secrets.sort_by_cached_key(|name| text::units(name));
    explanation.opaque.sort_by_cached_key(|name| text::units(name));
    Ok(explanation.into())
}

/// What stands in for a key.
#[napi]
pub const STAND_IN: &str = detect::variables::no_secret::STAND_IN;

#[napi(catch_unwind)]
pub fn hidden(env: Env, ask: Ask, options: Options, includes_shell: bool) -> Result<Vec<Hidden>> {
    let options = crate::Options::try_from(options)?;
    let source = JsSource::new(&env, ask).read_ahead()?;
    let reader = Reader::new(&source, options.platform.case())?;
    Ok(each(hide::hidden(&reader, options, includes_shell)?))
}

#[napi(catch_unwind, js_name = "could_be_value")]
pub fn could_be_value(word: String) -> bool {
    detect::variables::could_be_value(&word)
}

/// The text in a policy file's bytes. `path` is for an error's message.
#[napi(catch_unwind, js_name = "decode_policy")]
pub fn decode_policy(path: String, bytes: &[u8]) -> Result<String> {
    Ok(file::decode(bytes.into()).map_err(|error| error.within(&path))?)
}

#[napi(object, object_to_js = false)]
pub struct ResolveRequest {
    pub path: String,
    pub text: String,
    #[napi(ts_type = "string | undefined")]
    pub profile: Option<String>,
    pub cwd: String,
    /// See `WorkingDirectory` in `src/policy/resolve.rs`.
    #[napi(js_name = "main_worktree_path", ts_type = "string | undefined")]
    pub main_worktree_path: Option<String>,
    pub flags: GivenLists,
    pub platform: String,
}

/// `real_path` follows the links in a path, if that exists.
#[napi(catch_unwind, js_name = "resolve_policy")]
pub fn resolve_policy(
    request: ResolveRequest,
    real_path: Function<String, Option<String>>,
) -> Result<ResolvedPolicy> {
    let profile = request.profile.as_deref().map(resolve::profile_named).transpose()?;
    let file = file::parse(&request.text).map_err(|error| error.within(&request.path))?;
    let flags = request.flags.try_into()?;
    let platform = Platform::named(&request.platform);
    let cwd = resolve::WorkingDirectory {
        path: Path::new(&request.cwd),
        main_worktree_path: request.main_worktree_path.as_deref().map(Path::new),
    };
    let resolved = resolve::resolve(file, profile, cwd, &from_host(&real_path), flags, platform)?;
    Ok(resolved.into())
}

#[napi(object, object_to_js = false)]
pub struct EditRequest {
    pub path: String,
    pub edit: Edit,
    pub platform: String,
}

/// Changes the file, and gives its new text.
#[cfg(not(target_family = "wasm"))]
#[napi(catch_unwind, js_name = "edit_policy")]
pub fn edit_policy(request: EditRequest) -> Result<String> {
    let case = Platform::named(&request.platform).case();
    let text = edit::apply(request.path.as_ref(), &request.edit.try_into()?, case);
    Ok(text.map_err(|error| error.within(&request.path))?)
}

/// The same for `npm/wasm-files.js`, which reads and writes the file itself.
#[napi(catch_unwind, js_name = "edited_policy")]
pub fn edited_policy(
    request: EditRequest,
    old_text: String,
    real_path: Function<String, Option<String>>,
) -> Result<String> {
    let case = Platform::named(&request.platform).case();
    let text = edit::edited(&old_text, &request.edit.try_into()?, case, &from_host(&real_path));
    Ok(text.map_err(|error| error.within(&request.path))?)
}

fn from_host(real_path: &Function<String, Option<String>>) -> impl Fn(&Path) -> Option<PathBuf> {
    |path| {
        let real = real_path.call(path.to_str()?.into()).ok()?;
        real.map(PathBuf::from)
    }
}

#[napi(catch_unwind)]
pub fn catalog() -> Catalog {
    Catalog { presets: each(&PRESETS), profiles: Profile::VARIANTS.to_vec() }
}
