// Protects the files of secrets from a command that lacks a secret, such as a setup script that
// writes `.env` from its environment. Each file is read into memory before the command, and repaired
// after it.
//
// A repair writes only text that the same file had before. Writing the withheld value in place of
// any stand-in would let a command obtain a secret that the user refused it.

import { isUtf8 } from 'node:buffer';
import { readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { attempt } from '../../lib/attempt.js';
import { STAND_IN } from '../../lib/explain.js';
import { get_utf16_encoding, real_path, revision_of, stats_of } from '../../lib/files.js';
import { home_directory } from '../../lib/paths.js';
import { printable } from '../../report/terminal.js';
import { some_of } from '../../report/wording.js';
import { committed_text, repository_of } from '../../sources/git.js';
import { cause_of, notify } from '../base/notify.ts';
import { per_process } from '../base/state.ts';
import { command_in } from '../base/tool-names.ts';
import { placeholders_in } from '../masking/placeholders.ts';
import type { CallStep, PolicyStep } from '../masking/step.ts';
import { type Entry, repair_text, type Withholding } from './secret-file-repair.ts';

type CommandContext = PolicyStep & CallStep;

interface Snapshot {
  revision: string;
  real_path: string;
  text: string;
  encoding: BufferEncoding;
}

const MAX_FILE_BYTES = 2 ** 20;
/** A shorter secret is recognised by its key alone, as its text could occur by chance. */
const MIN_VALUE_LENGTH = 8;
/** Every stand-in contains this. */
const STAND_IN_WORD = 'withheld';

/** The files in the home directory to which a setup script or a `login` command writes credentials. */
const HOME_CREDENTIAL_FILES = [
  '.aws/credentials',
  '.cache/huggingface/token',
  '.cargo/credentials.toml',
  '.config/gh/hosts.yml',
  '.config/pip/pip.conf',
  '.databrickscfg',
  '.gem/credentials',
  '.git-credentials',
  '.modal.toml',
  '.my.cnf',
  '.netrc',
  '.npmrc',
  '.pgpass',
  '.pypirc',
  '.sentryclirc',
  '.terraform.d/credentials.tfrc.json',
  '.vault-token',
];

/** The latest snapshot of each file, by its path. */
const get_snapshots = per_process('secret file snapshots', () => new Map<string, Snapshot>());

/** Call this just before a command starts. `env` is read only after the command has ended. */
export function protect_secret_files(context: CommandContext, env: NodeJS.ProcessEnv) {
  const is_parsed = command_in(context.tool, context.input) !== undefined;
  if (is_parsed && context.call.reading.is_read_only) return;
  const before = new Map<string, Snapshot | undefined>();
  for (const path of list_secret_files(context)) before.set(path, take_snapshot(path));
  context.call.afterwards.push(() => repair_secret_files(context, env, before));
}

function list_secret_files({ secrets }: CommandContext) {
  const home = home_directory();
  const home_files = HOME_CREDENTIAL_FILES.map((name) => join(home, name));
  return new Set([...secrets.sources.paths(), ...home_files]);
}

/**
 * Returns the state of a file, or `undefined` if it has none to protect. If a background job has
 * written a stand-in since the last snapshot, that snapshot stays, so the next repair undoes it.
 */
function take_snapshot(path: string) {
  const cached = get_snapshots().get(path);
  const revision = revision_of(path);
  if (revision === cached?.revision) return cached;
  const current = read_snapshot(path);
  if (current?.text.includes(STAND_IN) && was_modified_since_start(path)) return cached;
  if (current) get_snapshots().set(path, current);
  else get_snapshots().delete(path);
  return current;
}

const was_modified_since_start = (path: string) =>
  (stats_of(path)?.mtimeMs ?? 0) >= performance.timeOrigin;

function read_snapshot(path: string): Snapshot | undefined {
  const revision = revision_of(path);
  const stats = stats_of(path);
  if (!revision || !stats?.isFile() || stats.size > MAX_FILE_BYTES) return undefined;
  const bytes = attempt(() => readFileSync(path));
  if (!bytes) return undefined;
  const encoding = select_encoding(bytes);
  return { revision, real_path: real_path(path), text: bytes.toString(encoding), encoding };
}

/** Returns an encoding in which `bytes` survive decoding and encoding. */
function select_encoding(bytes: Buffer): BufferEncoding {
  if (get_utf16_encoding(bytes) === 'utf-16le' && bytes.length % 2 === 0) return 'utf16le';
  return isUtf8(bytes) ? 'utf8' : 'latin1';
}

/** Returns the warning for the model, if a file was affected. */
async function repair_secret_files(
  context: CommandContext,
  env: NodeJS.ProcessEnv,
  before: Map<string, Snapshot | undefined>,
) {
  // The command may have written a stand-in to a file that did not exist.
  if (Object.values(env).some((value) => value?.includes(STAND_IN_WORD)))
    await context.secrets.update(context.ctx, { is_before_tool: true });

  let withholding: Withholding | undefined;
  const warnings = [];
  for (const path of list_secret_files(context)) {
    const previous = before.get(path);
    if (revision_of(path) === previous?.revision) continue;
    const current = read_snapshot(path);
    if (!current || current.text === previous?.text) continue;
    if (!previous && !was_modified_since_start(path)) continue;
    withholding ??= get_withholding(context, env);
    // A link that now leads to another file, such as `.env.example`, must not carry secrets there.
    const old_text = previous?.real_path === current.real_path ? previous.text : '';
    const warning = repair_file(context, path, old_text, current, withholding);
    if (warning) warnings.push(`\n${warning}`);
  }
  return warnings.join('') || undefined;
}

function get_withholding({ policy, ctx }: CommandContext, env: NodeJS.ProcessEnv): Withholding {
  const { secrets, opaque } = policy.explain(ctx);
  // A command that has the value under any name, such as `SECRET_tag`, does not lack it.
  const given_values = new Set(Object.values(env));
  const names = [...secrets, ...opaque].filter((name) => {
    const value = process.env[name];
    return value && !given_values.has(value);
  });
  const stand_ins = names.flatMap((name) => (env[name]?.includes(STAND_IN_WORD) ? env[name] : []));
  return {
    names: new Set(names.map((name) => name.toUpperCase())),
    values: names
      .map((name) => process.env[name] ?? '')
      .filter((value) => value.length >= MIN_VALUE_LENGTH),
    stand_ins: [...new Set([STAND_IN, ...stand_ins])],
  };
}

/** Writes the repaired text and notifies the user. Returns the warning for the model, if any. */
function repair_file(
  context: CommandContext,
  path: string,
  old_text: string,
  current: Snapshot,
  withholding: Withholding,
) {
  const repair = repair_text(old_text, current.text, withholding);
  const { text, restored, cleared } = repair;
  let { lost } = repair;
  if (text === current.text && lost.length === 0) return undefined;
  // `git checkout` and `git stash` leave the committed text, with or without the secrets.
  if (repository_of(dirname(path)) && committed_text(path) === current.text) return undefined;

  const sentences = [`pi-child-env: a command that lacked some secrets has changed ${path}.`];
  const list_keys = (group: Entry[]) => format_keys(group, current.text);
  try {
    if (text !== current.text) writeFileSync(path, text, current.encoding);
    if (restored.length > 0)
      sentences.push(
        `It left no real value for ${list_keys(restored)}, so the previous one is restored.`,
      );
    if (cleared.length > 0)
      sentences.push(`It wrote a stand-in for ${list_keys(cleared)}, which is now removed.`);
  } catch (error) {
    const keys = list_keys([...restored, ...cleared]);
    sentences.push(`It left no real value for ${keys}, and the repair failed: ${cause_of(error)}.`);
    lost = repair.protected_entries.filter((entry) => !current.text.includes(entry.text));
  }
  take_snapshot(path);

  const placeholders = find_placeholders(context, path, old_text, lost);
  if (lost.length > 0) {
    const shown = some_of(
      placeholders.map((it) => it.text),
      300,
    );
    const previous = shown && `, which was ${shown}`;
    sentences.push(
      `The file no longer has the value of ${format_keys(lost, old_text)}${previous}.`,
    );
  }
  const summary = context.secrets.mask(printable(sentences.join(' ')));
  notify_user(context, summary, placeholders[0]?.tag);
  return `${summary} ${format_advice(context, lost.length > 0)}`;
}

function format_keys(entries: Entry[], text: string) {
  const get_line_number = (offset: number) => text.slice(0, offset).split('\n').length;
  const labels = entries.map((entry) => entry.key ?? `line ${get_line_number(entry.start)}`);
  return some_of([...new Set(labels)], 300);
}

/** Finding a secret also registers its tag, which keeps the value for `/child-env reveal`. */
function find_placeholders(
  { secrets }: CommandContext,
  path: string,
  old_text: string,
  lost: Entry[],
) {
  if (lost.length === 0) return [];
  const matches = secrets.find(old_text, { kind: 'output', place: `read ${path}` });
  const is_lost = ({ start }: { start: number }) =>
    lost.some((entry) => start >= entry.start && start < entry.start + entry.text.length);
  return matches.filter(is_lost).flatMap(({ text }) => placeholders_in(text));
}

function notify_user({ ctx }: CommandContext, summary: string, tag: string | undefined) {
  const reveal = ` Until Pi exits, /child-env reveal ${tag} shows you the previous value.`;
  notify(ctx, summary + (tag && ctx.hasUI ? reveal : ''), 'warning');
}

function format_advice({ ownership, tool }: CommandContext, has_lost_value: boolean) {
  const how_to_get = ownership.is_our_shell(tool)
    ? 'run it again with their names in request_env'
    : 'ask the user to run /child-env allow with their names';
  const about_file = has_lost_value
    ? 'Unless the user asked for that change, write the placeholder back to the file now, and tell the user.'
    : 'To empty a value on purpose, change the file with a file tool.';
  return `${about_file} If the command needs the secrets, ${how_to_get}.`;
}
