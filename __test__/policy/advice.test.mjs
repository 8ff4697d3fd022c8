// Layers, advice that works when it is followed, and messages that show no value.

import assert from 'node:assert/strict';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import {
  create_child_process_env as create,
  explain_child_process_env as explain,
  load_env_options,
  load_policy,
} from 'pi-child-env-native';
import { cli, user_env } from '../support/cli.mjs';
import { PRINT_ENV, SECRET, scratch, unix_only, write } from '../support/helpers.mjs';
import { S } from '../support/random.mjs';

const file = (content) => write(join(scratch(), 'child-env.json'), content);
const passes = (name, args, env) =>
  JSON.parse(cli(['explain', '--json', name, ...args], env).stdout).variables[0].kept;

describe('load_env_options', () => {
  test("gives a profile its own allowlist variable, and no other's", () => {
    const source_env = {
      MY_PI_MCP_ENV_ALLOWLIST: 'A',
      MY_PI_BASH_ENV_ALLOWLIST: 'B',
      A: '',
      B: '',
    };
    const path = file({ default_presets: false });
    const names = (profile) =>
      Object.keys(create({ ...load_env_options({ path, profile }), source_env }));
    assert.deepEqual([names('mcp'), names('bash'), names('lsp')], [['A'], ['B'], []]);
  });

  test("reads a file that also names Windows' folders", () => {
    const projects = { 'C:\\app': { allow: ['A'] }, '\\\\server\\app': { allow: ['A'] } };
    const options = load_env_options({
      path: file({ projects, default_presets: false }),
      profile: 'bash',
      cwd: scratch(),
    });
    assert.deepEqual(create({ ...options, source_env: { A: '' } }), {});
  });

  test('gives a profile other than bash no preset, but for windows on Windows', () => {
    const [defaults] = load_env_options({ path: file({}), profile: 'mcp' }).layers;
    assert.deepEqual(defaults.presets, process.platform === 'win32' ? ['windows'] : []);
  });

  const folder = scratch({ 'app/src/.keep': '', 'app-two/.keep': '' });
  const path = file({
    allow: ['TOP'],
    profiles: { bash: { allow: ['OWN'] }, mcp: { allow: ['MCP'] } },
    projects: {
      [join(folder, 'app')]: { allow: ['HERE'], deny: ['TZ'] },
      'C:\\app': { allow: ['MCP'] },
    },
  });
  const source_env = { TOP: '', OWN: '', MCP: '', HERE: '', TZ: '', SHLVL: '1' };
  const origins = (options) =>
    Object.fromEntries(
      explain({ ...load_env_options({ path, ...options }), source_env })
        .variables.filter(({ origin }) => origin)
        .map(({ name, kept, origin }) => [name, `${kept ? '+' : '-'}${origin}`]),
    );
  const ELSEWHERE = {
    HERE: '+defaults',
    MCP: '+defaults',
    OWN: '+profile',
    SHLVL: '+defaults',
    TOP: '+file',
    TZ: '+defaults',
  };
  const INSIDE = { ...ELSEWHERE, HERE: '+project', TZ: '-project' };

  test('each layer knows its origin, and a project reaches only bash', () => {
    assert.deepEqual(origins({ profile: 'bash', cwd: join(folder, 'app') }), INSIDE);
    assert.deepEqual(origins({ profile: 'mcp', cwd: join(folder, 'app') }), {
      MCP: '+profile',
      SHLVL: '+defaults',
      TOP: '+file',
    });
  });

  test('a project is matched by its real path, by whole folders', unix_only, () => {
    symlinkSync(join(folder, 'app/src'), join(folder, 'in'));
    symlinkSync(join(folder, 'app-two'), join(folder, 'app/out'));
    for (const cwd of ['app/src', 'in'])
      assert.deepEqual(origins({ profile: 'bash', cwd: join(folder, cwd) }), INSIDE);
    for (const cwd of ['.', 'app-two', 'app/out'])
      assert.deepEqual(origins({ profile: 'bash', cwd: join(folder, cwd) }), ELSEWHERE);
    assert.throws(
      () => origins({ profile: 'bash', cwd: join(folder, 'gone') }),
      /cannot tell which project/,
    );
  });

  test(
    'it gives what the command line gives, and a policy of your own adds to it',
    unix_only,
    () => {
      const [cwd, env] = [join(folder, 'app'), user_env(source_env)];
      const options = { ...load_env_options({ path, profile: 'bash', cwd }), source_env: env };
      const run = cli(
        ['run', '--profile=bash', '--policy', path, '--', process.execPath, ...PRINT_ENV],
        env,
        { cwd },
      );
      assert.deepEqual(JSON.parse(run.stdout), create(options));
      const { MCP, TZ } = create({ ...options, policy: { allow: ['MCP', 'TZ'] } });
      assert.deepEqual([MCP, TZ], ['', undefined]);
    },
  );

  test("without the default presets, Pi's markers still pass", () => {
    const args = ['--profile=bash', '--policy', file({ default_presets: false })];
    assert.deepEqual(
      ['AI_AGENT', 'TZ'].map((name) => passes(name, args, { [name]: 'x' })),
      [true, false],
    );
  });
});

