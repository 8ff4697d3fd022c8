// The released behaviour of `check`, `--in-place`, `--secret` and `--quiet`.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { cli } from '../support/cli.mjs';
import { scratch, unix_only } from '../support/helpers.mjs';
import { S } from '../support/random.mjs';

const ENV = { API_KEY: S, DOOR: 'hunter-two' };

function project() {
  const cwd = scratch({ 'a.log': `one\nsent ${S}\n`, 'b.log': 'hunter-two\n', 'c.log': 'clean\n' });
  return {
    run: (...args) => cli(args, ENV, { cwd }),
    text_of: (name) => readFileSync(join(cwd, name), 'utf8'),
  };
}

test('the exit codes and flags of check', () => {
  const { run } = project();
  for (const [status, ...args] of [
    [0, 'c.log'],
    [1, 'a.log'],
    [2, 'missing.log'],
    [0, 'b.log'],
    [1, '--secret', 'DOOR', 'b.log'],
    [0, '--except', 'API_KEY', 'a.log'],
    [0, '--skip', 'a.log', '.'],
    [1, '--all', '.'],
  ]) {
    assert.equal(run('check', ...args).status, status, args.join(' '));
  }
});

test('what check prints', () => {
  const { run } = project();
  assert.match(run('check', 'a.log').stdout, /^a\.log:2: API_KEY\n/);
  const report = JSON.parse(run('check', '--json', 'a.log').stdout);
  for (const field of ['findings', 'counts', 'skipped', 'problems', 'files', 'secrets'])
    assert.ok(field in report, field);
  const [{ path, line, name, rule }] = report.findings;
  assert.deepEqual([path, line, name, rule], ['a.log', 2, 'API_KEY', 'source']);
});

test('mask --in-place and --secret', () => {
  const { run, text_of } = project();
  assert.equal(run('mask', 'b.log').stdout, 'hunter-two\n');
  assert.equal(run('mask', '--in-place', '--secret', 'DOOR', 'a.log', 'b.log').status, 0);
  assert.equal(text_of('a.log'), 'one\nsent [secret:API_KEY]\n');
  assert.equal(text_of('b.log'), '[secret:DOOR]\n');
});

test('run --mask --quiet', unix_only, () => {
  const { run } = project();
  assert.match(run('run', '--mask', '--', 'true').stderr, /API_KEY/);
  assert.equal(run('run', '--mask', '--quiet', '--', 'true').stderr, '');
});
