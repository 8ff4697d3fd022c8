// What has been released. Programs and stored files rely on it, so these lists only ever grow.

import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import * as api from 'pi-child-env-native';
import { load_config } from '../../js/lib/config.js';
import { cli } from '../support/cli.mjs';
import { root, SECRET, scratch, unix_only } from '../support/helpers.mjs';
import { through } from '../support/leaks.mjs';
import { random_source, S } from '../support/random.mjs';

const FORMAT_1 = join(root, '__test__/fixtures/child-env.json');
const FORMAT_2 = join(root, '__test__/fixtures/child-env-2.json');
const FORMAT_3 = join(root, '__test__/fixtures/child-env-3.json');

const digest = (path) => createHash('sha256').update(readFileSync(path)).digest('hex');

test('the functions', () => {
  for (const name of [
    'create_child_process_env',
    'create_pi_session_env',
    'create_pi_session_env_from_context',
    'create_secret_masker',
    'explain_child_process_env',
    'load_env_options',
    'load_policy',
    'protect_process_env',
  ]) {
    assert.equal(typeof Reflect.get(api, name), 'function', name);
  }
});

test('every option, and the reason that it gives', () => {
  const REASONS = {
    A_1: 'pattern',
    A_KEY: 'name_guard',
    A_URL: 'value_guard',
    DENIED: 'denied',
    EXTRA: 'extra_key',
    FOR_MCP: 'allowlist',
    GIT_CONFIG_COUNT: 'family_guard',
    LC_ALL: 'locale',
    LIST: 'not_allowed',
    LISTED: 'allowlist',
    MY_PI_MCP_ENV_ALLOWLIST: 'not_allowed',
    NAMED: 'allow',
    PATH: 'baseline',
    SET: 'explicit',
    TZ: 'preset',
  };
  const { variables } = api.explain_child_process_env({
    source_env: {
      ...Object.fromEntries(Object.keys(REASONS).map((name) => [name, 'x'])),
      A_URL: `https://me:${SECRET}@host.example`,
      LIST: 'LISTED',
      MY_PI_MCP_ENV_ALLOWLIST: 'FOR_MCP',
    },
    explicit_env: { SET: 'x' },
    profile: 'mcp',
    extra_allowed_keys: ['EXTRA'],
    extra_allowlist_env_keys: ['LIST'],
    policy: { presets: ['locale', 'git'], allow: ['NAMED', 'A_*'], deny: ['denied'] },
    platform: 'win32',
  });
  assert.deepEqual(
    Object.fromEntries(variables.map(({ name, reason }) => [name, reason])),
    REASONS,
  );
});

test('the commands, flags and exit codes', unix_only, () => {
  const policy = ['--policy', FORMAT_1, '--preset', 'ssh', '--allow', 'A', '--deny', 'B'];
  for (const [status, ...args] of [
    [0, '--help'],
    [0, '-h'],
    [0, 'help'],
    [0, '--version'],
    [0, '-v'],
    [0, 'presets'],
    [0, 'mask'],
    [0, 'explain', 'PATH'],
    [0, 'explain', '--policy', FORMAT_2],
    [0, 'explain', '--policy', FORMAT_3],
    [0, 'explain', '--json', ...policy],
    ...['mcp', 'lsp', 'hooks', 'team-mode', 'bash'].map((name) => [
      0,
      'explain',
      '--profile',
      name,
    ]),
    [3, 'run', '--profile', 'mcp', ...policy, '--', 'sh', '-c', 'exit 3'],
    [3, 'run', '--mask', '--', 'sh', '-c', 'exit 3'],
    [127, 'run', '--mask', '--', 'no-such-program'],
    [2, 'run', '--unknown', '--', 'true'],
    [126, 'run', '--', scratch()],
    [127, 'run', '--', 'no-such-program'],
  ]) {
    assert.equal(cli(args).status, status, args.join(' '));
  }
});

test('the format 1 file is the one that was released, and means what it meant', () => {
  assert.equal(
    digest(FORMAT_1),
    'c90a409e14e05b173aea41285f620783c0f2b6ae4e7d1a1825e59d4298be8ecc',
  );
  assert.deepEqual(api.load_policy({ path: FORMAT_1, profile: 'bash' }), {
    presets: ['proxy', 'certs', 'ssh'],
    allow: ['EDITOR', 'ÅR_*', 'AWS_*'],
    deny: ['LC_API_TOKEN', 'AWS_PROFILE'],
  });
});

test('so is the format 2 file', unix_only, () => {
  assert.equal(
    digest(FORMAT_2),
    '0a9a04534ef70c5009d42c59f8d272334474b510e763a3c062f3d616c2656559',
  );
  const layer = (origin, presets, allow, deny) => ({ origin, presets, allow, deny });
  assert.deepEqual(api.load_env_options({ path: FORMAT_2, profile: 'bash', cwd: root }), {
    extra_allowlist_env_keys: ['MY_PI_BASH_ENV_ALLOWLIST'],
    layers: [
      layer('defaults', [], ['AI_AGENT', 'PI_CODING_AGENT', 'SHLVL'], []),
      layer('file', ['cloud'], [], ['PROD_*']),
      layer('profile', ['settings'], ['GH_TOKEN'], []),
      layer('project', [], ['DATABASE_URL'], ['NPM_TOKEN']),
    ],
    stand_ins: true,
  });
});

test('so is the Pi session, which sessions.test.mjs resumes', () => {
  assert.equal(
    digest(join(root, '__test__/fixtures/session.jsonl')),
    '9f276878f2b163203a7ee24e4626d1c5862f56a3c8f681519b07110bfc3ffeab',
  );
});

