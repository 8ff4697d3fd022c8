//! What a profile means: the options that the command line and the Pi extension use for it.

use std::path::Path;

use detect::variables::quoted;
use strum::VariantNames;

use super::file::{Folder, PolicyFile, RealPath};
use super::json::Object;
use super::preset_set::PresetNames;
use super::rules::check_limits;
use super::{Layer, Policy, Profile};
use crate::error::{Code, Result};
use crate::source::Platform;
use crate::verdict::Origin;

/// Without it, `bash -c` on Node's pipes reads `.bashrc`, and exports any key that is there.
const SHELL_LEVEL: &str = "SHLVL";

/// Pi sets these for every command of its shell.
const MARKERS: [&str; 2] = ["AI_AGENT", "PI_CODING_AGENT"];

pub struct Resolved {
    pub profile: Option<Profile>,
    pub options: EnvOptions,
    /// The file's top-level lists, joined with the profile's.
    pub policy: Policy,
    pub file: PolicyFile,
}

/// The directory whose `projects` entries apply.
pub struct WorkingDirectory<'a> {
    pub path: &'a Path,
    /// If `path` is in a linked git worktree, the real path that corresponds to it in the main
    /// worktree. That path need not exist.
    pub main_worktree_path: Option<&'a Path>,
}

/// For `create_child_process_env`.
pub struct EnvOptions {
    pub profile: Option<Profile>,
    pub allowlist_variable: Option<&'static str>,
    pub layers: Vec<Layer>,
    pub stand_ins: bool,
}

/// Case and spaces do not matter.
pub fn profile_named(name: &str) -> Result<Profile> {
    name.trim().to_ascii_lowercase().parse().map_err(|_| {
        let names = Profile::VARIANTS.join(", ");
        Code::UnknownProfile
            .because(format!("unknown profile {}, expected one of {names}", quoted(name)))
    })
}

pub fn resolve(
    file: PolicyFile,
    profile: Option<Profile>,
    cwd: WorkingDirectory,
    real_path: RealPath,
    flags: Policy,
    platform: Platform,
) -> Result<Resolved> {
    let is_shell = profile == Some(Profile::Bash);
    let own = file.profiles.0.iter().find(|(name, _)| Some(*name) == profile);
    let own = own.map(|(_, Object(policy))| policy.clone().split()).unwrap_or_default();
    let project = if is_shell { project_policy(&file, cwd, real_path)? } else { Policy::default() };
    let (presets, allow, deny) = (file.presets.clone(), file.allow.clone(), file.deny.clone());
    let top_level = Policy { presets, allow, deny }.split();
    let mut policy = top_level.clone();
    policy.add(&own);

    let layers = [
        (Origin::Defaults, defaults(is_shell, file.default_presets, platform)),
        (Origin::File, top_level),
        (Origin::Profile, own),
        (Origin::Project, project),
        (Origin::Flags, flags.split()),
    ];
    let layers = layers.into_iter().filter(|(_, policy)| *policy != Policy::default());
    let layers: Vec<_> = layers.map(|(origin, policy)| Layer { origin, policy }).collect();
    check_limits(&layers)?;

    // The `profile` option is the original's, which knows no `bash`.
    let options = EnvOptions {
        profile: profile.filter(|_| !is_shell),
        allowlist_variable: is_shell.then_some("MY_PI_BASH_ENV_ALLOWLIST"),
        layers,
        stand_ins: is_shell,
    };
    Ok(Resolved { profile, options, policy, file })
}

/// Whether a layer is the defaults of the `bash` profile, which alone have the markers.
pub fn is_of_models_shell(layer: &Layer) -> bool {
    let is_marker = |name: &String| MARKERS.contains(&name.as_str());
    layer.origin == Origin::Defaults && layer.policy.allow.iter().any(is_marker)
}

fn defaults(is_shell: bool, default_presets: bool, platform: Platform) -> Policy {
    let has_default_presets = is_shell && default_presets;
    let presets = PresetNames::matching(|preset| {
        (has_default_presets && preset.by_default)
            || (platform == Platform::Windows && preset.name == "windows")
    });
    let markers = MARKERS.into_iter().filter(|_| is_shell);
    let allow = markers.chain([SHELL_LEVEL]).map(str::to_owned).collect();
    Policy { presets, allow, deny: Vec::new() }
}

/// Merges the lists of every `projects` entry that contains either path of `cwd`.
fn project_policy(file: &PolicyFile, cwd: WorkingDirectory, real_path: RealPath) -> Result<Policy> {
    let mut joined = Policy::default();
    if file.projects.0.is_empty() {
        return Ok(joined);
    }
    // Going on without a project's lists would lose its `deny`.
    let real_cwd = real_path(cwd.path).ok_or_else(|| {
        Code::InvalidOption.because("cannot tell which project cwd is in: it cannot be found")
    })?;
    let paths = [Some(real_cwd.as_path()), cwd.main_worktree_path];
    let contains_cwd = |(project, _): &&(Folder, _)| {
        paths.iter().flatten().any(|path| project.holds(path, real_path))
    };
    for (_, Object(policy)) in file.projects.0.iter().filter(contains_cwd) {
        joined.add(&policy.clone().split());
    }
    Ok(joined)
}
