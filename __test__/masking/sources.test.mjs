// What `pi-child-env mask` learns from a project's files, and what it leaves alone.
// The inputs are bare values, so that no context can give them away.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { copyFileSync, readFileSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { create_secret_masker } from 'pi-child-env-native';
import { cli } from '../support/cli.mjs';
import { needs, scratch, write } from '../support/helpers.mjs';
import { random_source } from '../support/random.mjs';

const random = random_source('sources');
const mask_in = (cwd, input, env) => cli(['mask'], env, { cwd, input }).stdout;

/** Each `«…»` in the files is a secret. Gives those that a bare copy of would show. */
function missed(templates, env_for = () => ({})) {
  const files = Object.entries(templates).map(([name, text]) => [name, random.fill(text)]);
  const secrets = files.flatMap(([, text]) => text.match(/(?<=«).*?(?=»)/g));
  const cwd = scratch(
    Object.fromEntries(files.map(([name, text]) => [name, text.replace(/[«»]/g, '')])),
  );
  const lines = mask_in(cwd, secrets.join('\n'), env_for(cwd)).split('\n');
  return lines.filter((line) => !/^\[secret:[\w.-]+\]$/.test(line));
}

describe('what a reader sees is learned', () => {
  test('in a line that a parser would drop or misread', () => {
    // None of these looks random enough for the rules of context.
    const text = String.raw`# OLD_TOKEN=«Blue-Whale-{hex:2}-a»
API_KEY=«Blue-Whale-{hex:2}-b»
API_KEY=«Blue-Whale-{hex:2}-c»
A_PASSWORD=«Blue#Whale-{hex:2}-d» # mine
B_KEY: «Blue-Whale-{hex:2}-e»
QUOTE="say \"
C_KEY=«Blue-Whale-{hex:2}-f»
X= ${''}
D_KEY = '«Blue Whale 7 g»'
E_KEY="«Blue\"Whale-{hex:2}-h»"
F_KEY="«Blue-Whale-{hex:2}-i»
G_KEY="«Blue-Whale-{hex:2}-j»
«Blue-Whale-{hex:2}-k»"`;
    assert.deepEqual(missed({ '.env': text }), []);
  });

  test('in each kind of file, at any depth', () => {
    const names = [
      '.envrc',
      '.dev.vars',
      '.flaskenv',
      '.devcontainer/.env',
      'a/b/c/d/e/f/.env.local',
      'zz/prod.env',
    ];
    const folders = Array.from({ length: 600 }, (_, index) => [
      `f${index}/.env`,
      'A_KEY=«{base62:20}»',
    ]);
    const files = {
      ...Object.fromEntries([
        ...names.map((name) => [name, 'export A_KEY=«{base62:20}»']),
        ...folders,
      ]),
      'config/master.key': '«{hex:32}»\n',
      'config/credentials/production.key': '«{hex:32}»',
    };
    assert.deepEqual(missed(files), []);
  });

  test("in Pi's JSON, with comments and trailing commas", () => {
    const text = `{ // it's mine\n"providers": { "a": { "apiKey": "«Blue-Whale-{hex:4}»", },\n/* "b": { "apiKey": "«Blue-Whale-{hex:5}»" } */ }, }`;
    assert.deepEqual(
      missed({ 'models.json': text }, (PI_CODING_AGENT_DIR) => ({ PI_CODING_AGENT_DIR })),
      [],
    );
  });

  test("in pi-mcp-adapter's files", () => {
    const text = '{ "mcpServers": { "a": { "env": { "API_KEY": "«{base62:24}»" } } } }';
    const names = ['.config/mcp/mcp.json', '.agents/mcp.json', '.pi/mcp-adapter.json'];
    const files = Object.fromEntries(names.map((name) => [name, text]));
    assert.deepEqual(
      missed(files, (HOME) => ({ HOME })),
      [],
    );
  });

  test('but only at the top of the home folder', () => {
    const files = { '.env': 'A_KEY=«{base62:20}»', 'code/.env': 'A_KEY=«Deep-{base62:20}»' };
    assert.match(missed(files, (HOME) => ({ HOME })).join(), /^Deep-\w+$/);
  });
});

