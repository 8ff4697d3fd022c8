// The masker's interface and properties, placeholders, and `pi-child-env mask`.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import * as fc from 'fast-check';
import { create_secret_masker } from 'pi-child-env-native';
import { cli } from '../support/cli.mjs';
import { scratch, seeded, unix_only } from '../support/helpers.mjs';
import { assert_no_run, through } from '../support/leaks.mjs';
import { random_source, S } from '../support/random.mjs';

const random = random_source('mask');
const TOKEN = random.fill('ghp_{base62:36}');
const PEM = `-----BEGIN PRIVATE KEY-----\n${random.fill('M{base64:63}\n{base64:64}\n{base64:10}==')}\n-----END PRIVATE KEY-----\n`;
const ENV = {
  API_KEY: S,
  LONG_KEY: random.fill('sk-ant-api03-{base64url:60}'),
  SHORT_PASSWORD: 'x7!Kq9zR',
  ODD_PASSWORD: random.fill('{base62:7}é😀"{base62:9}'),
  PASSPHRASE: 'correct horse battery staple',
  REPEATING_KEY: 'Ab3xZ'.repeat(6),
};
const masker = (source_env = ENV) => create_secret_masker({ source_env });

describe('what is learned', () => {
  test('a value under a credential name, the secret span of another, and secrets', () => {
    const [password, setting, given] = [0, 1, 2].map(() => random.text('base62', 20));
    const { mask } = create_secret_masker({
      source_env: {
        API_KEY: ` ${S}\n`,
        DB: `pg://app:${password}@db/app`,
        OPTS: `-Xmx1g -Dpw=${setting}`,
      },
      secrets: { 'my secret!': given, UNSET: undefined, [TOKEN]: 'hunter2!x9' },
    });
    assert.equal(
      mask(`${S} pg://app:${password}@db/app -Dpw=${setting} ${given} hunter2!x9`),
      '[secret:API_KEY] pg://app:[secret:DB]@db/app -Dpw=[secret:OPTS] [secret:my_secret_] [secret:unnamed]',
    );
  });
});

test('bad input is refused with its cause', () => {
  for (const [call, code, message] of [
    [() => create_secret_masker({ secret: {} }), 'invalid_option', /unknown field "secret"/],
    [
      () => create_secret_masker({ secrets: [S] }),
      'invalid_option',
      /^secrets must be a plain object/,
    ],
    [() => create_secret_masker({ secrets: { A: 1 } }), 'invalid_option', /must be a string/],
    [() => masker().mask(Buffer.from(S)), 'invalid_option', /stream\(\)/],
    [
      () => masker({ A_KEY: random.text('base62', 65_537) }),
      'over_limit',
      /^A_KEY is over the limit of 64 KiB/,
    ],
    [
      () =>
        masker(
          Object.fromEntries(
            [...'ABCDE'].map((name) => [`${name}_KEY`, random.text('base62', 60_000)]),
          ),
        ),
      'over_limit',
      /^E_KEY/,
    ],
  ]) {
    assert.throws(call, { code, message });
  }
});

test('a stream passes on at once what cannot begin a secret', () => {
  const stream = masker().stream();
  const after = (chunk) => {
    stream.write(chunk);
    return String(stream.read() ?? '');
  };
  assert.equal(after('Compiling 1 of 3\n'), 'Compiling 1 of 3\n');
  assert.equal(after(' 50%\r'), ' 50%\r');
  assert.equal(after(`key: ${S.slice(0, 9)}`), 'key: ');
  assert.equal(after(`${S.slice(9)}\n`), '[secret:API_KEY]\n');
  assert.equal(after(`${S.slice(0, 9)}\n`), `${S.slice(0, 9)}\n`);
});

describe('properties', () => {
  const secret = fc.constantFrom(...Object.values(ENV));
  const dump = (text) => Buffer.from(text).toString('hex').replace(/..../g, '$& ');
  const written = fc
    .tuple(
      secret,
      fc.constantFrom(String, String, JSON.stringify, encodeURIComponent, dump, (text) =>
        Buffer.from(text).toString('base64'),
      ),
    )
    .map(([text, form]) => form(text));
  const cut = fc
    .tuple(written, fc.nat(20), fc.nat(40))
    .map(([text, start, length]) => [...text].slice(start, start + length).join(''));
  const filler = fc.oneof(
    fc.string({ unit: 'grapheme', maxLength: 6 }),
    fc.constantFrom('\n', ' ', 'ghp_', 'PRIVATE KEY-----'),
  );
  const text = fc
    .array(fc.oneof(written, cut, filler, filler, fc.constantFrom(`${TOKEN} `, PEM)), {
      maxLength: 12,
    })
    .map((parts) => parts.join(''));

  test('any split into chunks gives the same result', async () => {
    const holds = fc.asyncProperty(
      text,
      fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1 }),
      async (whole, sizes) => {
        const [bytes, chunks] = [Buffer.from(whole), []];
        for (let start = 0; start < bytes.length; start += chunks.at(-1).length) {
          chunks.push(bytes.subarray(start, start + sizes[chunks.length % sizes.length]));
        }
        assert.equal(String(await through(masker(), chunks)), masker().mask(whole));
      },
    );
    await fc.assert(holds, seeded(500));
  });

  test('masking twice changes nothing, and leaves no run', async () => {
    const { mask } = masker();
    const holds = fc.property(text, (whole) => {
      const first = mask(whole);
      for (const value of [S, TOKEN.slice(4), ENV.LONG_KEY.slice(13)]) assert_no_run(first, value);
      // By now it has learned the text's own tokens, and so knows a piece that stands before one.
      const masked = mask(whole);
      assert.equal(mask(masked), masked);
    });
    await fc.assert(holds, seeded(2000));
  });

  test('other bytes and lone surrogates come through unchanged', async () => {
    const known = masker();
    const holds = fc.asyncProperty(
      fc.uint8Array({ maxLength: 200 }),
      fc.string({ unit: fc.constantFrom('\ud800', '\udc00', '😀', 'é', '\0', '\ufeff') }),
      async (bytes, odd) => {
        const joined = (middle) => Buffer.concat([bytes, Buffer.from(`\n${middle}\n`), bytes]);
        assert.deepEqual(await through(known, [joined(S)]), joined('[secret:API_KEY]'));
        assert.equal(known.mask(odd + S + odd + S), `${odd}[secret:API_KEY]`.repeat(2));
      },
    );
    await fc.assert(holds, seeded(300));
  });
});

