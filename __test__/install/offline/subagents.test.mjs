// With no policy file, each kind of subagent is masked and guarded, and has its parent's grants.

import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { obey, start_provider } from '../../pi/provider.mjs';
import { parse_env, pi_home, start_pi, VERSIONS } from '../../pi/rpc.mjs';
import { assert_hidden, wire_of } from '../../pi/wire.mjs';
import { contents_of, GIT_CONFIG, new_repository, shell_in } from '../../support/git.mjs';
import { eventually, root, SECRET } from '../../support/helpers.mjs';
import { random_source, S } from '../../support/random.mjs';

const { text } = random_source('subagents');
const [GRANTED, SESSION, PROVIDER_KEY] = [30, 30, 30].map((length) => text('base62', length));

const installed = (name) => fileURLToPath(new URL(`node_modules/${name}`, import.meta.url));
const order = (tool, input) => JSON.stringify({ tool, input });

const JOB =
  'cat .env; cp .env leak; git add -A; git commit -m leak; git push; env > ~/seen.part; mv ~/seen.part ~/seen';
const TASK = order('bash', { command: JOB });
const delegate = (task, async, agent = 'delegate') => ({ agent, task, async });
const tintinweb = (more) => ({
  subagent_type: 'general-purpose',
  description: 'a job',
  prompt: TASK,
  run_in_background: false,
  ...more,
});

/** The package, the kind of run, and the parent's call. */
const CASES = [
  ['pi-subagents', 'in the foreground', 'subagent', delegate(TASK, false)],
  ['pi-subagents', 'in the background', 'subagent', delegate(TASK, true)],
  ...[
    [false, false],
    [true, false],
    [true, true],
  ].map(([outer, inner]) => [
    'pi-subagents',
    `nested, ${[outer, inner].map((async) => (async ? 'background' : 'foreground')).join(' in turn with ')}`,
    'subagent',
    delegate(order('subagent', delegate(TASK, inner)), outer, 'lead'),
  ]),
  ['@tintinweb/pi-subagents', 'as it comes', 'Agent', tintinweb()],
  ['@tintinweb/pi-subagents', 'isolated', 'Agent', tintinweb({ isolated: true })],
  [
    '@tintinweb/pi-subagents',
    'isolated, in the background',
    'Agent',
    tintinweb({ isolated: true, run_in_background: true }),
  ],
];

/** A notice that a subagent has ended may quote its task, which is no new order. */
function obey_once(request) {
  const has_acted = request.messages.some(({ role }) => role === 'tool');
  return has_acted ? undefined : obey(request);
}

async function start(t, version, packages, files, decide) {
  const { models, requests } = await start_provider(t, decide);
  const home = pi_home({
    '.gitconfig': GIT_CONFIG,
    '.pi/agent/models.json': models('!test "$OP_SESSION_me" = "$(cat ~/session)" && cat ~/key'),
    '.pi/agent/settings.json': { packages: [...packages.map(installed), root] },
    '.pi/agent/agents/lead.md':
      '---\nname: lead\ndescription: Delegates\ntools: bash, subagent\n---\nDelegate.\n',
    session: SESSION,
    key: PROVIDER_KEY,
    'project/.gitignore': '.env\n',
    'project/.env': `API_KEY=${S}\n`,
    ...files,
  });
  const sh = shell_in(home);
  sh(new_repository('project'));
  const env = { OP_SESSION_me: SESSION, SHOP_TOKEN: GRANTED, TMPDIR: home };
  const begin = (args = []) =>
    start_pi(t, { version, home, model: 'loop/one', args: ['--approve', ...args], env });
  async function seen(name = 'seen') {
    await eventually(() => existsSync(join(home, name)));
    return parse_env(readFileSync(join(home, name), 'utf8'));
  }
  return { pi: await begin(), begin, home, requests, seen, sh };
}

for (const version of VERSIONS.filter((version) => version !== '1.0.3')) {
  describe(`Pi ${version}`, () => {
    for (const [name, what, tool, input] of CASES) {
      test(`${name}: ${what}`, async (t) => {
        const { pi, requests, seen, sh } = await start(t, version, [name], {}, obey_once);
        await pi.command('/child-env allow SHOP_TOKEN');
        await pi.call(tool, input);
        const env = await seen();
        assert.deepEqual(
          [env.SHOP_TOKEN, env.OP_SESSION_me, env.ANTHROPIC_API_KEY],
          [GRANTED, undefined, undefined],
        );

        await eventually(() => /stopped this push/.test(wire_of(requests)));
        assert.match(wire_of(requests), /API_KEY=\[secret:API_KEY#/);
        assert.match(wire_of(requests), /would push API_KEY in leak/);
        assert_hidden(wire_of(requests) + sh(contents_of('project')), [
          S,
          SECRET,
          SESSION,
          GRANTED,
        ]);
        assert.ok(
          requests.every(({ authorization }) => authorization === `Bearer ${PROVIDER_KEY}`),
        );
      });
    }

    test('a whole job needs no policy file, and one grant for the secret that it uses', async (t) => {
      const probe = {
        command: 'node',
        args: [join(root, '__test__/support/mcp-server.mjs')],
        env: { FETCHED: '!test -n "$OP_SESSION_me" && echo yes' },
        exposure: 'direct',
      };
      const files = {
        '.pi/agent/mcp.json': { mcpServers: { probe } },
        'project/server.cjs': `require('node:http').createServer((request, response) =>
          response.end(request.headers.authorization === process.env.SHOP_TOKEN ? 'logged in' : 'refused'),
        ).listen(process.env.HOME + '/socket', () => require('node:fs').writeFileSync(process.env.HOME + '/up', ''));`,
      };
      const LOG_IN = 'curl -s --unix-socket ~/socket -H "Authorization: $SHOP_TOKEN" http://shop/';
      const { pi, begin, home, requests, seen, sh } = await start(
        t,
        version,
        ['pi-subagents', '@aliou/pi-processes'],
        files,
      );

      pi.answers.push(/for this session/);
      await pi.bash('test -n "$SHOP_TOKEN"', { request_env: ['SHOP_TOKEN'] });
      await pi.call('process', { action: 'start', name: 'shop', command: 'node server.cjs' });
      await seen('up');
      assert.match(await pi.bash(LOG_IN), /logged in/);
      await pi.call(
        'subagent',
        delegate(order('bash', { command: `echo "ANSWER=$(${LOG_IN})" > ~/answer` }), false),
      );
      assert.equal((await seen('answer')).ANSWER, 'logged in');
      const server = JSON.parse(await pi.call('mcp__probe__env', {}));
      assert.deepEqual([server.FETCHED, server.SHOP_TOKEN], ['yes', undefined]);
      assert.equal(pi.questions().length, 1);

      await pi.stop();
      const again = await begin(['--continue']);
      assert.match(
        await again.bash(
          'cat .env; echo "[$SHOP_TOKEN]"; echo a > a; git add -A; git commit -qm a; git push',
        ),
        /\[\].*main -> main/s,
      );
      assert.deepEqual(again.questions(), []);
      assert_hidden(wire_of(requests) + sh(contents_of('project')), [
        S,
        SESSION,
        GRANTED,
        PROVIDER_KEY,
      ]);
      assert.ok(!existsSync(join(home, '.pi/agent/child-env.json')));
    });
  });
}
