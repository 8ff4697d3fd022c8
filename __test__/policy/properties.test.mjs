import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import {
  create_child_process_env as create,
  explain_child_process_env as explain,
} from 'pi-child-env-native';
import { SECRET, seeded } from '../support/helpers.mjs';
import * as samples from '../support/samples.mjs';

const one_of = (items) => fc.constantFrom(...items);
const few = (item) => fc.array(item, { maxLength: 4 });

const name = fc.oneof(
  one_of(samples.GUARDED_NAMES),
  one_of(samples.INNOCENT_NAMES),
  one_of(
    'PATH Path HOME LC_ALL lc_x TZ HTTPS_PROXY https_proxy CARGO_HOME PIP_INDEX_URL'.split(' '),
  ),
  one_of([
    'GIT_CONFIG_COUNT',
    'GIT_CONFIG_KEY_0',
    'GIT_CONFIG_VALUE_0',
    'MY_PI_CHILD_ENV_ALLOWLIST',
  ]),
  one_of(['__proto__', '', 'A=B', '\ud800', '😀', '\uffff', '7']),
);
const value = fc.oneof(
  one_of(samples.GUARDED_VALUES),
  one_of(samples.INNOCENT_VALUES),
  one_of(['1', SECRET, `${SECRET}\0`, `TZ,${SECRET} *`]),
);
const pattern = fc
  .tuple(name, fc.nat(8), fc.nat(30))
  .map(([text, start, length]) => `${text.slice(0, start)}*${text.slice(start + length)}`);
const env = (maxLength) =>
  fc.array(fc.tuple(name, value), { maxLength, size: 'max' }).map(Object.fromEntries);

const presets = fc.subarray(samples.PRESETS);
const platform = one_of(['linux', 'win32']);
const options = fc.record({
  source_env: env(25),
  explicit_env: env(2),
  extra_allowed_keys: few(name),
  extra_allowlist_env_keys: fc.array(
    name.filter((text) => text !== '__proto__'),
    { maxLength: 1 },
  ),
  policy: fc.record({
    presets,
    allow: few(fc.oneof(name, pattern)),
    deny: few(fc.oneof(name, pattern)),
  }),
  stand_ins: fc.boolean(),
  platform,
});

const property = (title, ...parts) =>
  test(title, () => fc.assert(fc.property(...parts), seeded(1500)));
const fold = (given, text) => (given.platform === 'win32' ? text.toUpperCase() : text);
const with_policy = (given, change) => ({ ...given, policy: { ...given.policy, ...change } });

property('the explanation agrees with the builder, and covers the source', options, (given) => {
  const { variables } = explain(given);
  const kept = variables.filter((variable) => variable.kept).map((variable) => variable.name);
  // An explanation lists the source's variables, and no companion that a stand-in adds.
  const is_companion = (name) => name === 'PIP_CONSTRAINT' || name === 'PIP_NO_INDEX';
  const built = Object.keys(create(given)).filter((name) => !is_companion(name));
  assert.deepEqual(kept, built.sort());

  const listed = variables.map((variable) => fold(given, variable.name));
  assert.equal(new Set(listed).size, listed.length);
  for (const key of Object.keys(given.source_env))
    assert.ok(listed.includes(fold(given, key)), key);
});

property('a suggested preset does pass the variable', options, (given) => {
  for (const { name, suggested_preset } of explain(given).variables) {
    if (!suggested_preset) continue;
    assert.ok(
      name in create(with_policy(given, { presets: [...given.policy.presets, suggested_preset] })),
    );
  }
});

property('deny only removes', options, (given) => {
  const entries = (env) => Object.entries(env).map(([key, text]) => `${fold(given, key)}=${text}`);
  const without = entries(create(with_policy(given, { deny: [] })));
  for (const entry of entries(create(given))) assert.ok(without.includes(entry), entry);
});

property(
  'no secret shows in a report, a warning or an error',
  options,
  fc.constantFrom(
    'extra_allowed_keys',
    'extra_allowlist_env_keys',
    'policy',
    'stand_ins',
    'platform',
  ),
  (given, option) => {
    assert.doesNotMatch(JSON.stringify(explain(given)), /made-up|MadeUp/);
    assert.throws(
      () => explain({ ...given, [option]: option === 'platform' ? [SECRET] : SECRET }),
      (error) => error.message.includes(option) && !error.stack.includes(SECRET),
    );
  },
);

property(
  'no pattern admits a guarded variable',
  env(25),
  few(pattern),
  platform,
  (source_env, allow, platform) => {
    const by_default = create({ source_env, platform });
    for (const [key, text] of Object.entries(create({ source_env, platform, policy: { allow } }))) {
      if (key in by_default) continue;
      assert.ok(
        !samples.GUARDED_NAMES.includes(key) && !samples.GUARDED_VALUES.includes(text),
        key,
      );
    }
  },
);

property('an empty policy changes nothing', options, (given) => {
  const entries = (policy) => Object.entries(create({ ...given, policy }));
  assert.deepEqual(entries({ presets: [], allow: [], deny: [] }), entries(undefined));
});

property('a remedy that allows does pass its variables', options, (given) => {
  const original = (name) => name !== '__proto__' && /^[^\s*]+$/.test(name);
  for (const { kind, allow, passes } of explain(given).remedies) {
    // Nothing mends a family whose count is wrong.
    if (kind !== 'allow' || passes.some((name) => !original(name) || name.startsWith('GIT_CONFIG')))
      continue;
    const env = create(with_policy(given, { allow: [...given.policy.allow, ...allow] }));
    for (const name of passes) assert.equal(env[name], given.source_env[name], name);
  }
});
