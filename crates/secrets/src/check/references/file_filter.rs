//! Files that can name a variable although no local command reads it because of them.

use std::ffi::OsStr;
use std::path::Path;

use crate::files::SKIPPED_FOLDERS;

#[rustfmt::skip]
const CI_DIRECTORIES: &[&str] = &[
    ".buildkite", ".circleci", ".forgejo", ".gitea", ".github", ".gitlab", ".woodpecker",
];
#[rustfmt::skip]
const CI_FILE_STEMS: &[&str] = &[
    ".appveyor", ".cirrus", ".drone", ".gitlab-ci", ".travis", ".woodpecker", "Jenkinsfile",
    "appveyor", "azure-pipelines", "bitbucket-pipelines", "buildspec", "cloudbuild",
];

/// An agent's configuration names the variables of MCP servers, which get them without a grant.
const AGENT_DIRECTORIES: &[&str] = &[".claude", ".cursor", ".pi"];
const AGENT_FILE_STEMS: &[&str] = &[".mcp", "mcp"];

#[rustfmt::skip]
const DOCUMENT_EXTENSIONS: &[&str] = &[
    "adoc", "log", "markdown", "md", "mdc", "mdx", "org", "rst", "txt",
];
const DOCUMENT_NAMES: &[&str] = &["CHANGELOG", "CHANGES", "INSTALL", "NEWS", "README"];
/// pip and CMake expand variables in a `.txt` file that has one of these words in its path.
const BUILD_FILE_WORDS: &[&str] = &["CMakeLists", "constraints", "requirements"];

pub(super) fn is_excluded_directory(name: &OsStr) -> bool {
    [SKIPPED_FOLDERS, CI_DIRECTORIES, AGENT_DIRECTORIES].iter().any(|list| is_listed(name, list))
}

pub(super) fn is_excluded_file(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default();
    match path.extension().unwrap_or_default().to_ascii_lowercase().to_str().unwrap_or_default() {
        "" => is_listed(stem, DOCUMENT_NAMES) || is_listed(stem, CI_FILE_STEMS),
        "yaml" | "yml" => is_listed(stem, CI_FILE_STEMS),
        "json" => is_listed(stem, AGENT_FILE_STEMS),
        "txt" if is_build_file(path) => false,
        extension => DOCUMENT_EXTENSIONS.contains(&extension),
    }
}

/// Checks the file's name and its directory's, as in `requirements/dev.txt`.
fn is_build_file(path: &Path) -> bool {
    let mut names = path.iter().rev().take(2).filter_map(OsStr::to_str);
    names.any(|name| BUILD_FILE_WORDS.iter().any(|word| name.contains(word)))
}

fn is_listed(name: &OsStr, list: &[&str]) -> bool {
    list.iter().any(|item| name == *item)
}
