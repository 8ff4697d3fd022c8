// Where a private key begins and ends in output, and which part of it is remembered.

import assert from 'node:assert/strict';
import { createPrivateKey } from 'node:crypto';
import { test } from 'node:test';
import { create_secret_masker } from 'pi-child-env-native';
import { private_key, random_source } from '../support/random.mjs';

const random = random_source('keys');
const masker = () => create_secret_masker({ source_env: {} });
const [HEADER, FOOTER] = ['BEGIN', 'END'].map((word) => `-----${word} PRIVATE KEY-----`);
const LINES = ['M{base62:63}', '{base62:64}', '{base62:18}=='].map((line) => random.fill(line));
const MASKED = LINES.map(() => '[secret:private-key]');

test('a short last line is masked too, and what stands around each line is not', () => {
  const unrelated = random.fill('M{base62:63}');
  const layouts = [
    (lines) => [HEADER, ...lines, FOOTER].join('\n'),
    (lines) => [HEADER, ...lines, FOOTER].join('\\n'),
    (lines) => [HEADER, ...lines, FOOTER].join(' '),
    (lines) => [HEADER, ...lines, FOOTER].map((line, at) => `a/key:${at}:${line}`).join('\n'),
    (lines) => [HEADER, ...lines, FOOTER, unrelated].join('\n'),
    (lines) => [HEADER, ...lines, ''].join('\n'),
    (lines) => ['-----END X-----', HEADER, ...lines, FOOTER].join(' '),
  ];
  for (const layout of layouts) assert.equal(masker().mask(layout(LINES)), layout(MASKED));
});

test('a key in a variable is known line by line, with real or escaped line breaks', () => {
  for (const line_break of ['\n', '\\n']) {
    const source_env = { DEPLOY: [HEADER, ...LINES, FOOTER].join(line_break) };
    const { mask } = create_secret_masker({ source_env });
    assert.equal(mask(`${LINES[1].slice(9, 30)} ${HEADER}`), `[secret:DEPLOY] ${HEADER}`);
  }
});

test('a variable that holds a key gives up its other secrets too', () => {
  const key = [HEADER, ...LINES, FOOTER].join('\n');
  const [password, client_secret] = [20, 32].map((length) => random.text('base62', length));
  const url = `postgres://app:${password}@db/app`;
  const values = [
    JSON.stringify({ url, key, client_secret }),
    JSON.stringify({ url, key, client_secret }, null, 2),
    `${url}\n${FOOTER}\n${key}\n${key}\nclient_secret: ${client_secret}`,
    `${url}\n${key.replace(FOOTER, '')}\nclient_secret: ${client_secret}`,
  ];
  for (const DEPLOY of values) {
    const { mask } = create_secret_masker({ source_env: { DEPLOY } });
    for (const secret of [password, client_secret, LINES[1]])
      assert.equal(mask(secret), '[secret:DEPLOY]');
  }
});

test("random text beside a key is a secret only under a credential's name", () => {
  const beside = random.fill('M{base62:63}');
  const value = [HEADER, ...LINES, FOOTER, beside].join('\n');
  const masked_by = (source_env) => create_secret_masker({ source_env }).mask(beside);
  assert.equal(masked_by({ DEPLOY: value }), beside);
  assert.equal(masked_by({ DEPLOY_SECRET: value }), '[secret:DEPLOY_SECRET]');
});

test('a certificate or a setting beside a key is no secret', () => {
  const line = random.fill('M{base62:63}');
  const certificate = [HEADER, line, FOOTER].join('\n').replaceAll('PRIVATE KEY', 'CERTIFICATE');
  const private_key = [HEADER, ...LINES, FOOTER].join('\n');
  const settings = {
    type: 'service_account',
    project_id: 'shop-staging-402117',
    client_email: 'deploy@shop-staging-402117.iam.example.com',
    token_uri: 'https://oauth2.example.com/token',
  };
  const CREDENTIALS = JSON.stringify({ private_key, certificate, ...settings }, null, 2);
  const { mask } = create_secret_masker({ source_env: { CREDENTIALS } });
  const text = JSON.stringify({ private_key: '', certificate, ...settings }, null, 2);
  assert.equal(mask(text), text);
  assert.equal(mask(LINES[1]), '[secret:CREDENTIALS]');
});

test('a stream lets a key go as soon as its footer has come', () => {
  for (const label of ['', 'RSA ', 'ENCRYPTED ']) {
    const text = (lines) =>
      [HEADER, ...lines, FOOTER, 'done\n'].join('\n').replaceAll('PRIVATE', `${label}PRIVATE`);
    const stream = masker().stream();
    for (const character of text(LINES)) stream.write(character);
    assert.equal(String(stream.read(stream.readableLength)), text(MASKED));
  }
});

for (const [kind, options, type] of [
  ['rsa', { modulusLength: 2048 }, 'pkcs8'],
  ['rsa', { modulusLength: 2048 }, 'pkcs1'],
  ['ec', { namedCurve: 'P-256' }, 'pkcs8'],
  ['ec', { namedCurve: 'P-256' }, 'sec1'],
  ['ed25519', {}, 'pkcs8'],
]) {
  test(`a piece of the private number is remembered, and none of the public one: ${kind}, ${type}`, () => {
    const privateKey = createPrivateKey(private_key(kind, options));
    const der = privateKey.export({ type, format: 'der' });
    const { d, n, p, y } = privateKey.export({ format: 'jwk' });
    const { mask } = masker();
    mask(privateKey.export({ type, format: 'pem' }));

    /** Each twelve characters of the file that lie within the number, and within one line. */
    function pieces(number) {
      const bytes = Buffer.from(number, 'base64url');
      const start = der.indexOf(bytes);
      const [from, to] = [Math.ceil((start * 4) / 3), Math.floor(((start + bytes.length) * 4) / 3)];
      return Array.from({ length: to - from - 11 }, (_, offset) => from + offset)
        .filter((at) => at % 64 <= 52)
        .map((at) => der.toString('base64').slice(at, at + 12));
    }
    const is_masked = (piece) => mask(piece) === '[secret:private-key]';
    assert.deepEqual(
      pieces(p ?? d).filter((piece) => !is_masked(piece)),
      [],
    );
    // An Ed25519 file holds no public number.
    if (n ?? y) assert.deepEqual(pieces(n ?? y).filter(is_masked), []);
  });
}
