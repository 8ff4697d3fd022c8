// A command that the model wrote for another extension's tool gets the user's grants. That tool's
// other children, such as its helpers, get none.

import { basename } from 'node:path';
import type { Child } from '../../hiding/children.js';
import { hidden_env } from '../../hiding/environment.js';
import { create_child_process_env } from '../../lib/index.js';
import { cause_of } from '../base/notify.ts';
import { strings_in } from '../base/strings.ts';
import { command_in, is_shell } from '../base/tool-names.ts';
import { fetch_granted, granted_values } from '../consent/handed-over.ts';
import { add_push_check } from '../git/guard.ts';
import type { CallStep, PolicyStep } from '../masking/step.ts';
import { protect_secret_files } from '../restore/secret-files.ts';
import { report_missing_secrets } from './used-secrets.ts';

/** Takes note of a call that may start a command. Gives why it is refused, if it is. */
export async function expect_command(step: PolicyStep & CallStep) {
  const { tool, input, ownership, call, ctx } = step;
  if (ownership.is_our_shell(tool) || tool.startsWith('mcp')) return undefined;
  call.prepare_child = (child) => prepare_child(step, child);
  if (command_in(tool, input) === undefined) return undefined;
  ownership.share(ctx);
  return fetch_granted(step, call.granted_names).then(() => undefined, cause_of);
}

function prepare_child(step: PolicyStep & CallStep, child: Child) {
  const { tool, input, call } = step;
  const texts = strings_in(Object.values(input)).filter(Boolean);
  const is_exact = texts.some((text) => child.runs(text));
  const is_wrapped = is_shell(tool) && runs_wrapped(child, String(input.command));
  if (!is_exact && !is_wrapped) return false;
  give_grants(step, child);
  protect_secret_files(step, child.env);
  report_missing_secrets(step);
  // In a sandbox, git could reach neither the check nor Pi.
  if (is_exact) add_push_check(call, child.env);
  return true;
}

/** A sandbox quotes the command, perhaps more than once, inside a command of its own. */
function runs_wrapped({ words }: Child, command: string) {
  const unquoted = (text: string) => text.replace(/["'\\]/g, '');
  const is_shell_program = /^(ba|z)?sh(\.exe)?$/.test(basename(words[0] ?? ''));
  return is_shell_program && unquoted(words.at(-1) ?? '').includes(unquoted(command));
}

function give_grants(step: PolicyStep & CallStep, child: Child) {
  const { policy, ctx, call } = step;
  for (const { name, reason } of policy.explain(ctx).variables) {
    if (reason === 'denied') delete child.env[name];
  }
  const options = policy.options(ctx, call.granted_names);
  const for_shell = create_child_process_env({ ...options, stand_ins: false });
  const hidden = hidden_env()?.names() ?? [];
  child.pass(hidden.filter((name) => name in for_shell));
  Object.assign(child.env, granted_values(step, call.granted_names));
}
