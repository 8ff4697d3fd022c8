// What all questions to the user share: they come one at a time, and they fit the screen.

import { printable } from '../../report/terminal.js';
import { notify } from '../base/notify.ts';
import { per_session } from '../base/state.ts';
import type { CallStep, Step } from '../masking/step.ts';

/** The room for a question on a terminal of 80 by 24, where lines wrap at spaces. */
const COLUMNS = 64;
const ROWS = 8;

/** "No" is first, so that a stray Enter grants nothing. */
export const ANSWERS = { no: 'No', once: 'Yes, once', session: 'Yes, for this session' };

/** How long a yes lasts, for the model. */
export const LASTS: Record<string, string> = {
  [ANSWERS.once]: 'for this call only',
  [ANSWERS.session]: 'for the session',
};

/** A command in a question, line by line. */
export const command_lines = (command: string) =>
  command.split('\n').map((line) => `  ${printable(line)}`);

const queue_of = per_session('questions', () => ({ last: Promise.resolve() as Promise<unknown> }));

/** Waits for earlier questions. `ask` must look again, as their answers may have settled this one. */
export function in_turn<T>({ ctx }: Step, ask: () => Promise<T>) {
  const queue = queue_of(ctx);
  const answer = queue.last.then(ask);
  queue.last = answer.catch(() => {});
  return answer;
}

/** Pi's terminal cuts off a long question, answers and all. So a long one goes where it scrolls. */
export function format_question({ ctx }: Step, lines: string[], in_short: string) {
  let rows = 0;
  for (const line of lines) rows += Math.max(1, Math.ceil(line.length / COLUMNS));
  if (ctx.mode !== 'tui' || rows <= ROWS) return lines.join('\n');
  notify(ctx, lines.join('\n'), 'warning');
  return in_short;
}

export async function select({ ctx, signal }: CallStep, question: string, answers: string[]) {
  const options = signal && { signal };
  const answer = signal?.aborted ? undefined : await ctx.ui.select(question, answers, options);
  if (signal?.aborted) throw new Error('Command aborted');
  return answer;
}
