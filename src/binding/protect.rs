//! Hides this process's environment from the user's other processes.

use napi_derive::napi;

/// A process that is not dumpable has its `/proc` files, `environ` among them, owned by root.
#[napi(catch_unwind, js_name = "protect_process")]
#[allow(unsafe_code)]
pub fn protect_process() -> bool {
    #[cfg(target_os = "linux")]
    // SAFETY: this `prctl` takes one integer, and touches no memory of the process.
    return unsafe { libc::prctl(libc::PR_SET_DUMPABLE, 0 as libc::c_ulong) } == 0;
    #[cfg(not(target_os = "linux"))]
    false
}

/// Changes the system's own environment, which Bun's `process.env` does not.
#[cfg(not(target_family = "wasm"))]
#[napi(catch_unwind, js_name = "set_system_variable")]
#[allow(unsafe_code)]
pub fn set_system_variable(name: String, value: Option<String>) {
    // SAFETY: another thread may be reading the environment. Node makes these same calls of the C
    // library whenever a program changes `process.env`, and accepts that.
    unsafe {
        match value {
            Some(value) => std::env::set_var(name, value),
            None => std::env::remove_var(name),
        }
    }
}
