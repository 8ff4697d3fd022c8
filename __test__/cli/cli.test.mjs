import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { explain_child_process_env } from 'pi-child-env-native';
import { version } from '../../scripts/shell.mjs';
import { CLI, cli, user_env } from '../support/cli.mjs';
import { needs, SECRET, scratch, unix_only } from '../support/helpers.mjs';
import { PRESETS } from '../support/samples.mjs';

/** The variables that macOS and libuv on Windows add to every process are not counted. */
const kept = (args, env) =>
  JSON.parse(cli(['explain', '--json', ...args], env).stdout)
    .variables.flatMap((variable) => (variable.kept ? variable.name : []))
    .filter((name) => name in env || name === 'MADE_UP_API_KEY');

test('--help and --version', () => {
  for (const args of [['--help'], ['run', '-h']]) assert.match(cli(args).stdout, /^Usage:/m);
  const { stdout, stderr } = cli(['--version']);
  assert.deepEqual([stdout, stderr], [`${version()}\n`, 'pi-child-env: loaded ./local.node\n']);
});

test('explain gives the flag and the line that bring a proxy back, and both work', () => {
  const env = { HTTPS_PROXY: 'http://proxy.example:8080' };
  const { stdout, status } = cli(['explain'], env);
  assert.equal(status, 0);
  assert.match(stdout, /HTTPS_PROXY +needs preset proxy/);
  const [, flag, line] = stdout.match(/(--preset \S+) +(".*\])/);
  assert.deepEqual(kept(flag.split(' '), env), ['HTTPS_PROXY']);
  const PI_CODING_AGENT_DIR = scratch({ 'child-env.json': `{${line}}` });
  assert.ok(kept([], { ...env, PI_CODING_AGENT_DIR }).includes('HTTPS_PROXY'));
});

test('for a proxy with a password it gives the exact name, and no value', () => {
  for (const flags of [[], ['--preset', 'proxy']]) {
    const { stdout } = cli(['explain', ...flags], {
      HTTPS_PROXY: `http://me:${SECRET}@proxy.example`,
    });
    assert.match(stdout, /URL with credentials.*--allow HTTPS_PROXY +"allow": \["HTTPS_PROXY"\]/s);
    assert.doesNotMatch(stdout, RegExp(`${SECRET}|--preset|--allow MADE_UP`));
  }
});

test('no fix is offered that would give git half of its settings', () => {
  const env = {
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: 'a.b',
    GIT_CONFIG_VALUE_0: `token=${SECRET}`,
  };
  const { stdout } = cli(['explain', '--preset', 'git'], env);
  assert.deepEqual(stdout.match(/--allow GIT_\w+/g), ['--allow GIT_CONFIG_VALUE_0']);
});

test("--json is the library's explanation", unix_only, () => {
  const expected = explain_child_process_env({ source_env: user_env({ TZ: 'UTC' }) });
  const { variables } = JSON.parse(cli(['explain', '--json'], { TZ: 'UTC' }).stdout);
  assert.deepEqual(
    variables.filter(({ name }) => !name.startsWith('__CF')),
    expected.variables,
  );
});

test('flags add to the file, repeat, and take lists', () => {
  const folder = scratch({ 'p.json': { allow: ['A'], profiles: { mcp: { allow: ['B'] } } } });
  const env = { A: '', B: '', C: '', D: '', E: '', F: '', TZ: '', MY_PI_MCP_ENV_ALLOWLIST: 'F' };
  const flags = '--profile mcp --allow C,D --allow=E --deny D --preset locale'.split(' ');
  assert.deepEqual(kept(['--policy', join(folder, 'p.json'), ...flags], env), [
    'A',
    'B',
    'C',
    'E',
    'F',
    'TZ',
  ]);
});

test("--profile bash has the extension's presets and allowlist", () => {
  const env = {
    TZ: '',
    SSH_AUTH_SOCK: '',
    DISPLAY: '',
    A_KEY: 'x',
    MY_PI_BASH_ENV_ALLOWLIST: 'A_KEY',
  };
  assert.deepEqual(kept(['--profile', 'bash'], env), ['A_KEY', 'MY_PI_BASH_ENV_ALLOWLIST', 'TZ']);
});

test("a project's policy file is never read", () => {
  const policy = { allow: ['MADE_UP_API_KEY'] };
  const cwd = scratch({
    'child-env.json': policy,
    '.pi/child-env.json': policy,
    '.pi/agent/child-env.json': policy,
  });
  assert.match(cli(['explain'], {}, { cwd }).stdout, /MADE_UP_API_KEY +not allowed/);
});

test('control characters are escaped, and JSON stays JSON', () => {
  const name = 'LC_\x1b[2J\n\x9b\u202e';
  const outputs = [['explain'], ['explain', '--json'], [name]].map((args) =>
    cli(args, { [name]: '' }),
  );
  for (const { stdout, stderr } of outputs) {
    assert.match(stdout + stderr, /LC_\\u001b\[2J\\(u000a|n)\\u009b\\u202e/);
  }
  assert.deepEqual(kept([], { [name]: '' }), [name]);
});

test('colour is for a terminal, unless NO_COLOR is set', needs('script'), () => {
  const on_terminal = (more) => {
    const env = user_env({ NODE: process.execPath, CLI, TERM: 'xterm', ...more });
    return spawnSync('script', ['-qec', '"$NODE" "$CLI" explain', '/dev/null'], { env }).stdout;
  };
  assert.ok(on_terminal().includes('\x1b[1mPassed'));
  for (const text of [on_terminal({ NO_COLOR: '1' }), cli(['explain']).stdout]) {
    assert.ok(text.includes('Passed') && !text.includes('\x1b'));
  }
});

test('presets lists each one, with its names and what it grants', () => {
  const { stdout } = cli(['presets']);
  assert.deepEqual(stdout.match(/^[a-z-]+(?=: )/gm), PRESETS);
  assert.match(stdout, /^ssh: use of your ssh keys.*\n {2}SSH_AUTH_SOCK/m);
});

for (const [args, cause] of [
  ['', /No command/],
  ['explian', /Unknown command 'explian'/],
  ['explain --alow A', /Unknown option '--alow'/],
  ['explain --allow', /--allow .* missing/],
  ['explain --allow A B C', /explain takes at most one name/],
  ['mask none.log', /none.log: no such file/],
  ['mask a.log -- ls', /files or a command/],
  ['mask --in-place', /needs a file/],
  ['mask --allow A', /--allow is for explain and run/],
  ['check --staged a', /takes no path/],
  ['run --secret A -- ls', /needs --mask/],
  ['explain --preset proxi', /unknown preset "proxi", expected one of proxy/],
  ['explain --profile mpc', /unknown profile "mpc"/],
  ['explain --policy none.json', /none.json: cannot read/],
  ['presets --json', /presets takes no options/],
  ['run', /after --/],
  ['run ls -l', /after --/],
  ['run --allow A B -- ls', /after --/],
]) {
  test(`"${args}" is refused in one line`, () => {
    const { status, stdout, stderr } = cli(args.split(' ').filter(Boolean));
    assert.deepEqual([status, stdout], [2, '']);
    assert.match(stderr, /^pi-child-env: .*\n$/);
    assert.match(stderr, cause);
  });
}
