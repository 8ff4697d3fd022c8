// How the extension speaks to the user, and of a failure. This needs no addon.

import type { ExtensionContext } from '@earendil-works/pi-coding-agent';
import { printable } from '../../report/terminal.js';
import { per_process } from './state.ts';

const told = per_process('told', () => new Set<string>());

/** Whether this Pi has yet to tell the user of something, which the caller then does. */
export function is_news(key: string) {
  const was_told = told().has(key);
  told().add(key);
  return !was_told;
}

/** Tells the user, and not the model. In print mode, stdout is for the answer. */
export function notify(ctx: ExtensionContext, text: string, level: 'info' | 'warning' | 'error') {
  if (ctx.hasUI) ctx.ui.notify(text, level);
  else console.error(text);
}

export const cause_of = (error: unknown) =>
  printable(error instanceof Error ? error.message : String(error));

/** What stands in place of a text whose masking failed. */
export const withheld = (error: unknown) =>
  `pi-child-env withholds this, as it could not mask it: ${cause_of(error)}`;
