// `pi-child-env mask`: a command, files, and files in place.

import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import {
  appendFileSync,
  chmodSync,
  chownSync,
  closeSync,
  openSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  writeSync,
} from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { CLI, cli, user_env } from '../support/cli.mjs';
import { eventually, linux_only, needs, scratch, unix_only } from '../support/helpers.mjs';
import { private_key, random_source, S } from '../support/random.mjs';

const HIDDEN = '[secret:API_KEY]';
const { fill } = random_source('mask command');
const cwd = scratch();
const mask = (script, env, flags = [], options = {}) =>
  cli(['mask', ...flags, '--', 'sh', '-c', script], { API_KEY: S, ...env }, { cwd, ...options });

describe('mask -- COMMAND', unix_only, () => {
  test('passes every variable and the status, and masks both streams', () => {
    const { status, stdout, stderr } = mask('echo $TZ $API_KEY; echo $API_KEY >&2; exit 3', {
      TZ: 'UTC',
    });
    assert.deepEqual([status, stdout, stderr], [3, `UTC ${HIDDEN}\n`, `${HIDDEN}\n`]);
  });

  test('run --mask names what it withholds, secrets first', () => {
    const { stderr } = cli(
      ['run', '--mask', '--', 'true'],
      { GITHUB_SHA: '1', TZ: 'UTC' },
      { cwd },
    );
    assert.match(
      // On macOS, Node sets this variable itself.
      stderr.replace(', __CF_USER_TEXT_ENCODING', ''),
      /^pi-child-env: withheld MADE_UP_API_KEY, GITHUB_SHA, TZ\. .*mask -- COMMAND\n$/,
    );
  });

  test('--secret masks a weak value, and says if there is none', () => {
    const env = { BASIC_PASSWORD: 'blue_heron' };
    const { stdout, stderr } = mask('echo $BASIC_PASSWORD', env, [
      '--secret',
      'BASIC_PASSWORD,NOT_SET',
    ]);
    assert.equal(stdout, '[secret:BASIC_PASSWORD]\n');
    assert.match(
      stderr,
      /^pi-child-env: --secret NOT_SET does nothing, as no such variable is set\n$/,
    );
    assert.ok(!mask('true', {}, ['--secret', S]).stderr.includes(S));
  });

  test('passes descriptor 3', linux_only, () => {
    const options = { stdio: ['ignore', 'pipe', 'pipe', 'pipe'] };
    assert.equal(mask('echo report >&3', {}, [], options).output[3], 'report\n');
  });

  test('::add-mask:: reaches the runner of GitHub Actions, and its value is learned', () => {
    const script = `printf '::add'; sleep 0.05; echo "-mask::$API_KEY"; echo ::add-mask::50%25off; echo "50%off ::add-mask::$API_KEY"`;
    assert.equal(
      mask(script, { GITHUB_ACTIONS: 'true' }).stdout,
      `::add-mask::${S}\n::add-mask::50%25off\n[secret:add-mask] ::add-mask::${HIDDEN}\n`,
    );
    assert.ok(!mask(script).stdout.includes(S));
    const to_file = [
      '-c',
      '"$@" > log; cat log',
      'sh',
      process.execPath,
      CLI,
      'mask',
      '--',
      'sh',
      '-c',
      script,
    ];
    const env = user_env({ GITHUB_ACTIONS: 'true', API_KEY: S });
    assert.match(
      spawnSync('sh', to_file, { cwd, env, encoding: 'utf8' }).stdout,
      /^::add-mask::\[secret/,
    );
  });

  test("the runner's older form, and each line of a value, are masked as it does", () => {
    const script = `printf 'x #'; sleep 0.05; echo '#[add-mask]plain%3Bone'; echo '::add-mask::first line%0Asecond line'; echo 'plain;one, second line #'`;
    assert.equal(
      mask(script, { GITHUB_ACTIONS: 'true' }).stdout,
      'x ##[add-mask]plain%3Bone\n::add-mask::first line%0Asecond line\n[secret:add-mask], [secret:add-mask] #\n',
    );
  });

  const [token, password] = [fill('ghp_{base62:36}'), fill('{base62:24}')];
  for (const [first, shown, rest, whole] of [
    ['Password:', 'Password:', ' ok'],
    ['Listening on http://localhost:3000', 'Listening on http://localhost:3000', '/'],
    ["Passphrase for key '/home/me/.ssh/id':", "Passphrase for key '/home/me/.ssh/id':", ' '],
    [`a ${S.slice(0, 11)}`, `a ${S.slice(0, 11)}`, S.slice(11), `a ${S.slice(0, 11)}${HIDDEN}`],
    [`a ${S.slice(0, 12)}`, 'a ', S.slice(12), `a ${HIDDEN}`],
    [`a ${token.slice(0, 25)}`, 'a ', token.slice(25), 'a [secret:github-token]'],
    [`redis://me:${password}`, 'redis://me:', '@db', 'redis://me:[secret:url-password]@db'],
  ]) {
    test(`after a silence, an unfinished line shows ${shown.slice(0, 20)}`, async () => {
      const script = 'printf %s "$0"; read line; printf %s "$1"';
      const child = spawn(process.execPath, [CLI, 'mask', '--', 'sh', '-c', script, first, rest], {
        cwd,
        env: user_env({ API_KEY: S }),
      });
      let text = '';
      child.stdout.on('data', (data) => {
        text += data;
      });
      await eventually(() => text.startsWith(shown));
      // Long enough for what must stay held to show, if it were going to.
      setTimeout(() => child.stdin.end('\n'), 400);
      await once(child, 'close');
      assert.equal(text, whole ?? first + rest);
    });
  }
});

describe('mask FILE', () => {
  const in_folder = (folder, ...args) => cli(['mask', ...args], { API_KEY: S }, { cwd: folder });
  const read = (folder, name) => readFileSync(join(folder, name), 'utf8');

  test('prints the files in order, and refuses an archive', () => {
    const folder = scratch({ a: `a ${S}\n`, b: 'b', 'c.gz': gzipSync(S) });
    assert.equal(in_folder(folder, 'a', 'b').stdout, `a ${HIDDEN}\nb`);
    for (const { status, stdout, stderr } of [
      in_folder(folder, 'c.gz'),
      in_folder(folder, '--in-place', 'c.gz'),
      cli(['mask'], {}, { cwd: folder, input: gzipSync(S) }),
    ]) {
      assert.deepEqual([status, stdout], [2, '']);
      assert.match(stderr, /gzip archive.*pi-child-env check/);
    }
  });

  test('--in-place keeps the mode and a link, and does not touch a clean file', unix_only, () => {
    const folder = scratch({
      real: `${S}\nAuthorization: Basic ${btoa(`me:${S}`)}\n`,
      clean: 'nothing\n',
    });
    chmodSync(join(folder, 'real'), 0o640);
    symlinkSync('real', join(folder, 'link.log'));
    const before = statSync(join(folder, 'clean'));
    assert.equal(
      in_folder(folder, '--in-place', 'link.log', 'clean').stderr,
      'pi-child-env: masked link.log\n',
    );
    assert.match(
      read(folder, 'real'),
      /^\[secret:API_KEY\]\nAuthorization: Basic \[secret:\w+\]\n$/,
    );
    assert.equal(statSync(join(folder, 'real')).mode & 0o777, 0o640);
    assert.equal(statSync(join(folder, 'clean')).ctimeMs, before.ctimeMs);
    assert.deepEqual(readdirSync(folder), ['clean', 'link.log', 'real']);
  });

  test('--in-place changes nothing if one file is a source, binary or missing', () => {
    const folder = scratch({ log: S, '.env': `API_KEY=${S}`, 'app.db': `\0${S}` });
    for (const [name, cause] of [
      ['.env', /where secrets are kept/],
      ['app.db', /could break/],
      ['none', /none: no such file/],
    ]) {
      const { status, stderr } = in_folder(folder, '--in-place', 'log', name);
      assert.match(stderr, cause);
      assert.deepEqual([status, read(folder, 'log'), read(folder, '.env')], [2, S, `API_KEY=${S}`]);
    }
  });

  test('--in-place never destroys the only copy of a secret', () => {
    const own = fill('{base62:30}');
    const files = {
      '.npmrc': `//registry.example.com/:_authToken=${own}\n`,
      id_rsa_work: private_key(),
      'AuthKey_1.p8': private_key(),
      'cypress.env.json': JSON.stringify({ api_token: own }),
      'settings.py': `API_TOKEN = "${own}"\n`,
      'report.py': `API_TOKEN = "${own}"\n`,
      'log-service/config.yml': `api_token: ${own}\n`,
      'install.log': `${S}\nThe new admin password: ${own}\n`,
    };
    for (const [name, text] of Object.entries(files)) {
      const folder = scratch({ [name]: text });
      const { status, stderr } = in_folder(folder, '--in-place', name);
      assert.deepEqual([status, read(folder, name)], [2, text], name);
      assert.match(stderr, /For a masked copy, leave out --in-place/);
    }
  });

  test('--in-place leaves an access list as it is', needs('setfacl'), () => {
    const folder = scratch({ log: S });
    const path = join(folder, 'log');
    chmodSync(path, 0o600);
    execFileSync('setfacl', ['-m', 'u:nobody:rw', path]);
    const access = () => String(execFileSync('getfacl', ['-p', path]));
    const before = access();
    in_folder(folder, '--in-place', 'log');
    assert.deepEqual([read(folder, 'log'), access()], [HIDDEN, before]);
  });

  test(
    '--in-place takes no access list from the folder, and keeps the owner',
    needs('setfacl'),
    () => {
      const folder = scratch({ log: S });
      const path = join(folder, 'log');
      if (process.getuid() === 0) chownSync(path, 12345, 12345);
      execFileSync('setfacl', ['-d', '-m', 'u:nobody:rw', folder]);
      const access = () => String(execFileSync('getfacl', ['-p', path]));
      const before = access();
      in_folder(folder, '--in-place', 'log');
      assert.deepEqual([read(folder, 'log'), access()], [HIDDEN, before]);
    },
  );

  test('--in-place refuses a file that a program has open for writing', unix_only, () => {
    const folder = scratch({ log: S });
    const writer = openSync(join(folder, 'log'), 'a');
    const { status, stderr } = in_folder(folder, '--in-place', 'log');
    writeSync(writer, ' more');
    closeSync(writer);
    assert.match(stderr, /still being written/);
    assert.deepEqual([status, read(folder, 'log')], [2, `${S} more`]);
  });

  const LONG = `${'a line of a long log\n'.repeat(1000)}${S}\n`.repeat(1000);

  /** Does something while the draft of a long log is being written, and gives how `mask` ended. */
  async function meanwhile(act) {
    const folder = scratch({ log: LONG });
    const child = spawn(process.execPath, [CLI, 'mask', '--in-place', 'log'], {
      cwd: folder,
      env: user_env({ API_KEY: S }),
    });
    const closed = once(child, 'close');
    await eventually(() => readdirSync(folder).length > 1 || child.exitCode !== null);
    act(child, join(folder, 'log'));
    const [status, signal] = await closed;
    return { status, signal, text: read(folder, 'log'), names: readdirSync(folder) };
  }

  for (const sent of ['SIGINT', 'SIGTERM', 'SIGKILL']) {
    test(`${sent} ends --in-place, and leaves the old text or the new`, unix_only, async () => {
      const { signal, text, names } = await meanwhile((child) => child.kill(sent));
      const is_done = text === LONG.replaceAll(S, HIDDEN);
      assert.ok(is_done || (text === LONG && signal === sent));
      if (sent !== 'SIGKILL') assert.deepEqual(names, ['log']);
    });
  }

  test('a line that is appended meanwhile is not lost', unix_only, async () => {
    const { text, names } = await meanwhile((_, path) => appendFileSync(path, 'appended\n'));
    assert.ok(text.endsWith('\nappended\n'));
    assert.deepEqual(names, ['log']);
  });

  test('a file that is also the output is left out, as cat does', unix_only, () => {
    const folder = scratch({ 'a.log': `${S}\n`, 'out.log': 'old' });
    const script =
      'ulimit -f 100; "$0" "$1" mask *.log > out.log; echo $?; "$0" "$1" mask < out.log >> out.log; echo $?';
    const options = { cwd: folder, env: user_env({ API_KEY: S }), encoding: 'utf8' };
    const { stdout, stderr } = spawnSync('sh', ['-c', script, process.execPath, CLI], options);
    assert.deepEqual([stdout, read(folder, 'out.log')], ['2\n2\n', `${HIDDEN}\n`]);
    assert.match(stderr, /out.log is also the output/);
  });
});
