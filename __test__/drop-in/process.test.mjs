// The real process.env, real children and Workers.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { test } from 'node:test';
import { Worker } from 'node:worker_threads';
import { create_child_process_env } from 'pi-child-env-native';
import { node, PRINT_ENV, root, SECRET, unix_only } from '../support/helpers.mjs';

const REQUIRE = `require(${JSON.stringify(root)})`;

process.env.MADE_UP_API_KEY = SECRET;
process.env.LC_TESTING = 'main thread';

test('a child sees what is allowed, and no key', () => {
  const env = create_child_process_env({ explicit_env: { GREETING: 'hé 😀' } });
  const seen = JSON.parse(node(PRINT_ENV, { env }).stdout);
  assert.deepEqual({ ...seen, ...env }, seen);
  assert.equal(seen.LC_TESTING, 'main thread');
  assert.equal(seen.GREETING, 'hé 😀');
  assert.equal(seen.MADE_UP_API_KEY, undefined);
});

test('a replaced process.env is the source', (t) => {
  const real = process.env;
  t.after(() => Object.assign(process, { env: real }));
  process.env = { HOME: '/replaced', OTHER: 'x' };
  assert.deepEqual(create_child_process_env(), { HOME: '/replaced' });
});

test('process.env is read through its prototype and its Proxy traps too', (t) => {
  const real = process.env;
  t.after(() => Object.assign(process, { env: real }));
  process.env = Object.create({ HOME: '/inherited' });
  assert.deepEqual(create_child_process_env(), { HOME: '/inherited' });
  process.env = new Proxy({}, { get: (_, name) => (name === 'HOME' ? '/unlisted' : undefined) });
  assert.deepEqual(create_child_process_env(), { HOME: '/unlisted' });
});

test("a Worker's own env is the source", async () => {
  const code = `require('node:worker_threads').parentPort.postMessage(${REQUIRE}.create_child_process_env())`;
  const worker = new Worker(code, { eval: true, env: { HOME: '/worker', KEY: SECRET } });
  assert.deepEqual(await once(worker, 'message'), [{ HOME: '/worker' }]);
});

test('a process that loads the addon only in Workers exits cleanly', () => {
  const { status, stdout } = node(['__test__/support/workers-only.cjs', root]);
  assert.deepEqual([status, stdout.trim()], [0, 'exit codes: 0']);
});

test('calls beside a SHARE_ENV Worker that sets and deletes variables do not crash', () => {
  const { status, stdout, stderr } = node(['__test__/support/shared-env-worker.cjs', root]);
  assert.deepEqual({ status, stdout, stderr }, { status: 0, stdout: 'completed\n', stderr: '' });
});

test('variables that are not UTF-8 give what the baseline gives', unix_only, () => {
  const code = `
    import * as ours from 'pi-child-env-native';
    import * as baseline from './__test__/support/baseline.mjs';
    console.log(JSON.stringify([ours, baseline].map((api) => api.create_child_process_env())));`;
  const script = `exec env "$(printf 'LC_A=a\\377')" "$(printf 'LC_\\376=b')" "$@"`;
  const args = ['-c', script, 'sh', process.execPath, '--input-type=module', '-e', code];
  const [ours, baseline] = JSON.parse(spawnSync('sh', args, { cwd: root }).stdout);
  assert.equal(ours.LC_A, 'a\ufffd');
  assert.deepEqual(ours, baseline);
});

test('the first example withholds its key', () => {
  const { status, stdout } = node(['examples/withhold-a-key.mjs']);
  assert.equal(status, 0);
  assert.match(stdout, /received: .*PATH/);
  assert.match(stdout, /MADE_UP_API_KEY: withheld/);
});

test('in a Worker, protect_process_env does not claim what it cannot do', () => {
  const code = `console.log(${REQUIRE}.protect_process_env())`;
  const { stdout } = node([
    '-e',
    'new worker_threads.Worker(process.argv[1], { eval: true })',
    code,
  ]);
  assert.equal(stdout, 'false\n');
});

test('a call like the last one still follows each change of its source', () => {
  const source_env = { PATH: 'a', OTHER: 'b', LC_A: 'c' };
  const names = () => Object.entries(create_child_process_env({ source_env })).join(' ');
  assert.deepEqual([names(), names()], ['PATH,a LC_A,c', 'PATH,a LC_A,c']);
  source_env.MY_PI_CHILD_ENV_ALLOWLIST = 'OTHER';
  assert.equal(names(), 'PATH,a LC_A,c OTHER,b');
  source_env.MY_PI_CHILD_ENV_ALLOWLIST = '';
  source_env.PATH = 'd';
  assert.equal(names(), 'PATH,d LC_A,c');
  Object.defineProperty(source_env, 'LC_A', { enumerable: false });
  assert.equal(names(), 'PATH,d');
});
