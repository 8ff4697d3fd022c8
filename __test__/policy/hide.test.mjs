// What `hide_secrets` hides, and the view of `process.env` that applies it.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { afterEach, test } from 'node:test';
import { Worker } from 'node:worker_threads';
import {
  create_child_process_env,
  create_secret_masker,
  explain_child_process_env,
} from 'pi-child-env-native';
import { on_each_child } from '../../js/hiding/children.js';
import { hidden_env, start_hiding, stop_hiding } from '../../js/hiding/environment.js';
import { hide_rule } from '../../js/lib/explain.js';
import * as baseline from '../support/baseline.mjs';
import { node, PRINT_ENV, root, scratch } from '../support/helpers.mjs';
import { random_source, S } from '../support/random.mjs';

const hidden = (env, layers = [], includes_shell = false) =>
  hide_rule(
    { layers },
    { includes_shell },
  )(env)
    .map(({ name }) => name)
    .sort();
const HASH = random_source('hide').text('hex', 40);

on_each_child('test', () => false);
afterEach(stop_hiding);

test('secret and opaque variables are hidden, and settings are not', () => {
  const secrets = {
    API_KEY: 'x',
    THING: S,
    DB: 'pg://u:p@h',
    LC_API_TOKEN: 'x',
    NODE_OPTIONS: '--token x',
    LD_PRELOAD: `x ${S}`,
    LISTED_KEY: 'x',
  };
  const others = {
    PATH: S,
    LC_ALL: 'C',
    APP_ENV: 'test',
    BASH_ENV: '/e',
    SSH_AUTH_SOCK: '/agent',
    GITHUB_SHA: HASH,
    PI_MODEL: 'm',
    MY_PI_CHILD_ENV_ALLOWLIST: 'LISTED_KEY',
  };
  assert.deepEqual(hidden({ ...secrets, ...others }), Object.keys(secrets).sort());
});

test("only the top level allows, and the shell's deny counts only when it is shared", () => {
  const env = { A_KEY: 'x', B_KEY: 'x', C: '', D: '' };
  const layers = [
    { origin: 'file', allow: ['A_KEY'], deny: ['C'] },
    { origin: 'profile', allow: ['B_KEY'], deny: ['D'] },
  ];
  assert.deepEqual(hidden(env, layers), ['B_KEY', 'C']);
  assert.deepEqual(hidden(env, layers, true), ['B_KEY', 'C', 'D']);
});

test("git's family is hidden whole, or not at all", () => {
  const env = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'github.token', GIT_CONFIG_VALUE_0: 'x' };
  assert.deepEqual(hidden(env), Object.keys(env));
  assert.deepEqual(hidden({ ...env, GIT_CONFIG_KEY_0: 'user.name', A_KEY: 'x' }), ['A_KEY']);
});

test('the view follows changes, is put in place once, and can be taken away', () => {
  const real = process.env;
  const child_has = (name) => name in JSON.parse(execFileSync(process.execPath, PRINT_ENV));
  const rule = hide_rule({}, { includes_shell: false });
  start_hiding(rule);
  start_hiding(rule);
  const view = process.env;
  assert.equal(hidden_env().real, real);

  process.env.LATER = 'plain';
  assert.ok(child_has('LATER'));
  real.LATER = S;
  assert.deepEqual([child_has('LATER'), process.env.LATER], [false, S]);

  for (const create of [create_child_process_env, baseline.create_child_process_env]) {
    assert.equal(create({ extra_allowed_keys: ['LATER'] }).LATER, S);
  }
  assert.ok(explain_child_process_env().opaque.includes('LATER'));

  stop_hiding();
  assert.ok(process.env === real && child_has('LATER') && Object.keys(view).includes('LATER'));
});

const ADDRESS = `postgres://app:${S}@db/test`;
const STAND_IN = 'postgres://withheld:withheld@db/test';

/** Sets these variables for one test. */
function with_variables(t, variables) {
  Object.assign(process.env, variables);
  t.after(() => {
    for (const name of Object.keys(variables)) delete process.env[name];
  });
}
const hide = () => start_hiding(hide_rule({}, { includes_shell: false }));
const seen_with = (env) => JSON.parse(execFileSync(process.execPath, PRINT_ENV, { env }));

test('the real environment has stand-ins and no secret, and so has a Worker', async (t) => {
  with_variables(t, { A_TOKEN: S, DB_URL: ADDRESS });
  const real = process.env;
  hide();
  assert.deepEqual([real.A_TOKEN, real.DB_URL], [undefined, STAND_IN]);
  assert.deepEqual([process.env.A_TOKEN, process.env.DB_URL], [S, ADDRESS]);
  assert.ok('A_TOKEN' in process.env && !JSON.stringify(process.env).includes(S));

  const code = `require('node:worker_threads').parentPort.postMessage(
    String(require('node:child_process').execFileSync(process.execPath, ${JSON.stringify(PRINT_ENV)})))`;
  const [printed] = await once(new Worker(code, { eval: true }), 'message');
  assert.ok(printed.includes(STAND_IN) && !printed.includes(S));

  delete process.env.DB_URL;
  assert.deepEqual([real.DB_URL, process.env.DB_URL], [undefined, undefined]);
  stop_hiding();
  assert.equal(real.A_TOKEN, S);
});

