// Runs in a project that has installed the package, in any runtime, so it uses no test runner.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import process from 'node:process';
import { text } from 'node:stream/consumers';
import * as api from 'pi-child-env-native';

const { create_child_process_env } = api;
const require = createRequire(import.meta.url);
const is_windows = process.platform === 'win32';

for (const { name, options, expected } of JSON.parse(
  readFileSync('fixtures/conformance.json', 'utf8'),
)) {
  const env = create_child_process_env({ ...options, platform: 'linux' });
  assert.deepEqual(Object.entries(env), expected, name);
}
assert.deepEqual(api.create_pi_session_env({ model: 'm' }), { PI_MODEL: 'm' });

// An error crosses the binding in both directions.
const thrown = new RangeError('from a getter');
const source_env = {
  get MY_PI_CHILD_ENV_ALLOWLIST() {
    throw thrown;
  },
};
assert.throws(
  () => create_child_process_env({ source_env }),
  (error) => error === thrown,
);

// The parent has set both of these. Bun keeps a deleted variable in the system's environment.
assert.ok(process.env.MADE_UP_API_KEY && process.env.LC_DELETED);
delete process.env.LC_DELETED;
process.env.LC_ADDED = 'added';

// An emulated runtime cannot start itself, so the child is the system's own.
const [program, ...args] = is_windows ? [process.env.ComSpec, '/d', '/c', 'set'] : ['/usr/bin/env'];
const env = create_child_process_env({ explicit_env: { GREETING: 'hello' } });
const seen = await text(spawn(program, args, { env }).stdout);
for (const line of [/^PATH=./m, /^GREETING=hello/m, /^LC_ADDED=added/m])
  assert.ok(line.test(seen), String(line));
assert.ok(!/MADE_UP_API_KEY|LC_DELETED/.test(seen), 'a variable leaked');

if (is_windows) {
  process.env.Mixed_Case = 'x';
  assert.equal(process.env.MIXED_CASE, 'x');
  for (const source_env of [process.env, { ...process.env }]) {
    const options = {
      source_env,
      extra_allowed_keys: ['mixed_case'],
      explicit_env: { path: 'new' },
    };
    const entries = Object.entries(create_child_process_env(options));
    assert.deepEqual(
      entries.filter(([name]) => /^(path|mixed_case)$/i.test(name)),
      [
        ['PATH', 'new'],
        ['mixed_case', 'x'],
      ],
    );
  }
}

const policy = api.load_policy({ path: 'fixtures/child-env.json', profile: 'bash' });
const options = {
  policy,
  source_env: { ÅR_1: 'x', AWS_KEY: 'x', AWS_REGION: 'x', https_proxy: 'u:p@h' },
};
assert.deepEqual(Object.keys(create_child_process_env(options)), ['ÅR_1', 'AWS_REGION']);
assert.equal(api.explain_child_process_env(options).variables.length, 4);
assert.throws(() => api.load_policy({ path: 'fixtures/conformance.json' }), /expected an object/);
const shell = api.load_env_options({ path: 'fixtures/child-env.json', profile: 'bash' });
const private_index = { PIP_INDEX_URL: 'https://u:p@h.example/' };
assert.deepEqual(
  create_child_process_env({
    ...shell,
    policy: { presets: ['python'] },
    source_env: private_index,
  }),
  {
    PIP_INDEX_URL: 'https://withheld:withheld@h.example/',
    PIP_CONSTRAINT: 'PIP_INDEX_URL.withheld-by-pi-child-env',
    PIP_NO_INDEX: '1',
  },
);
const binary = Object.keys(require.cache).find((file) => file.endsWith('.node'));
assert.equal(api.protect_process_env(), process.platform === 'linux' && !!binary);

console.log(`passed with ${binary ?? 'WebAssembly'}`);
