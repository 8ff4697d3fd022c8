// The secrets that the user has declined to pass in a project. They are saved in
// `child-env.declined`, as one JSON object per line: `{"project": KEY, "name": NAME}`.
//
// This is not a field of the policy file, because an earlier copy of the library in the same Pi
// rejects a policy file with an unknown field. A record only suppresses a dialog, and grants nothing.

import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { type ExtensionContext, getAgentDir } from '@earendil-works/pi-coding-agent';
import { attempt } from '../../lib/attempt.js';
import { contents_of } from '../../lib/files.js';
import { printable } from '../../report/terminal.js';
import { cause_of, notify } from '../base/notify.ts';
import { per_session } from '../base/state.ts';
import { get_project } from '../env/policy.ts';

const get_path = () => join(getAgentDir(), 'child-env.declined');

const declined_in_session = per_session('declined secrets', () => new Set<string>());

/** A malformed line is skipped, so its secret is asked about again. */
function read_saved_names(ctx: ExtensionContext) {
  const { key } = get_project(ctx);
  const lines = contents_of(get_path()).split('\n');
  const records = lines.filter(Boolean).map((line) => attempt(() => JSON.parse(line.trim())));
  return new Set(records.filter((record) => record?.project === key).map(({ name }) => name));
}

/** Returns those of `names` that the user has not declined. */
export function exclude_declined(ctx: ExtensionContext, names: string[]) {
  const declined = declined_in_session(ctx);
  if (names.every((name) => declined.has(name))) return [];
  // The file is read again, since another Pi may have added to it.
  for (const name of read_saved_names(ctx)) declined.add(name);
  return names.filter((name) => !declined.has(name));
}

export function decline_for_session(ctx: ExtensionContext, names: string[]) {
  for (const name of names) declined_in_session(ctx).add(name);
}

export function decline_in_project(ctx: ExtensionContext, names: string[]) {
  decline_for_session(ctx, names);
  const saved_names = read_saved_names(ctx);
  const lines = names
    .filter((name) => !saved_names.has(name))
    .map((name) => `${JSON.stringify({ project: get_project(ctx).key, name })}\n`);
  if (lines.length === 0) return;
  // An editor may have saved the file without a final line break.
  const separator = /[^\n]$/.test(contents_of(get_path()).slice(-1)) ? '\n' : '';
  try {
    appendFileSync(get_path(), separator + lines.join(''));
  } catch (error) {
    const subject = `The answer for ${printable(names.join(', '))}`;
    notify(ctx, `${subject} lasts only for this session: ${cause_of(error)}`, 'warning');
  }
}
