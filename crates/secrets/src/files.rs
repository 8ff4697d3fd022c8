//! Which of a project's files hold secrets, and the search for them.

use std::hash::BuildHasher;
use std::path::Path;
use std::time::{Duration, Instant};

use detect::context::is_credential_name;
use detect::names::words::has_word;
use rustc_hash::FxBuildHasher;
use walkdir::{DirEntry, WalkDir};

use crate::config_files::is_config_file;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FileKind {
    /// `.env` and its like: the place for a project's secrets.
    Env,
    /// `.env.example` and its like, whose values are public.
    Example,
    /// Another file of names and secrets, which people may share.
    Other,
    /// One that may hold a private key or a token, or only a certificate or settings.
    Holder,
    /// One whose name is a credential's, such as `db_password.txt`, and may hold only its value.
    Value,
}

/// Folders that hold other people's files, or built ones.
#[rustfmt::skip]
pub const SKIPPED_FOLDERS: &[&str] = &[
    ".cache", ".git", ".gradle", ".hg", ".next", ".terraform", ".tox", ".venv", "__pycache__",
    "node_modules", "site-packages", "target", "vendor", "venv",
];

const MAX_TIME: Duration = Duration::from_secs(5);

// The one list of the files of secrets: for learning, for `--in-place` and for `check`.
const ENV_STARTS: &[&str] = &[".env", ".envrc", ".dev.vars", ".flaskenv", ".secrets"];
const EXAMPLE_WORDS: &[&str] = &["example", "sample", "template", ".dist"];
const EXAMPLE_NAMES: &[&str] = &["envexample", "envsample", "envtemplate"];
/// A file with such a word may as well hold real secrets, as `.env.demo` does for a demo's server.
const DOUBTFUL_EXAMPLE_WORDS: &[&str] = &["DEFAULT", "DEMO", "TMPL", "TPL"];
/// Code, documents and ciphertext, whatever the rest of the name says.
#[rustfmt::skip]
const OTHER_ENDINGS: &[&str] = &[
    ".age", ".asc", ".baseline", ".cjs", ".cts", ".enc", ".gpg", ".js", ".md", ".mjs", ".mts", ".pub",
    ".py", ".rs", ".swp", ".ts", ".vault",
];
const OTHER_NAMES: &[&str] = &[".mcp.json", "cypress.env.json", "master.key"];
#[rustfmt::skip]
const HOLDER_NAMES: &[&str] = &[
    ".git-credentials", ".my.cnf", ".netrc", ".npmrc", ".pgpass", ".pypirc", ".yarnrc.yml", "_netrc",
    "credentials", "credentials.json", "kubeconfig", "secrets.toml", "secrets.yaml", "secrets.yml",
];
const HOLDER_STARTS: &[&str] = &["id_dsa", "id_ecdsa", "id_ed25519", "id_rsa"];
const HOLDER_ENDINGS: &[&str] = &[".key", ".p8", ".pem", ".tfvars", ".tfvars.json"];
/// In the name of a JSON file, without its punctuation.
const HOLDER_WORDS: &[&str] = &["clientsecret", "firebaseadminsdk", "serviceaccount"];

pub fn kind_of(path: &Path) -> Option<FileKind> {
    let name = path.file_name()?.to_str()?;
    if ends_in(name, OTHER_ENDINGS) {
        return None;
    }
    if is_other_file_of_secrets(path, name) {
        return Some(FileKind::Other);
    }
    if is_env_name(name) {
        let is_example = mentions(name, EXAMPLE_WORDS);
        return Some(if is_example { FileKind::Example } else { FileKind::Env });
    }
    if is_holder_name(name) {
        return (!mentions(name, EXAMPLE_WORDS)).then_some(FileKind::Holder);
    }
    let stem = name.strip_suffix(".txt").unwrap_or(name).trim_start_matches('.');
    let is_value = !stem.contains('.') && (is_in(path, "secrets") || is_credential_name(stem));
    is_value.then_some(FileKind::Value)
}