test('the library gives the same with and without hiding, for process.env and for a copy', (t) => {
  with_variables(t, {
    LC_A_TOKEN: S,
    LC_B: 'b',
    A_API_KEY: `${S}a`,
    DB_URL: ADDRESS,
    GITHUB_TOKEN: S,
  });
  const real = process.env;
  const options = [
    {},
    { extra_allowed_keys: ['A_API_KEY', 'DB_URL', 'GH_TOKEN', 'PI_CHILD_ENV_COPY'] },
    { policy: { presets: ['settings'], deny: ['*_API_KEY'] } },
    { policy: { presets: ['settings'] }, stand_ins: true },
  ];
  const results = () =>
    [process.env, { ...process.env, MORE: '1' }, real, { ...real }].map((source_env) => [
      options.map((it) => Object.entries(create_child_process_env({ ...it, source_env }))),
      options.map((it) => explain_child_process_env({ ...it, source_env })),
      create_secret_masker({ source_env }).mask(S),
    ]);
  const without = results();
  hide();
  assert.deepEqual(results(), without);

  const env = create_child_process_env({ ...options[2], source_env: { ...process.env } });
  const seen = seen_with(env);
  assert.deepEqual([seen.DB_URL, seen.GH_TOKEN, seen.A_API_KEY], [undefined, undefined, undefined]);
});

test('an object that inherits from process.env is its own, and a child gets both', (t) => {
  with_variables(t, { A_TOKEN: S, DB_URL: ADDRESS });
  hide();
  const env = Object.create(process.env);
  env.ADDED = '1';
  assert.equal(process.env.ADDED, undefined);
  const { ADDED, PATH, A_TOKEN, DB_URL } = seen_with(env);
  assert.deepEqual([ADDED, PATH, A_TOKEN, DB_URL], ['1', process.env.PATH, undefined, STAND_IN]);
});

test('process.env can be replaced by a copy, and put back', (t) => {
  with_variables(t, { A_TOKEN: S });
  hide();
  const saved = process.env;
  process.env = { ...saved, ADDED: '1', B_TOKEN: `${S}b` };
  assert.deepEqual([process.env.A_TOKEN, process.env.B_TOKEN], [S, `${S}b`]);
  const { ADDED, A_TOKEN, B_TOKEN } = seen_with(undefined);
  assert.deepEqual([ADDED, A_TOKEN, B_TOKEN], ['1', undefined, undefined]);
  process.env = saved;
  assert.deepEqual([process.env.A_TOKEN, process.env.ADDED], [S, undefined]);
});

/** Runs `code` in a new Node, and returns the JSON that it prints. */
function run_node(code, env, { is_hiding }) {
  const setup = `
    require('${root}/js/hiding/children.js').on_each_child('test', () => false);
    const rule = require('${root}/js/lib/explain.js').hide_rule({ layers: [] }, { includes_shell: false });
    require('${root}/js/hiding/environment.js').start_hiding(rule);`;
  const get_child_env = `const get_child_env = () =>
    JSON.parse(child_process.execFileSync(process.execPath, ${JSON.stringify(PRINT_ENV)}));`;
  const script = `${is_hiding ? setup : ''} ${get_child_env} ${code}`;
  const { stdout, stderr } = node(['-e', script], { env });
  assert.equal(stderr, '');
  return JSON.parse(stdout);
}

test('process.loadEnvFile sets the same variables as in plain Node', () => {
  const env = { ANTHROPIC_API_KEY: S, AWS_SECRET_ACCESS_KEY: S, GITHUB_TOKEN: S, APP_ENV: 'shell' };
  const names = [...Object.keys(env), 'GH_TOKEN', 'NEW_API_KEY', 'NEW_SETTING'];
  const directory = scratch({ '.env': names.map((name) => `${name}=from-file\n`).join('') });
  const code = `
    let error_code;
    try { process.loadEnvFile('${directory}/missing') } catch (error) { error_code = error.code }
    process.loadEnvFile('${directory}/.env');
    const values = ${JSON.stringify(names)}.map((name) => process.env[name]);
    console.log(JSON.stringify({ error_code, values, child_env: get_child_env() }))`;
  const { child_env, ...result } = run_node(code, env, { is_hiding: true });
  const { child_env: _, ...expected } = run_node(code, env, { is_hiding: false });
  assert.deepEqual(result, expected);
  assert.deepEqual(child_env, {
    APP_ENV: 'shell',
    NEW_SETTING: 'from-file',
    AWS_SECRET_ACCESS_KEY: 'withheld-by-pi-child-env',
    GH_TOKEN: 'withheld-by-pi-child-env',
  });
});

test("a child gets a hidden variable's companions once, and process.env does not show them", () => {
  const env = { TF_VAR_db_password: S, TF_CLI_ARGS_plan: '-lock=false' };
  const code = `
    const { TF_CLI_ARGS_plan: plan, TF_CLI_ARGS_apply: apply } = process.env;
    console.log(JSON.stringify({ own: { plan, apply }, child_env: get_child_env() }))`;
  const { own, child_env } = run_node(code, env, { is_hiding: true });
  const argument = '-var-file=TF_VAR_db_password.withheld-by-pi-child-env';
  assert.deepEqual(own, { plan: '-lock=false' });
  assert.equal(child_env.TF_CLI_ARGS_plan, `${argument} -lock=false`);
  assert.equal(child_env.TF_CLI_ARGS_apply, argument);
});
