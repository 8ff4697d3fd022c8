// Where modules keep their state. `/reload` runs every file of the extension anew, so state that
// must outlive it cannot be a module's own variable. Nothing here is stored, or needs the addon.

import type { ExtensionContext } from '@earendil-works/pi-coding-agent';

/** Each module's state, by the name that it chose. */
type States = Map<string, unknown>;

const STATE = Symbol.for('pi-child-env-native.state');

/** The entry of a map, which is made if it is missing. */
export function entry_of<K, V>(map: Map<K, V>, key: K, create: () => NoInfer<V>) {
  const value = map.get(key) ?? create();
  map.set(key, value);
  return value;
}

/** Gives a function that returns the one state of this name, which lasts until Pi exits. */
export function per_process<T>(name: string, create: () => T) {
  return () => {
    if (!Reflect.has(globalThis, STATE)) Reflect.set(globalThis, STATE, new Map());
    const states: States = Reflect.get(globalThis, STATE);
    return entry_of(states, name, create) as T;
  };
}

const sessions = per_process('sessions', () => ({
  by_id: new Map<string, States>(),
  being_forked: undefined as States | undefined,
}));

export const id_of = (ctx: ExtensionContext) => ctx.sessionManager.getSessionId();

/** The same for a state that each session has for itself. */
export function per_session<T>(name: string, create: (ctx: ExtensionContext) => T) {
  return (ctx: ExtensionContext) => {
    const states = entry_of(sessions().by_id, id_of(ctx), () => new Map());
    return entry_of(states, name, () => create(ctx)) as T;
  };
}

/** A session's states outlive a reload, and a fork takes them over. */
export function end_session(ctx: ExtensionContext, reason: string) {
  const all = sessions();
  if (reason === 'fork') all.being_forked = all.by_id.get(id_of(ctx));
  if (reason !== 'reload') all.by_id.delete(id_of(ctx));
}

export function start_session(ctx: ExtensionContext, reason: string) {
  const all = sessions();
  if (reason !== 'fork' || !all.being_forked) return;
  all.by_id.set(id_of(ctx), all.being_forked);
  all.being_forked = undefined;
}
