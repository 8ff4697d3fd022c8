// What the model's shell gets in place of a secret, so that no tool falls back to another.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { create_child_process_env, load_env_options } from 'pi-child-env-native';
import { cli } from '../support/cli.mjs';
import { PRINT_ENV, scratch } from '../support/helpers.mjs';
import { random_source, S } from '../support/random.mjs';

const STAND_IN = 'withheld-by-pi-child-env';
const T = random_source('stand-ins').text('base62', 30);

const for_shell = (source_env, more) =>
  create_child_process_env({ ...load_env_options({ profile: 'bash' }), source_env, ...more });

test('a credential that chooses the account gets a stand-in, and another secret gets nothing', () => {
  const source_env = { AWS_ACCESS_KEY_ID: S, AWS_SECRET_ACCESS_KEY: S, DB_PASSWORD: S };
  assert.deepEqual(for_shell(source_env), {
    AWS_ACCESS_KEY_ID: STAND_IN,
    AWS_SECRET_ACCESS_KEY: STAND_IN,
  });
  assert.deepEqual(for_shell(source_env, { stand_ins: false }), {});
});

test('a deploy key gets a stand-in, so that its tool does not use the stored login', () => {
  const names = ['CONVEX_DEPLOY_KEY', 'CLOUDFLARE_API_KEY', 'CF_API_TOKEN', 'RAILWAY_API_TOKEN'];
  names.push('MODAL_TOKEN_SECRET', 'WANDB_API_KEY', 'EXPO_TOKEN', 'GEM_HOST_API_KEY');
  names.push('CLAUDE_CODE_OAUTH_TOKEN', 'CARGO_REGISTRIES_OWN_TOKEN');
  for (const name of names) assert.deepEqual(for_shell({ [name]: S }), { [name]: STAND_IN });
  const preview_key = `preview:team:project|${S}`;
  assert.deepEqual(for_shell({ CONVEX_DEPLOY_KEY: preview_key }), { CONVEX_DEPLOY_KEY: STAND_IN });
});

test("GITHUB_TOKEN's stand-in goes to GH_TOKEN, unless either is spoken for", () => {
  const source_env = { GITHUB_TOKEN: S };
  assert.deepEqual(for_shell(source_env), { GH_TOKEN: STAND_IN });
  assert.deepEqual(for_shell(source_env, { policy: { allow: ['GITHUB_TOKEN'] } }), source_env);
  assert.deepEqual(for_shell(source_env, { policy: { deny: ['GH_TOKEN'] } }), {});
  const both = { GITHUB_TOKEN: S, GH_TOKEN: T };
  assert.deepEqual(for_shell(both, { policy: { allow: ['GH_TOKEN'] } }), { GH_TOKEN: T });
});

test('a secret gets one if .env sets it to another value, and not if to the same', () => {
  const cwd = scratch({
    '.env': `\ufeffOTHER_KEY=${T}\r\nexport SAME_KEY="${S}"\r\n# SAME_KEY=${T}\r\nEMPTY_KEY=\r\n`,
    'apps/api/.env.local': `DEEP_KEY=${T}`,
    '.env.example': 'SAMPLE_KEY=your-key',
  });
  const env = { OTHER_KEY: S, SAME_KEY: S, EMPTY_KEY: S, DEEP_KEY: S, SAMPLE_KEY: S };
  const keys_with = (...flags) => {
    const { stdout } = cli(['run', ...flags, '--', process.execPath, ...PRINT_ENV], env, { cwd });
    return Object.entries(JSON.parse(stdout))
      .filter(([name]) => name in env)
      .sort();
  };
  assert.deepEqual(keys_with('--profile=bash'), [
    ['DEEP_KEY', STAND_IN],
    ['OTHER_KEY', STAND_IN],
  ]);
  assert.deepEqual(keys_with(), []);
});

test('a secret named LC_ is withheld from the shell, with or without stand-ins', () => {
  for (const stand_ins of [true, false])
    assert.deepEqual(for_shell({ LC_API_TOKEN: S, LC_ALL: 'C' }, { stand_ins }), { LC_ALL: 'C' });
});

test("GITHUB_ENTERPRISE_TOKEN's stand-in goes to GH_ENTERPRISE_TOKEN", () => {
  assert.deepEqual(for_shell({ GITHUB_ENTERPRISE_TOKEN: S }), { GH_ENTERPRISE_TOKEN: STAND_IN });
});

test('a withheld Terraform variable adds a missing -var-file to the arguments that the user set', () => {
  const source_env = {
    TF_VAR_db_password: S,
    TF_VAR_region: 'eu',
    TF_CLI_ARGS_plan: '-lock=false',
  };
  const argument = `-var-file=TF_VAR_db_password.${STAND_IN}`;
  const env = for_shell(source_env);
  assert.equal(env.TF_VAR_db_password, undefined);
  assert.equal(env.TF_CLI_ARGS_plan, `${argument} -lock=false`);
  assert.equal(env.TF_CLI_ARGS_apply, argument);
  assert.equal(env.TF_CLI_ARGS_validate, undefined);
  // A Pi that this child starts passes the arguments on unchanged.
  assert.deepEqual(for_shell(env), env);

  assert.deepEqual(
    for_shell(source_env, { policy: { allow: ['TF_VAR_db_password'] } }),
    source_env,
  );
  assert.equal(for_shell(source_env, { stand_ins: false }).TF_CLI_ARGS_plan, '-lock=false');
  const denied = for_shell(source_env, { policy: { deny: ['TF_CLI_ARGS_*'] } });
  assert.deepEqual(denied, { TF_VAR_region: 'eu' });
});

test('a withheld package index stops pip and uv through a second variable', () => {
  const url = (login) => `https://${login}@packages.example/simple`;
  const env = for_shell({ PIP_INDEX_URL: url(`me:${S}`), UV_INDEX: url(`me:${S}`) });
  assert.deepEqual(env, {
    PIP_INDEX_URL: url('withheld:withheld'),
    PIP_CONSTRAINT: `PIP_INDEX_URL.${STAND_IN}`,
    PIP_NO_INDEX: '1',
    UV_INDEX: `file:///dev/null/UV_INDEX.${STAND_IN} ${url('withheld:withheld')}`,
  });
  const public_indexes = {
    PIP_INDEX_URL: 'https://a.example/simple',
    UV_INDEX_STRATEGY: 'first-index',
  };
  assert.deepEqual(for_shell(public_indexes), public_indexes);
});

test('without HF_TOKEN, the client is anonymous and does not read the stored login', () => {
  assert.deepEqual(for_shell({ HF_TOKEN: S }), { HF_TOKEN_PATH: '/dev/null' });
});

test('a nested .env is found in a project of 3,000 files', () => {
  // The order of a directory listing is unspecified, so every directory has a file to find.
  const names = Array.from({ length: 30 }, (_, index) => `APP_${index}_KEY`);
  const files = names.flatMap((name) => [
    [`apps/${name}/.env`, `${name}=${T}`],
    ...Array.from({ length: 100 }, (_, index) => [`apps/${name}/${index}.js`, '']),
  ]);
  const cwd = scratch(Object.fromEntries(files));
  const source_env = Object.fromEntries(names.map((name) => [name, S]));
  const args = ['run', '--profile=bash', '--', process.execPath, ...PRINT_ENV];
  const env = JSON.parse(cli(args, source_env, { cwd }).stdout);
  assert.deepEqual(
    names.filter((name) => env[name] !== STAND_IN),
    [],
  );
});
