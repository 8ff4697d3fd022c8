// Which secrets each file holds. Looking at a whole file also lets a part of it be masked.

import { contents_of, real_path, revision_of, stats_of } from '../../lib/files.js';
import { per_process } from '../base/state.ts';
import { placeholders_in } from './placeholders.ts';
import type { Secrets } from './secrets.ts';

/** A larger file is looked at only to edit it, as that would hold Pi up. */
const MAX_BYTES = 8 * 2 ** 20;
const MAX_NAMED = 20;
const MAX_BEFORE = 200;

/** A secret in a file. */
export interface FileSecret {
  path: string;
  tag: string;
  label: string;
  text: string;
  /** What stands before it on its line. */
  before: string;
  /** The character after it. */
  after: string;
}

/** For each file that a tool has named, and each file of secrets: its secrets, by their tags. */
const files = per_process(
  'secrets in files',
  () => new Map<string, { revision: string | undefined; held: Map<string, FileSecret> }>(),
);

/** The secrets that a file had when it was last looked at. */
export const last_seen_in = (path: string) =>
  files().get(path)?.held ?? new Map<string, FileSecret>();

export const all_file_secrets = () =>
  [...files().values()].flatMap(({ held }) => [...held.values()]);

function line_before(text: string, at: number) {
  const near = text.slice(Math.max(0, at - MAX_BEFORE), at);
  return near.slice(near.lastIndexOf('\n') + 1);
}

/**
 * The secrets in a file, by tag. Finding them also recalls their tags after a restart. `name` is how
 * the user is told of the file, and `contents` is for a caller that has read it already.
 */
export function look_at(
  secrets: Secrets,
  path: string,
  known: { name?: string; contents?: string } = {},
) {
  const { name = path, contents = contents_of(path, MAX_BYTES) } = known;
  const held = new Map<string, FileSecret>();
  const from = { kind: 'output', place: `read ${name}` } as const;
  for (const { start, end, text: replacement } of secrets.find(contents, from)) {
    const { label = '', tag = '' } = placeholders_in(replacement)[0] ?? {};
    if (held.has(tag)) continue;
    const text = contents.slice(start, end);
    const before = line_before(contents, start);
    held.set(tag, { path, tag, label, text, before, after: contents[end] ?? '' });
  }
  files().set(path, { revision: revision_of(path), held });
  return held;
}

export const has_changed = (path: string) => revision_of(path) !== files().get(path)?.revision;

/** The files that could lose a secret. */
export function files_with_secrets(secrets: Secrets) {
  const holders = [...files()].filter(([, { held }]) => held.size > 0);
  return [...new Set([...secrets.sources.paths(), ...holders.map(([path]) => path)])];
}

export function existing_files(paths: string[]) {
  const files = paths.filter((path) => !path.startsWith('/proc/') && stats_of(path)?.isFile());
  return files.slice(0, MAX_NAMED).map((path) => real_path(path));
}
