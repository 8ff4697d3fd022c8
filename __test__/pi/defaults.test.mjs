// With no policy file: what each kind of child receives, as that child itself reports it.

import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { root, SECRET } from '../support/helpers.mjs';
import { S } from '../support/random.mjs';
import { start_wired } from './provider.mjs';
import { parse_env, VERSIONS } from './rpc.mjs';

const SETTINGS = { APP_ENV: 'test', PGDATABASE: 'shop_test', LITE_URL: 'sqlite:///test.db' };
const SECRETS = { GH_TOKEN: `${S}a`, LC_API_TOKEN: `${S}b` };
const ADDRESSES = {
  DATABASE_URL: [`postgres://app:${S}@db/test`, 'postgres://withheld:withheld@db/test'],
  MYSQL_DSN: [`app:${S}@tcp(db:3306)/test`, 'withheld:withheld@tcp(db:3306)/test'],
  SHOP_DB: [
    `Server=db;Database=test;Password=${S}`,
    'Server=db;Database=test;User Id=withheld;password=withheld',
  ],
};
const addresses = (index) =>
  Object.fromEntries(Object.entries(ADDRESSES).map(([name, pair]) => [name, pair[index]]));
const ENV = { ...SETTINGS, ...SECRETS, ...addresses(0) };

/** It loads before us, and so holds the functions as they were then. */
const NEIGHBOUR = `
  import { exec, execFile, execFileSync, execSync, fork, spawnSync } from 'node:child_process';
  import { once } from 'node:events';
  import { Worker } from 'node:worker_threads';
  import { writeFileSync } from 'node:fs';
  import { promisify } from 'node:util';
  const { env: kept } = process;
  const run = promisify(execFile);
  const SAVE = ['-c', 'env > seen'];
  const self = process.versions.bun ? [] : [process.argv[1]];
  export default function (pi) {
    const command = (name, work) => pi.registerCommand(name, { handler: async () => void (await work()) });
    command('exec', () => pi.exec('sh', SAVE));
    command('promised', () => run('sh', SAVE));
    command('sync', () => execSync('env > seen'));
    command('copy', () => spawnSync('sh', SAVE, { env: { ...process.env, MORE: '1' } }));
    command('clone', () => execFileSync('sh', SAVE, { env: structuredClone(process.env) }));
    command('shell', () => promisify(exec)('env > seen'));
    command('fork', () => once(fork('../save.cjs', { execPath: 'node', execArgv: [] }), 'exit'));
    command('kept', () => run('sh', SAVE, { env: { ...kept } }));
    command('worker', () => once(new Worker('require("node:child_process").execSync("env > seen")', { eval: true }), 'exit'));
    command('own', () => execFileSync('/bin/sh', SAVE, { env: { PATH: process.env.PATH } }));
    command('child', async () => {
      const { stdout } = await pi.exec(process.execPath, [...self, '--no-extensions', '-p', '--model', 'loop/one', '{"tool":"bash","input":{"command":"env > seen"}}']);
      writeFileSync('answer', stdout);
    });
  }`;

const server = (env) => ({
  command: 'sh',
  args: [
    '-c',
    'env > "$0"; exec node "$1"',
    env?.GH_TOKEN ? 'named' : 'plain',
    join(root, '__test__/support/mcp-server.mjs'),
  ],
  env,
  exposure: 'direct',
});