test('so are the format 3 file, the key file and the session with its tags', () => {
  const files = ['child-env-3.json', 'child-env.key', 'session-3.jsonl'];
  assert.deepEqual(
    files.map((file) => digest(join(root, '__test__/fixtures', file))),
    [
      'f8fb4a61f7b3fddd2b2c4185307a3b418be69b5f19050f1e1ad83815aad8a404',
      'abc59280ee7cdf00a31fe296d31b41429f9eb8af63e5ae31f2214b33c9f747cd',
      'c48161f5c3dd77798e030480429703f3b78b096dd30becb21b2285aca8329a85',
    ],
  );
  const { stdout } = cli(['explain', '--json', '--policy', FORMAT_3]);
  assert.deepEqual(JSON.parse(stdout).fetchable, ['FROM_VAULT']);
});

test("the masker's methods, and by_context", async () => {
  const masker = api.create_secret_masker({ source_env: {}, by_context: true });
  masker.add('PIN', 'hunter-two');
  assert.equal(masker.mask(`password=${S}`), 'password=[secret:password]');
  assert.deepEqual(masker.find('a hunter-two'), [{ name: 'PIN', start: 2, end: 12 }]);
  assert.deepEqual(masker.mask_value({ list: ['hunter-two'] }), { list: ['[secret:PIN]'] });
  assert.equal(String(await through(masker, ['hunt', 'er-two'])), '[secret:PIN]');
});

test('the options layers and stand_ins', () => {
  const env = api.create_child_process_env({
    source_env: {
      HTTPS_PROXY: `http://me:${SECRET}@proxy.example`,
      PIP_INDEX_URL: `https://me:${SECRET}@pip.example/`,
      A: 'x',
    },
    layers: [{ origin: 'session', presets: ['python'], allow: ['A'] }],
    stand_ins: true,
  });
  assert.deepEqual(Object.keys(env).sort(), [
    'A',
    'PIP_CONSTRAINT',
    'PIP_INDEX_URL',
    'PIP_NO_INDEX',
  ]);
  assert.match(env.PIP_INDEX_URL, /^https:\/\/[\w:]*withheld@pip.example\/$/);
});

test("the masker's options and placeholders, and what it leaves alone unasked", () => {
  const { fill, text } = random_source('released');
  const [key, password, named, unknown] = [30, 20, 24, 30].map((length) => text('base62', length));
  const source_env = {
    API_KEY: key,
    DATABASE_URL: `postgres://app:${password}@db/app`,
    DB_PASSWORD: 'Password123!',
    OTHER_SECRET: 'change-me-in-production',
    SAMPLE_TOKEN: '1234567890abcdef1234567890abcdef',
  };
  const { mask } = api.create_secret_masker({ source_env, secrets: { named } });
  for (const [given, expected] of [
    [key, '[secret:API_KEY]'],
    [key.slice(5, 20), '[secret:API_KEY]'],
    [btoa(key), '[secret:API_KEY]'],
    [source_env.DATABASE_URL, 'postgres://app:[secret:DATABASE_URL]@db/app'],
    ['Password123!', '[secret:DB_PASSWORD]'],
    ['change-me-in-production', 'change-me-in-production'],
    [source_env.SAMPLE_TOKEN, source_env.SAMPLE_TOKEN],
    [named, '[secret:named]'],
    [fill('ghp_{base62:36} AKIA{base32:16}'), '[secret:github-token] [secret:aws-key-id]'],
    [`password=${unknown}`, `password=${unknown}`],
  ]) {
    assert.equal(mask(given), expected);
  }
});

test('a format 4 file loads whole, and each explicit choice keeps its meaning', () => {
  const path = join(root, '__test__/fixtures/child-env-4.json');
  assert.equal(digest(path), '664ddbaca50738019062753b61aac1d6edb234f7c4884218b58469423fe356fd');
  const config = (path) => load_config({ path, profile: 'bash' }, ['path', 'profile']);
  const { options, hide_secrets, scrub_user_commands, allow_user_commands, never_mask } =
    config(path);
  assert.deepEqual(
    [hide_secrets, scrub_user_commands, allow_user_commands, never_mask],
    ['from_none', true, ['GH_TOKEN'], ['1a9b7919']],
  );
  const source_env = { APP_ENV: 'test', TZ: 'UTC', GIT_AUTHOR_NAME: 'Me' };
  assert.deepEqual(api.create_child_process_env({ ...options, source_env }), {
    GIT_AUTHOR_NAME: 'Me',
  });
  assert.equal(config(FORMAT_3).hide_secrets, 'from_all');
});

test('a format 5 file loads whole, and child-env.told is as it was stored', unix_only, () => {
  const [path, told] = ['child-env-5.json', 'child-env.told'].map((name) =>
    join(root, '__test__/fixtures', name),
  );
  assert.equal(digest(path), '132053eae04d0c2da8cd8b3ce4e63f339a25517d966e7493823a64538c8f0bde');
  assert.equal(digest(told), '43b2b79ef22c46e11cb74cb4cdb56781697400b541ae08b4f08e585203bd5999');
  const config = load_config({ path, profile: 'bash' }, ['path', 'profile']);
  assert.deepEqual(
    [config.hide_secrets, config.secrets, config.never_mask],
    [
      'except_user_commands',
      [{ name: 'FROM_VAULT', command: ['echo', 'made-up vault value'] }],
      ['1a9b7919'],
    ],
  );
  const passed = {
    SHARED_TOKEN: S,
    GH_TOKEN: S,
    DATABASE_URL: S,
    SSH_AUTH_SOCK: '/agent',
    TF_VAR_size: '2',
  };
  const source_env = { ...passed, PROD_HOST: 'h', TF_VAR_db_password: S };
  const options = { ...config.options, source_env, stand_ins: false };
  assert.deepEqual(api.create_child_process_env(options), passed);
});
