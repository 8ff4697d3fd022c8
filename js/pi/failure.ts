// What stands in for the extension when it cannot start. It must load without the addon.

import { readFileSync } from 'node:fs';
import * as Pi from '@earendil-works/pi-coding-agent';
import { hide_all_but_path_and_home } from '../hiding/children.js';
import { attempt } from '../lib/attempt.js';
import { policy_path } from '../lib/paths.js';
import { notify } from './base/notify.ts';

/** What the hooks do in place of running a shell. */
export function refusing(cause: string, what = 'shell commands') {
  const reason =
    `pi-child-env refuses ${what}, as it could not start: ${cause}\n` +
    'The user must fix that and run /reload.';
  if (may_want_hiding()) hide_all_but_path_and_home();
  const tell = async (_: unknown, ctx: Pi.ExtensionContext) => notify(ctx, reason, 'error');
  return {
    reason,
    command: { description: 'Show why shell commands are refused', handler: tell },
    // With no policy to read, there is no telling whether the user wants variables withheld from `!`.
    user_bash: { result: { output: reason, exitCode: 1, cancelled: false, truncated: false } },
  };
}

/** For a call whose checks could not be imported. */
export const reason_for_missing_code = (cause: string) =>
  `pi-child-env refuses every tool, as one of its files did not load: ${cause}\n` +
  'The user must install the package again, and restart Pi.';

/** The hooks in place of those of `install.ts`, when nothing can be masked. */
export function fail_closed(pi: Pi.ExtensionAPI, cause: string) {
  const { reason, command, user_bash } = refusing(cause, 'shell commands and every other tool');
  pi.on('session_start', (_, ctx) => {
    pi.registerCommand('child-env', command);
    notify(ctx, reason, 'error');
  });
  pi.on('tool_call', () => ({ block: true, reason }));
  pi.on('user_bash', () => user_bash);
  // The session may hold `!` output as it was printed.
  const output = 'pi-child-env withholds this output, as it cannot mask it.';
  pi.on('context', ({ messages }) => ({
    messages: messages.map((message) =>
      message.role === 'bashExecution' ? { ...message, output } : message,
    ),
  }));
  pi.on('session_before_compact', () => ({ cancel: true }));
  pi.on('session_before_tree', ({ preparation }) => ({ cancel: preparation.userWantsSummary }));
}

/** The policy cannot be parsed, so any doubt counts as a yes. */
function may_want_hiding() {
  const text = attempt(() => readFileSync(policy_path(Pi.getAgentDir()), 'latin1'), '');
  return !/"hide_secrets"\s*:\s*false/.test(text.replaceAll('\0', ''));
}
