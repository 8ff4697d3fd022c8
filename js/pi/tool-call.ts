// What is done around each call of a tool. None of it is needed before the first call, so
// `install.ts` imports this file only then.

import { withheld } from './base/notify.ts';
import { is_shell } from './base/tool-names.ts';
import { guard_files } from './consent/file-guard.ts';
import { guard_git } from './git/guard.ts';
import { learn_from_files, read_call } from './masking/named-files.ts';
import type { CallStep, PolicyStep } from './masking/step.ts';
import { restore_secrets } from './restore/tool-input.ts';
import { expect_command } from './shell/other-tools.ts';
import { decide_used_secrets, prefetch_references } from './shell/used-secrets.ts';

export { tell_of_losses } from './restore/last-copy.ts';
export { with_notes } from './tool-result.ts';

/**
 * Runs the steps before a call, until one refuses it, and gives that step's reason.
 * `broken_policy` is the reason for refusing a shell while the policy file cannot be read.
 */
export async function prepare_call(
  step: CallStep | (CallStep & PolicyStep),
  broken_policy?: string,
) {
  const { call, ctx, ownership, tool } = step;
  if ('policy' in step) prefetch_references(step);
  await read_call(step);
  let reason = guard_files(tool, call.path);
  if (is_shell(tool)) reason ??= broken_policy ?? ownership?.reason_to_refuse(tool, ctx);
  reason ??= await learn_from_files(step).then(() => undefined, withheld);
  reason ??= await restore_secrets(step);
  if ('policy' in step) {
    reason ??= await decide_used_secrets(step);
    reason ??= await expect_command(step);
  }
  reason ??= await guard_git(step);
  return reason;
}