for (const version of VERSIONS) {
  describe(`Pi ${version}, with no policy file`, () => {
    async function start(t, more_files) {
      const mcpServers = {
        plain: server(),
        named: server({ GH_TOKEN: '$GH_TOKEN' }),
        github: server({}),
      };
      const files = {
        'neighbour.ts': NEIGHBOUR,
        'save.cjs': 'require("node:child_process").execSync("env > seen")',
        '.pi/agent/mcp.json': { mcpServers },
        ...more_files,
      };
      const wired = await start_wired(t, { version, env: ENV, files, before: ['neighbour.ts'] });
      /** Those of our variables that a child saved. */
      const seen = (file = 'seen') => {
        const env = parse_env(readFileSync(join(wired.home, 'project', file), 'utf8'));
        const is_ours = ([name]) => name in ENV || /ANTHROPIC|PI_CHILD_ENV_GRANTS/.test(name);
        return Object.fromEntries(Object.entries(env).filter(is_ours));
      };
      return { ...wired, seen };
    }
    const SAFE = { ...SETTINGS, ...addresses(1), GH_TOKEN: 'withheld-by-pi-child-env' };

    test('each child has the settings and a stand-in for each address, and no secret', async (t) => {
      const { pi, home, seen } = await start(t);
      await pi.bash('env > seen');
      assert.deepEqual(seen(), SAFE);
      for (const way of [
        'exec',
        'promised',
        'sync',
        'copy',
        'clone',
        'shell',
        'fork',
        'kept',
        'worker',
      ]) {
        await pi.bash('rm seen');
        await pi.command(`/${way}`);
        assert.deepEqual(seen(), SAFE, way);
      }
      await pi.command('/own');
      assert.deepEqual(seen(), {});
      for (const name of ['plain', 'named']) await pi.call(`mcp__${name}__env`, {});
      assert.deepEqual(seen('plain'), SAFE);
      assert.deepEqual(seen('named'), { ...SAFE, GH_TOKEN: SECRETS.GH_TOKEN });
      assert.ok(!existsSync(join(home, '.pi/agent/child-env.json')));
    });

    test("the user's ! and !! have everything, and the same command of the model does not", async (t) => {
      const { pi, seen } = await start(t);
      for (const excludeFromContext of [false, true]) {
        await pi.bang('env > seen', { excludeFromContext });
        assert.deepEqual(seen(), { ...ENV, ANTHROPIC_API_KEY: SECRET });
        await pi.bash('env > seen');
        assert.deepEqual(seen(), SAFE);
      }
    });

    test('a child Pi reaches its model, and its own shell has no key', async (t) => {
      const { pi, home, requests, seen } = await start(t);
      await pi.command('/child');
      assert.equal(readFileSync(join(home, 'project/answer'), 'utf8'), 'done\n');
      assert.equal(requests[0].authorization, `Bearer ${SECRET}`);
      assert.deepEqual(seen(), SAFE);
    });

    test("a child Pi has its parent's grants, and they reach no server of either", async (t) => {
      const { pi, seen } = await start(t);
      await pi.command('/child-env allow GH_TOKEN');
      pi.answers.push(`${S}c`);
      await pi.command('/child-env set LC_API_TOKEN');
      await pi.command('/child');
      assert.deepEqual(seen(), { ...SAFE, GH_TOKEN: SECRETS.GH_TOKEN, LC_API_TOKEN: `${S}c` });
      await pi.reload();
      await pi.call('mcp__plain__env', {});
      assert.deepEqual(seen('plain'), SAFE);
    });

    test('the first start says what a server may need, and a restart does not', async (t) => {
      const { pi, start: restart } = await start(t);
      assert.deepEqual(pi.notices(), [
        'pi-child-env starts MCP servers without your secrets.\n  github  may need GH_TOKEN\n' +
          `If a server needs one, name it in that server's "env", and run /reload: "GH_TOKEN": "\${GH_TOKEN}"`,
      ]);
      await pi.stop();
      assert.deepEqual((await restart()).notices(), []);
    });

    test("the notice names a secret that a server's args refer to, with the line to add", async (t) => {
      const with_args = (env, ...args) => ({ ...server(env), args: [...server().args, ...args] });
      const mcpServers = {
        orders: with_args(undefined, '-e', 'LC_API_TOKEN', `--url=\${DATABASE_URL}`),
        done: with_args({ SHOP_DB: '$SHOP_DB' }, '-e', 'SHOP_DB'),
      };
      const { pi } = await start(t, {
        '.pi/agent/mcp.json': {},
        '.agents/mcp.json': { mcpServers },
        '.pi/agent/child-env.told': 'MCP server orders\n',
      });
      assert.deepEqual(pi.notices()[0].split('\n').slice(1, -1), [
        `  orders  needs this in its "env": "DATABASE_URL": "\${DATABASE_URL}", "LC_API_TOKEN": "\${LC_API_TOKEN}"`,
      ]);
    });

    test('a stored child-env.told still counts', async (t) => {
      const stored = readFileSync(join(root, '__test__/fixtures/child-env.told'), 'utf8');
      const { pi, home } = await start(t, { '.pi/agent/child-env.told': stored });
      assert.equal(pi.notices().length, 1);
      const told = readFileSync(join(home, '.pi/agent/child-env.told'), 'utf8');
      assert.equal(told, `${stored}MCP server github\n`);
    });
  });
}
