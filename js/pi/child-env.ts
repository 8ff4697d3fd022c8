// The Pi extension's entry. If it threw, Pi would carry on with its stock shell and every key.
// So all that can fail is imported inside `try`, and a failure turns into refusals.

import { type ExtensionAPI, VERSION } from '@earendil-works/pi-coding-agent';
import { cause_of } from './base/notify.ts';
import { per_process } from './base/state.ts';

const MINIMUM_PI = '0.99.1';

type Handler = (event: unknown, ctx: object) => unknown;

/** Which copy of the package acts on each event's context. */
const acting_copies = per_process('acting copies', () => new WeakMap<object, unknown>());

export default async function child_env(api: ExtensionAPI) {
  const pi = first_copy_only(api);
  try {
    // A rebranded Pi has version numbers of its own, so this goes by what came with that version.
    if (typeof pi.getSettings !== 'function') {
      throw new Error(`it needs Pi ${MINIMUM_PI} or later, and this is ${VERSION}`);
    }
    const { install } = await import('./install.ts');
    install(pi);
  } catch (error) {
    const { fail_closed } = await import('./failure.ts');
    fail_closed(pi, cause_of(error));
  }
}

/**
 * The package may be loaded twice, when it is installed and also given with `-e`. Pi hands all
 * handlers of one event the same context, so only the first copy to see that context acts on it.
 */
function first_copy_only(pi: ExtensionAPI): ExtensionAPI {
  const acting = acting_copies();
  const register = pi.on as (name: string, handler: Handler) => unknown;

  function on(name: string, handler: Handler) {
    return register(name, (event, ctx) => {
      if (!acting.has(ctx)) acting.set(ctx, pi);
      return acting.get(ctx) === pi ? handler(event, ctx) : undefined;
    });
  }
  return { ...pi, on: on as ExtensionAPI['on'] };
}
