// Secrets that show themselves by their format or their context, and text that only looks like them.

import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import * as fc from 'fast-check';
import { create_secret_masker } from 'pi-child-env-native';
import { cases_of, LOOK_ALIKES, TUNING } from '../corpus/secrets.mjs';
import { run_tool, TUNING_TOOLS } from '../corpus/tools.mjs';
import { needs, seeded } from '../support/helpers.mjs';
import { shows, through } from '../support/leaks.mjs';
import { random_source, S } from '../support/random.mjs';

const random = random_source('context');
const masker = () => create_secret_masker({ source_env: {}, by_context: true });

describe('by context', () => {
  for (const tool of TUNING_TOOLS.filter(([name]) => ['git', 'curl', 'npm'].includes(name))) {
    test(tool[1], needs(tool[0]), async () => {
      const { text, secrets } = await run_tool(tool, random);
      assert.ok(shows(text, secrets[0]) && !shows(masker().mask(text), secrets[0]), text);
    });
  }

  test('what is found is learned, and so is what its base64 holds', () => {
    const { mask } = masker();
    const password = random.text('base62', 18);
    mask(`token: ${S}\nAuthorization: Basic ${btoa(`admin:${password}`)}\n`);
    assert.equal(
      mask(`${S} ${Buffer.from(S).toString('hex')} admin ${password}`),
      '[secret:token] [secret:token] admin [secret:Authorization]',
    );
  });

  test('a colour code inside a secret does not hide it, and still takes effect', () => {
    const coloured = `${S.slice(0, 7)}\x1b[01;31m\x1b[K${S.slice(7, 14)}\x1b[m${S.slice(14)}`;
    const { mask } = create_secret_masker({ source_env: { API_KEY: S } });
    assert.equal(mask(`a ${coloured} b`), 'a [secret:API_KEY]\x1b[01;31m\x1b[K\x1b[m b');
  });

  test('a stream holds back a value, and nothing before it', () => {
    const stream = masker().stream();
    const after = (chunk) => {
      stream.write(chunk);
      return String(stream.read() ?? '');
    };
    assert.equal(after('Password: '), 'Password: ');
    assert.equal(after('\nchecking key 3 of 9\r'), '\nchecking key 3 of 9\r');
    assert.equal(after(`token=${S.slice(0, 9)}`), 'token=');
    assert.equal(after(`${S.slice(9)}\n`), '[secret:token]\n');
  });
});

describe('fuzzing', () => {
  const lines = cases_of(TUNING + LOOK_ALIKES, 2).map(({ text }) => text);
  const marks = [
    ...'"\'`\\:=,;&<>[]{}()|@/ \n\r\té😀',
    '\x1b[1m',
    '\x1b[',
    '[secret:',
    '://',
    ' -p',
  ];
  const cut = fc
    .tuple(fc.constantFrom(...lines), fc.nat(30), fc.nat(90))
    .map(([line, start, length]) => [...line].slice(start, start + length).join(''));
  const text = fc
    .array(
      fc.oneof(
        fc.constantFrom(...lines),
        cut,
        fc.constantFrom(...marks, 'password', 'token', 'value', 'Bearer ', S),
      ),
      { maxLength: 8 },
    )
    .map((parts) => parts.join(''));

  test('any split into chunks gives the same result', async () => {
    const sizes = fc.array(fc.integer({ min: 1, max: 30 }), { minLength: 1 });
    const holds = fc.asyncProperty(text, sizes, async (whole, sizes) => {
      const [bytes, chunks] = [Buffer.from(whole), []];
      for (let start = 0; start < bytes.length; start += chunks.at(-1).length)
        chunks.push(bytes.subarray(start, start + sizes[chunks.length % sizes.length]));
      const [streamed, expected] = [String(await through(masker(), chunks)), masker().mask(whole)];
      // A stream may have released a copy of a secret before a later occurrence identifies it.
      const recurs = ({ start, end }) => whole.includes(whole.slice(start, start + 8), end);
      fc.pre(streamed === expected || !masker().find(whole).some(recurs));
      assert.equal(streamed, expected);
    });
    await fc.assert(holds, seeded(1000));
  });

  test('masking twice never changes a placeholder', async () => {
    const holds = fc.property(text, (whole) => {
      const once = masker().mask(whole);
      const again = masker().find(once);
      const placeholders = [...once.matchAll(/\[secret:[\w.-]+\]/g)];
      for (const { 0: placeholder, index } of placeholders)
        assert.ok(
          again.every(({ start, end }) => end <= index || start >= index + placeholder.length),
        );
    });
    await fc.assert(holds, seeded(1000));
  });
});