describe('advice', () => {
  test('for one profile passes nothing to another', () => {
    const env = { HTTPS_PROXY: `http://me:${S}@proxy.example`, TZ: 'UTC' };
    const lines = cli(['explain', '--profile=mcp'], env).stdout.match(/"profiles".*\}/g);
    assert.equal(lines.length, 3);
    for (const [name, line] of [
      ['TZ', lines[0]],
      ['HTTPS_PROXY', lines[1]],
    ]) {
      const for_profile = (profile) =>
        passes(name, ['--policy', file(`{${line}}`), '--profile', profile], env);
      assert.deepEqual(
        [for_profile('mcp'), for_profile('bash') && name !== 'TZ', for_profile('lsp')],
        [true, false, false],
      );
    }
  });

  test("names the members that hold back git's family", () => {
    const source_env = {
      GIT_CONFIG_COUNT: '3',
      GIT_CONFIG_KEY_0: 'user.name',
      GIT_CONFIG_VALUE_0: 'Me',
      GIT_CONFIG_KEY_1: 'github.token',
      GIT_CONFIG_VALUE_1: 'innocent',
      GIT_CONFIG_KEY_2: `url.https://${S}@git.example/.insteadOf`,
      GIT_CONFIG_VALUE_2: 'https://git.example/',
    };
    const { remedies, warnings, secrets } = explain({ source_env, policy: { presets: ['git'] } });
    const allow = ['GIT_CONFIG_VALUE_1', 'GIT_CONFIG_KEY_2'];
    assert.deepEqual(remedies, [{ kind: 'allow', allow, passes: Object.keys(source_env) }]);
    assert.deepEqual(secrets, allow.toSorted());
    assert.match(
      warnings[0].message,
      /^GIT_CONFIG_COUNT .* allow GIT_CONFIG_VALUE_1 and GIT_CONFIG_KEY_2 by name/,
    );
    assert.deepEqual(create({ source_env, policy: { presets: ['git'], allow } }), source_env);
    const denied = explain({ source_env, policy: { presets: ['git'], deny: ['*_KEY_0'] } });
    assert.deepEqual(
      denied.remedies.map(({ kind, item }) => [kind, item]),
      [['undeny', '*_KEY_0']],
    );
  });

  test("leaves out a member of git's family that already passes", () => {
    const source_env = {
      GIT_CONFIG_COUNT: '2',
      GIT_CONFIG_KEY_0: 'user.name',
      GIT_CONFIG_VALUE_0: 'me',
      GIT_CONFIG_KEY_1: 'http.extraHeader',
      GIT_CONFIG_VALUE_1: `Authorization: Bearer ${S}`,
    };
    const policy = { presets: ['git'], allow: ['GIT_CONFIG_VALUE_0'] };
    const { remedies } = explain({ source_env, policy });
    assert.deepEqual(
      remedies.map(({ allow }) => allow),
      [['GIT_CONFIG_VALUE_1']],
    );
  });

  test('mentions settings once, and sets secrets apart', () => {
    const { stdout } = cli(['explain'], { APP_ENV: 'test', PGHOST: 'db', THING: S });
    assert.equal(stdout.match(/preset settings/g).length, 1);
    assert.match(
      stdout,
      /Withheld \(2\)\n +APP_ENV.*\n +PGHOST.*\n\nSecrets withheld \(2\)\n +MADE_UP_API_KEY.*\n +THING/,
    );
  });

  test('explain NAME tells of one variable', () => {
    const said = (...args) => cli(['explain', ...args], { APP_ENV: 'test' }).stdout;
    assert.match(
      said('APP_ENV'),
      /^APP_ENV \(a setting\) is withheld: not allowed.\nTo pass it.*\n +--allow APP_ENV +"allow"/,
    );
    assert.equal(
      said('--allow=MADE_UP_API_KEY', 'MADE_UP_API_KEY'),
      'MADE_UP_API_KEY (a secret) is passed: allowed by name, by a flag.\n',
    );
    assert.match(said('--deny=APP_*', 'APP_ENV'), /take APP_\* out of the deny list/);
    assert.equal(said('NOTHING'), 'NOTHING is not set.\n');
  });

  test('warns of a pattern in extra_allowed_keys, and not of a default that is unset', () => {
    const warnings = (options) => explain({ ...options, source_env: { PATH: '/bin' } }).warnings;
    assert.match(
      warnings({ extra_allowed_keys: ['S3_*'] })[0].message,
      /S3_\*.*extra_allowed_keys/,
    );
    assert.deepEqual(warnings(load_env_options({ path: file({}), profile: 'bash' })), []);
  });

  test('warns of a list that stands outside policy', () => {
    const { warnings } = explain({
      source_env: { PATH: '' },
      presets: ['proxy'],
      deny: ['A'],
      allow: null,
    });
    assert.deepEqual(
      warnings.map(({ code, message }) => [code, message.split(' ')[2]]),
      [
        ['misplaced_option', 'deny'],
        ['misplaced_option', 'presets'],
      ],
    );
  });
});

