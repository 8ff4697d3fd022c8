import assert from 'node:assert/strict';
import { test } from 'node:test';
import { create_child_process_env, create_pi_session_env } from 'pi-child-env-native';
import { SECRET } from '../support/helpers.mjs';

function* endless(item = 'A') {
  while (true) yield item;
}

const REFUSALS = [
  [{ extra_allowlist_env_keys: endless(null) }, /^extra_allowlist_env_keys is over the limit/],
  [{ platform: {} }, /^platform must be a string/],
  [
    { source_env: { MY_PI_CHILD_ENV_ALLOWLIST: [SECRET] } },
    /^source_env.MY_PI_CHILD_ENV_ALLOWLIST must/,
  ],
  [{ extra_allowed_keys: ['A', 1] }, /^extra_allowed_keys\[1\] must be a string, received number/],
  ...['extra_allowed_keys', 'extra_allowlist_env_keys'].flatMap((option) => [
    [{ [option]: SECRET }, RegExp(`^${option} must be an array`)],
    [{ [option]: { length: 1 } }, RegExp(`^${option} must be an array`)],
    [{ [option]: false }, RegExp(`^${option} must be an array`)],
    [{ [option]: endless() }, RegExp(`^${option} is over the limit of 100000 names`)],
    [{ [option]: new Array(2 ** 32 - 1) }, RegExp(`^${option} is over the limit`)],
    [
      { [option]: new Array(99_999).fill('A'.repeat(2 ** 20)) },
      RegExp(`^${option} is over the limit`),
    ],
  ]),
];

for (const [options, message] of REFUSALS) {
  test(`refuses with ${message}`, () => {
    assert.throws(
      () => create_child_process_env(options),
      (error) =>
        error instanceof TypeError && message.test(error.message) && !error.stack.includes(SECRET),
    );
  });
}

test('a list at the limit is accepted', () => {
  const extra_allowed_keys = Array.from({ length: 100_000 }, (_, index) => `N${index}`);
  const env = create_child_process_env({ source_env: { N99999: 'x' }, extra_allowed_keys });
  assert.deepEqual(env, { N99999: 'x' });
});

test('one large allowlist variable, named many times, is read and counted once', () => {
  let reads = 0;
  const source_env = {
    get LIST() {
      reads++;
      return 'A,'.repeat(500_000);
    },
    A: 'x',
  };
  // Counted each time, it would be far over the limit that the lists share.
  const extra_allowlist_env_keys = new Array(100_000).fill('LIST');
  assert.deepEqual(create_child_process_env({ source_env, extra_allowlist_env_keys }), { A: 'x' });
  assert.equal(reads, 1);
});

test('endless recursion through a getter is an ordinary RangeError', () => {
  const source_env = {
    get MY_PI_CHILD_ENV_ALLOWLIST() {
      return create_child_process_env({ source_env });
    },
  };
  assert.throws(() => create_child_process_env({ source_env }), RangeError);
});

test('an endless chain of prototypes is not followed for ever', () => {
  const link = () => new Proxy({ Path: 'a' }, { getPrototypeOf: link });
  assert.deepEqual(create_child_process_env({ source_env: link(), platform: 'win32' }), {
    PATH: 'a',
  });
});

test('a value that the original ignores is ignored', () => {
  const source_env = { HOME: '/h', KEY: SECRET, undefined: 'KEY', MY_PI_CHILD_ENV_ALLOWLIST: 0 };
  for (const options of [
    { profile: false },
    { profile: 'unknown' },
    { explicit_env: false },
    { extra_allowed_keys: '' },
    { extra_allowlist_env_keys: [undefined] },
  ]) {
    assert.deepEqual(create_child_process_env({ source_env, ...options }), { HOME: '/h' });
  }
  assert.deepEqual(create_child_process_env(false), create_child_process_env());
});

test('a source_env of false is empty, and does not select process.env', () => {
  assert.deepEqual(create_child_process_env({ source_env: false }), {});
});

test('create_pi_session_env skips a field that is no string, and requires metadata', () => {
  for (const model of [42, { id: 'model' }]) {
    assert.deepEqual(create_pi_session_env({ session_id: 's', model }), { PI_SESSION_ID: 's' });
  }
  assert.throws(() => create_pi_session_env(), {
    name: 'TypeError',
    message: 'metadata must be an object, received undefined',
  });
});
