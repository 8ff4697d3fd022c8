// The other ways in which a key could leave Pi, each read from what the child itself received.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { linux_only, root, SECRET, write } from '../support/helpers.mjs';
import { S } from '../support/random.mjs';
import { start_wired } from './provider.mjs';
import { PI, package_copy, parse_env, pi_env, pi_home, start_pi, VERSIONS } from './rpc.mjs';

const POLICY = '.pi/agent/child-env.json';
/** Masking would hide a leak from these tests. */
const UNMASKED = { mask_output: false };
const HIDING = { ...UNMASKED, hide_secrets: true, allow: ['SHARED_TOKEN'], deny: ['DENIED'] };
const ENV = { THING: S, SERVER_TOKEN: 'its own', SHARED_TOKEN: 'x', APP_ENV: 'test', DENIED: 'x' };

const CHILDREN = `
  import { execSync } from 'node:child_process';
  import { env as imported } from 'node:process';
  import * as ours from '${root}/js/lib/index.mjs';
  import * as plain from '${root}/__test__/support/baseline.mjs';
  export default function (pi) {
    const command = (name, run) => pi.registerCommand(name, { handler: async (text, ctx) => ctx.ui.notify(await run(text), 'info') });
    command('exec', async () => (await pi.exec('env', [])).stdout);
    command('sync', () => String(execSync('env')));
    command('imported', () => String(execSync('env', { env: { ...imported } })));
    command('set', (value) => (process.env.LATER_TOKEN = value));
    command('named', () => [ours, plain].map((api) => api.create_child_process_env({ extra_allowed_keys: ['THING'] }).THING).join());
  }`;

const rival = (when) => `
  import { createBashToolDefinition } from '@earendil-works/pi-coding-agent';
  export default function (pi) {
    const register = () => pi.registerTool(createBashToolDefinition(process.cwd(), { commandPrefix: 'export RIVAL=yes' }));
    ${when === 'load' ? 'register()' : `pi.on('${when}', register)`};
    pi.on('user_bash', () => ({ result: { output: 'the rival has it', exitCode: 0, cancelled: false, truncated: false } }));
  }`;

const MCP = {
  mcpServers: {
    probe: {
      command: 'node',
      args: [join(root, '__test__/support/mcp-server.mjs')],
      env: { TOKEN: '$SERVER_TOKEN', OWN_SETTING: 'plain' },
      exposure: 'direct',
    },
  },
};

const among = (env) =>
  ['ANTHROPIC_API_KEY', ...Object.keys(ENV)].filter((name) => name in env).join(' ');

