// The policy of the model's shell as it stands now: the file, and the user's grants on top.

import { realpathSync } from 'node:fs';
import { type ExtensionContext, getAgentDir } from '@earendil-works/pi-coding-agent';
import type { ChildEnvExplanation, ChildEnvOptions } from '../../../index.js';
import type { Edit } from '../../../npm/binding.js';
import { apply_policy } from '../../hiding/policy.js';
import type { Config, PolicyFile } from '../../lib/config.js';
import { edit_policy_file, resolve_config } from '../../lib/config.js';
import { env_files_in, with_stand_ins_for } from '../../lib/env-files.js';
import { explain } from '../../lib/explain.js';
import { create_pi_session_env_from_context } from '../../lib/index.js';
import { unhidden } from '../../lib/options.js';
import { locate_project } from '../../lib/repository.js';
import { fetchable } from '../../report/wording.js';
import { notify } from '../base/notify.ts';
import { entry_of } from '../base/state.ts';
import { grants_of } from './grants.ts';
import { widening_notice } from './widening.ts';

export class ShellPolicy {
  config: Config;
  /** The folder whose projects are in `config`. Only a context tells the session's own. */
  #folder: string | undefined;
  /** The project's `.env` files, from which a program would take what it misses. */
  #env_files = env_files_in(process.cwd());
  /** The last result of `explain`, which runs before each prompt and each command. Callers must not modify it. */
  #last: { inputs: string; explanation: ChildEnvExplanation } | undefined;

  constructor(file: PolicyFile) {
    this.config = this.#adopt(file);
  }

  /** `once` are names for one command. */
  options(ctx: ExtensionContext, once: string[] = []): ChildEnvOptions {
    const { folder, allow, deny } = grants_of(ctx);
    if (folder !== this.#folder) {
      this.config = resolve_config(this.config.file, 'bash', folder);
      this.#folder = folder;
    }
    const { options } = this.config;
    const session = { origin: 'session', allow: [...allow, ...once], deny: [...deny] } as const;
    return { ...options, layers: [...(options.layers ?? []), session] };
  }

  /** The same for a child that is about to start, with a stand-in wherever `.env` would step in. */
  options_for_child(ctx: ExtensionContext, once: string[] = []) {
    return with_stand_ins_for(this.options(ctx, once), this.#env_files);
  }

  /** Takes the project's files of secrets, as they are known now. */
  use_env_files(paths: string[]) {
    this.#env_files = paths;
  }

  /** The variables whose values are typed or fetched. They are never in `process.env`. */
  handed_over(ctx: ExtensionContext) {
    return [...new Set([...grants_of(ctx).typed.keys(), ...fetchable(this.config).keys()])];
  }

  /** What the shell gets. `as_if_set` are more names to explain, which need not be set. */
  explain(ctx: ExtensionContext, more: { once?: string[]; as_if_set?: string[] } = {}) {
    const unset = more.as_if_set?.filter((name) => process.env[name] === undefined) ?? [];
    const explicit_env = create_pi_session_env_from_context(ctx);
    const options = { ...this.options(ctx, more.once), explicit_env };
    const extra_names = [...this.handed_over(ctx), ...unset];
    const inputs = JSON.stringify([options, extra_names, unhidden(process.env)]);
    if (inputs !== this.#last?.inputs)
      this.#last = { inputs, explanation: explain(options, extra_names) };
    return this.#last.explanation;
  }

  /** Changes the file, and takes it up at once, with whatever else has changed in it. */
  edit(ctx: ExtensionContext, edit: Edit) {
    this.config = this.#adopt(edit_policy_file(this.config.file.path, edit));
    const notice = widening_notice(this.config.file, ctx.cwd, edit);
    if (notice) notify(ctx, notice, 'warning');
  }

  #adopt(file: PolicyFile) {
    const config = resolve_config(file, 'bash', this.#folder);
    apply_policy(config, getAgentDir());
    return config;
  }
}

const projects_by_cwd = new Map<string, ReturnType<typeof locate_project>>();

/** The project that the session's saved answers apply to. It is located once per load of the extension. */
export const get_project = ({ cwd }: ExtensionContext) =>
  entry_of(projects_by_cwd, cwd, () => locate_project(cwd));

/** The real path of the session's working directory. */
export const project_of = (ctx: ExtensionContext) => realpathSync.native(ctx.cwd);

/** Whether a name can stand in `allow` as itself: no pattern, no list and no assignment. */
export const is_exact_name = (name: string) => /^[^\s*,;=\p{C}]{1,200}$/u.test(name);

/** Whether it can stand there as a name or a pattern. */
export const is_name_or_pattern = (item: string) => is_exact_name(item.replaceAll('*', '_'));
