import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { root, SECRET, write } from '../support/helpers.mjs';
import { parse_env, pi_home, start_pi } from './rpc.mjs';

const args = ['-e', root];

test('the shell gets the default presets, the bash profile and its allowlist', async (t) => {
  const names = ['TZ', 'SSH_AUTH_SOCK', 'DISPLAY', 'FROM_FILE', 'LISTED', 'MCP_KEY', 'AI_AGENT'];
  const env = {
    ...Object.fromEntries(names.map((name) => [name, 'x'])),
    MY_PI_BASH_ENV_ALLOWLIST: 'LISTED',
  };
  const profiles = { bash: { allow: ['FROM_*'] }, mcp: { allow: ['MCP_KEY'] } };
  const home = pi_home({ '.pi/agent/child-env.json': { profiles } });
  const pi = await start_pi(t, { home, args, env });
  const passed = async () => {
    const seen = parse_env(await pi.bash('env'));
    return names.filter((name) => name in seen);
  };

  write(join(home, '.pi/agent/child-env.json'), { default_presets: false });
  assert.deepEqual(await passed(), ['TZ', 'FROM_FILE', 'LISTED', 'AI_AGENT']);
  await pi.reload();
  assert.deepEqual(await passed(), ['LISTED', 'AI_AGENT']);
});

test('the user is told once of a proxy with a password, and /child-env has the rest', async (t) => {
  const env = { https_proxy: `http://me:${SECRET}@127.0.0.1:1`, SSH_AUTH_SOCK: '/agent' };
  const pi = await start_pi(t, { args, env });
  assert.doesNotMatch(await pi.bash('env'), /https_proxy/);
  await pi.reload();
  await pi.send('new_session');
  await pi.bash('true');
  assert.equal(pi.notices().length, 1);
  assert.match(pi.notices()[0], /https_proxy +its value holds a URL with credentials.*"allow"/s);

  const shown = (await pi.command('/child-env')) + (await pi.command('/child-env all'));
  for (const line of [
    /ANTHROPIC_API_KEY +withheld from preset settings/,
    /"profiles": { "bash": { "presets": \["ssh"\] } }/,
    /model's bash +scrubbed/,
    /! and !! +everything/,
  ]) {
    assert.match(shown, line);
  }
  assert.ok(!JSON.stringify(pi.events).includes(SECRET));
});

test("Node's own NODE_V8_COVERAGE does not slip past the policy", async (t) => {
  const home = pi_home({
    '.pi/agent/child-env.json': { scrub_user_commands: true, default_presets: false },
  });
  const pi = await start_pi(t, { home, args, env: { NODE_V8_COVERAGE: join(home, 'coverage') } });
  const probe = 'echo "[$NODE_V8_COVERAGE]"';
  assert.deepEqual([await pi.bash(probe), await pi.bang(probe)], ['[]\n', '[]\n']);
});

test('a bash that is not among --tools stays off', async (t) => {
  const pi = await start_pi(t, { args: [...args, '--tools', 'read'] });
  assert.match(await pi.bash('env'), /not found/);
  assert.match(await pi.command('/child-env'), /model's bash +turned off/);
});
