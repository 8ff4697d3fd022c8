//! An incremental index of the environment variables that a project's files refer to by name.

mod file_filter;
mod matcher;
#[cfg(test)]
mod tests;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use rustc_hash::{FxHashMap, FxHashSet};
use walkdir::WalkDir;

use self::file_filter::{is_excluded_directory, is_excluded_file};
use self::matcher::NameMatcher;
use super::parallel::process_in_parallel;

/// A larger file is data or a build output, and is not read.
const MAX_FILE_BYTES: u64 = 2 << 20;
/// An update returns a partial result after this long. The next one reuses the files that were read.
const TIMEOUT: Duration = Duration::from_secs(5);

/// A variable, and the least deeply nested file that names it.
#[derive(Debug, PartialEq)]
pub struct Reference {
    pub name: String,
    /// Relative to the project's root.
    pub path: String,
}

/// A file's size and modification time.
type Fingerprint = (u64, Option<SystemTime>);

#[derive(Clone)]
struct IndexedFile {
    fingerprint: Fingerprint,
    /// Indexes into `NameMatcher::names`.
    name_indexes: Vec<usize>,
}

pub struct ReferenceIndex {
    root: PathBuf,
    matcher: NameMatcher,
    /// The keys start with `root`.
    files: FxHashMap<PathBuf, IndexedFile>,
    /// Whether the last `update_all` reached `TIMEOUT`.
    pub is_truncated: bool,
}

impl ReferenceIndex {
    pub fn new(root: PathBuf, names: Vec<String>) -> io::Result<Self> {
        let matcher = NameMatcher::new(names)?;
        Ok(Self { root, matcher, files: FxHashMap::default(), is_truncated: false })
    }

    /// Walks the project, and reads each file whose fingerprint has changed. Symbolic links to
    /// directories are not followed. `ignored_directories` are relative to the root.
    pub fn update_all(&mut self, ignored_directories: &[String]) {
        let ignored = FxHashSet::from_iter(ignored_directories.iter().map(|it| self.root.join(it)));
        let deadline = Instant::now() + TIMEOUT;
        let paths = WalkDir::new(&self.root)
            .min_depth(1)
            .into_iter()
            .filter_entry(|entry| {
                !entry.file_type().is_dir()
                    || !(is_excluded_directory(entry.file_name()) || ignored.contains(entry.path()))
            })
            .flatten()
            .take_while(|_| Instant::now() < deadline)
            .filter(|entry| !entry.file_type().is_dir())
            .map(walkdir::DirEntry::into_path);
        let indexed = process_in_parallel(paths, |paths| {
            Vec::from_iter(paths.filter_map(|path| self.index_file(&path).map(|file| (path, file))))
        });
        self.files = indexed.into_iter().flatten().collect();
        self.is_truncated = Instant::now() >= deadline;
    }

    /// Updates only the files at `paths`, even in an ignored directory. A path that is outside the
    /// root, or in an excluded directory, is skipped.
    pub fn update_files(&mut self, paths: &[String]) {
        for path in paths.iter().map(Path::new) {
            let directory = path.strip_prefix(&self.root).ok().and_then(Path::parent);
            if directory.is_none_or(|directory| directory.iter().any(is_excluded_directory)) {
                continue;
            }
            match self.index_file(path) {
                Some(file) => self.files.insert(path.into(), file),
                None => self.files.remove(path),
            };
        }
    }

    pub fn file_count(&self) -> usize {
        self.files.len()
    }

    /// One reference for each name that occurs, in the order of the names.
    pub fn references(&self) -> Vec<Reference> {
        let mut paths_by_name = vec![Vec::new(); self.matcher.names.len()];
        for (path, file) in &self.files {
            for &name_index in &file.name_indexes {
                if let Some(paths) = paths_by_name.get_mut(name_index) {
                    paths.push(path);
                }
            }
        }
        let to_reference = |(name, paths): (&String, Vec<&PathBuf>)| {
            let path = paths.into_iter().min_by_key(|path| (path.iter().count(), *path))?;
            let path = path.strip_prefix(&self.root).ok()?.to_string_lossy().into_owned();
            Some(Reference { name: name.clone(), path })
        };
        self.matcher.names.iter().zip(paths_by_name).filter_map(to_reference).collect()
    }

    /// Returns `None` for a file that is excluded, too large, unreadable or not a regular file.
    fn index_file(&self, path: &Path) -> Option<IndexedFile> {
        if is_excluded_file(path) {
            return None;
        }
        // Opening a named pipe would block, or consume input that is meant for another reader.
        let metadata = fs::metadata(path).ok().filter(fs::Metadata::is_file)?;
        let fingerprint = (metadata.len(), metadata.modified().ok());
        if let Some(file) = self.files.get(path).filter(|file| file.fingerprint == fingerprint) {
            return Some(file.clone());
        }
        if metadata.len() > MAX_FILE_BYTES {
            return None;
        }
        let mut contents = Vec::with_capacity(metadata.len() as usize);
        File::open(path).ok()?.take(metadata.len()).read_to_end(&mut contents).ok()?;
        Some(IndexedFile { fingerprint, name_indexes: self.matcher.find_names(path, &contents) })
    }
}
