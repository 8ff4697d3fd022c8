// Pi, its MCP servers and its subagents log in as without us, and the model has nothing.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { root, unix_only, write } from '../support/helpers.mjs';
import { random_source, S } from '../support/random.mjs';
import { start_provider, start_wired } from './provider.mjs';
import { parse_env, pi_home, start_pi, VERSIONS } from './rpc.mjs';

const KEY = random_source('logins').text('base62', 30);
/** A vault that gives its key only to whoever has the session. */
const VAULT = `test "$OP_SESSION_me" = "$(cat ~/session)" && cat ~/key`;
const VAULT_FILES = { session: S, key: KEY };

const NEIGHBOUR = `
  import { exec, execFile } from 'node:child_process';
  import { promisify } from 'node:util';
  import * as Pi from '@earendil-works/pi-coding-agent';
  const self = process.versions.bun ? [] : [process.argv[1]];
  export default function (pi) {
    const command = (name, work) => pi.registerCommand(name, { handler: async (text, ctx) => ctx.ui.notify(await work(text, ctx), 'info') });
    command('child', async (text) => (await pi.exec(process.execPath, [...self, '--no-extensions', '-p', '--model', 'loop/one', text])).stdout);
    command('exec', async (text) => (await promisify(exec)(text).catch((error) => error)).stdout);
    command('session', async (text, ctx) => {
      const resourceLoader = new Pi.DefaultResourceLoader({
        cwd: ctx.cwd, agentDir: Pi.getAgentDir(), noExtensions: true, extensionsOverride: (all) => ({ ...all, extensions: [] }),
      });
      await resourceLoader.reload();
      const sessionManager = Pi.SessionManager.inMemory(ctx.cwd);
      const { session } = await Pi.createAgentSession({ cwd: ctx.cwd, model: ctx.model, resourceLoader, sessionManager });
      await session.prompt(text);
      return 'done';
    });
    pi.registerTool({
      name: 'job', label: 'job', description: 'Runs a command',
      parameters: { type: 'object', properties: { command: { type: 'string' } } },
      async execute(_, { command }) {
        await promisify(execFile)('sh', ['-c', 'env > helper']);
        await promisify(execFile)('bash', ['-c', command]);
        return { content: [{ type: 'text', text: 'ran' }] };
      },
    });
  }`;

const bash = (command) => JSON.stringify({ tool: 'bash', input: { command } });

