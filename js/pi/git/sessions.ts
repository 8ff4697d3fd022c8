// The open sessions that can answer a push. A background process can outlive the session that
// started it, and Pi invalidates a session's context on `/reload` and `/new`.

import { setTimeout as sleep } from 'node:timers/promises';
import type { ExtensionContext } from '@earendil-works/pi-coding-agent';
import { attempt } from '../../lib/attempt.js';
import { id_of, per_process } from '../base/state.ts';
import type { Step } from '../masking/step.ts';

export interface PushSession {
  step: Step;
  /** Aborted at `session_shutdown`, after which `step.ctx` must not be used. */
  shutdown: AbortController;
}

/** Maximum time between the shutdown of a session and the start of its successor. */
const SUCCESSOR_TIMEOUT_MS = 30_000;
const POLL_INTERVAL_MS = 50;

const open_sessions = per_process('push sessions', () => new Map<string, PushSession>());
const last_shutdown = per_process('last session shutdown', () => ({ time: 0 }));

/** Registers the session of `step.ctx` unless it is already open, and returns its entry. */
export function open_push_session(step: Step) {
  const id = id_of(step.ctx);
  const session = open_sessions().get(id) ?? { step, shutdown: new AbortController() };
  open_sessions().set(id, session);
  return session;
}

export function close_push_session(ctx: ExtensionContext) {
  open_sessions().get(id_of(ctx))?.shutdown.abort();
  open_sessions().delete(id_of(ctx));
  last_shutdown().time = Date.now();
}

/** Returns an open session, preferably one with a UI. Waits if a session is being replaced. */
export async function wait_for_push_session() {
  while (open_sessions().size === 0 && Date.now() < last_shutdown().time + SUCCESSOR_TIMEOUT_MS)
    await sleep(POLL_INTERVAL_MS, undefined, { ref: false });
  const sessions = [...open_sessions().values()];
  return sessions.find(({ step }) => attempt(() => step.ctx.hasUI)) ?? sessions[0];
}