describe('ordinary text stays', () => {
  test('defaults, references, samples and comments', () => {
    const values = [
      ...[
        'Password123!',
        'influxdb',
        'change-me-in-production',
        'myredissecret',
        'your_openai_key_here_2',
      ],
      ...[
        '$(gh auth token)',
        'op://vault/item/field',
        `postgres://app:$\{POSTGRES_PASSWORD}@db/app`,
      ],
      ...['ghp_1234567890abcdefghijklmnopqrstuvwxyz', '0'.repeat(64), 'AWS_SECRET_ACCESS_KEY'],
    ];
    const lines = values.map((value) => `AWS_OPENAI_SECRET_ACCESS_KEY=${value}`);
    const text = `${lines.join('\n')}\n# Token: see https://wiki.example.com/tokens-2026\nabcdefghijklmnopqrstuvwxyz 12345678901234567890`;
    assert.equal(mask_in(scratch({ '.env': text }), text), text);
  });

  test('the alphabet, when a variable has a sample token', () => {
    const source_env = { A_TOKEN: 'sk-1234567890abcdefghijklmnopqrstuvwxyz' };
    const text = 'abcdefghijklmnopqrstuvwxyz 1234567890abcdef';
    assert.equal(create_secret_masker({ source_env }).mask(text), text);
  });

  for (const options of [
    '-t rsa -b 2048',
    '-t rsa -b 4096',
    '-t rsa -b 2048 -m PEM',
    '-t rsa -b 2048 -m PKCS8',
    '-t ecdsa',
    '-t ed25519 -N made-up',
  ]) {
    test(`the .pub of a private key: ${options}`, needs('ssh-keygen'), () => {
      const cwd = scratch();
      execFileSync('ssh-keygen', ['-q', '-N', '', ...options.split(' '), '-f', 'key'], { cwd });
      const [key, public_key] = ['key', 'key.pub'].map((name) =>
        readFileSync(join(cwd, name), 'utf8'),
      );
      const { mask } = create_secret_masker({ source_env: {} });
      assert.doesNotMatch(mask(key), /[\w+/]{20}/);
      assert.equal(mask(public_key), public_key);
    });
  }

  const [SAMPLE, REAL, TOKEN] = ['{base62:24}', '{base62:24}', 'ghp_{base62:36}'].map(random.fill);
  const example = `A_KEY=${SAMPLE}\nB_TOKEN=${TOKEN}\n`;
  const [input, expected] = [
    `${SAMPLE} ${TOKEN.slice(4)} ${REAL}`,
    `${SAMPLE} [secret:B_TOKEN] [secret:C_KEY]`,
  ];

  test(
    "a random value of the published example, unless it is in a vendor's format",
    needs('git'),
    () => {
      const cwd = scratch({ '.env.example': example });
      const commit =
        'git init -q . && git add . && git -c user.name=me -c user.email=me@example.com commit -qm a';
      const sh = (script) =>
        execFileSync('sh', ['-c', script], { cwd, env: { PATH: process.env.PATH, HOME: cwd } });
      sh(commit);
      write(join(cwd, '.env'), `${example}C_KEY=${REAL}\n`);
      assert.match(mask_in(cwd, input), /^\[secret:A_KEY\]/);
      sh('git update-ref refs/remotes/origin/main HEAD');
      assert.equal(mask_in(cwd, input), expected);
      copyFileSync(join(cwd, '.env'), join(cwd, '.env.example'));
      assert.equal(mask_in(cwd, input), expected);
    },
  );

  test('a chosen one outside a repository too, unless the example may be a later copy', () => {
    const chosen = 'DB_PASSWORD=Tulip-garden42\n';
    const cwd = scratch({ '.env.example': example + chosen, '.env': example + chosen });
    assert.equal(mask_in(cwd, `${SAMPLE} Tulip-garden42`), '[secret:A_KEY] Tulip-garden42');
    utimesSync(join(cwd, '.env'), 1000, 1000);
    copyFileSync(join(cwd, '.env'), join(cwd, '.env.example'));
    assert.equal(mask_in(cwd, 'Tulip-garden42'), '[secret:DB_PASSWORD]');
  });
});

describe('a known secret does not get out', () => {
  test('in a piece of a Django key', () => {
    const alphabet = 'abcdefghijklmnopqrstuvwxyz0123456789!@#$%^&*(-_=+)';
    for (let count = 0; count < 1000; count++) {
      const SECRET_KEY = [...random.bytes(50)].map((byte) => alphabet[byte % 50]).join('');
      const { mask } = create_secret_masker({ source_env: { SECRET_KEY } });
      for (const start of [0, 9, 19, 29, 38])
        assert.equal(mask(SECRET_KEY.slice(start, start + 12)), '[secret:SECRET_KEY]', SECRET_KEY);
    }
  });

  test('as base64 that starts like a path', () => {
    for (const start of ['/', '/a/', '/k3/', '/Qx/']) {
      const API_KEY = start + random.text('base64', 40);
      assert.equal(
        create_secret_masker({ source_env: { API_KEY } }).mask(API_KEY),
        '[secret:API_KEY]',
      );
    }
  });

  test('among thousands that start alike', () => {
    const tokens = Array.from({ length: 3000 }, () =>
      random.fill('xoxb-8251940736-4410938275561-{base62:24}'),
    );
    const secrets = Object.fromEntries(
      tokens.map((token, index) => [`T${index}`, `x${token}`.replace('xoxb', '')]),
    );
    const { mask } = create_secret_masker({ source_env: {}, secrets });
    assert.equal(
      mask(Object.values(secrets).join(' ')),
      Object.keys(secrets)
        .map((name) => `[secret:${name}]`)
        .join(' '),
    );
  });
});
