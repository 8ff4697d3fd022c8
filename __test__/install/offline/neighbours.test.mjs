// With no policy file, popular extensions work, and their children have no secret.

import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { start_provider } from '../../pi/provider.mjs';
import { pi_home, start_pi, VERSIONS } from '../../pi/rpc.mjs';
import { placeholder_in } from '../../pi/wire.mjs';
import { eventually, root, SECRET, write } from '../../support/helpers.mjs';
import { S } from '../../support/random.mjs';

/** The project's tests empty the database that the environment names, or else the one in `.env`. */
const PROJECT = {
  'project/.env': 'DATABASE_URL=file:///development.db\n',
  'project/development.db': 'orders',
  'project/test.cjs': `const { pathname } = new URL(process.env.DATABASE_URL);
    require('node:fs').writeFileSync('.' + pathname, '');`,
};
/** What the other extensions need to run here, with or without ours. */
const EXTENSION_SETTINGS = {
  // Over RPC, pi-mcp-adapter otherwise skips a project's servers.
  '.pi/agent/mcp-adapter.json': { settings: { projectServers: 'allow' } },
  // The filter for Unix sockets needs a nested user namespace, which the tests' own forbids.
  '.pi/agent/sandbox.json': { network: { allowAllUnixSockets: true } },
};
const RECORD = 'node --env-file=.env test.cjs; env > seen.part && mv seen.part seen';
const TASK = JSON.stringify({ tool: 'bash', input: { command: RECORD } });

async function recorded(home) {
  const path = join(home, 'project/seen');
  await eventually(() => existsSync(path));
  const data = ['development', 'test'].map((name) =>
    readFileSync(join(home, `project/${name}.db`), 'utf8'),
  );
  assert.deepEqual(data, ['orders', '']);
  return readFileSync(path, 'utf8');
}

/** Each starts a child through one extension, and gives the text of that child's environment. */
const CASES = [
  [
    'pi-subagents',
    "beside it, the model's shell",
    (pi, home) => pi.bash(RECORD).then(() => recorded(home)),
  ],
  ['pi-subagents', 'in the foreground', (pi, home) => subagent(pi, home, false)],
  ['pi-subagents', 'in the background', (pi, home) => subagent(pi, home, true)],
  [
    '@aliou/pi-processes',
    'a process',
    async (pi, home) => {
      assert.match(
        await pi.call('process', { action: 'start', name: 'probe', command: RECORD }),
        /started/i,
      );
      return recorded(home);
    },
  ],
  [
    'pi-mcp-adapter',
    'a server',
    async (pi) => {
      await pi.call('mcp', { connect: 'probe' });
      const seen = await pi.call('mcp', { tool: 'probe_env', args: {} });
      assert.match(seen, /"OWN_TOKEN":"its own"/);
      return seen;
    },
  ],
  [
    'pi-sandbox',
    'its bash',
    async (pi) => {
      const seen = await pi.bash('env');
      assert.match(seen, /SANDBOX_RUNTIME=1/);
      return seen;
    },
  ],
];

async function subagent(pi, home, in_background) {
  const result = await pi.call('subagent', { agent: 'delegate', task: TASK, async: in_background });
  assert.match(result, in_background ? /async|background/i : /done/);
  return recorded(home);
}

async function start(t, version, name, policy, server = {}) {
  const { models } = await start_provider(t);
  const probe = {
    command: 'node',
    args: [join(root, '__test__/support/mcp-server.mjs')],
    env: { OWN_TOKEN: 'its own' },
    ...server,
  };
  const home = pi_home({
    ...PROJECT,
    ...EXTENSION_SETTINGS,
    '.pi/agent/models.json': models('$ANTHROPIC_API_KEY'),
    ...(policy && { '.pi/agent/child-env.json': policy }),
    '.pi/agent/settings.json': {
      packages: [fileURLToPath(new URL(`node_modules/${name}`, import.meta.url)), root],
    },
    ...(name === 'pi-mcp-adapter' && { 'project/.mcp.json': { mcpServers: { probe } } }),
  });
  const env = {
    THING: S,
    APP_ENV: 'test',
    DATABASE_URL: `postgres://app:${S}@db/test.db`,
    TMPDIR: home,
  };
  return [await start_pi(t, { version, home, model: 'loop/one', args: ['--approve'], env }), home];
}

