// Whether a command moved a remote-tracking ref. This runs for every command, so it starts no git.

import { readdirSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { attempt } from '../../lib/attempt.js';
import { contents_of, stats_of } from '../../lib/files.js';
import { repositories_of } from '../../sources/git.js';
import type { CallStep } from '../masking/step.ts';

/** The folder that has a repository's refs. A worktree or a submodule names it in a file. */
function find_git_directory(repository: string) {
  const path = join(repository, '.git');
  if (stats_of(path)?.isDirectory()) return path;
  const text_of = (file: string) => contents_of(file).trim();
  const own = resolve(repository, text_of(path).replace(/^gitdir: /, ''));
  return resolve(own, text_of(join(own, 'commondir')));
}

/** File timestamps lag the clock by up to this much. */
const CLOCK_TICK_MS = 20;

/** Returns `directory` and its descendants. git replaces a ref's file to move it, which changes one of them. */
function list_directories(directory: string): string[] {
  if (!stats_of(directory)) return [];
  const entries = attempt(() => readdirSync(directory, { withFileTypes: true }), []);
  const children = entries.filter((entry) => entry.isDirectory());
  return [directory, ...children.flatMap(({ name }) => list_directories(join(directory, name)))];
}

/** Returns the change time of each directory that stores tracking refs, in milliseconds. */
function list_change_times(repository: string) {
  const git_directory = find_git_directory(repository);
  const directories = list_directories(join(git_directory, 'refs/remotes'));
  return [join(git_directory, 'reftable'), ...directories].map(
    (path) => stats_of(path)?.ctimeMs ?? 0,
  );
}

/** Records the state of the tracking refs in a command's repositories, at `start_time`. */
export function watch_tracking_refs({ ctx, call }: CallStep, start_time: number) {
  const { git_calls, files } = call.reading;
  const named = [...git_calls.flatMap(({ folder }) => folder ?? []), ...[...files].map(dirname)];
  const directories = [...new Set([ctx.cwd, ...named])].slice(0, 20);
  const before = [...repositories_of(directories)].map((path) => ({
    path,
    times: list_change_times(path),
  }));
  const second_start = Math.floor(start_time / 1000) * 1000 - CLOCK_TICK_MS;
  return {
    /** The repositories in which a ref may have moved earlier in the second of `start_time`. */
    recently_changed: before
      .filter(({ times }) => times.some((time) => time >= second_start))
      .map(({ path }) => path),
    /** Returns the repositories in which a ref may have moved since. */
    list_changed: () =>
      before
        .filter(({ path, times }) => String(list_change_times(path)) !== String(times))
        .map(({ path }) => path),
  };
}
