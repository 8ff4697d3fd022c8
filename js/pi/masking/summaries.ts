// Masks what Pi is about to have summarised. Any provider may be asked for a summary.

import type * as Pi from '@earendil-works/pi-coding-agent';
import { printable } from '../../report/terminal.js';
import { cause_of, notify } from '../base/notify.ts';
import { map_message } from '../base/strings.ts';
import { location_of } from './incoming.ts';
import type { Step } from './step.ts';

/** Pi reads what to summarise from these very lists. Gives the user's instructions, masked. */
async function mask_lists({ secrets, ctx }: Step, lists: object[][], instructions = '') {
  await secrets.update(ctx);
  secrets.native.learn_message(instructions);
  for (const list of lists) {
    for (const [index, item] of list.entries()) {
      const from = location_of(Reflect.get(item, 'message') ?? item);
      list[index] = map_message(item, (text) => secrets.mask(text, from));
    }
  }
  return secrets.mask(instructions, location_of({ role: 'user' }));
}

function cancel({ ctx }: Step, cause: string) {
  notify(ctx, `pi-child-env: no summary was made: ${cause}`, 'warning');
  return { cancel: true };
}

export async function mask_compaction(step: Step, event: Pi.SessionBeforeCompactEvent) {
  const { preparation, customInstructions = '' } = event;
  if (!step.secrets.is_masking()) return undefined;
  try {
    const lists = [preparation.messagesToSummarize, preparation.turnPrefixMessages];
    const masked = await mask_lists(step, lists, customInstructions);
    preparation.previousSummary &&= step.secrets.mask(preparation.previousSummary);
    if (masked === customInstructions) return undefined;
    // Pi lets a hook cancel these instructions, and not change them.
    const remedy = `Run this instead: /compact ${printable(masked)}`;
    return cancel(step, `your instructions hold a secret. ${remedy}`);
  } catch (error) {
    return cancel(step, cause_of(error));
  }
}

export async function mask_branch_summary(step: Step, { preparation }: Pi.SessionBeforeTreeEvent) {
  const { entriesToSummarize, customInstructions, userWantsSummary } = preparation;
  if (!step.secrets.is_masking() || !userWantsSummary) return undefined;
  try {
    const masked = await mask_lists(step, [entriesToSummarize], customInstructions);
    return customInstructions ? { customInstructions: masked } : undefined;
  } catch (error) {
    return cancel(step, cause_of(error));
  }
}