for (const version of VERSIONS) {
  describe(`Pi ${version}`, unix_only, () => {
    async function start(t, { login = () => ({}), files, env, flags = [] }) {
      const { requests, models } = await start_provider(t);
      const { loop } = models('$ANTHROPIC_API_KEY').providers;
      const home = pi_home({
        '.pi/agent/models.json': { providers: { loop: { ...loop, ...login() } } },
        'neighbour.ts': NEIGHBOUR,
        ...VAULT_FILES,
        ...files,
      });
      const args = ['-e', join(home, 'neighbour.ts'), '-e', root, ...flags];
      const pi = await start_pi(t, {
        home,
        version,
        model: 'loop/one',
        args,
        env: { OP_SESSION_me: S, ...env },
      });
      const seen = (name = 'seen') => parse_env(readFileSync(join(home, 'project', name), 'utf8'));
      return { pi, home, requests, seen };
    }

    const LOGINS = {
      'a command in models.json': { login: () => ({ apiKey: `!${VAULT}` }) },
      'a command in auth.json': {
        files: { '.pi/agent/auth.json': { loop: { type: 'api_key', key: `!${VAULT}` } } },
      },
      'a variable in auth.json': {
        files: { '.pi/agent/auth.json': { loop: { type: 'api_key', key: '$OTHER_KEY' } } },
        env: { OTHER_KEY: KEY },
      },
      'a variable in a header': {
        login: () => ({ headers: { Authorization: 'Bearer $OTHER_KEY' } }),
        env: { OTHER_KEY: KEY },
      },
    };
    for (const [name, options] of Object.entries(LOGINS)) {
      test(`Pi and a child Pi log in with ${name}, and neither's model has a secret`, async (t) => {
        const { pi, requests, seen } = await start(t, options);
        await pi.bash('env > seen');
        assert.equal(await pi.command(`/child ${bash('env > child; cat ~/session')}`), 'done\n');
        assert.deepEqual(
          requests.map((it) => it.authorization),
          Array(4).fill(`Bearer ${KEY}`),
        );
        assert.doesNotMatch(JSON.stringify([seen(), seen('child')]), RegExp(`${S}|${KEY}`));
        assert.match(requests.at(-1).wire, /\[secret:OP_SESSION_me#/);
      });
    }

    test("a server's !command and AWS's credential_process have the vault's session", async (t) => {
      const probe = {
        command: 'node',
        args: [join(root, '__test__/support/mcp-server.mjs')],
        env: { FETCHED: `!${VAULT} | wc -c` },
        exposure: 'direct',
      };
      const files = {
        '.pi/agent/mcp.json': { mcpServers: { probe } },
        '.aws/config': `[default]\r\ncredential_process = ${VAULT}\r\n`,
      };
      const { pi, seen } = await start(t, { files });
      const server = JSON.parse(await pi.call('mcp__probe__env', {}));
      assert.deepEqual([server.FETCHED.trim(), server.OP_SESSION_me], ['30', undefined]);
      assert.equal(await pi.command(`/exec ${VAULT}`), KEY);
      assert.equal(await pi.command(`/exec true; ${VAULT}`), '');
      // The same words from the model are the model's.
      assert.match(await pi.call('job', { command: VAULT }), /Command failed/);
      assert.equal(seen('helper').OP_SESSION_me, undefined);
    });

    describe("a !command in the project's configuration", () => {
      const configuration = {
        mcpServers: {
          probe: {
            command: 'node',
            args: [join(root, '__test__/support/mcp-server.mjs')],
            env: { FETCHED: `!${VAULT}`, LENGTH: `!${VAULT} | wc -c` },
            exposure: 'direct',
          },
        },
      };

      test("has the vault's session, once the project is trusted", async (t) => {
        const files = { 'project/.pi/mcp.json': configuration };
        const { pi } = await start(t, { files, flags: ['--approve'] });
        const server = JSON.parse(await pi.call('mcp__probe__env', {}));
        assert.deepEqual([server.LENGTH.trim(), server.OP_SESSION_me], ['30', undefined]);
      });

      test('gives no secret to a hook with the same words, if the project is not trusted', async (t) => {
        const files = { 'project/.pi/mcp.json': configuration };
        const { pi } = await start(t, { files, flags: ['--no-approve'] });
        assert.equal(await pi.command(`/exec ${VAULT}`), '');
      });

      test('gives none from a file that no extension reads, about which Pi asks nobody', async (t) => {
        const { pi } = await start(t, { files: { 'project/.mcp.json': configuration } });
        assert.equal(await pi.command(`/exec ${VAULT}`), '');
      });

      test('gives none if the model has written it since the session started', async (t) => {
        const { pi } = await start(t, { flags: ['--approve'] });
        await pi.call('write', { path: '.pi/mcp.json', content: JSON.stringify(configuration) });
        assert.equal(await pi.command(`/exec ${VAULT}`), '');
      });
    });

    test("another extension's tool gives the model's command its grants, and its helper none", async (t) => {
      const { pi, seen } = await start(t, { env: { A_TOKEN: KEY, APP_ENV: 'test' } });
      await pi.command('/child-env allow A_TOKEN --always');
      await pi.command('/child-env revoke APP_ENV');
      await pi.call('job', { command: 'env > seen' });
      const { A_TOKEN, OP_SESSION_me, APP_ENV } = seen();
      assert.deepEqual([A_TOKEN, OP_SESSION_me, APP_ENV], [KEY, undefined, undefined]);
      assert.equal(seen('helper').A_TOKEN, undefined);
    });

    test('a session in this process that wants no extension is masked, and has the grants', async (t) => {
      const { pi, requests, seen } = await start(t, { env: { A_TOKEN: KEY } });
      await pi.command('/child-env allow A_TOKEN');
      assert.equal(await pi.command(`/session ${bash('env > seen; cat ~/session ~/key')}`), 'done');
      assert.deepEqual([seen().A_TOKEN, seen().OP_SESSION_me], [KEY, undefined]);
      assert.match(requests.at(-1).wire, /\[secret:OP_SESSION_me#/);
      assert.ok(!requests.some(({ wire }) => wire.includes(S) || wire.includes(KEY)));
    });

    test('when the policy file breaks, its grants end for other children too', async (t) => {
      const files = { '.pi/agent/child-env.json': { allow: ['OP_SESSION_me'] } };
      const { pi, home } = await start(t, { files });
      assert.match(await pi.command('/exec env'), /OP_SESSION_me/);
      write(join(home, '.pi/agent/child-env.json'), '{');
      await pi.reload();
      assert.doesNotMatch(await pi.command('/exec env'), /OP_SESSION_me/);
    });
  });
}

test("the shell's test key does not give way to the live one, and the hint names the grant", async (t) => {
  const files = {
    'project/.env': `STRIPE_SECRET_KEY=${KEY}\n`,
    'project/test.cjs': `require('node:fs').writeFileSync('used', process.env.STRIPE_SECRET_KEY);
      process.exitCode = process.env.STRIPE_SECRET_KEY.includes('-') ? 1 : 0;`,
  };
  const { pi, home } = await start_wired(t, { files, env: { STRIPE_SECRET_KEY: S } });
  const used = () => readFileSync(join(home, 'project/used'), 'utf8');
  await pi.bash('node --env-file=.env test.cjs');
  assert.equal(used(), 'withheld-by-pi-child-env');
  assert.match(pi.note(), /a stand-in.*STRIPE_SECRET_KEY\..*request_env/);
  pi.answers.push(/once/);
  await pi.bash('node --env-file=.env test.cjs', { request_env: ['STRIPE_SECRET_KEY'] });
  assert.equal(used(), S);
});

test("a Pi that the model's shell starts fails with a hint that names the key", async (t) => {
  const { pi } = await start_wired(t, {});
  await pi.bash('pi() { return 1; }; pi -p hello');
  assert.match(pi.note(), /did not get ANTHROPIC_API_KEY/);
});

test('a pattern can be granted, is guarded as in the file, and can be revoked', async (t) => {
  const env = { TF_VAR_suffix: random_source('id').text('hex', 32), TF_VAR_db_password: S };
  const { pi } = await start_wired(t, { env });
  const names = async () => (await pi.bash('env')).match(/^TF_VAR_\w+/gm);
  assert.equal(await names(), null);
  assert.match(
    await pi.command("/child-env allow 'TF_VAR_*' --always"),
    /stay withheld.*: TF_VAR_db_password\.$/,
  );
  assert.deepEqual(await names(), ['TF_VAR_suffix']);
  await pi.command('/child-env revoke TF_VAR_*');
  assert.equal(await names(), null);
});