describe('pi-child-env mask', () => {
  test('copies bytes, without the secrets of the environment', () => {
    const joined = (text) =>
      Buffer.concat([Buffer.of(0xff, 0, 0xc3), Buffer.from(text), random_source(1).bytes(200_000)]);
    const { stdout, stderr, status } = cli(
      ['mask'],
      { API_KEY: S },
      { input: joined(`${S}\n`), encoding: 'buffer', cwd: scratch() },
    );
    assert.deepEqual([status, String(stderr)], [0, '']);
    assert.ok(stdout.equals(joined('[secret:API_KEY]\n')));
  });

  test("learns from Pi's files and the project's, as people save them", () => {
    const secrets = Array.from({ length: 11 }, () => random.text('base62', 20));
    const [key, access, token, header, argument, literal, plain, quoted, nested, above, example] =
      secrets;
    const HOME = scratch({
      '.pi/agent/auth.json': { one: { type: 'api_key', key }, two: { type: 'oauth', access } },
      '.pi/agent/mcp-auth.json': {
        'https://mcp.example': { tokens: { access_token: token, token_type: 'Bearer' } },
      },
      '.pi/agent/mcp.json': {
        mcpServers: {
          a: {
            headers: { Authorization: `Bearer ${header}` },
            args: ['--token', argument],
            env: { A_TOKEN: '$SOME_OTHER_TOKEN_2' },
          },
        },
      },
      '.pi/agent/models.json': {
        providers: { own: { apiKey: literal }, run: { apiKey: '!pass show k8s/2' } },
      },
      'repo/.git/HEAD': '',
      'repo/.env': `E_KEY=${above}`,
      'repo/app/.env': `\ufeffA_KEY=${plain} # mine\r\n# caf\u00e9\r\nexport B_KEY="${quoted}"\r\n`,
      'repo/app/services/web/.env.local': `C_KEY='${nested}'`,
      'repo/app/.env.example': `D_KEY=${example}`,
    });
    const input = `${secrets.join(' ')} $SOME_OTHER_TOKEN_2 !pass show k8s/2`;
    const { stdout, stderr } = cli(['mask'], { HOME }, { input, cwd: join(HOME, 'repo/app') });
    const labels =
      'one.key two.access tokens.access_token headers.Authorization a.args own.apiKey A_KEY B_KEY C_KEY E_KEY';
    assert.equal(
      stdout,
      `${labels.replace(/\S+/g, '[secret:$&]')} ${example} $SOME_OTHER_TOKEN_2 !pass show k8s/2`,
    );
    assert.equal(stderr, '');
  });

  test('skips a file that it cannot use, says why, and goes on', unix_only, () => {
    const unclosed = random.text('base62', 20);
    const HOME = scratch({
      '.pi/agent/auth.json': `{"key": "${unclosed}"`,
      '.env.wide': Buffer.from(`B_KEY=${S}`, 'utf16le'),
      '.env.large': `A=${'x'.repeat(2 ** 20)}`,
      '.env.text': 'just some words',
      '.env/bin/activate': '',
      'prod.env': `B_KEY=${S}`,
    });
    execFileSync('mkfifo', [join(HOME, '.env.pipe')]);
    const { stdout, stderr } = cli(['mask'], { HOME }, { input: `${S} ${unclosed}`, cwd: HOME });
    assert.equal(stdout, '[secret:B_KEY] [secret:key]');
    assert.deepEqual(stderr.match(/[^/]+ may not be masked: .*/g).sort(), [
      '.env.large may not be masked: it is over the limit of 1 MiB',
      '.env.pipe may not be masked: it is not a regular file',
      '.env.text may not be masked: it has no NAME=value line',
      '.env.wide may not be masked: it mixes UTF-16 with 8-bit text, or is UTF-16 without a byte-order mark. Save it as UTF-8',
    ]);
  });
});