fn is_other_file_of_secrets(path: &Path, name: &str) -> bool {
    OTHER_NAMES.contains(&name)
        || (matches!(name, "mcp.json" | "mcp-adapter.json") && is_in(path, ".pi"))
        || (name.ends_with(".key") && is_in(path, "credentials"))
}

fn is_env_name(name: &str) -> bool {
    let starts_with = |start: &&str| {
        name.strip_prefix(start)
            .is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '-', '_', '~']))
    };
    let is_named_so = ENV_STARTS.iter().any(starts_with)
        || name.ends_with(".env")
        || name.contains(".env.")
        || EXAMPLE_NAMES.contains(&&*name.replace(['.', '-', '_'], ""));
    is_named_so && !name.ends_with(".json")
}

fn is_holder_name(name: &str) -> bool {
    HOLDER_NAMES.contains(&name)
        || HOLDER_STARTS.iter().any(|start| name.starts_with(start))
        || ends_in(name, HOLDER_ENDINGS)
        || (name.ends_with(".json") && mentions(name, HOLDER_WORDS))
}

fn ends_in(name: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| name.ends_with(ending))
}

/// Case, dashes and underscores do not matter.
fn mentions(name: &str, words: &[&str]) -> bool {
    let plain = name.to_lowercase().replace(['-', '_'], "");
    words.iter().any(|word| plain.contains(word))
}

fn is_in(path: &Path, folder: &str) -> bool {
    path.parent().is_some_and(|parent| parent.ends_with(folder))
}

/// Whether a file of secrets counts as an example too, for the values that have been pushed.
pub fn may_be_example(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    kind_of(path) == Some(FileKind::Env) && has_word(name, DOUBTFUL_EXAMPLE_WORDS)
}

#[derive(Default)]
pub struct FoundFiles {
    /// The shallowest first.
    pub files: Vec<(String, FileKind)>,
    /// Whether the search stopped at a limit.
    pub is_cut_short: bool,
    /// The directories that contain a `.git`.
    pub repositories: Vec<String>,
    /// Changes when a configuration file is added or removed, or a `.gitignore` is modified.
    pub config_fingerprint: u32,
}

/// Searches each folder to its depth, within the limits. It follows no link to a folder, and skips a
/// folder that cannot be listed: no tool can list it either.
pub fn find(places: &[(String, u32)], max_entries: usize) -> FoundFiles {
    let mut found = FoundFiles::default();
    for (root, depth) in places {
        let started = Instant::now();
        let mut files = Vec::new();
        let walk = WalkDir::new(root).max_depth(*depth as usize).into_iter();
        let walk = walk.filter_entry(|entry| {
            if entry.file_name() == ".git" {
                found
                    .repositories
                    .extend(entry.path().parent().and_then(Path::to_str).map(String::from));
            }
            is_searched(entry)
        });
        for (count, entry) in walk.flatten().enumerate() {
            if count >= max_entries || started.elapsed() > MAX_TIME {
                found.is_cut_short = true;
                break;
            }
            found.config_fingerprint =
                found.config_fingerprint.wrapping_add(hash_config_file(&entry));
            if !entry.file_type().is_dir()
                && let Some(kind) = kind_of(entry.path())
                && let Some(path) = entry.path().to_str()
            {
                files.push((path.to_owned(), kind));
            }
        }
        files.sort_by_cached_key(|(path, _)| (Path::new(path).iter().count(), path.clone()));
        found.files.extend(files);
    }
    found
}

/// Returns 0 for an entry that is not a configuration file. A `.gitignore` counts as one.
fn hash_config_file(entry: &DirEntry) -> u32 {
    let Some(name) = entry.file_name().to_str().filter(|name| is_config_file(name)) else {
        return 0;
    };
    let modified = (name == ".gitignore").then(|| entry.metadata().ok()?.modified().ok());
    FxBuildHasher.hash_one((entry.path().as_os_str(), modified)) as u32
}

fn is_searched(entry: &DirEntry) -> bool {
    entry.depth() == 0 || !SKIPPED_FOLDERS.iter().any(|name| entry.file_name() == *name)
}
