// Variables that Pi was not started with: typed by the user, or fetched from a vault.

import { could_be_value } from '../../report/values.js';
import { fetchable } from '../../report/wording.js';
import { cause_of, notify } from '../base/notify.ts';
import { grants_of } from '../env/grants.ts';
import { fetch_secret } from '../env/vault.ts';
import type { CallStep, PolicyStep, Step } from '../masking/step.ts';

const UNMASKABLE = 'it is a common word or a well-known default, or has under four characters';

/** Whether a user can be asked for the value of a variable with this name. */
export const can_be_typed = (name: string) =>
  /^[A-Za-z_]\w{0,99}$/.test(name) && name !== '__proto__' && !could_be_value(name);

/** Keeps a value for the session. It is known to the masker before any command has it. */
export function keep_value(step: Step, kind: 'typed' | 'command', name: string, value: string) {
  if (value.includes('\0')) throw new Error('a variable cannot hold a NUL character');
  if (!step.secrets.sources.masker.learn(kind, name, value))
    notify(step.ctx, `${name} is passed, and not masked: ${UNMASKABLE}.`, 'warning');
  const { typed, fetched } = grants_of(step.ctx);
  if (kind === 'typed') typed.set(name, value);
  else fetched.set(name, value);
}

/** Those of the typed and fetched variables that the model's commands may have. */
function granted_names({ policy, ctx }: PolicyStep, once: string[]) {
  const names = policy.handed_over(ctx);
  if (names.length === 0) return [];
  const { variables } = policy.explain(ctx, { once });
  return variables.filter(({ name, kept }) => kept && names.includes(name)).map(({ name }) => name);
}

/** Fetches each granted value that is missing, or throws what the model is to read. */
export async function fetch_granted(step: PolicyStep & CallStep, once: string[] = []) {
  const { policy, ctx, signal } = step;
  const { typed, fetched } = grants_of(ctx);
  for (const name of granted_names(step, once)) {
    const command = fetchable(policy.config).get(name);
    if (!command || typed.has(name) || fetched.has(name)) continue;
    try {
      keep_value(step, 'command', name, await fetch_secret(name, command, signal));
    } catch (error) {
      if (signal?.aborted) throw new Error('Command aborted');
      throw new Error(
        `The command was not run, as ${name} could not be fetched: ${cause_of(error)}. The user ` +
          'can try that command in another terminal, and unlock the vault there; or run ' +
          `/child-env set ${name} to type the value, or /child-env revoke ${name} to go without.`,
      );
    }
  }
}

/** The typed and fetched values that one command gets. */
export function granted_values(step: PolicyStep, once: string[] = []) {
  const { typed, fetched } = grants_of(step.ctx);
  const names = granted_names(step, once);
  return Object.fromEntries(names.map((name) => [name, typed.get(name) ?? fetched.get(name)]));
}
