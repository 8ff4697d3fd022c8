import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { create_child_process_env, create_pi_session_env } from 'pi-child-env-native';
import * as baseline from '../support/baseline.mjs';
import { seeded } from '../support/helpers.mjs';

const odd_text = fc.string({
  unit: fc.constantFrom(
    ...'Aa_ ,*=1\0\n\t"\\\u0085\u00a0\u200b\u2028\ufeffß😀\u{10d800}',
    '\ud800',
    '\udc00',
  ),
  maxLength: 3,
});
const name = fc.oneof(
  fc.constantFrom(...baseline.BASELINE),
  fc.constantFrom('A', 'B', 'Path', 'lc_all', 'LC', '__proto__', 'constructor', '0', '7', ''),
  odd_text.map((text) => `LC_${text}`),
  odd_text,
);
const padded = fc.tuple(fc.constantFrom('', '', ' ', '\ufeff', '\u0085'), name, odd_text);
const item = fc.oneof(
  name,
  padded.map((parts) => parts.join('')),
);
const value = fc.oneof(odd_text, odd_text, fc.constantFrom(undefined, null, 1, true, {}, ['x']));

const list_name = fc.constantFrom(
  ...['CHILD', 'MCP', 'LSP', 'HOOKS', 'TEAM_MODE'].map((kind) => `MY_PI_${kind}_ENV_ALLOWLIST`),
  'MY_LIST',
  ' MY_LIST',
);
const list_value = fc.array(fc.oneof(item, list_name), { maxLength: 5 }).map(String);

const placed = (entry) =>
  fc.tuple(entry, fc.constantFrom('own', 'own', 'getter', 'hidden', 'inherited'));
const objects = (entry) =>
  fc.tuple(fc.array(placed(entry), { maxLength: 12 }), fc.boolean(), fc.boolean()).map(make_object);

function make_object([entries, is_bare, is_proxy]) {
  const parent = is_bare ? Object.create(null) : {};
  const object = Object.create(parent);
  for (const [[key, value], place] of entries) {
    Object.defineProperty(place === 'inherited' ? parent : object, key, {
      ...(place === 'getter' ? { get: () => value } : { value }),
      enumerable: place !== 'hidden',
      configurable: true,
    });
  }
  return is_proxy ? new Proxy(object, { get: Reflect.get, ownKeys: Reflect.ownKeys }) : object;
}

const iterables = (of) =>
  fc.oneof(
    fc.array(of, { maxLength: 4 }),
    fc.array(of, { maxLength: 4 }).map((items) => new Set(items)),
  );

const options = fc.record(
  {
    source_env: objects(
      fc.oneof(fc.tuple(name, value), fc.tuple(name, value), fc.tuple(list_name, list_value)),
    ),
    explicit_env: objects(fc.tuple(name, value)),
    profile: fc.constantFrom('mcp', 'lsp', 'hooks', 'team-mode', 'bash', 'MCP', '', null),
    extra_allowed_keys: iterables(item),
    extra_allowlist_env_keys: iterables(list_name),
    platform: fc.constantFrom('linux', 'darwin'),
  },
  { requiredKeys: ['source_env', 'platform'] },
);

test('create_child_process_env agrees with the JavaScript baseline, in order', async () => {
  const agrees = fc.property(options, (given) => {
    const env = create_child_process_env(given);
    assert.deepEqual(Object.entries(env), Object.entries(baseline.create_child_process_env(given)));
    assert.equal(Object.getPrototypeOf(env), Object.prototype);
  });
  await fc.assert(agrees, seeded(5000));
});

/** Values that are outside the type of most options. */
const untyped_value = fc.oneof(
  fc.constantFrom(undefined, null, false, true, 0, 1, Number.NaN, 0n, '', Symbol('any')),
  fc.constantFrom({}, [], ['A'], [undefined], () => 'A', new Map([['A', 'a']]), new Date(0)),
  odd_text,
);
const or_untyped = (arbitrary) => fc.oneof(arbitrary, arbitrary, untyped_value);
const or_string_object = (arbitrary) => fc.oneof(arbitrary, arbitrary.map(Object));

const untyped_options = fc.record(
  {
    source_env: or_untyped(
      objects(
        fc.oneof(
          fc.tuple(name, or_untyped(odd_text)),
          fc.tuple(list_name, or_untyped(or_string_object(list_value))),
        ),
      ),
    ),
    explicit_env: or_untyped(objects(fc.tuple(name, or_untyped(odd_text)))),
    profile: or_untyped(fc.constantFrom('mcp', 'hooks', 'constructor', '__proto__')),
    extra_allowed_keys: or_untyped(iterables(or_untyped(or_string_object(item)))),
    extra_allowlist_env_keys: or_untyped(iterables(or_untyped(list_name))),
    platform: fc.constant('linux'),
  },
  { requiredKeys: ['platform'] },
);

const LIST_OPTIONS = ['extra_allowed_keys', 'extra_allowlist_env_keys'];

/** The entries of the result in order, or `undefined` if `call` throws a `TypeError`. */
function try_get_entries(call) {
  try {
    return Object.entries(call());
  } catch (error) {
    assert.ok(error instanceof TypeError, error);
    return undefined;
  }
}

test('outside the types, we return what the baseline returns, and throw where it throws', async () => {
  const counts = { returned: 0, thrown: 0 };
  const agrees = fc.property(untyped_options, (given) => {
    const has_bare_string = LIST_OPTIONS.some(
      (option) => typeof given[option] === 'string' && given[option] !== '',
    );
    const expected = has_bare_string
      ? undefined
      : try_get_entries(() => baseline.create_child_process_env(given));
    counts[expected ? 'returned' : 'thrown']++;
    if (expected) {
      assert.deepEqual(Object.entries(create_child_process_env(given)), expected);
    } else {
      const message = /^(extra_allowed_keys|extra_allowlist_env_keys|source_env)\b/;
      assert.throws(() => create_child_process_env(given), { name: 'TypeError', message });
    }
  });
  await fc.assert(agrees, seeded(5000));
  assert.ok(counts.returned > 500 && counts.thrown > 500, JSON.stringify(counts));
});

test('an empty policy changes no result, inside or outside the types', async () => {
  const platform = fc.constantFrom('linux', 'win32');
  const agrees = fc.property(fc.oneof(options, untyped_options), platform, (given, platform) => {
    assert.deepEqual(
      try_get_entries(() => create_child_process_env({ ...given, platform, policy: {} })),
      try_get_entries(() => create_child_process_env({ ...given, platform })),
    );
  });
  await fc.assert(agrees, seeded(3000));
});

test('create_pi_session_env agrees with the JavaScript baseline, outside the types too', async () => {
  const field = fc.constantFrom(
    'session_id',
    'session_file',
    'provider',
    'model',
    'reasoning_level',
    'x',
  );
  const metadata = or_untyped(objects(fc.tuple(field, or_untyped(or_string_object(odd_text)))));
  const agrees = fc.property(metadata, (given) => {
    assert.deepEqual(
      try_get_entries(() => create_pi_session_env(given)),
      try_get_entries(() => baseline.create_pi_session_env(given)),
    );
  });
  await fc.assert(agrees, seeded(2000));
});
