// What is done about git around each of the model's commands.
//
// Before it: its environment is given the check that git runs when it pushes. Where that cannot be
// arranged, a push that the command shows is judged now. After it: we look for a secret that it
// committed, left for git, or pushed past the check. The code for each is loaded only when needed.

import { delimiter } from 'node:path';
import { is_passed } from '../../report/wording.js';
import type { Call } from '../base/call.ts';
import { cause_of } from '../base/notify.ts';
import { import_once } from '../base/once.ts';
import { makes_commits } from '../base/reading.ts';
import { per_process } from '../base/state.ts';
import { command_in } from '../base/tool-names.ts';
import { variables_in } from '../masking/placeholders.ts';
import type { CallStep } from '../masking/step.ts';
import type { Listener, PushHandler } from './listener.ts';
import type { PushOrigin } from './push.ts';
import { open_push_session } from './sessions.ts';
import { watch_tracking_refs } from './tracking-refs.ts';

const load_exec_directory = import_once(() => import('./exec-directory.ts'));
const load_listener = import_once(() => import('./listener.ts'));
const load_checks = import_once(async () => ({
  ...(await import('./commits.ts')),
  ...(await import('./push.ts')),
  ...(await import('./push-precheck.ts')),
  ...(await import('./unseen-pushes.ts')),
}));

const server = per_process('push server', () => ({
  listener: undefined as Promise<Listener> | undefined,
}));

const env_updates = new WeakMap<Call, (env: NodeJS.ProcessEnv) => void>();

/** Adds the push check to `env`, the final environment of the command of `call`. */
export const add_push_check = (call: Call, env: NodeJS.ProcessEnv) => env_updates.get(call)?.(env);

/** A git-lfs that is started by its path bypasses the wrapper on PATH. */
const LFS_PUSH_BY_PATH = /\/git-lfs['"]?\s+push\b/;

/**
 * Another extension's tool may run a command where our variables do not arrive, as in a sandbox.
 * This line then stops it.
 */
const STOP_IF_UNCHECKED =
  '[ -n "$PI_CHILD_ENV_PUSH_ID" ] || { echo "pi-child-env did not run this command, as it cannot ' +
  'watch a push that this tool runs. Give git push a call of its own, and it is checked before it ' +
  'starts." >&2; exit 1; }\n';

async function get_listener() {
  const { Listener } = await load_listener();
  const state = server();
  state.listener ??= Listener.start().catch((error) => {
    state.listener = undefined;
    throw error;
  });
  return state.listener;
}

/** Makes the exec directory and the listener available. Returns undefined if either fails. */
async function start_push_check() {
  try {
    const directory = await (await load_exec_directory()).ensure_exec_directory();
    return directory ? { directory, listener: await get_listener() } : undefined;
  } catch {
    return undefined;
  }
}

export const can_check_pushes = async () => (await start_push_check()) !== undefined;

/** Prepares `add_push_check` for the call. Returns false if git cannot run the check. */
async function arrange_check(step: CallStep, command: string) {
  const check = await start_push_check();
  if (!check) return false;
  const { directory, listener } = check;
  const { get_user_exec_path, insert_lfs_wrapper } = await load_exec_directory();
  const { call, ctx, ownership, tool } = step;
  const origin = {
    call,
    tool,
    project: ctx.cwd,
    session: open_push_session(step),
    is_own_shell: ownership?.is_our_shell(tool) ?? false,
  };
  const id = listener.register_handler(ctx.cwd, create_handler(origin));
  const user_exec_path = get_user_exec_path();
  env_updates.set(call, (env) => {
    env.GIT_EXEC_PATH = directory;
    env.PI_CHILD_ENV_PUSH_ID = id;
    if (user_exec_path) env.PI_CHILD_ENV_GIT_EXEC_PATH = user_exec_path;
    if (env.PATH === undefined) return;
    env.PATH = insert_lfs_wrapper(env.PATH, directory);
    if (LFS_PUSH_BY_PATH.test(command)) env.PATH = directory + delimiter + env.PATH;
  });
  return true;
}

function create_handler(origin: PushOrigin): PushHandler {
  return async (client) => (await load_checks()).handle_push(origin, client);
}

/** Why a command is refused, if it is. */
export async function guard_git(step: CallStep) {
  const command = command_in(step.tool, step.input);
  if (command === undefined) return undefined;
  try {
    await guard_pushes(step, command);
    await prepare_afterwards(step, command);
    return undefined;
  } catch (error) {
    return `pi-child-env did not run this command: ${cause_of(error)}.`;
  }
}

async function guard_pushes(step: CallStep, command: string) {
  const { tool, input, ownership, call } = step;
  const is_arranged = await arrange_check(step, command);
  const pushes = call.reading.git_calls.filter(({ subcommand }) => subcommand === 'push');
  if (pushes.length === 0) return;

  const undoes_check =
    pushes.some(({ may_lose_variables }) => may_lose_variables) ||
    /GIT_EXEC_PATH|--exec-path=/.test(command);
  const will_be_checked = is_arranged && !undoes_check;
  if (will_be_checked && ownership?.is_our_shell(tool)) return;

  const { precheck_push, only_pushes } = await load_checks();
  if (will_be_checked && !only_pushes(call.reading)) {
    input.command = STOP_IF_UNCHECKED + command;
    return;
  }
  await precheck_push(step, command);
}

async function prepare_afterwards(step: CallStep, command: string) {
  const { call } = step;
  const was_given_secret = is_given_secret(step, command);
  if (was_given_secret || call.reading.git_calls.some(makes_commits)) {
    const { watch_commits } = await load_checks();
    call.afterwards.push(await watch_commits(step, { was_given_secret }));
  }
  const start_time = Date.now();
  const { recently_changed, list_changed } = watch_tracking_refs(step, start_time);
  const earlier_entry_ids =
    recently_changed.length > 0
      ? await (await load_checks()).list_entry_ids(recently_changed)
      : new Set<string>();
  const baseline = { start_time, earlier_entry_ids };
  call.afterwards.push(async () => {
    const repositories = list_changed();
    if (repositories.length === 0) return undefined;
    return (await load_checks()).tell_of_unseen_pushes(step, repositories, baseline);
  });
}

/** A secret that the policy always passes counts only for a command that names its variable. */
function is_given_secret({ secrets, ctx, input }: CallStep, command: string) {
  if (variables_in(command).length > 0 || String(input.request_env ?? '') !== '') return true;
  const words = new Set(command.match(/\b[A-Z]\w{3,}/g));
  if (words.size === 0) return false;
  const all = secrets.policy?.explain(ctx).variables ?? [];
  const passed = all.filter((variable) => words.has(variable.name) && is_passed(variable));
  return passed.some(({ name }) => secrets.names().has(name));
}
