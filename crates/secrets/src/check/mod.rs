//! Where the user's secrets are: in files, in folders, and in git's objects.

mod archives;
pub mod contents;
pub mod git;
mod parallel;
mod raw;
pub mod references;
mod utf16;

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};

use bstr::ByteSlice;
use walkdir::WalkDir;

use self::contents::Reader;
use self::parallel::process_in_parallel;
use crate::mask::finder::{Finder, Found};

/// A file, and the names that lead to something inside it.
#[derive(Clone, Debug, Default, Eq, Ord, PartialEq, PartialOrd)]
pub struct EntryPath {
    pub path: String,
    pub inside: Vec<String>,
}

#[derive(Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Finding {
    pub place: EntryPath,
    /// It is 0 for a secret in the file's name, or between the entries of an archive.
    pub line: u64,
    pub found: Found,
    /// Whether a comment on its line says that the value is no secret.
    pub is_exempt: bool,
}

#[derive(Debug, Eq, Ord, PartialEq, PartialOrd)]
pub struct Skipped {
    pub place: EntryPath,
    pub cause: String,
    /// Whether it has content that was not read, so that the result is not clean.
    pub is_unchecked: bool,
}

#[derive(Debug, Default)]
pub struct Report {
    pub findings: Vec<Finding>,
    pub skipped: Vec<Skipped>,
}

pub struct Check {
    pub finder: Finder,
    /// How many files have been read so far.
    pub files: AtomicU64,
    pub is_stopped: AtomicBool,
}

impl Check {
    pub fn new(finder: Finder) -> Self {
        Self { finder, files: AtomicU64::new(0), is_stopped: AtomicBool::new(false) }
    }

    /// Reads files and whole folders. It follows a link to a file, and none to a folder.
    pub fn paths(&self, paths: &[String]) -> Report {
        self.on_all_cores(paths.iter().flat_map(WalkDir::new), |reader, entry| match entry {
            Ok(entry) if entry.file_type().is_dir() => {}
            Ok(entry) => reader.file(&entry.path().to_string_lossy(), |reader| {
                if entry.file_type().is_file() || entry.path().is_file() {
                    return reader.read(File::open(entry.path())?);
                }
                reader.skip("it is a link to no file, a pipe or a device", false);
                Ok(())
            }),
            Err(error) => {
                let path = error.path().unwrap_or(Path::new("")).to_string_lossy().into_owned();
                let cause = error.into_io_error().unwrap_or(ErrorKind::Other.into());
                reader.file(&path, |_| Err(cause));
            }
        })
    }

    /// Reads what git has listed with `-z`, as git would commit it: of a link, only its own text.
    pub fn listed(&self, root: &Path, list: &[u8]) -> Report {
        let names = list.split(|&byte| byte == 0).filter(|name| !name.is_empty());
        self.on_all_cores(names, |reader, name| {
            let path = root.join(name.to_path_lossy());
            let kind = fs::symlink_metadata(&path).map(|found| found.file_type());
            let error = kind.as_ref().err().map(io::Error::kind);
            if matches!(error, Some(ErrorKind::NotFound | ErrorKind::NotADirectory)) {
                return;
            }
            reader.file(&String::from_utf8_lossy(name), |reader| match kind? {
                kind if kind.is_file() => reader.read(File::open(&path)?),
                kind if kind.is_symlink() => {
                    reader.read_stream(&mut fs::read_link(&path)?.as_os_str().as_encoded_bytes())
                }
                // Its own files are listed apart, if it is a submodule.
                kind if kind.is_dir() => Ok(()),
                _ => {
                    reader.skip("it is a pipe or a device", false);
                    Ok(())
                }
            });
        })
    }

    fn on_all_cores<T>(
        &self,
        items: impl Iterator<Item = T> + Send,
        read: impl Fn(&mut Reader, T) + Sync,
    ) -> Report {
        let items = items.take_while(|_| self.go_on().is_ok());
        let parts = process_in_parallel(items, |items| {
            let mut reader = Reader::new(self);
            items.for_each(|item| read(&mut reader, item));
            reader.report
        });
        let mut report = Report::default();
        for part in parts {
            report.findings.extend(part.findings);
            report.skipped.extend(part.skipped);
        }
        report.findings.sort();
        report.skipped.sort();
        report
    }

    pub fn go_on(&self) -> io::Result<()> {
        if self.is_stopped.load(Relaxed) { Err(io::Error::other("it was stopped")) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests;
