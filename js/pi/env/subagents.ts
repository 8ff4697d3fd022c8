// Loads this extension into every subagent that runs as a session of its own, whatever list of
// extensions that subagent is given. `child-pi.ts` does the same for one that runs as a program.

import { realpathSync } from 'node:fs';
import * as Pi from '@earendil-works/pi-coding-agent';
import { ENTRY } from '../../hiding/inherited.js';
import { attempt } from '../../lib/attempt.js';
import { id_of, per_process } from '../base/state.ts';
import { has_main_session } from './grants.ts';

/** The fields of Pi's `DefaultResourceLoader` that say which extensions a session gets. */
interface Loader {
  additionalExtensionPaths: string[];
  extensionsOverride?: ((all: Pi.LoadExtensionsResult) => Pi.LoadExtensionsResult) | undefined;
}

const wrapped_loaders = per_process('wrapped loaders', () => new WeakSet<object>());

const is_ours = ({ resolvedPath }: Pi.Extension) =>
  attempt(() => realpathSync(resolvedPath)) === realpathSync(ENTRY);

/** The same fields, with this extension added, and kept whatever the subagent filters out. */
function with_this_extension({ additionalExtensionPaths, extensionsOverride }: Loader): Loader {
  return {
    additionalExtensionPaths: [...additionalExtensionPaths, ENTRY],
    extensionsOverride(all) {
      const ours = all.extensions.filter(is_ours);
      const chosen = extensionsOverride?.(all) ?? all;
      if (chosen.extensions.some(is_ours)) return chosen;
      return { ...chosen, extensions: [...chosen.extensions, ...ours] };
    },
  };
}

/** A main session ends before it reloads, so a load while one is open is that of another session. */
export function load_into_new_sessions() {
  const { prototype } = Pi.DefaultResourceLoader;
  if (wrapped_loaders().has(prototype)) return;
  wrapped_loaders().add(prototype);
  const { reload } = prototype;
  prototype.reload = async function (...args) {
    if (!has_main_session()) return reload.apply(this, args);
    const { additionalExtensionPaths, extensionsOverride } = this as unknown as Loader;
    const before = { additionalExtensionPaths, extensionsOverride };
    Object.assign(this, with_this_extension(before));
    return reload.apply(this, args).finally(() => Object.assign(this, before));
  };
}

const ID = 'pi-child-env-native';

/**
 * pi-subagents has a copy of Pi's loader of its own, and starts runners too. It loads what this
 * registry lists into each. Its `registerRequiredChildExtensions` is not used, as that package may
 * be absent, and it refuses a second caller.
 */
function required_extensions(): Map<string, readonly { id: string; path: string }[]> {
  const key = Symbol.for('pi-subagents.required-child-extensions.v1');
  if (!Reflect.has(globalThis, key))
    Reflect.set(globalThis, key, { version: 1, bySession: new Map() });
  return Reflect.get(globalThis, key).bySession;
}

/** This runs after `session_start`, where another extension may register a list of its own. */
export function require_in_pi_subagents(ctx: Pi.ExtensionContext) {
  const listed = required_extensions().get(id_of(ctx)) ?? [];
  const path = realpathSync(ENTRY);
  if (listed.some((entry) => entry.id === ID || entry.path === path)) return;
  required_extensions().set(id_of(ctx), [...listed, { id: ID, path }]);
}

export function forget_in_pi_subagents(ctx: Pi.ExtensionContext) {
  required_extensions().delete(id_of(ctx));
}
