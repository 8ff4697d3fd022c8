// What the model's shell and the user's `!` share: Pi's settings, the environment, and masking.

import * as Pi from '@earendil-works/pi-coding-agent';
import type { ChildEnvOptions as Options } from '../../../index.js';
import { create_child_process_env } from '../../lib/index.js';
import type { Step } from '../masking/step.ts';
import { type Exec, masked_exec } from './pipes.ts';

/** Only `pi.getSettings()` honours project trust and follows `/reload`. It throws during load. */
export function shell_settings(pi: Pi.ExtensionAPI) {
  const settings = Pi.SettingsManager.inMemory(pi.getSettings());
  const commandPrefix = settings.getShellCommandPrefix();
  const shellPath = settings.getShellPath();
  return { ...(commandPrefix && { commandPrefix }), ...(shellPath && { shellPath }) };
}

/** Node adds its own `NODE_V8_COVERAGE` to an environment that does not mention it. */
export const child_env = (options: Options) =>
  ({ NODE_V8_COVERAGE: undefined, ...create_child_process_env(options) }) as NodeJS.ProcessEnv;

export function masked({ secrets }: Step, exec: Exec, place: string) {
  if (!secrets.is_masking()) return exec;
  const from = { kind: 'output', place } as const;
  return masked_exec(exec, () => secrets.refresh().sources.masker.chunks(from));
}
