import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { explain_child_process_env } from 'pi-child-env-native';
import { SECRET } from '../support/helpers.mjs';

const explain = (options) => explain_child_process_env({ platform: 'linux', ...options });
const WITH_PASSWORD = `http://user:${SECRET}@proxy.example`;

test('every variable has a reason, and says what decided', () => {
  const names = 'PATH LC_ALL EXTRA LISTED NAMED TZ AWS_REGION AWS_KEY HOME OTHER SSL_CERT_FILE';
  const { variables } = explain({
    source_env: {
      ...Object.fromEntries(names.split(' ').map((name) => [name, 'x'])),
      LIST: 'LISTED',
      HTTPS_PROXY: WITH_PASSWORD,
      PIP_INDEX_URL: WITH_PASSWORD,
      GIT_CONFIG_COUNT: '1',
    },
    explicit_env: { SET: 'x' },
    extra_allowed_keys: ['EXTRA'],
    extra_allowlist_env_keys: ['LIST'],
    policy: { presets: ['locale', 'proxy', 'git'], allow: ['NAMED', 'AWS_*'], deny: ['HO*'] },
  });
  const credentials = 'its value holds a URL with credentials';
  const family = 'git needs every GIT_CONFIG_ setting or none, and not all can pass';
  const expected = [
    [
      'AWS_KEY',
      false,
      'name_guard',
      { pattern: 'AWS_*', detail: 'its name looks like a credential' },
    ],
    ['AWS_REGION', true, 'pattern', { pattern: 'AWS_*' }],
    ['EXTRA', true, 'extra_key'],
    ['GIT_CONFIG_COUNT', false, 'family_guard', { preset: 'git', detail: family }],
    ['HOME', false, 'denied', { pattern: 'HO*' }],
    ['HTTPS_PROXY', false, 'value_guard', { preset: 'proxy', detail: credentials }],
    ['LC_ALL', true, 'locale'],
    ['LIST', false, 'not_allowed'],
    ['LISTED', true, 'allowlist', { list: 'LIST' }],
    ['NAMED', true, 'allow'],
    ['OTHER', false, 'not_allowed'],
    ['PATH', true, 'baseline'],
    ['PIP_INDEX_URL', false, 'not_allowed', { detail: credentials }],
    ['SET', true, 'explicit'],
    ['SSL_CERT_FILE', false, 'not_allowed', { suggested_preset: 'certs' }],
    ['TZ', true, 'preset', { preset: 'locale' }],
  ];
  assert.deepEqual(
    variables,
    expected.map(([name, kept, reason, more]) => ({ name, kept, reason, ...more })),
  );
});

describe('warnings', () => {
  const listing = (list) => ({ MY_PI_CHILD_ENV_ALLOWLIST: list });
  const CASES = [
    [undefined, undefined, {}],
    ['not_set', 'MISSING', listing('MISSING')],
    ['not_set', 'https_proxy', listing('https_proxy')],
    ['not_set', 'missing', {}, { policy: { allow: ['missing'] } }],
    ['not_set', undefined, listing(SECRET)],
    ['not_set', undefined, { API_KEY: 'UPPER' }, { extra_allowlist_env_keys: ['API_KEY'] }],
    ['odd_item', 'AWS_*', listing('AWS_*')],
    ['odd_item', 'A B', listing('A B')],
    ['odd_item', 'A;B', listing('A;B')],
    ['odd_item', undefined, {}, { policy: { allow: [`A=${SECRET}`] } }],
    [undefined, undefined, {}, { policy: { deny: ['A, B'] } }],
    ['near_miss', 'HOME', { HOME: '/h' }, { policy: { deny: ['home'] } }],
    ['near_miss', 'DB_URL', { DB_URL: '' }, { policy: { deny: ['DB_URL.'] } }],
    ['near_miss', 'AWS_X', { AWS_X: '' }, { policy: { deny: ['aws_*'] } }],
    [undefined, undefined, { HOME: '/h', home: '' }, { policy: { deny: ['home', 'lang'] } }],
    ['unknown_profile', undefined, {}, { profile: 'mpc' }],
    ['looks_secret', 'LC_API_TOKEN', { LC_API_TOKEN: SECRET }],
    ['looks_secret', 'URL', { URL: WITH_PASSWORD, ...listing('URL') }],
    ['session_variable', 'PI_MODEL', { PI_MODEL: SECRET, ...listing('PI_MODEL') }],
    ['no_path', 'PATH', {}, { policy: { deny: ['PATH'] } }],
    ['withheld', 'HTTPS_PROXY', { HTTPS_PROXY: WITH_PASSWORD }, { policy: { presets: ['proxy'] } }],
    ['nul_in_value', 'HOME', { HOME: `${SECRET}\0` }],
    ['nul_in_value', 'A', {}, { explicit_env: { A: `${SECRET}\0` } }],
    [undefined, undefined, { HOME: '\0' }, { explicit_env: { HOME: '/h' } }],
    ['invalid_name', 'A=B', {}, { explicit_env: { 'A=B': SECRET } }],
    [undefined, undefined, { HOME: 'x'.repeat(131_066) }],
    ['value_too_long', 'HOME', { HOME: `${'😀'.repeat(32_766)}xxx` }],
    ['value_too_long', 'HOME', { HOME: 'x'.repeat(32_768) }, { platform: 'win32' }],
  ];

  for (const [code, name, source, options] of CASES) {
    test(`${code ?? 'none'}${name ? ` for ${name}` : ''}`, () => {
      const report = explain({ source_env: { PATH: '/bin', ...source }, ...options });
      assert.deepEqual(
        report.warnings.map((warning) => [warning.code, warning.name]),
        code ? [[code, name]] : [],
      );
      assert.doesNotMatch(JSON.stringify(report), RegExp(`${SECRET}|UPPER`));
    });
  }
});

test('a warning prints with its name first, if it has one', () => {
  const { warnings } = explain({ source_env: {}, profile: 'other' });
  assert.deepEqual(warnings.map(Object.keys), [
    ['code', 'message'],
    ['name', 'code', 'message'],
  ]);
});