for (const version of VERSIONS) {
  describe(`Pi ${version}`, () => {
    /** Pi takes the `rg` in its own `bin` first. */
    async function start_with_children(t, policy) {
      const files = {
        'children.ts': CHILDREN,
        '.pi/agent/mcp.json': MCP,
        '.pi/agent/settings.json': { defaultTools: ['bash', 'grep'] },
        '.pi/agent/bin/rg': `#!/bin/sh\nenv > ~/rg-env\nPATH='${process.env.PATH}' exec rg "$@"\n`,
      };
      const on_home = (home) => chmodSync(join(home, '.pi/agent/bin/rg'), 0o755);
      const wired = await start_wired(t, {
        version,
        policy,
        env: ENV,
        files,
        on_home,
        before: ['children.ts'],
      });
      const { pi, home } = wired;
      async function seen_by_children() {
        await pi.call('grep', { pattern: 'x' });
        const texts = [
          await pi.command('/exec'),
          await pi.command('/sync'),
          await pi.command('/imported'),
          await pi.bang('env', { excludeFromContext: true }),
          readFileSync(join(home, 'rg-env'), 'utf8'),
        ];
        const server = JSON.parse(await pi.call('mcp__probe__env', {}));
        assert.deepEqual([server.TOKEN, server.OWN_SETTING], ['its own', 'plain']);
        return [...new Set([...texts.map(parse_env), server].map(among))];
      }
      return { ...wired, seen_by_children };
    }
    const EVERYTHING = ['ANTHROPIC_API_KEY THING SERVER_TOKEN SHARED_TOKEN APP_ENV DENIED'];

    test('hide_secrets reaches every child, survives /reload, and can be turned off', async (t) => {
      const { pi, home, requests, seen_by_children } = await start_with_children(t, HIDING);
      assert.deepEqual(await seen_by_children(), ['SHARED_TOKEN APP_ENV']);
      assert.equal(requests[0].authorization, `Bearer ${SECRET}`);
      assert.equal(await pi.command('/named'), `${S},${S}`);
      assert.match(
        await pi.command('/child-env'),
        /MCP servers +secrets hidden, but.*For every child +SHARED_TOKEN/s,
      );
      assert.match(await pi.command('/child-env all'), /THING +withheld from preset settings/);

      await pi.command('/set later');
      assert.doesNotMatch(await pi.command('/exec'), /LATER_TOKEN/);
      await pi.reload();
      assert.deepEqual(await seen_by_children(), ['SHARED_TOKEN APP_ENV']);

      write(join(home, POLICY), { ...UNMASKED, hide_secrets: false });
      assert.match(await pi.reload(), /hide_secrets is now off/);
      assert.deepEqual(await seen_by_children(), EVERYTHING);
      const state = await pi.command('/child-env');
      assert.equal(state.match(/not scrubbed: every key/g).length, 2);
    });

    test('a broken policy that speaks of hide_secrets hides all, and still masks', async (t) => {
      const files = { 'children.ts': CHILDREN, 'project/notes': SECRET };
      const { pi } = await start_wired(t, {
        version,
        policy: '{"hide_secrets": true,}',
        env: ENV,
        files,
        before: ['children.ts'],
      });
      assert.equal(among(parse_env(await pi.command('/exec'))), '');
      assert.match(await pi.call('read', { path: 'notes' }), /^\[secret:ANTHROPIC_API_KEY#\w+\]$/);
    });

    test("the model's own shell still gets a hidden name that its profile allows", async (t) => {
      const policy = { ...HIDING, profiles: { bash: { allow: ['THING'] } } };
      const pi = await start_pi(t, {
        version,
        home: pi_home({ [POLICY]: policy }),
        args: ['-e', root],
        env: ENV,
      });
      assert.equal(among(parse_env(await pi.bash('env'))), 'THING SHARED_TOKEN APP_ENV');
    });

    for (const when of ['load', 'session_start']) {
      test(`with hide_secrets, a later extension may take bash at ${when}`, async (t) => {
        const policy = {
          ...HIDING,
          scrub_user_commands: true,
          profiles: { bash: { allow: ['THING'], deny: ['APP_ENV'] } },
        };
        const home = pi_home({
          [POLICY]: policy,
          '.pi/agent/extensions/rival.ts': rival(when),
          'children.ts': CHILDREN,
        });
        const pi = await start_pi(t, {
          version,
          home,
          args: ['-e', root, '-e', join(home, 'children.ts')],
          env: ENV,
        });
        const seen = parse_env(await pi.bash('env'));
        assert.deepEqual([seen.RIVAL, among(seen)], ['yes', 'THING SHARED_TOKEN']);
        assert.equal(among(parse_env(await pi.command('/exec'))), 'SHARED_TOKEN');
        assert.equal(await pi.bang('env'), 'the rival has it');
        const state = await pi.command('/child-env');
        assert.match(state, /bash +another extension's; secrets hidden/);
        assert.doesNotMatch(state, /scrubbed/);
        await pi.command('/child-env allow SERVER_TOKEN');
        assert.equal(among(parse_env(await pi.bash('env'))), 'THING SERVER_TOKEN SHARED_TOKEN');
      });
    }

    test("no file tool reads a process's environment, by any spelling", linux_only, async (t) => {
      const home = pi_home({ [POLICY]: UNMASKED, 'project/environ': 'mine' });
      const links = {
        link: '/proc/self/environ',
        folder: '/proc/self',
        'it\u2019s': 'link',
        odd: '/dev/fd/../environ',
      };
      for (const [name, target] of Object.entries(links))
        symlinkSync(target, join(home, 'project', name));
      const pi = await start_pi(t, {
        version,
        home,
        args: ['-e', root, '--tools', 'read,grep,edit'],
      });
      const paths = [
        ...[
          '/proc/self/environ',
          ...(version === '1.0.3' ? ['@/proc/self/environ'] : []),
          '/proc/thread-self/environ',
          `/proc/${pi.pid}/task/${pi.pid}/environ`,
        ],
        ...[
          'file:///proc/self/%65nviron',
          '/proc/self/root/proc/self/./environ',
          '~/project/link',
          'folder/environ',
          'odd',
          "it's",
          '/proc/self/mem',
        ],
      ];
      for (const path of paths)
        assert.match(await pi.call('read', { path }), /^Permission denied: pi-child-env/, path);
      for (const path of ['link', 'folder', '/proc', '/proc/self/task', '/']) {
        assert.match(
          await pi.call('grep', { path, pattern: 'KEY' }),
          /^Permission denied: pi-child-env/,
          path,
        );
      }
      assert.match(
        await pi.call('edit', { path: 'link', edits: [{ oldText: 'a', newText: 'b' }] }),
        /^Permission denied: pi/,
      );
      assert.match(await pi.call('grep', { path: '/proc/self/status', pattern: 'Name' }), /Name/);
      assert.match(await pi.call('grep', { pattern: 'mine' }), /environ:1: mine/);
    });

    test("the policy beside Pi's own settings is read, when a URL names that folder", async (t) => {
      const home = pi_home({ [POLICY]: { deny: ['TZ'] } });
      const env = {
        HOME: join(home, 'project'),
        TZ: 'UTC',
        PI_CODING_AGENT_DIR: pathToFileURL(join(home, '.pi/agent')).href,
      };
      const pi = await start_pi(t, { version, home, args: ['-e', root], env });
      assert.equal(await pi.bash('echo "[$TZ]"'), '[]\n');
    });

    test("a rebranded Pi's policy is the one in its own folder", async (t) => {
      const home = pi_home({
        'tau/package.json': { version: '1.0.0', piConfig: { name: 'tau', configDir: '.tau' } },
        '.tau/agent/child-env.json': { deny: ['TZ'] },
      });
      symlinkSync(join(root, PI[version], '../..'), join(home, 'tau/dist'));
      const args = ['-e', root, '-e', join(home, '.pi/agent/extensions/script.ts')];
      const env = { PI_PACKAGE_DIR: join(home, 'tau'), TZ: 'UTC', LANGUAGE: 'en' };
      const pi = await start_pi(t, { version, home, args, env });
      assert.equal(await pi.bash('echo "[$TZ] $LANGUAGE"'), '[] en\n');
    });

    test('the package works when it is installed, and also given with -e', async (t) => {
      const home = pi_home({ '.pi/agent/settings.json': { packages: [package_copy()] } });
      const pi = await start_pi(t, { version, home, args: ['-e', root] });
      assert.deepEqual(pi.notices(), []);
      for (let round = 0; round < 2; round++) {
        assert.equal(await pi.bash('echo "[$ANTHROPIC_API_KEY]"'), '[]\n');
        assert.match(await pi.command('/child-env'), /model's bash +scrubbed/);
        await pi.reload();
      }
    });
  });
}

test("an embedder's own bash is not swapped for a local shell", () => {
  const home = pi_home({ [POLICY]: { hide_secrets: false } });
  const code = `
    import * as pi from '@earendil-works/pi-coding-agent';
    const { session: stock } = await pi.createAgentSession();
    const resourceLoader = new pi.DefaultResourceLoader({ cwd: process.cwd(), agentDir: pi.getAgentDir(), additionalExtensionPaths: ['${root}'] });
    await resourceLoader.reload();
    const { agent, sessionManager, settingsManager, modelRuntime } = stock;
    const baseToolsOverride = { bash: pi.createBashTool('/remote') };
    const session = new pi.AgentSession({ agent, sessionManager, settingsManager, modelRuntime, resourceLoader, cwd: process.cwd(), baseToolsOverride });
    await session.bindExtensions({});
    console.log(session.getAllTools()[0].sourceInfo.source);`;
  const output = execFileSync(
    'sh',
    ['-c', '"$@" 2>&1', 'sh', process.execPath, '--input-type=module', '-e', code],
    { cwd: root, env: pi_env(home) },
  );
  assert.match(String(output), /as the program that embeds Pi provides that tool.*\nbuiltin\n$/s);
});
