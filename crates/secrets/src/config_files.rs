//! Which of the files that git ignores are configuration, as opposed to build output or caches.

use detect::names::words::has_word;

use crate::files::SKIPPED_FOLDERS;

#[rustfmt::skip]
const CONFIG_EXTENSIONS: &[&str] = &[
    "cfg", "cnf", "conf", "config", "edn", "hcl", "ini", "json", "json5", "jsonc", "local", "neon", "plist",
    "properties", "toml", "xcconfig", "yaml", "yml",
];
/// A file with one of these extensions is configuration only if its name has one of `CONFIG_WORDS`.
#[rustfmt::skip]
const CODE_EXTENSIONS: &[&str] = &[
    "cjs", "dart", "exs", "h", "js", "lua", "mjs", "php", "ps1", "py", "r", "rb", "sh", "swift", "ts",
    "txt", "xml",
];
#[rustfmt::skip]
const CONFIG_WORDS: &[&str] = &[
    "CONF", "CONFIG", "CONFIGURATION", "CREDENTIAL", "ENV", "ENVIRONMENT", "KEY", "LOCAL", "SECRET",
    "SETTING",
];
/// The name of a generated file or directory contains one of these words.
#[rustfmt::skip]
const GENERATED_WORDS: &[&str] = &[
    "ARTIFACT", "CACHE", "CASSETTE", "COVERAGE", "DIST", "DUMP", "FIXTURE", "GENERATED", "HISTORY",
    "LOCK", "LOG", "MANIFEST", "OUT", "OUTPUT", "RECORDING", "REPORT", "RESPONSE", "RESULT", "SNAPSHOT",
    "STAT", "TRACE",
];
/// The name of a generated directory may also contain one of these.
const GENERATED_DIRECTORY_WORDS: &[&str] = &["BUILD", "OBJ", "TEMP", "TMP"];
/// These mark a generated directory only if git ignores all of it. Otherwise it holds source code.
#[rustfmt::skip]
const IGNORED_DIRECTORY_WORDS: &[&str] = &[
    "ANGULAR", "ASTRO", "BIN", "COMPONENT", "DEBUG", "DEP", "DERIVED", "LIB", "NUXT", "POD", "PUBLIC",
    "RELEASE", "SERVERLESS", "SESSION", "SITE", "SVELTE", "TURBO", "WORKTREE",
];
const EXAMPLE_WORDS: &[&str] = &["DEFAULT", "DIST", "EXAMPLE", "SAMPLE", "TEMPLATE"];

/// Whether `file_name` is that of a configuration file, such as `mise.local.toml` or `.Renviron`.
pub fn is_config_file(file_name: &str) -> bool {
    let (stem, extension) = file_name.rsplit_once('.').unwrap_or((file_name, ""));
    let is_listed = |list: &[&str]| list.iter().any(|item| item.eq_ignore_ascii_case(extension));
    let is_dotfile = stem.is_empty();
    let has_config_name = is_dotfile
        || is_listed(CONFIG_EXTENSIONS)
        || (is_listed(CODE_EXTENSIONS) && has_word(stem, CONFIG_WORDS));
    has_config_name && !has_word(file_name, GENERATED_WORDS) && file_name != ".DS_Store"
}

/// Whether `file_name` is that of a sample, such as `config.example.yml` or `parameters.yml.dist`.
pub fn is_config_example(file_name: &str) -> bool {
    has_word(file_name, EXAMPLE_WORDS)
}

/// Whether a directory with this name holds build output, a cache or dependencies.
pub fn is_generated_directory(name: &str, is_ignored: bool) -> bool {
    SKIPPED_FOLDERS.contains(&name)
        || has_word(name, GENERATED_WORDS)
        || has_word(name, GENERATED_DIRECTORY_WORDS)
        || (is_ignored && has_word(name, IGNORED_DIRECTORY_WORDS))
}
