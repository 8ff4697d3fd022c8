// Files that the model's tools may not touch: a process's environment, the policy and the key.

import { statfsSync, statSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { getAgentDir } from '@earendil-works/pi-coding-agent';
import { attempt } from '../../lib/attempt.js';
import { real_path } from '../../lib/files.js';
import { key_path, policy_path } from '../../lib/paths.js';
import { writes_a_file } from '../base/tool-names.ts';

const PROC_FILE_SYSTEM = 0x9fa0;

const NO_ENVIRON =
  "Permission denied: pi-child-env keeps tools from a process's environment and memory, which " +
  'hold secrets. If this was a search, choose a folder that does not take in /proc.';

const NO_POLICY =
  'pi-child-env refuses to change its policy file, as only the user may do that. To get a ' +
  'variable, use request_env on the shell tool, or ask the user to run /child-env allow NAME.';

const NO_KEY =
  'pi-child-env refuses to change its key file, as every placeholder depends on it. If it is ' +
  'damaged, ask the user to delete it and restart Pi.';

/** Why a call is refused, if it is. */
export function guard_files(tool: string, path: string | undefined) {
  if (!path) return undefined;
  if (is_process_memory(path) || (tool === 'grep' && leads_to_processes(path))) return NO_ENVIRON;
  if (!writes_a_file(tool)) return undefined;
  if (is_same_file(path, policy_path(getAgentDir()))) return NO_POLICY;
  return is_same_file(path, key_path(getAgentDir())) ? NO_KEY : undefined;
}

/** A container may have `/proc` mounted elsewhere too. */
const is_in_proc = (path: string) =>
  process.platform === 'linux' && attempt(() => statfsSync(path).type) === PROC_FILE_SYSTEM;

function is_process_memory(path: string) {
  const is_named_so = ['environ', 'mem'].includes(basename(path));
  return is_named_so && (path.startsWith('/proc/') || is_in_proc(dirname(path)));
}

/** Whether a search of a folder would come to some process's `environ`. */
function leads_to_processes(path: string) {
  if (path === '/') return is_in_proc('/proc');
  return is_in_proc(path) && (/^(\d+|task)$/.test(basename(path)) || !is_in_proc(dirname(path)));
}

const is_same_file = (path: string, other: string) => identity_of(path) === identity_of(other);

function identity_of(path: string) {
  const stats = attempt(() => statSync(path, { bigint: true }));
  if (stats) return `${stats.dev}:${stats.ino}`;
  // The usual file systems of macOS and Windows ignore case.
  return process.platform === 'linux' ? real_path(path) : real_path(path).toLowerCase();
}
