// Which variables a project's files name. Rust keeps the index; this decides when to update it.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { ExtensionContext } from '@earendil-works/pi-coding-agent';
import type { Reference, ReferenceIndex } from '../../../npm/binding.js';
import addon from '../../../npm/loader.js';
import { printable } from '../../report/terminal.js';
import { git_bytes } from '../../sources/git.js';
import { LIST_IGNORED } from '../../sources/ignored-config.js';
import type { Call } from '../base/call.ts';
import { cause_of, is_news, notify } from '../base/notify.ts';
import { entry_of, per_process } from '../base/state.ts';
import { writes_a_file } from '../base/tool-names.ts';
import { get_project } from '../env/policy.ts';

/** A project of up to this many files is walked before every command. */
const MAX_SMALL_PROJECT_FILES = 500;
/** A larger one is walked again after this multiple of the last walk's duration, or 1% of the time. */
const WALK_INTERVAL_FACTOR = 100;
const MAX_WALK_INTERVAL_MS = 60_000;

const CHANGES_WORKING_TREE =
  /^(am|apply|checkout|cherry-pick|merge|pull|rebase|reset|restore|revert|stash|submodule|switch)$/;

class ProjectReferences {
  /** Files that tool calls may have changed since the last update. */
  changed_paths = new Set<string>();
  /** The `performance.now()` from which an update walks the whole project. */
  next_walk_time = 0;
  is_truncated = false;

  #last_search: Promise<unknown> = Promise.resolve();
  #index: ReferenceIndex | undefined;
  #indexed_names = new Set<string>();
  #references: Reference[] = [];
  /** Kept between the walks of a small project, where starting git would cost more than the walk. */
  #ignored_directories: string[] | undefined;

  constructor(private root: string) {}

  /** Searches run one at a time, so that one that is in progress is not repeated. */
  find(names: string[]) {
    const search = this.#last_search.then(() => this.#search(names));
    this.#last_search = search.catch(() => {});
    return search;
  }

  async #search(names: string[]) {
    const index = this.#get_index(names);
    const paths = [...this.changed_paths];
    this.changed_paths.clear();
    if (performance.now() >= this.next_walk_time) await this.#walk(index, paths);
    else if (paths.length > 0) this.#references = (await index.update(paths)).references;
    return this.#references.filter(({ name }) => names.includes(name));
  }

  #get_index(names: string[]) {
    if (this.#index && names.every((name) => this.#indexed_names.has(name))) return this.#index;
    this.#index = new addon.ReferenceIndex(this.root, names);
    this.#indexed_names = new Set(names);
    this.next_walk_time = 0;
    return this.#index;
  }

  async #walk(index: ReferenceIndex, paths: string[]) {
    const start_time = performance.now();
    const cached_directories = this.#ignored_directories;
    this.#ignored_directories ??= await this.#list_ignored_directories();
    let report = await index.update(paths, this.#ignored_directories);

    // A new reference may be in a directory that a build has just created, and that git ignores.
    const known_names = new Set(this.#references.map(({ name }) => name));
    if (cached_directories && report.references.some(({ name }) => !known_names.has(name))) {
      this.#ignored_directories = await this.#list_ignored_directories();
      report = await index.update(paths, this.#ignored_directories);
    }
    this.#references = report.references;
    this.is_truncated = report.is_truncated;
    if (report.file_count <= MAX_SMALL_PROJECT_FILES && !report.is_truncated) return;

    const end_time = performance.now();
    const interval = (end_time - start_time) * WALK_INTERVAL_FACTOR;
    this.next_walk_time = end_time + Math.min(interval, MAX_WALK_INTERVAL_MS);
    this.#ignored_directories = undefined;
  }

  /** If git fails, no directory is ignored, which can only add references. */
  async #list_ignored_directories() {
    if (!existsSync(join(this.root, '.git'))) return [];
    const output = await git_bytes(this.root, LIST_IGNORED).catch(() => '');
    return String(output)
      .split('\0')
      .filter((path) => path.endsWith('/'));
  }
}

const projects_by_root = per_process(
  'project references',
  () => new Map<string, ProjectReferences>(),
);

/**
 * Returns a reference for each of `names` that the project's files name. The files that the command
 * of `call` names are searched too, even in a directory that git ignores.
 */
export async function find_references(ctx: ExtensionContext, call: Call, names: string[]) {
  const { root, contains_home } = get_project(ctx);
  if (names.length === 0 || contains_home) return [];
  const state = entry_of(projects_by_root(), root, () => new ProjectReferences(root));
  for (const path of call.reading.files) state.changed_paths.add(path);

  const warn_once = (problem: string) => {
    const warning = `pi-child-env: the search for the secrets that ${printable(root)} uses ${problem}`;
    if (is_news(warning)) notify(ctx, warning, 'warning');
  };
  try {
    const references = await state.find(names);
    if (state.is_truncated) warn_once('timed out after 5 seconds, so it may have missed some.');
    return references;
  } catch (error) {
    warn_once(`failed, so commands run without them unless you allow them: ${cause_of(error)}`);
    return [];
  }
}

/** Whether `find_references` has yet to search the session's project. */
export function is_unsearched(ctx: ExtensionContext) {
  const { root, contains_home } = get_project(ctx);
  return !contains_home && !projects_by_root().has(root);
}

/** Marks the files that a finished call may have changed, for the next `find_references`. */
export function invalidate_references(ctx: ExtensionContext, tool: string, call: Call) {
  if (!writes_a_file(tool) && call.reading.is_read_only) return;
  const state = projects_by_root().get(get_project(ctx).root);
  if (!state) return;
  for (const path of [call.path ?? [], ...call.reading.files].flat()) state.changed_paths.add(path);
  if (call.reading.git_calls.some(({ subcommand }) => CHANGES_WORKING_TREE.test(subcommand)))
    state.next_walk_time = 0;
}
