// The answer that every question about a value offers, so that a mistake of ours is cheap.

import { cause_of, notify } from '../base/notify.ts';
import { unmasked_tags } from '../masking/secrets.ts';
import type { CallStep } from '../masking/step.ts';
import { select } from './questions.ts';

export const NOT_A_SECRET = 'This is not a secret';

/** Takes each value's id and description, and says whether the user has dismissed them all. */
export async function dismiss(step: CallStep, values: Map<string, string>) {
  const { secrets, ctx } = step;
  for (const [tag, value] of values) {
    // One answer must not let a real secret go beside a harmless value.
    if (values.size > 1) {
      const answer = await select(step, value, ['It is a secret', NOT_A_SECRET]);
      if (answer !== NOT_A_SECRET) return false;
    }
    try {
      secrets.policy?.edit(ctx, { kind: 'never_mask', tag });
      const undo = `To undo that, take ${tag} out of "never_mask" in the policy file.`;
      notify(ctx, `${value} is no secret from now on. ${undo}`, 'info');
    } catch (error) {
      unmasked_tags(ctx).add(tag);
      const cause = `as that was not saved: ${cause_of(error)}`;
      notify(ctx, `${value} is no secret for this session, ${cause}`, 'warning');
    }
    await secrets.update(ctx);
  }
  return true;
}
