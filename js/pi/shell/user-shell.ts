// The user's own `!` and `!!`.

import { delimiter, join } from 'node:path';
import * as Pi from '@earendil-works/pi-coding-agent';
import { only_for_user } from '../../hiding/policy.js';
import type { PolicyStep } from '../masking/step.ts';
import { child_env, masked, shell_settings } from './operations.ts';
import type { OtherChildren } from './other-children.ts';
import type { Exec } from './pipes.ts';

/**
 * What runs the user's `!` and `!!`, if we do. The first extension to answer Pi wins, so answering
 * would take them away from a sandbox that provides bash.
 */
export function user_shell(step: PolicyStep, children: OtherChildren, event: Pi.UserBashEvent) {
  const { pi, ctx, policy, ownership, secrets } = step;
  const { kind } = ownership.of('bash');
  const is_scrubbed = ownership.scrubs_user_commands();
  const is_masked = !event.excludeFromContext && secrets.is_masking();
  if (!is_scrubbed) {
    children.user_command = event.command;
    const has_work = is_masked || policy.config.allow_user_commands.length > 0;
    const is_anothers = kind === 'shared' || kind === 'refused';
    if (!has_work || is_anothers) return undefined;
  }

  // Pi adds the command prefix to these itself, but not `shellPath`.
  const local = Pi.createLocalBashOperations(shell_settings(pi));
  const exec: Exec = async (command, cwd, settings) => {
    if (is_masked) await secrets.update(ctx, { is_before_tool: true });
    const base = is_scrubbed
      ? child_env(policy.options_for_child(ctx))
      : (settings.env ?? process.env);
    const env = with_pi_bin({ ...base, ...only_for_user(policy.config) });
    if (!is_scrubbed) children.user_command = event.command; // A turn may have begun.
    return local.exec(command, cwd, { ...settings, env });
  };
  return { operations: { exec: is_masked ? masked(step, exec, 'your ! command') : exec } };
}

function with_pi_bin(env: NodeJS.ProcessEnv) {
  const bin = join(Pi.getAgentDir(), 'bin');
  const is_missing = env.PATH && !env.PATH.split(delimiter).includes(bin);
  return is_missing ? { ...env, PATH: bin + delimiter + env.PATH } : env;
}
