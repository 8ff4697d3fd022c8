// The answers to a dialog that asks to pass variables, and the grant that each one makes.

import { cause_of, notify } from '../base/notify.ts';
import { grants_of } from '../env/grants.ts';
import { get_project } from '../env/policy.ts';
import type { CallStep, PolicyStep } from '../masking/step.ts';
import { ANSWERS, LASTS } from './questions.ts';

export const GRANT_ANSWERS = {
  ...ANSWERS,
  project: 'Yes, always in this project',
  everywhere: 'Yes, always, everywhere',
};

const DURATIONS: Record<string, string> = {
  ...LASTS,
  [GRANT_ANSWERS.project]: 'always in this project',
  [GRANT_ANSWERS.everywhere]: 'always, in every project',
};

/**
 * Grants `names` as `answer` says, and tells the model. Returns whether `answer` is a yes.
 * `fallback` is the answer that applies if the policy file cannot be written.
 */
export function apply_grant(
  step: PolicyStep & CallStep,
  names: string[],
  answer: string | undefined,
  fallback: 'once' | 'session' = 'once',
): boolean {
  const { policy, ctx, call } = step;
  const duration = answer && Object.hasOwn(DURATIONS, answer) && DURATIONS[answer];
  if (!duration) return false;

  if (answer === GRANT_ANSWERS.session) {
    for (const name of names) grants_of(ctx).allow.add(name);
  } else if (answer !== GRANT_ANSWERS.once) {
    const scope = answer === GRANT_ANSWERS.project ? { project: get_project(ctx).key } : {};
    try {
      policy.edit(ctx, { kind: 'allow', names, ...scope });
    } catch (error) {
      const limit = fallback === 'once' ? 'only this once' : 'only for this session';
      const cause = `as the grant was not saved: ${cause_of(error)}`;
      notify(ctx, `Passing ${names.join(', ')} ${limit}, ${cause}`, 'error');
      return apply_grant(step, names, GRANT_ANSWERS[fallback]);
    }
  }
  call.granted_names.push(...names);
  call.answers.push(`The user allowed ${names.join(', ')} ${duration}.`);
  return true;
}
