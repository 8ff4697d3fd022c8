// Runs a command of the policy's `secrets`, and takes its output as the value of a variable.

import { spawn } from 'node:child_process';
import { homedir } from 'node:os';
import { isAbsolute } from 'node:path';
import { attempt } from '../../lib/attempt.js';
import { unhidden } from '../../lib/options.js';
import { expand } from '../../lib/paths.js';
import { printable } from '../../report/terminal.js';
import { per_process } from '../base/state.ts';

const TIME_LIMIT_SECONDS = 60;
const MAX_BYTES = 64 * 1024;
/** How long output is waited for once the command has exited. */
const LAST_OUTPUT_MS = 500;

const IS_WINDOWS = process.platform === 'win32';

type Command = [program: string, ...args: string[]];

interface Fetch {
  value: Promise<string>;
  /** How many calls wait for it. */
  waiting: number;
  stop: AbortController;
}

/** The commands that are running, by their variable's name. */
const fetches = per_process('vault commands', () => new Map<string, Fetch>());

/** Parallel calls share one run. An error gives the cause, and nothing that the command printed. */
export async function fetch_secret(name: string, command: Command, signal?: AbortSignal) {
  signal?.throwIfAborted();
  const running = fetches();
  const stop = new AbortController();
  const fetch = running.get(name) ?? { value: run(command, stop.signal), waiting: 0, stop };
  running.set(name, fetch);
  fetch.waiting++;

  const aborted = Promise.withResolvers<never>();
  const give_up = () => aborted.reject(signal?.reason);
  signal?.addEventListener('abort', give_up);
  return Promise.race([fetch.value, aborted.promise]).finally(() => {
    signal?.removeEventListener('abort', give_up);
    fetch.waiting--;
    if (fetch.waiting > 0) return;
    running.delete(name);
    fetch.stop.abort();
  });
}

function start(program: string, args: string[]) {
  return spawn(program, args, {
    cwd: homedir(),
    // GnuPG's agent would draw its passphrase prompt on the terminal that GPG_TTY names.
    env: { ...unhidden(process.env), ...(!IS_WINDOWS && { GPG_TTY: '/dev/null' }) },
    stdio: ['ignore', 'pipe', 'ignore'],
    // In a session of its own it has no terminal, so it cannot read Pi's or draw on it.
    detached: !IS_WINDOWS,
    windowsHide: true,
  });
}

/** Ends the command, and outside Windows all that it has started. It may have ended meanwhile. */
function kill(pid: number) {
  attempt(() => process.kill(IS_WINDOWS ? pid : -pid, 'SIGKILL'));
}

async function run([given, ...args]: Command, signal: AbortSignal) {
  const program = expand(given);
  const child = start(program, args);
  const { promise, resolve, reject } = Promise.withResolvers<string>();
  const fail = (cause: string) => reject(new Error(`${printable(given)} ${cause}`));
  const too_slow = `did not finish within ${TIME_LIMIT_SECONDS} seconds`;
  const timer = setTimeout(fail, TIME_LIMIT_SECONDS * 1000, too_slow);
  signal.addEventListener('abort', () => fail('was stopped'));

  let output = Buffer.alloc(0);
  child.stdout.on('data', (chunk: Buffer) => {
    output = Buffer.concat([output, chunk]);
    if (output.length > MAX_BYTES) fail('printed more than the limit of 64 KiB');
  });
  child.on('error', ({ code }: NodeJS.ErrnoException) => {
    const missing = isAbsolute(program) ? 'does not exist' : 'was not found on PATH';
    fail(code === 'ENOENT' ? missing : `could not start (${code})`);
  });
  let has_ended = false;
  const finish = (status: number | null, killed_by: string | null) => {
    has_ended = true;
    const value = output.toString().replace(/\r?\n$/, '');
    if (status !== 0) fail(killed_by ? `was ended by ${killed_by}` : `exited with ${status}`);
    else if (!value.trim()) fail('printed nothing');
    else if (/[\0\ufffd]/.test(value)) fail('printed something other than UTF-8 text');
    else resolve(value);
  };
  child.on('close', finish);
  // An agent that the command started may keep the pipe open for hours.
  child.on('exit', (status, killed_by) => {
    // What has arrived by then is read before an immediate runs.
    setTimeout(() => setImmediate(finish, status, killed_by), LAST_OUTPUT_MS).unref();
  });
  return promise.finally(() => {
    clearTimeout(timer);
    child.stdout.destroy();
    if (child.pid && !has_ended) kill(child.pid);
  });
}
