// UTF-16 with a byte-order mark in `mask`, `check` and the library, and input that mixes encodings.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { create_secret_masker } from 'pi-child-env-native';
import { cli } from '../support/cli.mjs';
import { scratch, unix_only } from '../support/helpers.mjs';
import { through } from '../support/leaks.mjs';
import { private_key, random_source, S } from '../support/random.mjs';

const { fill } = random_source('utf16');
const [TOKEN, BY_CONTEXT] = ['ghp_{base62:36}', '{base62:30}'].map(fill);
const PASSWORD = 'Größe_Straße7';
const ENV = { API_KEY: S, DB_PASSWORD: PASSWORD };
const LOG = `api_token: ${BY_CONTEXT}\r\n上 café 😀 ${S}\r\n${TOKEN}\r\nlogin ${PASSWORD}\r\n`;
const MASKED_LOG =
  'api_token: [secret:api_token]\r\n上 café 😀 [secret:API_KEY]\r\n[secret:github-token]\r\n' +
  'login [secret:DB_PASSWORD]\r\n';

const encode_le = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');
const encode_be = (text) => encode_le(text).swap16();
const run_mask = (cwd, args, input) =>
  cli(['mask', ...args], ENV, { cwd, input, encoding: 'buffer' });

function run_check(cwd, ...args) {
  const { status, stdout } = cli(['check', '--json', ...args], ENV, { cwd });
  const { findings, skipped } = JSON.parse(stdout);
  return { status, skipped, findings: findings.map(({ line, name }) => `${line} ${name}`) };
}

for (const [name, encode] of Object.entries({ 'UTF-16LE': encode_le, 'UTF-16BE': encode_be })) {
  describe(name, () => {
    test('mask writes the encoding of a file, of stdin, and in place', () => {
      const cwd = scratch({ 'a.log': encode(LOG), 'b.log': encode(`é ${S}\r\n`) });
      for (const { status, stdout, stderr } of [
        run_mask(cwd, ['a.log']),
        run_mask(cwd, [], encode(LOG)),
      ]) {
        assert.deepEqual([status, stdout, String(stderr)], [0, encode(MASKED_LOG), '']);
      }
      assert.equal(run_mask(cwd, ['--in-place', 'b.log']).status, 0);
      assert.deepEqual(readFileSync(join(cwd, 'b.log')), encode('é [secret:API_KEY]\r\n'));
    });

    test("mask writes the encoding of a command's output", unix_only, () => {
      const { stdout } = run_mask(scratch({ log: encode(LOG) }), ['--', 'cat', 'log']);
      assert.deepEqual(stdout, encode(MASKED_LOG));
    });

    test('the chunk size does not change the output of a stream', async () => {
      const input = encode(LOG);
      for (const size of [1, 2, 3, 7]) {
        const chunks = Array.from({ length: Math.ceil(input.length / size) }, (_, index) =>
          input.subarray(index * size, (index + 1) * size),
        );
        const masker = create_secret_masker({ source_env: ENV, by_context: true });
        assert.deepEqual(await through(masker, chunks), encode(MASKED_LOG));
      }
    });

    test('check reports the same lines as for UTF-8, in an archive and past one window', () => {
      const log = LOG + private_key();
      const cwd = scratch({
        utf8: log,
        utf16: encode(log),
        'utf16.gz': gzipSync(encode(log)),
        long: encode(`${'padding\r\n'.repeat(500_000)}${TOKEN}`),
      });
      const expected = run_check(cwd, '--all', 'utf8');
      assert.equal(expected.findings.length, 5);
      assert.deepEqual(run_check(cwd, '--all', 'utf16'), expected);
      assert.deepEqual(run_check(cwd, '--all', 'utf16.gz'), expected);
      assert.deepEqual(run_check(cwd, '--all', 'long').findings, ['500001 github-token']);
    });

    test('a file of secrets is read without a warning', () => {
      const cwd = scratch({
        '.env': encode('MAIL_PASSWORD=Fünf-Bäume77\r\n# ありがとうございます\r\n'),
        'db_password.txt': encode(`${BY_CONTEXT}\r\n`),
      });
      const { stdout, stderr } = run_mask(cwd, [], Buffer.from(`Fünf-Bäume77 ${BY_CONTEXT}`));
      assert.equal(`${stdout}${stderr}`, '[secret:MAIL_PASSWORD] [secret:db_password.txt]');
    });
  });
}

test('a known secret in UTF-16 without a byte-order mark gets a UTF-16 placeholder', () => {
  const { stdout } = run_mask(scratch(), [], Buffer.from(`a ${S} b`, 'utf16le'));
  assert.equal(stdout.toString('utf16le'), 'a [secret:API_KEY] b');
});

test('binary data that starts like UTF-16 is not changed', () => {
  const input = Buffer.concat([encode_le(''), random_source('binary').bytes(100_001)]);
  assert.deepEqual(run_mask(scratch(), [], input).stdout, input);
});

test('a UTF-8 byte-order mark does not hide the start of the first line', () => {
  const { stdout } = run_mask(scratch(), [], Buffer.from(`\uFEFFkey = ${BY_CONTEXT}\n`));
  assert.equal(String(stdout), '\uFEFFkey = [secret:key]\n');
});

describe('mixed encodings', () => {
  const MESSAGE = /mixes UTF-16 with 8-bit text/;
  const append_8bit = (first, second) => Buffer.concat([encode_le(first), Buffer.from(second)]);
  const append_utf16 = (first, second) =>
    Buffer.concat([Buffer.from(first), Buffer.from(second, 'utf16le')]);

  for (const append of [append_8bit, append_utf16]) {
    test(`${append.name}: mask and check name the cause, and a known secret is found`, () => {
      const log = append('start\n', `key ${S} \n`);
      const cwd = scratch({ log, token: append('start\n', `key ${TOKEN}\n`) });
      const { status, stdout, stderr } = run_mask(cwd, ['log']);
      assert.deepEqual([status, stdout], [2, append('start\n', 'key [secret:API_KEY] \n')]);
      assert.match(String(stderr), MESSAGE);

      assert.match(String(run_mask(cwd, ['--in-place', 'log']).stderr), MESSAGE);
      assert.deepEqual(readFileSync(join(cwd, 'log')), log);

      assert.deepEqual(run_check(cwd, 'log').findings, ['2 API_KEY']);
      const report = run_check(cwd, '--all', 'token');
      assert.notEqual(report.status, 0);
      assert.match(report.skipped[0].cause, MESSAGE);
    });

    test(`${append.name}: both parts of .env are read, with a warning`, () => {
      const [first, second] = ['{base62:30}', '{base62:31}'].map(fill);
      const cwd = scratch({ '.env': append(`A_KEY=${first}\r\n`, `B_KEY=${second}\n`) });
      const { stdout, stderr } = run_mask(cwd, [], Buffer.from(`${first} ${second}`));
      assert.equal(String(stdout), '[secret:A_KEY] [secret:B_KEY]');
      assert.match(String(stderr), MESSAGE);
    });
  }

  test("the library's stream emits a warning", async () => {
    const warning = once(process, 'warning');
    await through(create_secret_masker({ source_env: {} }), [append_utf16('a\n', 'more text')]);
    assert.equal((await warning)[0].code, 'PI_CHILD_ENV_MIXED_ENCODINGS');
  });
});
