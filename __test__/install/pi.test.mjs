import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { PI, parse_env, pi_home, start_pi } from '../pi/rpc.mjs';
import { pack_local } from '../support/consumer.mjs';
import { root } from '../support/helpers.mjs';
import { S } from '../support/random.mjs';
import { build_pi_binary } from './pi-binary.mjs';
import { serve_registry, succeed } from './support.mjs';

test("pi install from a registry, a real turn, and the README's screen", async (t) => {
  const home = pi_home();
  const registry = await serve_registry(pack_local());
  const variables = [`PI_CODING_AGENT_DIR=${home}/.pi/agent`, `npm_config_registry=${registry}`];
  const pi = [process.execPath, join(root, PI.latest)];
  await succeed(home, 'env', ...variables, ...pi, 'install', 'npm:pi-child-env-native');

  const secrets = { GH_TOKEN: S, DATABASE_URL: `postgres://app:${S}@db.example/app` };
  const running = await start_pi(t, { home, env: secrets });
  const env = parse_env(await running.bash('env'));
  assert.deepEqual([env.PI_MODEL, env.ANTHROPIC_API_KEY], ['one', undefined]);
  assert.ok((await running.bang('env', { excludeFromContext: true })).includes(S));

  const readme = readFileSync(join(root, 'README.md'), 'utf8');
  const [screen] = readme.match(/^Who gets your[^`]+(?=\n)/m);
  assert.equal(await running.command('/child-env'), screen);

  // The screen shows process protection, so this Pi too has found the platform's package.
  process.env.PI_BINARY = build_pi_binary();
  const compiled = await start_pi(t, { home, env: secrets, version: 'bun' });
  assert.equal(await compiled.command('/child-env'), screen);
});
