// Drives a real Pi over RPC, offline, in a scratch home with a made-up key.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { EventEmitter, once } from 'node:events';
import { cpSync, readFileSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { createInterface } from 'node:readline';
import { root, SECRET, scratch } from '../support/helpers.mjs';

export const PI = {
  latest: 'node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js',
  '1.0.3': 'node_modules/pi-1.0.3/dist/bundle/cli.js',
};

/** The Pi versions under test: keys of `PI`, or `bun` for the compiled binary at `PI_BINARY`. */
export const VERSIONS = (process.env.PI_VERSIONS ?? 'latest').split(',');

export const SESSION = [
  'PI_SESSION_ID',
  'PI_SESSION_FILE',
  'PI_PROVIDER',
  'PI_MODEL',
  'PI_REASONING_LEVEL',
];

export const parse_env = (text) =>
  Object.fromEntries([...text.matchAll(/^(\w+)=(.*)$/gm)].map((line) => line.slice(1)));

/**
 * The dialogs for the secrets that a project names or a command expands. `start_pi` dismisses them,
 * which is a no, unless it is given `manual_consent`.
 */
const CONSENT_DIALOG = /^This project uses secrets|After a no, the command still runs\.$/;

const is_note = ({ text }) => text?.startsWith('\npi-child-env note: ');

/** A result's text, without the note that describes its placeholders. */
export const text_of = (result) =>
  result.content
    .filter((part) => !is_note(part))
    .map((part) => part.text)
    .join('');

/** A home with the scripted provider, and a project in it. */
export function pi_home(files = {}) {
  const script = readFileSync(join(root, '__test__/pi/script.ts'));
  return scratch({ '.pi/agent/extensions/script.ts': script, 'project/.keep': '', ...files });
}

export const pi_env = (home) => ({
  HOME: home,
  PATH: [process.env.PATH, dirname(process.execPath)].join(delimiter),
  PI_OFFLINE: '1',
  ANTHROPIC_API_KEY: SECRET,
});

/** An extension that is ours, but sees Pi with these members in place of its own. */
export const with_altered_pi = (members) => `
  import child_env from '${root}/js/pi/child-env.ts';
  export default (pi) => child_env({ ...pi, ${members} });`;

/** A copy of the built package, which a test may damage. It has no WebAssembly to fall back on. */
export function package_copy(folder = scratch()) {
  const dependencies = ['isexe', 'unbash', 'which'].map((name) => `node_modules/${name}`);
  for (const path of ['package.json', 'js', 'npm', ...dependencies])
    cpSync(join(root, path), join(folder, path), {
      recursive: true,
      filter: (from) => !from.endsWith('wasm'),
    });
  return folder;
}

export function pi_command(version, base = root, node_path = process.execPath) {
  if (version === 'bun') return [process.env.PI_BINARY];
  return [node_path, join(base, PI[version])];
}

export async function start_pi(
  t,
  {
    home = pi_home(),
    version = 'latest',
    args = [],
    env,
    base = root,
    node_path,
    user,
    cwd = 'project',
    model = 'faux/one',
    manual_consent = false,
  },
) {
  const [program, ...script] = pi_command(version, base, node_path);
  const child = spawn(program, [...script, '--mode', 'rpc', '--model', model, ...args], {
    cwd: join(home, cwd),
    env: { ...pi_env(home), ...env },
    ...user,
  });
  const closed = once(child, 'close');
  t.after(() => child.kill() && closed);

  const events = [];
  const arrivals = new EventEmitter();
  let stderr = '';
  child.stderr.on('data', (data) => {
    stderr += data;
  });
  closed.then(
    () =>
      arrivals.listenerCount('event') && arrivals.emit('error', new Error(`Pi exited: ${stderr}`)),
  );
  const write = (message) => child.stdin.write(`${JSON.stringify(message)}\n`);

  /** What the user says to the next questions: a pattern for an option, a text, or yes or no. */
  const answers = [];
  function answer({ id, options }, choice) {
    const fields = options
      ? { value: options.find((option) => choice.test(option)) }
      : { [typeof choice === 'string' ? 'value' : 'confirmed']: choice };
    write({ type: 'extension_ui_response', id, ...fields });
  }
  const is_dismissed = ({ title = '' }) => !manual_consent && CONSENT_DIALOG.test(title);
  const is_question = (event) =>
    ['select', 'confirm', 'input'].includes(event.method) && !is_dismissed(event);

  createInterface(child.stdout).on('line', (line) => {
    const event = JSON.parse(line);
    if (event.method === 'select' && is_dismissed(event))
      return write({ type: 'extension_ui_response', id: event.id, cancelled: true });
    if (is_question(event) && answers.length > 0) answer(event, answers.shift());
    arrivals.emit('event', events.push(event));
  });

  /** The first such event, from this index on. */
  async function until(matches, from = events.length) {
    const signal = AbortSignal.timeout(Number(process.env.PI_TEST_TIMEOUT ?? 60_000));
    while (!events.slice(from).some(matches)) await once(arrivals, 'event', { signal });
    return events.slice(from).find(matches);
  }

  let requests = 0;
  async function send(type, fields) {
    const id = String(++requests);
    write({ id, type, ...fields });
    const response = await until((event) => event.type === 'response' && event.id === id);
    assert.ok(response.success, response.error);
    return response.data;
  }

  /** Sends a message, and gives the text of the first tool's result in that turn, if there is one. */
  async function say(message) {
    const from = events.length;
    await send('prompt', { message });
    await until((event) => event.type === 'agent_settled', from);
    const end = events
      .slice(from)
      .find((event) => event.type === 'tool_execution_end' && !event.parentToolCallId);
    return end && text_of(end.result);
  }

  /** Has the model call a tool, and gives the text that the model gets back. */
  const call = (tool, input) => say(JSON.stringify({ tool, input }));

  const notices = () =>
    events.filter((event) => event.method === 'notify').map((event) => event.message);

  /** Runs a slash command, and gives the last notice. */
  const command = (message) => send('prompt', { message }).then(() => notices().at(-1));

  await send('get_state');
  return {
    answer,
    answers,
    call,
    command,
    events,
    /** The note of the last result, without the standing warning for a resumed session. */
    note: () =>
      events
        .findLast(({ type }) => type === 'tool_execution_end')
        .result.content.find(is_note)
        ?.text.slice(20)
        .replace(/ ?If your system prompt has no .*$/, '') || undefined,
    notices,
    questions: () => events.filter(is_question),
    say,
    send,
    status: () => events.findLast(({ statusKey }) => statusKey === 'child-env')?.statusText,
    stop: () => child.kill() && closed,
    until,
    pid: child.pid,
    bash: (command, more) => call('bash', { command, ...more }),
    bang: (command, more) => send('bash', { command, ...more }).then(({ output }) => output),
    reload: () => command('/do-reload'),
    inspect: () => command('/inspect').then(JSON.parse),
  };
}
