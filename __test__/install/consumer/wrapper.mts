// Code written against the original's types. `tsc` checks it; nothing runs it.

import { spawn } from 'node:child_process';
import {
  type ChildEnvProfile,
  type CreateChildProcessEnvOptions,
  create_child_process_env,
  create_pi_session_env,
  type PiSessionMetadata,
} from '@spences10/pi-child-env';

const metadata: PiSessionMetadata = { session_id: 'id', reasoning_level: 'off' };
const session: Record<string, string> = create_pi_session_env(metadata);

const names: Record<ChildEnvProfile, readonly string[]> = {
  mcp: ['A'],
  lsp: [],
  hooks: [],
  'team-mode': [],
};

const options: CreateChildProcessEnvOptions = {
  profile: 'mcp',
  source_env: process.env,
  explicit_env: { ...session, UNSET: undefined },
  extra_allowed_keys: names.mcp,
  extra_allowlist_env_keys: ['MY_LIST'] as const,
};

const env: NodeJS.ProcessEnv = create_child_process_env(options);
env.ADDED = 'later';
spawn('server', [], { env });
spawn('server', [], { env: create_child_process_env() });

// @ts-expect-error: there are exactly four profiles
create_child_process_env({ profile: 'bash' });
// @ts-expect-error: a misspelt option
create_child_process_env({ extra_alowed_keys: [] });

export function with_editor(given: CreateChildProcessEnvOptions) {
  const keys = given.extra_allowed_keys ?? [];
  if (keys.length > 0 && keys.includes('EDITOR')) return create_child_process_env(given);
  return create_child_process_env({ ...given, extra_allowed_keys: keys.concat('EDITOR') });
}

export const same_type: typeof create_child_process_env = (given) =>
  with_editor({ ...given, extra_allowlist_env_keys: given?.extra_allowed_keys?.slice(1) ?? [] });

export const mock: typeof create_child_process_env = (_?: CreateChildProcessEnvOptions) => ({});

export const count = (given: Parameters<typeof create_child_process_env>[0]) =>
  given?.extra_allowed_keys?.length;

export const defaults: Required<CreateChildProcessEnvOptions> = {
  profile: 'lsp',
  explicit_env: {},
  source_env: {},
  extra_allowed_keys: [],
  extra_allowlist_env_keys: [],
};

export interface Launch extends CreateChildProcessEnvOptions {
  policy: 'restart' | 'stop';
}

export const each = [defaults].map(create_child_process_env);
