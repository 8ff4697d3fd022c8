// The environment of one command in our own shell, with all that the user allows for it.

import { create_pi_session_env_from_context } from '../../lib/index.js';
import { fetch_granted, granted_values } from '../consent/handed-over.ts';
import { request_env } from '../consent/request-env.ts';
import { add_push_check } from '../git/guard.ts';
import type { ShellStep } from '../masking/step.ts';
import { protect_secret_files } from '../restore/secret-files.ts';
import { show_status } from '../ui/notices.ts';
import { resolve_variables, secret_variables } from './secret-variables.ts';
import { report_missing_secrets } from './used-secrets.ts';

/**
 * Asks the user whatever the command needs. Gives the options for its environment, and the names that
 * the user chose to run it without. Throws what the model is to read.
 */
export async function options_for_command(step: ShellStep) {
  const { ctx, input, policy } = step;
  const requested = (input.request_env ?? []) as string[];
  // This comes first, so that the user is not asked about a command that would be refused.
  const tagged_texts = await resolve_variables(step);

  const declined = await request_env(step, requested);
  const granted = step.call.granted_names;
  if (requested.length > 0) show_status(step);
  const secrets_by_tag = await secret_variables(step, tagged_texts, granted);
  await fetch_granted(step, granted);

  const explicit_env = {
    ...secrets_by_tag,
    ...granted_values(step, granted),
    ...create_pi_session_env_from_context(ctx),
  };
  return { options: { ...policy.options_for_child(ctx, granted), explicit_env }, declined };
}

/** The last steps before the command starts. They can modify `env`, its final environment. */
export function finalize_env(step: ShellStep, env: NodeJS.ProcessEnv) {
  protect_secret_files(step, env);
  add_push_check(step.call, env);
  report_missing_secrets(step);
}
