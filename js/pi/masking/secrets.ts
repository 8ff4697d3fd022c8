// The one object through which the extension's steps reach the registry of secrets in Rust.

import { setTimeout as sleep } from 'node:timers/promises';
import { type ExtensionContext, getAgentDir } from '@earendil-works/pi-coding-agent';
import type { Facts, TextLocation } from '../../../npm/binding.js';
import { attempt } from '../../lib/attempt.js';
import { Masker } from '../../lib/masker.js';
import { unhidden } from '../../lib/options.js';
import { key_path } from '../../lib/paths.js';
import { printable } from '../../report/terminal.js';
import { find_files, find_files_later } from '../../sources/find-files.js';
import { SecretSources } from '../../sources/sources.js';
import { is_news, notify } from '../base/notify.ts';
import { per_process, per_session } from '../base/state.ts';
import { map_message, strings_in } from '../base/strings.ts';
import { grants_of } from '../env/grants.ts';
import type { ShellPolicy } from '../env/policy.ts';
import { load_key } from './key-file.ts';
import { placeholders_in } from './placeholders.ts';

/** A project of up to this many files is searched before each call, which takes a few milliseconds. */
const SMALL_PROJECT = 2000;
/** A larger one is searched in the background, this often. Only the first search is waited for. */
const SEARCH_INTERVAL_MS = 30_000;
const FIRST_WAIT_MS = 1000;

/** A message passes several hooks, and one search serves them all. */
const RECENT_MS = 1000;

const ENVIRONMENT: TextLocation = { kind: 'environment', place: '' };

function new_sources() {
  const { key, notice } = load_key(key_path(getAgentDir()));
  const masker = new Masker({ key, by_context: true });
  const sources = new SecretSources(masker, getAgentDir(), { has_key: !notice });
  if (notice) sources.problems.push({ notice });
  return sources;
}

/** What feeds the registry in Rust, with its masker. */
const shared_sources = per_process('sources of secrets', new_sources);

/** When each large project was last searched for files of secrets. */
const large_projects = per_process('large projects', () => new Map<string, number>());

const progress_of = per_session('learning', () => ({
  /** Whether the registry has been told who wrote what in the stored history. */
  has_read_history: false,
  /** When the project was last searched for files of secrets. */
  searched_at: 0,
}));

/** The tags of texts that the user has said are no secret, for this session. */
export const unmasked_tags = per_session('unmasked tags', () => new Set<string>());

/** Each tag's label, and where the model first met it. */
export const met_tags = per_session(
  'met tags',
  () => new Map<string, { label: string; origin: 'message' | 'file' | 'output' }>(),
);

/** The tags that a result has described. */
export const described_tags = per_session('described tags', () => new Set<string>());

function origin_of({ role, toolName }: { role: string; toolName?: string }) {
  if (role === 'user') return 'message';
  return toolName === 'read' ? 'file' : 'output';
}

export class Secrets {
  /** There is no policy while its file is broken. Masking then goes on, with its defaults. */
  constructor(readonly policy: ShellPolicy | undefined) {}

  get sources() {
    return shared_sources();
  }

  get native() {
    return this.sources.masker.native;
  }

  is_masking = () => this.policy?.config.mask_output ?? true;

  /** Learns what is new in the environment, and in the files that have been found so far. */
  refresh() {
    this.sources.learn_environment(unhidden(process.env));
    this.sources.learn_files();
    return this;
  }

  /** The same, after a look for new files, which is always made before a tool runs. */
  async update(ctx: ExtensionContext, { is_before_tool = false } = {}) {
    const session = progress_of(ctx);
    this.native.set_never_mask([...(this.policy?.config.never_mask ?? []), ...unmasked_tags(ctx)]);
    // This comes before the project's files, which may hold what the model made up.
    const is_first = !session.has_read_history;
    if (is_first) this.#learn_from_session(ctx);
    session.has_read_history = true;

    if (is_before_tool || Date.now() - session.searched_at > RECENT_MS) {
      await this.#search(ctx.cwd);
      session.searched_at = Date.now();
    }
    this.refresh().#tell(ctx);
    if (is_before_tool) this.policy?.use_env_files(this.sources.env_files_for(ctx.cwd));

    if (is_first && met_tags(ctx).size > 0) {
      // A tag of the history may stand for a value that is no secret today, and so was not learned.
      this.find(Object.values(unhidden(process.env)).join('\n'), ENVIRONMENT);
    }
    return this;
  }

  #learn_from_session(ctx: ExtensionContext) {
    for (const entry of ctx.sessionManager.getEntries()) {
      if (entry.type === 'message') this.note_message(entry.message, ctx);
    }
    // A child Pi is handed what the user typed for its parent.
    for (const [name, value] of grants_of(ctx).typed)
      this.sources.masker.learn('typed', name, value);
  }

  async #search(cwd: string) {
    const { sources } = this;
    const last = large_projects().get(cwd);
    if (last === undefined) {
      const found = find_files(cwd, SMALL_PROJECT);
      sources.watch_project(cwd, { ...found, is_cut_short: false });
      if (!found.is_cut_short) return;
    } else if (Date.now() - last < SEARCH_INTERVAL_MS) {
      return;
    }
    large_projects().set(cwd, Date.now());
    const failure = { notice: `the search for files of secrets in ${cwd} failed` };
    const search = find_files_later(cwd)
      .then((found) => sources.watch_project(cwd, found))
      .catch(() => sources.problems.push(failure));
    if (last === undefined) await Promise.race([search, sleep(FIRST_WAIT_MS, 0, { ref: false })]);
  }

  /** Shows the registry's notices, each once. */
  #tell(ctx: ExtensionContext) {
    // A context throws once Pi is reloading, and a tool's result may come even then.
    if (attempt(() => ctx.hasUI) === undefined) return;
    for (const notice of this.sources.take_notices().filter(is_news))
      notify(ctx, `pi-child-env: ${printable(notice)}`, 'warning');
  }

  mask = (text: string, from?: TextLocation) => this.sources.masker.mask(text, from);
  find = (text: string, from?: TextLocation) => this.sources.masker.find(text, from);

  /** Takes each message in order: who wrote which words first, and which tags the model has met. */
  note_message(message: { role: string; toolName?: string }, ctx: ExtensionContext) {
    const { role } = message;
    const text = strings_in(message, map_message).join('\n');
    this.native.learn_author(text, role === 'assistant');
    // The system prompt only speaks of placeholders.
    if (role === 'assistant' || role === 'system') return;
    const met = met_tags(ctx);
    const described = described_tags(ctx);
    for (const { tag, label } of placeholders_in(text)) {
      if (!tag) continue;
      this.native.expect(tag, label, role === 'user');
      if (role === 'toolResult') described.add(tag);
      if (!met.has(tag)) met.set(tag, { label, origin: origin_of(message) });
    }
  }

  count = () => this.native.count();
  list = () => this.native.list();
  resolve = (tag: string) => this.native.resolve(tag);
  permission = (tag: string, facts: Facts) => this.native.permission(tag, facts);

  /** The names of all known secrets. */
  names = () => new Set(this.list().flatMap(({ names }) => names));
}