describe('as people type it', () => {
  test('a list in one item of the file', () => {
    const lists = {
      presets: [' RUST ', 'proxy, certs'],
      allow: ['A, B', 'C D'],
      deny: ['E,F', 'G H;I'],
    };
    const clean = {
      presets: ['rust', 'proxy', 'certs'],
      allow: ['A', 'B', 'C D'],
      deny: [...'EFGHI'],
    };
    assert.deepEqual(load_policy({ path: file(lists) }), clean);
    assert.deepEqual(
      load_policy({ path: file({ profiles: { lsp: lists } }), profile: ' LSP' }),
      clean,
    );
  });

  test('flags, and presets in code', () => {
    assert.ok(passes('SSL_CERT_FILE', ['--preset', 'proxy, Certs,'], { SSL_CERT_FILE: '' }));
    assert.ok(!passes('HOME', ['--deny', 'A; HOME']));
    assert.deepEqual(create({ source_env: { TZ: '' }, policy: { presets: [' Locale'] } }), {
      TZ: '',
    });
  });

  test("Pi's directory as a dangling link, as a file, or as a URL", unix_only, () => {
    const HOME = scratch({ 'real/child-env.json': { deny: ['PATH'] } });
    assert.ok(!passes('PATH', [], { PI_CODING_AGENT_DIR: pathToFileURL(join(HOME, 'real')).href }));
    assert.ok(passes('PATH', [], { HOME: '/dev/null' }));
    symlinkSync('gone', join(HOME, '.pi'));
    const { status, stderr } = cli(['explain'], { HOME });
    assert.equal(status, 2);
    assert.match(stderr, /the link .*\.pi leads nowhere/);
  });

  test('an unknown profile is named as it is, and no file is blamed', () => {
    assert.equal(
      cli(['explain', '--profile', '😀']).stderr,
      'pi-child-env: unknown profile "😀", expected one of mcp, lsp, hooks, team-mode, bash\n',
    );
    assert.match(explain({ source_env: {}, profile: '😀' }).warnings[0].message, /"😀"/);
  });
});

