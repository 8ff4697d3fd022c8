// The tool calls that are running, and what is known of each from `tool_call` to `tool_result`.

import type { ExtensionContext } from '@earendil-works/pi-coding-agent';
import type { Child } from '../../hiding/children.js';
import { Reading } from './reading.ts';
import { entry_of, per_session } from './state.ts';

export class Call {
  /** The real path of the file or folder in its `path`. */
  path: string | undefined;
  /** The tags of the secrets that it writes to its file, or that its command is given. */
  carried = new Set<string>();
  /** What its command does, if it has one. */
  reading = new Reading();
  /** The variables that the user allowed in this call's dialogs, including for this call only. */
  granted_names: string[] = [];
  /** The withheld secrets that the command or the project's files name, and that stay withheld. */
  missing_secrets: string[] = [];
  /** For another extension's tool: says whether a child runs this call's command, and prepares it if so. */
  prepare_child: ((child: Child) => boolean) | undefined;
  /** Work for after the call. Each gives a warning for the model, if there is one. */
  afterwards: (() => Promise<string | undefined>)[] = [];
  /** What the model is told of the call's effects, unless the call fails. */
  notes: string[] = [];
  /** What the model is told even if the call fails, such as the user's answers. */
  answers: string[] = [];
}

/** By their IDs. */
export const running_calls = per_session('running calls', () => new Map<string, Call>());

export const call_of = (ctx: ExtensionContext, id: string) =>
  entry_of(running_calls(ctx), id, () => new Call());
