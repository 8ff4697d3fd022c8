// Notices when a call takes a secret out of the last file known to hold it. The model has never
// seen the secret, so it would be gone for good.
//
// After each call that can change files, the secrets of each changed file are compared with those
// that it had. A removed secret is no loss if a new value took its place, or if the environment,
// a vault, another file or git still has it. The model is told of a loss at once, so that it can
// mend it. The user is told when the turn ends, if it is still a loss then.

import { dirname } from 'node:path';
import { contents_of } from '../../lib/files.js';
import { printable } from '../../report/terminal.js';
import { could_be_value } from '../../report/values.js';
import { some_of } from '../../report/wording.js';
import { found_by_git, repositories_of } from '../../sources/git.js';
import { type Call, running_calls } from '../base/call.ts';
import { notify } from '../base/notify.ts';
import { entry_of, per_process, per_session } from '../base/state.ts';
import {
  all_file_secrets,
  existing_files,
  type FileSecret,
  files_with_secrets,
  has_changed,
  last_seen_in,
  look_at,
} from '../masking/file-secrets.ts';
import { placeholder_for } from '../masking/placeholders.ts';
import type { Step } from '../masking/step.ts';
import { format_write_advice } from './advice.ts';

/** Searching a file's text takes time for each secret. Past this many, only tags are compared. */
const FEW = 50;

/** The secrets that this turn has left in no file, by their tags. */
const lost_in_turn = per_session('lost secrets', () => new Map<string, FileSecret>());

const taken = per_process('taken secrets', () => new Map<string, Set<string>>());

/** The texts of the secrets that the model's own calls took from a file. */
export const taken_from = (path: string) => entry_of(taken(), path, () => new Set());

const listed = (secrets: FileSecret[]) => some_of(secrets.map(placeholder_for), 200);

/** Records what a call took from any file, and gives what the model should be told. */
export async function note_losses(step: Step, call: Call) {
  const named = existing_files([...call.reading.files]);
  const changed = [...files_with_secrets(step.secrets), ...named].filter(has_changed);
  const paths = new Set(call.path ? [call.path, ...changed] : changed);
  const removed = [...paths].flatMap((path) => removed_from(step, path));
  const lost = await kept_nowhere(step, removed);
  for (const secret of lost) lost_in_turn(step.ctx).set(secret.tag, secret);

  // Another call of the same reply may be about to write it to its new place.
  const other_calls = [...running_calls(step.ctx).values()];
  const is_on_its_way = ({ tag }: FileSecret) =>
    other_calls.some(({ carried }) => carried.has(tag));
  const to_tell = lost.filter((secret) => !is_on_its_way(secret));
  const [first] = to_tell;
  if (!first) return undefined;
  const advice = format_write_advice(step, first.tag);
  return (
    `\npi-child-env: this removed the last known copy of ${listed(to_tell)}. Unless the user wanted ` +
    `it gone, put it back now, or store it in another file such as the project's .env: ${advice}.`
  );
}

/** The secrets that a file has lost since it was last looked at, but for those that were replaced. */
function removed_from({ secrets }: Step, path: string) {
  const before = last_seen_in(path);
  const contents = contents_of(path);
  const now = look_at(secrets, path, { contents });
  const removed = [...before.values()].filter(({ tag }) => !now.has(tag));
  for (const { text } of removed) taken_from(path).add(text);

  const added = [...now.values()].filter(({ tag }) => !before.has(tag));
  const added_by_line_start = new Map(added.map((secret) => [secret.before, secret.text]));

  function was_replaced(secret: FileSecret) {
    let successor = added_by_line_start.get(secret.before);
    if (removed.length <= FEW) successor ??= unmasked_value_after(secret.before, contents);
    // What is left of a secret that was cut short is no new value.
    return successor !== undefined && !secret.text.includes(successor);
  }
  return removed.filter((secret) => !was_replaced(secret));
}

/** A value that the model made up is not masked, and so is looked for on the line that starts so. */
function unmasked_value_after(line_start: string, contents: string) {
  const line = `\n${contents}`.indexOf(`\n${line_start}`);
  if (!line_start || line < 0) return undefined;
  const [word = ''] = contents.slice(line + line_start.length).match(/^[\w+/.-]+/) ?? [];
  return could_be_value(word) ? word : undefined;
}

/** Those that neither the user's environment, their vault, some file nor git still has. */
async function kept_nowhere({ secrets }: Step, removed: FileSecret[]) {
  if (removed.length === 0) return [];

  /** Two files may have one value in different spellings. */
  function plain_value_of({ tag, text }: FileSecret) {
    const may_be_escaped = /[%\\']/.test(text);
    return (may_be_escaped && secrets.resolve(tag)?.value) || text;
  }
  const in_files = new Set(all_file_secrets().map(plain_value_of));

  function is_lost(secret: FileSecret) {
    if (in_files.has(plain_value_of(secret))) return false;
    const tagged = secrets.resolve(secret.tag);
    if (tagged?.traits.form === 'piece') return false;
    const locations = tagged?.secrets[0]?.locations ?? [];
    return !locations.some(({ kind }) => kind === 'environment' || kind === 'command');
  }

  let lost = removed.filter(is_lost);
  for (const repository of repositories_of(lost.map(({ path }) => dirname(path)))) {
    for (const where of ['HEAD', '--untracked'] as const) {
      const texts = lost.map(({ text }) => text);
      const found = await found_by_git(repository, where, texts);
      lost = lost.filter(({ text }) => !found.has(text));
    }
  }
  return lost;
}

/** At the end of a turn, tells the user of each secret that is still in no file. */
export async function tell_of_losses(step: Step) {
  const { ctx } = step;
  const removed = [...lost_in_turn(ctx).values()];
  lost_in_turn(ctx).clear();
  const by_file = Map.groupBy(await kept_nowhere(step, removed), ({ path }) => path);
  for (const [path, lost] of by_file) {
    const sentences = [
      `pi-child-env: ${listed(lost)} was taken out of ${path}, and no other known file has it.`,
    ];
    if (ctx.hasUI) {
      const reveal = `/child-env reveal ${lost[0]?.tag}`;
      sentences.push(`Until Pi exits, the model can put it back, and ${reveal} shows it to you.`);
      if (lost.length > 1) sentences.push('/child-env masked lists the others.');
    } else {
      sentences.push(
        'We store no secret, so if you still need it, take it from a backup or from its issuer.',
      );
    }
    notify(ctx, printable(sentences.join(' ')), 'warning');
  }
}
