//! The files of secrets, and the search for them.

use detect::syntax::dotenv;
use napi_derive::napi;
use secrets::files;

use super::string_enum;

string_enum!(FileKind mirrors files::FileKind { Env, Example, Other, Holder, Value });
string_enum!(Loader mirrors dotenv::Loader { Node, Dotenv, DotenvExpand, Vite, Bun, Python, Php, Compose, Shell });

/// A folder to search, and how deep.
#[cfg(not(target_family = "wasm"))]
#[napi(object)]
pub struct SearchRoot {
    pub folder: String,
    pub depth: u32,
}

#[cfg(not(target_family = "wasm"))]
#[napi(object)]
pub struct FoundFile {
    pub path: String,
    pub kind: FileKind,
}

#[cfg(not(target_family = "wasm"))]
#[napi(object)]
pub struct FoundFiles {
    /// The shallowest first.
    pub files: Vec<FoundFile>,
    /// Whether the search stopped at a limit.
    #[napi(js_name = "is_cut_short")]
    pub is_cut_short: bool,
    /// The directories that contain a `.git`.
    pub repositories: Vec<String>,
    /// Changes when a configuration file is added or removed, or a `.gitignore` is modified. The
    /// WebAssembly build omits this.
    #[napi(js_name = "config_fingerprint")]
    pub config_fingerprint: Option<u32>,
}

#[cfg(not(target_family = "wasm"))]
impl From<files::FoundFiles> for FoundFiles {
    fn from(found: files::FoundFiles) -> Self {
        let files =
            found.files.into_iter().map(|(path, kind)| FoundFile { path, kind: kind.into() });
        Self {
            files: files.collect(),
            is_cut_short: found.is_cut_short,
            repositories: found.repositories,
            config_fingerprint: Some(found.config_fingerprint),
        }
    }
}

/// A line of `.env`, with what each loader makes of its value.
#[napi(object)]
pub struct Setting {
    pub name: String,
    pub readings: Vec<String>,
}
