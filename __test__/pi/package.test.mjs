// The package as Pi's users and extension authors meet it.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { CLI } from '../support/cli.mjs';
import { node, root, SECRET } from '../support/helpers.mjs';
import { PI, package_copy, parse_env, pi_env, pi_home, SESSION, start_pi } from './rpc.mjs';

const example = (name) => ['-e', join(root, 'examples', name)];
const session_names = (text) => SESSION.filter((name) => text.includes(name));

test('pi install of the built package, and then a real turn', async (t) => {
  const home = pi_home();
  const options = { cwd: home, env: pi_env(home) };
  package_copy(join(home, 'package'));
  execFileSync(process.execPath, [join(root, PI.latest), 'install', './package'], options);

  const env = parse_env(await (await start_pi(t, { home })).bash('env'));
  assert.deepEqual([env.PI_MODEL, env.ANTHROPIC_API_KEY], ['one', undefined]);
});

test("Pi's own MCP starts a server through pi-child-env run", async (t) => {
  const server = ['node', join(root, '__test__/support/mcp-server.mjs')];
  const probe = {
    command: CLI,
    args: ['run', '--profile', 'mcp', '--allow', 'SERVER_TOKEN', '--', ...server],
    env: { SERVER_TOKEN: 'its own' },
    exposure: 'direct',
  };
  const pi = await start_pi(t, {
    home: pi_home({ '.pi/agent/mcp.json': { mcpServers: { probe } } }),
  });
  const seen = await pi.call('mcp__probe__env', {});
  assert.match(seen, /"SERVER_TOKEN":"its own"/);
  assert.ok(!seen.includes(SECRET));
  assert.deepEqual(session_names(seen), []);
});

test('the hook example gets all five variables, fresh', async (t) => {
  const pi = await start_pi(t, { args: example('hook.ts') });
  for (const modelId of ['one', 'two']) {
    await pi.send('set_model', { provider: 'faux', modelId });
    await pi.bash('true');
    assert.deepEqual(session_names(pi.notices().at(-1)), SESSION);
    assert.match(pi.notices().at(-1), RegExp(`^(?!.*API_KEY)The hook saw .* for ${modelId}$`));
  }
});

test('the server example gets none, even from a parent that exported them', async (t) => {
  const pi = await start_pi(t, { args: example('server.ts'), env: { PI_SESSION_ID: 'stale' } });
  assert.match(pi.notices()[0], /^The server saw .*PATH/);
  assert.doesNotMatch(pi.notices()[0], /PI_SESSION_ID|API_KEY/);
});

test('the child Pi example makes its own', async (t) => {
  const home = pi_home();
  mkdirSync(join(home, 'bin'));
  symlinkSync(join(root, PI.latest), join(home, 'bin/pi'));
  const env = { PATH: `${home}/bin:${pi_env(home).PATH}` };
  const pi = await start_pi(t, { home, args: example('child-pi.ts'), env });
  const task = JSON.stringify({ tool: 'bash', input: { command: 'echo; env' } });
  const seen = parse_env(await pi.command(`/delegate ${task}`));
  assert.match(seen.PI_SESSION_ID, /^[\da-f-]{36}$/);
  assert.notEqual(seen.PI_SESSION_ID, (await pi.send('get_state')).sessionId);
  assert.deepEqual([seen.PI_OFFLINE, seen.ANTHROPIC_API_KEY], ['1', undefined]);
});

test('the masked child example shows its secret in neither stream', async (t) => {
  const pi = await start_pi(t, {
    args: example('masked-child.ts'),
    env: { DEPLOY_TOKEN: 'hunter-two' },
  });
  assert.equal(await pi.command('/deploy'), 'using [secret:TOKEN]\nbad [secret:TOKEN]\n');
});

test('importing the library loads no other package', () => {
  const code = "require('pi-child-env-native'); Object.keys(require.cache).join()";
  const loaded = node(['-p', code]).stdout.replaceAll(root, '');
  assert.match(loaded, /loader.js/);
  assert.doesNotMatch(loaded, /node_modules|js.pi/);
});
