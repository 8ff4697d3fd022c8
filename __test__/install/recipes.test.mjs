// The README's CI job and the recipes, from the tarball and with the real tools.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import yaml from 'yaml';
import { consumer_of, pack_local } from '../support/consumer.mjs';
import { needs, root, scratch, write } from '../support/helpers.mjs';
import { S } from '../support/random.mjs';
import { tool } from './support.mjs';

const cwd = consumer_of(pack_local().slice(0, 2), []);
for (const name of ['nock', 'pino', 'playwright-core', 'vitest'])
  symlinkSync(join(root, '__test__/install/node_modules', name), join(cwd, 'node_modules', name));

const env = {
  PATH: process.env.PATH,
  HOME: scratch(),
  API_KEY: S,
  DATABASE_URL: 'postgres://db/app',
  TZ: 'Asia/Tokyo',
  NO_COLOR: '1',
};
const sh = (script) => spawnSync('bash', ['-ec', script], { cwd, env, encoding: 'utf8' });
const block = (page, language) =>
  readFileSync(join(root, page), 'utf8').match(
    RegExp(`\`\`\`${language}\n([^\`]*(?:steps:|check|pino)[^\`]*)`),
  )[1];

const suite = (from) => `
  import assert from 'node:assert';
  import { test } from '${from}';
  test('passes', () => { console.log(process.env.API_KEY); assert.equal(new Date(0).getHours(), 9); });
  test('needs a database', { skip: !process.env.DATABASE_URL }, () => assert.fail(process.env.API_KEY));
  test('is skipped', { skip: true }, () => {});`;

for (const [name, from, command, totals, expected] of [
  [
    'node --test',
    'node:test',
    'node --test --test-reporter=tap a.test.mjs',
    /^# (pass|fail|skipped) \d/gm,
    '# pass 1,# fail 1,# skipped 1',
  ],
  [
    'Vitest',
    'vitest',
    `${tool('vitest')} run a.test.mjs`,
    /Tests +\d.*/g,
    'Tests  1 failed | 1 passed | 1 skipped (3)',
  ],
]) {
  test(`${name} gives the same results under mask --`, () => {
    write(join(cwd, 'a.test.mjs'), suite(from));
    const [plain, masked] = [sh(command), sh(`npx --no pi-child-env mask -- ${command}`)];
    for (const { status, stdout } of [plain, masked])
      assert.deepEqual([status, stdout.match(totals).join()], [1, expected]);
    assert.deepEqual(
      [plain, masked].map(({ stdout, stderr }) => (stdout + stderr).includes(S)),
      [true, false],
    );
    rmSync(join(cwd, 'a.test.mjs'));
  });
}

const LEAKY = `
  import { once } from 'node:events';
  import { writeFileSync } from 'node:fs';
  import http, { createServer } from 'node:http';
  import nock from 'nock';
  import { request } from 'playwright-core';
  import { expect, test } from 'vitest';
  const key = process.env.API_KEY;
  const server = createServer((_, response) => response.end('ok'));
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = 'http://127.0.0.1:' + server.address().port;
  test('snapshot and report', () => { console.log(key); expect({ key }).toMatchSnapshot(); });
  test('trace', async () => {
    const context = await request.newContext();
    await context.tracing.start({ snapshots: true });
    await context.get(url, { headers: { authorization: 'Basic ' + btoa('me:' + key) } });
    await context.tracing.stop({ path: 'reports/trace.zip' });
  });
  test('recording', async () => {
    nock.restore();
    nock.recorder.rec({ output_objects: true, dont_print: true, enable_reqheaders_recording: true });
    const [response] = await once(http.get(url, { headers: { 'x-key': key } }), 'response');
    await once(response.resume(), 'end');
    await expect.poll(() => nock.recorder.play()).toHaveLength(1);
    writeFileSync('recording.json', JSON.stringify(nock.recorder.play(), null, 2));
  });`;

const workflow = block('README.md', 'yaml') + block('docs/recipes.md', 'yaml');

test('the job passes actionlint', needs('actionlint'), () => {
  const { status, stdout } = spawnSync('actionlint', ['-'], { input: workflow, encoding: 'utf8' });
  assert.equal(status, 0, stdout);
});

test(
  'the job masks its log, and fails on a snapshot, a recording, a report and a trace',
  needs('git'),
  () => {
    write(join(cwd, 'leaky.test.mjs'), LEAKY);
    write(join(cwd, '.gitignore'), 'node_modules\nreports\n');
    const vitest = `${tool('vitest')} run leaky --reporter=default --reporter=junit --outputFile.junit=reports/junit.xml`;
    assert.equal(
      sh(`git init; npm pkg set 'scripts.test=${vitest}'; npx --no pi-child-env check`).status,
      0,
    );

    const steps = yaml
      .parse(workflow)
      .jobs.test.steps.filter(({ run }) => run?.includes('pi-child-env'));
    const [tests, files, reports] = steps.map(({ run }) => sh(run));
    assert.deepEqual(
      [tests.status, files.status, reports.status],
      [0, 1, 1],
      tests.stdout + tests.stderr,
    );
    assert.match(tests.stdout, /\[secret:API_KEY\]/);
    assert.match(
      files.stdout,
      /^__snapshots__\/leaky.test.mjs.snap:\d+: API_KEY\nrecording.json:\d+: API_KEY\n/,
    );
    assert.match(
      reports.stdout,
      /^reports\/junit.xml:\d+: API_KEY\nreports\/trace.zip!.*: API_KEY\n/,
    );

    const { stdout } = sh(
      'npx --no pi-child-env mask --in-place reports/junit.xml; npx --no pi-child-env check reports',
    );
    assert.doesNotMatch(stdout, /junit/);
  },
);

test("pino logs the same through its hook and through mask_value, a request's fields too", () => {
  write(join(cwd, 'log.mjs'), block('docs/recipes.md', 'js'));
  write(
    join(cwd, 'serve.mjs'),
    `import { createServer, get } from 'node:http';
    import { create_secret_masker } from 'pi-child-env-native';
    import pino from 'pino';
    import { log } from './log.mjs';
    const options = { serializers: pino.stdSerializers };
    const { mask_value } = create_secret_masker();
    const server = createServer((req, response) => {
      const value = { req, err: new DOMException(process.env.API_KEY, 'AbortError') };
      log.child({}, options).info(value);
      pino(options).info(mask_value(value));
      pino({ serializers: { err: pino.stdSerializers.err } }).info({ req: mask_value(pino.stdSerializers.req(req)), err: mask_value(value.err) });
      response.end();
      server.close();
    }).listen(0, '127.0.0.1', () =>
      get({ host: '127.0.0.1', port: server.address().port, agent: false, headers: { a: process.env.API_KEY } }).on('response', (r) => r.resume()));`,
  );
  const { stdout, stderr } = sh('node serve.mjs');
  const lines = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  assert.deepEqual([lines.length, stdout.includes(S)], [3, false], stderr);
  for (const { req, err } of lines) {
    assert.deepEqual(
      [req, req.headers.a, req.remoteAddress],
      [lines[0].req, '[secret:API_KEY]', '127.0.0.1'],
    );
    assert.deepEqual(err, lines[0].err);
  }
});
