//! A command whose output is read here. No runtime's own `spawn` will do: each loses bytes that are
//! not UTF-8 and signals that have no name, and its "pipes" are sockets, on which `> /dev/stderr` fails.

use std::fs::File;
use std::io::{self, PipeReader, Read, Write};
use std::os::fd::AsFd;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{self, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::sync::{Arc, Mutex};
use std::thread;

use napi::bindgen_prelude::Buffer;
use napi_derive::napi;

use super::error::{Result, not_started};
use super::exec::{Launch, prepare};
use super::signals;
use super::task::{Background, Later};

#[napi(discriminant = "kind", discriminant_case = "snake_case")]
pub enum ChildEvent {
    /// `stream` is 0 for stdout, and 1 for stderr.
    Output {
        stream: u32,
        bytes: Buffer,
    },
    Exit {
        code: Option<i32>,
        signal: Option<i32>,
    },
}

#[napi]
pub struct Child {
    events: Arc<Mutex<Receiver<ChildEvent>>>,
    is_closed: [Arc<AtomicBool>; 2],
}

#[napi]
impl Child {
    /// With `is_merged`, stderr shares the pipe of stdout, which keeps their order.
    #[napi(constructor, catch_unwind)]
    pub fn new(launch: Launch, is_merged: bool) -> Result<Self> {
        Self::start(launch, is_merged).map_err(not_started)
    }

    /// There is none once the command has ended and its pipes are closed.
    #[napi(catch_unwind, ts_return_type = "Promise<ChildEvent | null>")]
    pub fn next(&self) -> Later<Option<ChildEvent>> {
        let events = self.events.clone();
        Background::start(move || Ok(events.lock().ok().and_then(|events| events.recv().ok())))
    }

    /// Closes a pipe, so that the command learns that its reader has had enough.
    #[napi(catch_unwind)]
    pub fn close(&self, stream: u32) {
        if let Some(is_closed) = self.is_closed.get(stream as usize) {
            is_closed.store(true, Relaxed);
        }
    }

    fn start(launch: Launch, is_merged: bool) -> io::Result<Self> {
        let mut command = prepare(launch);
        let ((out, out_writer), (err, err_writer)) = (io::pipe()?, io::pipe()?);
        command.stderr(if is_merged { out_writer.try_clone()? } else { err_writer });
        command.stdout(out_writer);
        // Only our own group may use our terminal, as `sudo` does. With none, a group of its own
        // gets each signal once, whether that was sent to us or to all of ours.
        let has_terminal = File::open("/dev/tty").is_ok();
        if !has_terminal {
            command.process_group(0);
        }
        let watchdog = Watchdog::start(!has_terminal).ok();
        report_before_start(&mut command, watchdog.as_ref().and_then(Watchdog::pipe));
        let started = command.spawn();
        // This closes our ends of the pipes that the command writes to.
        drop(command);
        let mut child = match started {
            Ok(child) => child,
            Err(error) => {
                watchdog.into_iter().for_each(Watchdog::release);
                return Err(error);
            }
        };
        let process = child.id().cast_signed();
        signals::pass_on_to(if has_terminal { process } else { -process });

        let (sender, events) = sync_channel(1);
        let is_closed: [Arc<AtomicBool>; 2] = Default::default();
        for ((stream, pipe), is_closed) in (0..).zip([out, err]).zip(is_closed.clone()) {
            let sender = sender.clone();
            thread::spawn(move || relay(stream, pipe, &is_closed, &sender));
        }
        thread::spawn(move || {
            let status = child.wait().ok()?;
            watchdog.into_iter().for_each(Watchdog::release);
            let (code, signal) = (status.code(), status.signal());
            sender.send(ChildEvent::Exit { code, signal }).ok()
        });
        Ok(Self { events: Arc::new(Mutex::new(events)), is_closed })
    }
}

/// The new process tells the watchdog its id before it runs the command, so that there is no moment
/// at which the command runs unwatched. With a closure to run, `Command` also uses `execvp`, which
/// hands a script without `#!` to the shell.
#[allow(unsafe_code)]
fn report_before_start(command: &mut Command, mut watchdog: Option<File>) {
    let report = move || {
        if let Some(pipe) = &mut watchdog {
            let _ = writeln!(pipe, "{}", process::id());
        }
        Ok(())
    };
    // SAFETY: the closure calls only `getpid` and `write`. It allocates nothing and takes no lock.
    unsafe { command.pre_exec(report) };
}

/// SIGKILL cannot be passed on. So a shell in a group of its own reads the command's id from a pipe,
/// and kills the command if that pipe then closes without another line.
struct Watchdog(process::Child);

impl Watchdog {
    fn start(kills_group: bool) -> io::Result<Self> {
        let script = r#"read -r id && [ -n "$id" ] || exit; read -r _ || kill -s KILL -- "$1$id""#;
        let mut shell = Command::new("/bin/sh");
        shell.args(["-c", script, "sh", if kills_group { "-" } else { "" }]);
        shell.env_clear().process_group(0);
        shell.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn().map(Self)
    }

    fn pipe(&self) -> Option<File> {
        self.0.stdin.as_ref()?.as_fd().try_clone_to_owned().ok().map(File::from)
    }

    fn release(mut self) {
        if let Some(mut pipe) = self.0.stdin.take() {
            let _ = pipe.write_all(b"\n");
        }
        let _ = self.0.wait();
    }
}

fn relay(stream: u32, mut pipe: PipeReader, is_closed: &AtomicBool, to: &SyncSender<ChildEvent>) {
    let mut room = vec![0; 1 << 16];
    while let Ok(count @ 1..) = pipe.read(&mut room) {
        let bytes = room.get(..count).unwrap_or_default().to_vec().into();
        let event = ChildEvent::Output { stream, bytes };
        if is_closed.load(Relaxed) || to.send(event).is_err() {
            return;
        }
    }
}
