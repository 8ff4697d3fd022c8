// Masking, in a project that has installed the package, in any runtime.

import assert from 'node:assert/strict';
import { Buffer } from 'node:buffer';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { create_secret_masker } from 'pi-child-env-native';

const secret = ['q7Lm2', 'Xv9Rt', '4KpZ8', 'wB3nY', 'c6Hd'].join('');
const masker = create_secret_masker({ source_env: { MADE_UP_API_KEY: secret } });
const PLACEHOLDER = '[secret:MADE_UP_API_KEY]';

assert.equal(masker.mask(`å ${secret} 😀`), `å ${PLACEHOLDER} 😀`);
assert.equal(masker.mask(secret.slice(3, 18)), PLACEHOLDER);
for (const encoding of ['base64', 'hex']) {
  assert.equal(masker.mask(Buffer.from(secret).toString(encoding)), PLACEHOLDER, encoding);
}

// Byte by byte, between bytes that are no UTF-8. The padding is for the vector instructions.
const around = (text) => Buffer.from(`\xff\0${'log line\r\n'.repeat(50)}${text} \xc3`, 'latin1');
for (const chunks of [[around(secret)], [...around(secret)].map((byte) => Buffer.of(byte))]) {
  const masked = await buffer(Readable.from(chunks).pipe(masker.stream()));
  assert.ok(masked.equals(around(PLACEHOLDER)));
}

// The search for formats and keywords has vector code of its own.
const { mask } = create_secret_masker({ source_env: {}, by_context: true });
const lines = (token, password) => `${'log line\n'.repeat(50)}${token}\npassword: ${password}\n`;
const token = `ghp_${secret}${secret.slice(0, 12)}`;
assert.equal(
  mask(lines(token, [...secret].reverse().join(''))),
  lines('[secret:github-token]', '[secret:password]'),
);

console.log('masking passed');
