// Every hook of the extension, each registered once with its steps in order. `tool-call.ts` has the
// steps before a call. Pi runs this at start, on `/reload` and for each new session.

import * as Pi from '@earendil-works/pi-coding-agent';
import { catalog, read_policy_file } from '../lib/config.js';
import { protect_process_env } from '../lib/index.js';
import { policy_path } from '../lib/paths.js';
import { call_of, running_calls } from './base/call.ts';
import { cause_of, notify } from './base/notify.ts';
import { import_once } from './base/once.ts';
import { end_session, start_session } from './base/state.ts';
import { close_grants, open_grants } from './env/grants.ts';
import { Ownership } from './env/ownership.ts';
import { ShellPolicy } from './env/policy.ts';
import { add_prompt_section, withheld_from_shell } from './env/prompt.ts';
import {
  forget_in_pi_subagents,
  load_into_new_sessions,
  require_in_pi_subagents,
} from './env/subagents.ts';
import { reason_for_missing_code, refusing } from './failure.ts';
import { close_push_session, open_push_session } from './git/sessions.ts';
import { mask_input, mask_message, mask_result } from './masking/incoming.ts';
import { message_about_expired } from './masking/prompt.ts';
import { mask_prompt, mask_request, note_reply } from './masking/requests.ts';
import { Secrets } from './masking/secrets.ts';
import type { PolicyStep } from './masking/step.ts';
import { mask_branch_summary, mask_compaction } from './masking/summaries.ts';
import { model_shell } from './shell/model-shell.ts';
import { OtherChildren } from './shell/other-children.ts';
import { user_shell } from './shell/user-shell.ts';
import { show_status, tell_at_start } from './ui/notices.ts';

type Parts = Omit<PolicyStep, 'ctx'>;

// These are imported when they are first needed, so that Pi starts sooner. Nothing that masks may be:
// Pi refuses a call whose `tool_call` hook fails, but goes on unmasked after any other hook.
const import_command = import_once(() => import('./ui/command.ts'));
const import_tool_steps = import_once(() => import('./tool-call.ts'));

function start(pi: Pi.ExtensionAPI): Parts {
  const file = read_policy_file(policy_path(Pi.getAgentDir()), { optional: true });
  const policy = new ShellPolicy(file);
  const parts: Parts = {
    pi,
    policy,
    ownership: new Ownership(pi, policy, (name, cwd) => model_shell(parts, name, cwd)),
    secrets: new Secrets(policy),
    is_protected: policy.config.protect_process && protect_process_env(),
    started_hidden: policy.config.hide_secrets !== 'from_none',
  };
  return parts;
}

export function install(pi: Pi.ExtensionAPI) {
  // Pi's loader gives an empty module for one that has failed before, so this tries the addon.
  catalog();
  // If only the policy is broken, there are no `parts`: shells are refused, and masking goes on.
  let parts: Parts | undefined;
  let refusal: ReturnType<typeof refusing> | undefined;
  try {
    parts = start(pi);
  } catch (error) {
    refusal = refusing(cause_of(error));
  }
  const masking = parts ?? { pi, secrets: new Secrets(undefined) };
  const children = parts && new OtherChildren(pi, parts.policy);
  load_into_new_sessions();
  const step = (ctx: Pi.ExtensionContext) => ({ ...masking, ctx });

  /** There are none until a tool is called. */
  let tool_steps: Awaited<ReturnType<typeof import_tool_steps>> | undefined;

  /** Not at load, or Pi would rename the commands of two loaded copies. */
  function register_command(ctx: Pi.ExtensionContext) {
    if (refusal) pi.registerCommand('child-env', refusal.command);
    if (!parts) return;
    pi.registerCommand('child-env', {
      description: 'Show and change which variables and secrets reach the model and other children',
      async getArgumentCompletions(typed) {
        const { complete } = await import_command();
        return complete({ ...parts, ctx }, typed);
      },
      async handler(typed, ctx) {
        const { run } = await import_command();
        await run({ ...parts, ctx }, typed);
      },
    });
  }

  pi.on('session_start', ({ reason }, ctx) => {
    start_session(ctx, reason);
    open_grants(ctx);
    open_push_session(step(ctx));
    register_command(ctx);
    children?.start(ctx);
    parts?.ownership.start_session(ctx);
    if (parts) tell_at_start({ ...parts, ctx });
    if (refusal) notify(ctx, refusal.reason, 'error');
  });

  pi.on('resources_discover', (_, ctx) => require_in_pi_subagents(ctx));

  pi.on('input', ({ text }, ctx) => mask_input(step(ctx), text));

  pi.on('user_bash', (event, ctx) =>
    parts && children ? user_shell({ ...parts, ctx }, children, event) : refusal?.user_bash,
  );

  pi.on('before_agent_start', async ({ systemPromptOptions }, ctx) => {
    try {
      // A program that embeds Pi may never send `session_start`.
      open_grants(ctx);
      require_in_pi_subagents(ctx);
      register_command(ctx);
      if (parts) {
        parts.ownership.claim(ctx);
        const variables = withheld_from_shell({ ...parts, ctx });
        add_prompt_section(variables, systemPromptOptions.sections);
        show_status({ ...parts, ctx }, variables);
      }
    } finally {
      await mask_prompt(step(ctx), systemPromptOptions);
    }
    const message = message_about_expired(step(ctx));
    return message && { message };
  });

  pi.on('turn_start', (_, ctx) => {
    children?.start(ctx);
    parts?.ownership.start_turn(ctx);
  });

  // This comes after every extension's `context`, and has the system prompt too.
  pi.on('context_with_system', (event, ctx) => mask_request(step(ctx), event));

  pi.on('tool_call', async ({ toolCallId: id, toolName: tool, input }, ctx) => {
    try {
      tool_steps = await import_tool_steps();
    } catch (error) {
      return { block: true, reason: reason_for_missing_code(cause_of(error)) };
    }
    const call = call_of(ctx, id);
    const call_step = { ...step(ctx), call, tool, input, signal: ctx.signal };
    const reason = await tool_steps.prepare_call(call_step, refusal?.reason);
    if (!reason) return undefined;
    running_calls(ctx).delete(id);
    return { block: true, reason };
  });

  pi.on('tool_result', async (event, ctx) => {
    const masked = mask_result(step(ctx), event);
    try {
      tool_steps = await import_tool_steps();
      return await tool_steps.with_notes(step(ctx), event, masked);
    } catch {
      // After a throw Pi would keep the result unmasked, and a context throws during a reload.
      return masked;
    }
  });

  pi.on('message_end', (event, ctx) => {
    note_reply(step(ctx), event);
    return mask_message(step(ctx), event);
  });

  pi.on('agent_end', (_, ctx) => {
    running_calls(ctx).clear();
    return tool_steps?.tell_of_losses(step(ctx));
  });

  pi.on('session_before_compact', (event, ctx) => mask_compaction(step(ctx), event));

  pi.on('session_before_tree', (event, ctx) => mask_branch_summary(step(ctx), event));

  pi.on('session_shutdown', ({ reason }, ctx) => {
    children?.end();
    close_push_session(ctx);
    forget_in_pi_subagents(ctx);
    close_grants(ctx);
    parts?.ownership.end_session();
    end_session(ctx, reason);
  });
}
