// What the user has granted and handed over. A subagent has the grants of the session that started it.

import type { ExtensionContext } from '@earendil-works/pi-coding-agent';
import { inherited_grants } from '../../hiding/inherited.js';
import { type Call, running_calls } from '../base/call.ts';
import { id_of, per_process, per_session } from '../base/state.ts';
import { is_pi_command } from './pi-program.ts';

export class Grants {
  /** Names and patterns, on top of the policy file. */
  allow = new Set<string>();
  deny = new Set<string>();
  /** Values from the hidden prompt, by the variable's name. */
  typed = new Map<string, string>();
  /** Values from the commands of the policy's `secrets`. */
  fetched = new Map<string, string>();

  /** The policy file's `projects` count for `folder`, even if a subagent works elsewhere. */
  constructor(readonly folder: string) {}
}

/** The open sessions that are no subagent of this process, by their IDs. */
const main_sessions = per_process(
  'main sessions',
  () => new Map<string, { grants: Grants; calls: Map<string, Call> }>(),
);

export const has_main_session = () => main_sessions().size > 0;

/**
 * The grants for a subagent that starts now. Pi's own command has one main session. A program that
 * embeds Pi may have many, and only one that is running a tool can be starting a subagent.
 */
export function grants_for_subagent() {
  const sessions = [...main_sessions().values()];
  const parents = is_pi_command() ? sessions : sessions.filter(({ calls }) => calls.size > 0);
  return parents.length === 1 ? parents[0]?.grants : undefined;
}

function first_grants(ctx: ExtensionContext) {
  const inherited = inherited_grants();
  if (!inherited) return new Grants(ctx.cwd);
  return Object.assign(new Grants(inherited.folder), {
    allow: new Set(inherited.allow),
    deny: new Set(inherited.deny),
    typed: new Map(inherited.values),
  });
}

const state_of = per_session('grants', (ctx) => {
  const of_parent = grants_for_subagent();
  return { grants: of_parent ?? first_grants(ctx), is_subagent: of_parent !== undefined };
});

export const grants_of = (ctx: ExtensionContext) => state_of(ctx).grants;

export const is_subagent = (ctx: ExtensionContext) => state_of(ctx).is_subagent;

export function open_grants(ctx: ExtensionContext) {
  if (is_subagent(ctx)) return;
  main_sessions().set(id_of(ctx), { grants: grants_of(ctx), calls: running_calls(ctx) });
}

/** After a reload, each vault is asked again. */
export function close_grants(ctx: ExtensionContext) {
  main_sessions().get(id_of(ctx))?.grants.fetched.clear();
  main_sessions().delete(id_of(ctx));
}
