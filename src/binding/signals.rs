//! Signals, so that a command gets them as if it had been started directly.

#![allow(unsafe_code)]

use std::ptr::null_mut;
use std::sync::atomic::{AtomicI32, Ordering::Relaxed};

use libc::{SIG_DFL, SIG_IGN, SIGALRM, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, c_int};
use napi_derive::napi;

/// The process that signals are passed on to; or, if negative, the group.
static TARGET: AtomicI32 = AtomicI32::new(0);

/// Node ignores two signals for itself, and may have blocked others. Both would outlast an exec.
pub fn restore() {
    // SAFETY: these actions run no code of ours, and `none` is a valid set that outlives its use.
    unsafe {
        libc::signal(libc::SIGPIPE, SIG_IGN); // `Command` gives a child the default.
        libc::signal(libc::SIGXFSZ, SIG_DFL);
        if is_under_nohup() {
            libc::signal(SIGHUP, SIG_IGN);
        }
        let mut none = std::mem::zeroed();
        libc::sigemptyset(&mut none);
        libc::pthread_sigmask(libc::SIG_SETMASK, &none, null_mut());
    }
}

/// Node forgets at its start that SIGHUP was ignored, so this goes by what else `nohup` leaves: a
/// shell names it in `_`, and it replaces a terminal with an input that cannot be read.
fn is_under_nohup() -> bool {
    // SAFETY: this `fcntl` takes integers only.
    let input_mode = unsafe { libc::fcntl(0, libc::F_GETFL) } & libc::O_ACCMODE;
    input_mode == libc::O_WRONLY || std::env::var("_").is_ok_and(|path| path.ends_with("/nohup"))
}

/// From now on, the signals that would end this process go to `target`.
pub fn pass_on_to(target: i32) {
    TARGET.store(target, Relaxed);
    let signals = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGALRM, SIGUSR1, SIGUSR2];
    for signal in signals.into_iter().filter(|&signal| signal != SIGHUP || !is_under_nohup()) {
        // SAFETY: zero is a valid `sigaction`, and `pass_on` has the type that SA_SIGINFO asks for.
        unsafe {
            let mut action: libc::sigaction = std::mem::zeroed();
            action.sa_sigaction = pass_on as *const () as usize;
            action.sa_flags = libc::SA_SIGINFO | libc::SA_RESTART;
            libc::sigaction(signal, &action, null_mut());
        }
    }
}

extern "C" fn pass_on(signal: c_int, info: *mut libc::siginfo_t, _: *mut libc::c_void) {
    let target = TARGET.load(Relaxed);
    // A terminal sends its keys to our whole group, so a command in that has them already.
    let has_it = target > 0 && [SIGINT, SIGQUIT].contains(&signal) && is_from_terminal(info);
    // SAFETY: `kill` may be called in a handler.
    let is_there = unsafe { libc::kill(target, if has_it { 0 } else { signal }) == 0 };
    if !is_there {
        die_of(signal);
    }
}

#[cfg(target_os = "linux")]
fn is_from_terminal(info: *mut libc::siginfo_t) -> bool {
    // SAFETY: the system passes a handler a valid `info`.
    unsafe { (*info).si_pid() == 0 }
}

/// macOS names a sender for a terminal's signal too. So this goes by whether the keys would reach us.
#[cfg(not(target_os = "linux"))]
fn is_from_terminal(_: *mut libc::siginfo_t) -> bool {
    // SAFETY: the path is a C string, and each of these calls may be made in a handler.
    unsafe {
        let terminal = libc::open(c"/dev/tty".as_ptr(), libc::O_RDONLY | libc::O_NOCTTY);
        let is_in_foreground = libc::tcgetpgrp(terminal) == libc::getpgrp();
        libc::close(terminal);
        is_in_foreground
    }
}

/// Ends this process as the signal does by default, but with no core file. Ours would take the place
/// of the command's, and would hold every secret.
#[napi(catch_unwind, js_name = "die_of")]
pub fn die_of(signal: i32) {
    let no_core = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
    // A program that collects cores through a pipe ignores the limit.
    super::protect::protect_process();
    // SAFETY: the default action runs no code of ours, and these are plain calls of the system.
    unsafe {
        libc::setrlimit(libc::RLIMIT_CORE, &no_core);
        libc::signal(signal, SIG_DFL);
        libc::raise(signal);
    }
}
