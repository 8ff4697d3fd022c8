//! What kind of file a name or a first few bytes show, and the search for files of secrets.

use napi_derive::napi;
use secrets::{archive, config_files, entries, files};

#[cfg(not(target_family = "wasm"))]
use super::task::{Background, Later};
use super::types::files::{FileKind, Setting};
#[cfg(not(target_family = "wasm"))]
use super::types::files::{FoundFiles, SearchRoot};

#[napi(catch_unwind, js_name = "file_kind")]
pub fn file_kind(path: String) -> Option<FileKind> {
    files::kind_of(path.as_ref()).map(Into::into)
}

#[napi(catch_unwind, js_name = "is_skipped_folder")]
pub fn is_skipped_folder(name: String) -> bool {
    files::SKIPPED_FOLDERS.contains(&&*name)
}

#[napi(catch_unwind, js_name = "is_config_file")]
pub fn is_config_file(file_name: String) -> bool {
    config_files::is_config_file(&file_name)
}

#[napi(catch_unwind, js_name = "is_config_example")]
pub fn is_config_example(file_name: String) -> bool {
    config_files::is_config_example(&file_name)
}

#[napi(catch_unwind, js_name = "is_generated_directory")]
pub fn is_generated_directory(name: String, is_ignored: bool) -> bool {
    config_files::is_generated_directory(&name, is_ignored)
}

/// The kind of archive that starts with these bytes.
#[napi(catch_unwind, js_name = "archive_of")]
pub fn archive_of(head: &[u8]) -> Option<&'static str> {
    archive::archive_of(head).map(<&str>::from)
}

#[cfg(not(target_family = "wasm"))]
#[napi(catch_unwind, js_name = "find_files")]
pub fn find_files(roots: Vec<SearchRoot>, max_entries: u32) -> FoundFiles {
    let roots = Vec::from_iter(roots.into_iter().map(|root| (root.folder, root.depth)));
    files::find(&roots, max_entries as usize).into()
}

/// The same, on one of the host's worker threads.
#[cfg(not(target_family = "wasm"))]
#[napi(catch_unwind, js_name = "find_files_later", ts_return_type = "Promise<FoundFiles>")]
pub fn find_files_later(roots: Vec<SearchRoot>, max_entries: u32) -> Later<FoundFiles> {
    Background::start(move || Ok(find_files(roots, max_entries)))
}

#[napi(catch_unwind, js_name = "env_file_settings")]
pub fn env_file_settings(text: String) -> Vec<Setting> {
    entries::settings(&text).map(|(name, readings)| Setting { name, readings }).collect()
}

/// Whether a file of secrets has a name that projects also give to their example.
#[napi(catch_unwind, js_name = "may_be_example")]
pub fn may_be_example(path: String) -> bool {
    files::may_be_example(path.as_ref())
}