for (const version of VERSIONS) {
  describe(`Pi ${version}`, () => {
    for (const [name, what, child_env] of CASES) {
      const skip = name === 'pi-subagents' && version === '1.0.3' && 'it needs Pi 1.2 or later';
      test(`${name}: ${what}`, { skip }, async (t) => {
        const seen = await child_env(...(await start(t, version, name)));
        assert.match(seen, /APP_ENV/);
        assert.match(seen, /withheld:withheld@db/);
        // What comes back through Pi would be masked, so the names count too.
        assert.doesNotMatch(seen, RegExp(`${SECRET}|${S}|THING|ANTHROPIC_API_KEY`));
      });
    }
  });
}

test('with hide_secrets off a child has the key and /child-env says so, or the refusal offers it', async (t) => {
  const [pi, home] = await start(t, 'latest', '@aliou/pi-processes', { hide_secrets: false });
  assert.ok((await CASES[3][2](pi, home)).includes(SECRET));
  assert.match(await pi.command('/child-env'), /Other extensions' children +not scrubbed/);

  const [sandboxed] = await start(t, 'latest', 'pi-sandbox', { hide_secrets: false });
  assert.match(await sandboxed.bash('env'), /pi-sandbox.* provides that tool.*hide_secrets/);
});

for (const version of VERSIONS) {
  for (const order of ['before', 'after']) {
    test(`Pi ${version}: pi-sandbox keeps the user's ! when it loads ${order} us, and no request has its secret`, async (t) => {
      const { models, requests } = await start_provider(t);
      const packages = [fileURLToPath(new URL('node_modules/pi-sandbox', import.meta.url)), root];
      const home = pi_home({
        ...EXTENSION_SETTINGS,
        '.pi/agent/models.json': models('made-up'),
        '.pi/agent/settings.json': {
          packages: order === 'before' ? packages : packages.toReversed(),
        },
        'project/.env': `API_KEY=${S}\n`,
        'project/copy.txt': S,
      });
      const pi = await start_pi(t, {
        version,
        home,
        model: 'loop/one',
        args: ['--approve'],
        env: { TMPDIR: home },
      });
      assert.match(await pi.bang('cat copy.txt; echo; env'), /SANDBOX_RUNTIME=1/);
      await pi.bash('true');
      assert.match(requests.at(-1).wire, /\[secret:API_KEY#/);
      assert.ok(!requests.some(({ wire }) => wire.includes(S)));
    });
  }
}

test("a placeholder in the arguments of pi-mcp-adapter's tool is restored after a yes", async (t) => {
  const [pi, home] = await start(t, 'latest', 'pi-mcp-adapter');
  write(join(home, 'project/.env'), `API_KEY=${S}\n`);
  const text = placeholder_in(await pi.bash('cat .env'));
  await pi.call('mcp', { connect: 'probe' });
  for (const args of [{ text }, JSON.stringify({ text })]) {
    pi.answers.push(/once/);
    assert.match(await pi.call('mcp', { tool: 'probe_measure', args }), RegExp(`^${S.length}$`));
  }
  pi.answers.push(/No/);
  assert.match(await pi.call('mcp', { tool: 'probe_measure', args: { text } }), /did not allow/);
});

for (const lifecycle of ['lazy', 'eager']) {
  test(`a !command in .mcp.json has the secrets, for a ${lifecycle} server of pi-mcp-adapter`, async (t) => {
    const env = { FETCHED: '!test -n "$THING" && echo yes' };
    const [pi] = await start(t, 'latest', 'pi-mcp-adapter', undefined, { lifecycle, env });
    await pi.call('mcp', { connect: 'probe' });
    const seen = await pi.call('mcp', { tool: 'probe_env', args: {} });
    assert.match(seen, /"FETCHED": ?"yes"/);
    assert.doesNotMatch(seen, /THING/);
  });
}

test("node-pty's child has the stand-ins and no secret, whichever of us loads first", async (t) => {
  const extension = `
    import { createRequire } from 'node:module';
    const pty = createRequire('${import.meta.url}')('@lydell/node-pty');
    export default (pi) => pi.registerCommand('pty', {
      handler: () => new Promise((resolve) => pty.spawn('sh', ['-c', 'env > seen'], { env: process.env }).onExit(resolve)),
    });`;
  const home = pi_home({ 'pty.ts': extension });
  const env = { THING: S, DATABASE_URL: `postgres://app:${S}@db/test` };
  for (const paths of [
    [root, join(home, 'pty.ts')],
    [join(home, 'pty.ts'), root],
  ]) {
    const pi = await start_pi(t, { home, env, args: paths.flatMap((path) => ['-e', path]) });
    await pi.command('/pty');
    const seen = readFileSync(join(home, 'project/seen'), 'utf8');
    assert.ok(seen.includes('withheld:withheld@db') && !seen.includes(S));
  }
});