describe('a value that is typed for a name is not shown', () => {
  for (const [kind, value] of Object.entries({
    random: S,
    padded: `${S}==`,
    weak: 'HUNTER_TWO',
    listed: 'HUNTER_ONE,HUNTER_TWO',
  })) {
    test(`if it is ${kind}`, () => {
      const env = { TOKEN: value };
      const outputs = [
        ...['allow', 'deny', 'preset', 'profile', 'policy'].map((flag) => [
          'explain',
          `--${flag}=${value}`,
        ]),
        ['explain', '--json', '--allow', value],
        ['explain', value],
        ['explain', `--${value}`],
        [value],
        ['run', '--', value],
      ].map((args) => cli(args, env));
      outputs.push(
        cli(['run', '--', `OTHER=${value}`, 'true']),
        cli(['explain'], { ...env, MY_PI_CHILD_ENV_ALLOWLIST: value }),
      );
      for (const { stdout, stderr } of outputs) {
        assert.ok(stdout + stderr);
        assert.doesNotMatch(stdout + stderr, RegExp(`${S}|HUNTER`, 'i'));
      }
    });
  }

  test('nor if no variable holds it, but it has the shape of one', () => {
    for (const value of [S, 'me:HUNTER@host', 'A=HUNTER']) {
      const { stderr } = cli(['explain', '--preset', value]);
      assert.match(stderr, /not shown/);
      assert.doesNotMatch(stderr + cli([value]).stderr, RegExp(`${S}|HUNTER`, 'i'));
    }
  });

  test('nor an item of an allowlist, unless it is written as names are', () => {
    const source_env = { MY_PI_CHILD_ENV_ALLOWLIST: 'hunter,9F3A77C01B,S3_BUCKET' };
    const text = JSON.stringify(explain({ source_env }).warnings);
    assert.match(text, /S3_BUCKET/);
    assert.doesNotMatch(text, /hunter|9F3A/);
  });

  test('nor in an error about the file', () => {
    for (const content of [
      { [S]: 1 },
      { presets: [S] },
      { profiles: { [S]: {} } },
      { projects: { [S]: {} } },
      { allow: [73_100_731] },
    ]) {
      assert.throws(
        () => load_policy({ path: file(content) }),
        ({ message }) => !RegExp(`${S}|73100731`).test(message),
      );
    }
  });
});

test('errors carry a code', () => {
  const patterns = (count) => Array.from({ length: count }, (_, index) => `A${index}*`);
  for (const [code, call] of [
    ['invalid_option', () => create({ extra_allowed_keys: SECRET })],
    ['invalid_option', () => create({ layers: [{ origin: 'mine' }] })],
    ['invalid_option', () => create({ layers: {} })],
    ['invalid_option', () => create({ policy: {}, stand_ins: 'no' })],
    ['invalid_option', () => create({ source_env: { MY_PI_CHILD_ENV_ALLOWLIST: 1 } })],
    ['over_limit', () => create({ extra_allowed_keys: new Array(100_001) })],
    ['over_limit', () => create({ layers: new Array(17).fill({ origin: 'file' }) })],
    ['over_limit', () => create({ policy: { allow: patterns(500), deny: patterns(501) } })],
    ['over_limit', () => create({ policy: { deny: ['*'.padEnd(1001, 'a')] } })],
    ['over_limit', () => load_policy({ path: file({ deny: patterns(1001) }) })],
    ['over_limit', () => create({ source_env: { MY_PI_CHILD_ENV_ALLOWLIST: 'A'.repeat(60e6) } })],
    [
      'over_limit',
      () => create({ source_env: { MY_PI_CHILD_ENV_ALLOWLIST: patterns(100_001).join() } }),
    ],
    [
      'over_limit',
      () =>
        create({
          source_env: { A: 'x'.repeat(6e6), B: 'y'.repeat(6e6) },
          extra_allowlist_env_keys: ['A', 'B'],
        }),
    ],
    ['unknown_preset', () => create({ policy: { presets: ['proxi'] } })],
    ['unknown_profile', () => load_env_options({ path: file({}), profile: 'mpc' })],
    ['policy_unreadable', () => load_policy({ path: scratch() })],
    ['policy_invalid', () => load_policy({ path: file('{') })],
    ['policy_invalid', () => load_policy({ path: file({ projects: { '~/app': {} } }) })],
    ['policy_invalid', () => load_policy({ path: file('{"projects": {"/a": {}, "/a": {}}}') })],
  ]) {
    assert.throws(call, { code });
  }
});

test('input at the limits is accepted, and a value too long to check is withheld', () => {
  const allow = Array.from({ length: 1000 }, (_, index) => `${index}*`.padEnd(1000, 'a'));
  const names = Array.from({ length: 100_000 }, (_, index) => `N${index}`).join();
  const source_env = {
    MY_PI_CHILD_ENV_ALLOWLIST: names.padEnd(1e7),
    N99999: '',
    TZ: 'x'.repeat(1e7 + 1),
  };
  assert.deepEqual(create({ source_env, policy: { allow, presets: ['locale'] } }), { N99999: '' });
  assert.ok(load_policy({ path: file('{}'.padEnd(2 ** 20)) }));
});
