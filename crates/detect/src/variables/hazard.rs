//! Variables that hold no secret, but should not reach a child by accident.

use std::sync::LazyLock;

use crate::Span;
use crate::names::case::Case;
use crate::names::name_set::NameSet;
use crate::whole_if;

#[rustfmt::skip]
const LOADERS: &[&str] = &[
    // The dynamic linker, and libraries that take plug-ins.
    "LD_*", "DYLD_*", "NIX_LD*", "GCONV_PATH", "OPENSSL_CONF", "OPENSSL_ENGINES", "OPENSSL_MODULES",
    "GTK_MODULES", "GTK_PATH", "GIO_EXTRA_MODULES", "QT_PLUGIN_PATH",
    // Shells.
    "BASH_ENV", "BASH_FUNC_*", "BASHOPTS", "SHELLOPTS", "ENV", "PROMPT_COMMAND", "PS4", "ZDOTDIR", "FPATH",
    // Node and its package managers.
    "*NODE_OPTIONS", "*NODE-OPTIONS", "NODE_PATH", "NODE_REPL_EXTERNAL_MODULE", "BUN_OPTIONS",
    "*_SCRIPT_SHELL", "*_ONLOAD_SCRIPT", "*_PNPMFILE", "YARN_YARN_PATH", "YARN_PLUGINS",
    // Other languages.
    "PYTHONSTARTUP", "PYTHONPATH", "PYTHONHOME", "PYTHONUSERBASE", "PYTHONBREAKPOINT", "PYTHONINSPECT",
    "PYTHONWARNINGS", "PERL5OPT", "PERL5LIB", "PERL5DB", "PERLLIB", "RUBYOPT", "RUBYLIB",
    "LUA_INIT*", "LUA_PATH*", "LUA_CPATH*", "PHPRC", "PHP_INI_SCAN_DIR",
    "JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS", "CLASSPATH",
    "DOTNET_STARTUP_HOOKS", "CORECLR_PROFILER*", "COR_PROFILER*",
    "*RUSTC_WRAPPER", "*RUSTC_WORKSPACE_WRAPPER", "CARGO_TARGET_*_RUNNER",
    // Programs that git and others run.
    "GIT_SSH", "GIT_SSH_COMMAND", "GIT_PROXY_COMMAND", "GIT_EXTERNAL_DIFF", "GIT_EXEC_PATH",
    "GIT_TEMPLATE_DIR", "GIT_*EDITOR", "GIT_PAGER", "*ASKPASS", "LESSOPEN", "LESSCLOSE", "VIMINIT",
];

static LOADER: LazyLock<NameSet<()>> =
    LazyLock::new(|| NameSet::of(Case::Ignored, LOADERS.iter().map(|&item| (item, ()))));

pub fn loads_code(name: &str, _: &str) -> Vec<Span> {
    whole_if(LOADER.find(name).is_some(), name)
}

pub fn shell_function(_: &str, value: &str) -> Vec<Span> {
    whole_if(value.starts_with("() {"), value)
}

#[cfg(test)]
mod tests {
    use crate::testing::check_guard;

    #[test]
    fn loads_code() {
        let stops = &["«LD_PRELOAD»=x", "«npm_config_node_options»=x", "«CARGO_TARGET_X_RUNNER»=x"];
        let passes = &["LDFLAGS=x", "NODE_ENV=x", "CARGO_TARGET_DIR=x"];
        check_guard(super::loads_code, stops, passes);
    }

    #[test]
    fn shell_function() {
        let stops = &["A=«() { :; }»"];
        let passes = &["A=f() { :; }"];
        check_guard(super::shell_function, stops, passes);
    }
}
