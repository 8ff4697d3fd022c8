// Copies of a secret that differ from the occurrence that identifies it.

import assert from 'node:assert/strict';
import { closeSync, openSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { create_secret_masker } from 'pi-child-env-native';
import { cli } from '../support/cli.mjs';
import { scratch } from '../support/helpers.mjs';
import { through } from '../support/leaks.mjs';
import { random_source, S } from '../support/random.mjs';

const { fill } = random_source('copies');
const create_masker = () => create_secret_masker({ source_env: {}, by_context: true });
const split_bytes = (text) => [...Buffer.from(text)].map((byte) => Buffer.of(byte));

test('any 12 bytes of a secret that contains a quote, a space or a separator are masked', () => {
  for (const separator of [...'\' "=:,[\\']) {
    for (let count = 0; count < 10; count++) {
      const secret = fill(`{base62:10}${separator}{base62:24}`);
      const { mask } = create_secret_masker({ source_env: { DB_PASSWORD: secret } });
      for (const start of [0, 5, 9])
        assert.equal(mask(secret.slice(start, start + 12)), '[secret:DB_PASSWORD]', secret);
    }
  }
});

test('any 12 bytes of a password with many symbols are masked', () => {
  const secret = 'x/8&QU[b*F%2yt<>Cu?y';
  const { mask } = create_secret_masker({ source_env: { DB_PASSWORD: secret } });
  assert.equal(mask(secret.slice(0, 12)), '[secret:DB_PASSWORD]');
});

test('the words around a secret in its variable stay visible', () => {
  const { mask } = create_secret_masker({ source_env: { AUTH_TOKEN: `Bearer ${S}` } });
  assert.equal(mask(`Bearer ${S.slice(0, 14)}`), 'Bearer [secret:AUTH_TOKEN]');
});

test('a bare copy above the line that identifies a secret is masked', () => {
  const trace = `+ echo ${S}\n${'+ true\n'.repeat(20_000)}+ curl -H 'Authorization: Bearer ${S}'\n`;
  const expected = trace.replaceAll(S, '[secret:Authorization]');
  assert.equal(create_masker().mask(trace), expected);

  const cwd = scratch({ trace });
  assert.equal(cli(['mask', 'trace'], {}, { cwd }).stdout, expected);
  const stdin = openSync(join(cwd, 'trace'));
  assert.equal(cli(['mask'], {}, { cwd, stdio: [stdin, 'pipe', 'pipe'] }).stdout, expected);
  closeSync(stdin);
  const input = trace.replaceAll('+ true\n', '');
  assert.equal(cli(['mask'], {}, { cwd, input }).stdout, expected.replaceAll('+ true\n', ''));
});

test('a chosen password is masked throughout its own text or stream, and in no other', async () => {
  const masker = create_masker();
  const text = 'password: Harbour#Lane42\n+ echo Harbour#Lane42 Harbour#Lane421\n';
  const expected = 'password: [secret:password]\n+ echo [secret:password] Harbour#Lane421\n';
  assert.equal(masker.mask(`Harbour#Lane42\n${text}`), `[secret:password]\n${expected}`);
  assert.equal(String(await through(masker, split_bytes(text))), expected);
  assert.equal(masker.mask('Harbour#Lane42'), 'Harbour#Lane42');
});

test('escaped colour codes do not separate a name from its value', async () => {
  for (const prefix of ['\\u001b', '\\u001B', '\\\\u001b', '\\x1b', '\\033', '\\e', '\\u{1b}']) {
    const text = `{"log":"${prefix}[32mpassword${prefix}[0m: ${prefix}[1m${S}${prefix}[0m\\n"} \\`;
    const expected = text.replace(S, '[secret:password]');
    assert.equal(create_masker().mask(text), expected);
    assert.equal(String(await through(create_masker(), split_bytes(text))), expected);
  }
});

test('an escaped colour code inside a secret follows its placeholder, and the JSON stays valid', () => {
  const { mask } = create_secret_masker({ source_env: { API_KEY: S } });
  const json = JSON.stringify(`${S.slice(0, 11)}\x1b[31m${S.slice(11)}\x1b[0m`);
  assert.equal(JSON.parse(mask(json)), '[secret:API_KEY]\x1b[31m\x1b[0m');
});
