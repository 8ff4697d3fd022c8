//! What the launcher needs from Unix. Above all it replaces this process with a command, undoing
//! what Node's start changed where that is known.

use std::ffi::OsString;
use std::os::unix::process::CommandExt;
use std::process::Command;

use napi_derive::napi;

use super::error::{Result, not_started};
use super::signals;
use super::types::Variable;

/// What a command is started with.
#[napi(object)]
pub struct Launch {
    /// The last arguments of this process.
    pub command: Vec<String>,
    pub env: Vec<Variable>,
    /// Whether this is Node itself, of whose descriptors something is known.
    #[napi(js_name = "is_node")]
    pub is_node: bool,
}

/// Never returns. It throws if the command cannot start.
#[napi(catch_unwind)]
pub fn exec(launch: Launch) -> Result<()> {
    Err(not_started(prepare(launch).exec()))
}

pub fn prepare(Launch { command, env, is_node }: Launch) -> Command {
    // JavaScript has lost any bytes that are not UTF-8, and the system still has them.
    let mut own_arguments = std::env::args_os().rev();
    let mut command: Vec<_> =
        command.into_iter().rev().map(|word| original(word, own_arguments.next())).collect();
    let program = command.pop().unwrap_or_default();
    let env = env.into_iter().map(|Variable { name, value }| {
        let value = original(value, std::env::var_os(&name));
        (name, value)
    });

    let mut process = Command::new(program);
    process.args(command.into_iter().rev()).env_clear().envs(env);
    signals::restore();
    (0..inherited_descriptors(is_node)).for_each(keep_open);
    process
}

fn original(text: String, bytes: Option<OsString>) -> OsString {
    bytes.filter(|bytes| bytes.to_string_lossy() == text).unwrap_or(text.into())
}

/// The first descriptor that Node opens is its event loop's, so all below that were inherited.
/// It takes Linux's `/proc`.
fn inherited_descriptors(is_node: bool) -> i32 {
    let is_event_loop = |descriptor: &i32| {
        let target = std::fs::read_link(format!("/proc/self/fd/{descriptor}"));
        target.is_ok_and(|target| target.to_string_lossy().starts_with("anon_inode:"))
    };
    let first_of_node = if is_node { (3..64).find(is_event_loop) } else { None };
    first_of_node.unwrap_or(3)
}

/// Node marks what it inherits to be closed by an exec.
#[allow(unsafe_code)]
fn keep_open(descriptor: i32) {
    // SAFETY: this `fcntl` takes integers only, and fails harmlessly on a closed descriptor.
    unsafe { libc::fcntl(descriptor, libc::F_SETFD, 0) };
}
