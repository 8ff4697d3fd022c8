//! The search for variable names in a project's files. It runs on the libuv thread pool.

use std::sync::{Arc, Mutex, PoisonError};

use napi_derive::napi;
use secrets::check::references;

use super::task::{Background, Later};

#[napi(object, object_from_js = false)]
pub struct Reference {
    pub name: String,
    /// A file that names the variable, relative to the project's root.
    pub path: String,
}

#[napi(object, object_from_js = false)]
pub struct ReferenceReport {
    pub references: Vec<Reference>,
    #[napi(js_name = "file_count")]
    pub file_count: u32,
    /// Whether the last walk of the project timed out.
    #[napi(js_name = "is_truncated")]
    pub is_truncated: bool,
}

#[napi]
pub struct ReferenceIndex(Arc<Mutex<references::ReferenceIndex>>);

#[napi]
impl ReferenceIndex {
    #[napi(constructor, catch_unwind)]
    pub fn new(root: String, names: Vec<String>) -> napi::Result<Self> {
        Ok(Self(Arc::new(Mutex::new(references::ReferenceIndex::new(root.into(), names)?))))
    }

    /// Updates the files at `paths`. With `ignored_directories`, it first walks the rest of the project.
    #[napi(catch_unwind, ts_return_type = "Promise<ReferenceReport>")]
    pub fn update(
        &self,
        paths: Vec<String>,
        ignored_directories: Option<Vec<String>>,
    ) -> Later<ReferenceReport> {
        let index = self.0.clone();
        Background::start(move || {
            let mut index = index.lock().unwrap_or_else(PoisonError::into_inner);
            if let Some(ignored_directories) = ignored_directories {
                index.update_all(&ignored_directories);
            }
            index.update_files(&paths);
            let references = index.references().into_iter();
            Ok(ReferenceReport {
                references: references
                    .map(|it| Reference { name: it.name, path: it.path })
                    .collect(),
                file_count: index.file_count() as u32,
                is_truncated: index.is_truncated,
            })
        })
    }
}
