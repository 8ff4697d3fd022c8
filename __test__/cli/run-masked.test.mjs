// `pi-child-env run --mask`.

import assert from 'node:assert/strict';
import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { describe, test } from 'node:test';
import { CLI, cli, user_env } from '../support/cli.mjs';
import { eventually, linux_only, needs, scratch, unix_only } from '../support/helpers.mjs';
import { S } from '../support/random.mjs';

const cwd = scratch({ 'secret.txt': S });
const run = (script, options, flags = []) =>
  cli(
    ['run', '--mask', '--quiet', ...flags, '--', 'sh', '-c', script],
    { API_KEY: S },
    { cwd, ...options },
  );

function start(t, command, options) {
  const launcher = spawn(process.execPath, [CLI, 'run', '--mask', '--', ...command], {
    cwd,
    env: user_env(),
    ...options,
  });
  t.after(() => launcher.kill());
  const seen = { text: '' };
  launcher.stdout.on('data', (data) => {
    seen.text += data;
  });
  return { launcher, seen, closed: once(launcher, 'close') };
}

describe('run --mask', unix_only, () => {
  test('masks both streams apart, passes stdin, and keeps the last line and the status', () => {
    const script =
      'cat; echo "-$API_KEY-"; cat secret.txt > /dev/stderr; printf " end" >&2; cut -c 1-15 secret.txt | tr -d "\\n"; exit 7';
    const { status, stdout, stderr } = run(script, { input: 'in\n' });
    assert.deepEqual(
      [status, stdout, stderr],
      [7, 'in\n--\n[secret:API_KEY]', '[secret:API_KEY] end'],
    );
  });

  test('masks what the command is allowed, and what its context gives away', () => {
    const { stdout } = run('echo $API_KEY; echo "token=$(rev secret.txt)"', {}, [
      '--allow',
      'API_KEY',
    ]);
    assert.equal(stdout, '[secret:API_KEY]\ntoken=[secret:token]\n');
  });

  test('keeps the order of much output, with a reader that comes late', () => {
    const script = `"$0" "$1" run --mask -- seq 300000 | (sleep 0.5; cat)`;
    const { stdout } = spawnSync('sh', ['-c', script, process.execPath, CLI], {
      cwd,
      env: user_env(),
      maxBuffer: 2 ** 26,
    });
    assert.ok(stdout.equals(spawnSync('seq', ['300000'], { maxBuffer: 2 ** 26 }).stdout));
  });

  test('dies of the signal that its command died of', () => {
    for (const signal of ['TERM', 'KILL', 'PIPE', 'USR1']) {
      const { signal: found, stdout } = run(`echo last; kill -${signal} $$`);
      assert.deepEqual([found, stdout], [`SIG${signal}`, 'last\n']);
    }
  });

  test('delivers a signal once, sent to it or to its whole group', async (t) => {
    const counter = `
      for (const name of ['SIGINT', 'SIGHUP']) process.on(name, () => console.log(name));
      process.on('SIGTERM', () => process.exit(5));
      setInterval(() => {}, 1000);
      console.log('ready');`;
    const { launcher, seen, closed } = start(t, [process.execPath, '-e', counter], {
      detached: true,
    });
    await eventually(() => seen.text.includes('ready'));
    process.kill(-launcher.pid, 'SIGINT');
    await eventually(() => seen.text.includes('SIGINT'));
    launcher.kill('SIGHUP');
    await eventually(() => seen.text.includes('SIGHUP'));
    launcher.kill('SIGTERM');
    assert.deepEqual([await closed, seen.text], [[5, null], 'ready\nSIGINT\nSIGHUP\n']);
  });

  test('ends when its reader has had enough', async (t) => {
    const { launcher, seen, closed } = start(t, ['yes']);
    await eventually(() => seen.text.length > 0);
    launcher.stdout.destroy();
    assert.deepEqual(await closed, [null, 'SIGPIPE']);
  });

  test('fails as run does, and is for run only', () => {
    const failure = (...args) => {
      const { status, stderr } = cli(args, {}, { cwd });
      return `${status} ${stderr}`;
    };
    assert.match(
      failure('run', '--mask', '--quiet', '--', 'no-such-program'),
      /^127 .*command not found\n$/,
    );
    assert.match(
      failure('run', '--mask', '--quiet', '--', './secret.txt'),
      /^126 .*permission denied/,
    );
    assert.match(failure('explain', '--mask'), /^2 .*--mask is for run/);
  });
});

describe('mask -- keeps what the command would have had', unix_only, () => {
  const shell = (script, options) =>
    spawnSync('bash', ['--norc', '-c', script, process.execPath, CLI], {
      cwd,
      env: user_env(),
      ...options,
    });

  test('the order of stdout and stderr, in one destination', () => {
    const lines =
      'for n in $(seq 300); do printf "$n "; echo out; printf "$n " >&2; echo err >&2; done';
    const { stdout } = shell(`"$0" "$1" mask -- sh -c '${lines}' 2>&1`);
    assert.equal(String(stdout), String(shell(`(${lines}) 2>&1`).stdout));
  });

  test('a signal that has no name', linux_only, () => {
    assert.equal(String(shell(`"$0" "$1" mask -- sh -c 'kill -34 $$'; echo $?`).stdout), '162\n');
  });

  test('an argument that is not UTF-8', () => {
    const { stdout } = shell(`"$0" "$1" mask -- printf %s $'a\\377b'`);
    assert.equal(stdout.toString('latin1'), 'a\xffb');
  });

  for (const subcommand of ['mask', 'run']) {
    test(`nohup, for ${subcommand}`, needs('nohup'), () => {
      const command = `sh -c 'kill -HUP $$; [ ${subcommand} = run ] || kill -HUP $PPID; echo alive'`;
      const { stdout, status } = shell(`nohup "$0" "$1" ${subcommand} -- ${command}; exit $?`);
      assert.deepEqual([String(stdout), status], ['alive\n', 0]);
    });
  }

  test('its terminal, and Ctrl+C only once', needs('script'), async (t) => {
    const asks = `
      const fs = require('node:fs');
      process.on('SIGINT', () => console.log('interrupted'));
      console.log('ready ' + process.ppid);
      fs.createReadStream('/dev/tty').once('data', (line) => console.log('got ' + line));`;
    const command = 'exec "$NODE" "$CLI" mask -- "$NODE" -e "$ASKS"';
    const env = user_env({ NODE: process.execPath, CLI, ASKS: asks });
    const terminal = spawn('script', ['-qefc', command, '/dev/null'], { cwd, env });
    t.after(() => terminal.kill());
    let text = '';
    terminal.stdout.on('data', (data) => {
      text += data;
    });
    for (const [shown, typed] of [
      ['ready', '\x03'],
      ['interrupted', 'yes\n'],
      ['got yes', ''],
    ]) {
      await eventually(() => text.includes(shown));
      terminal.stdin.write(typed);
    }
    process.kill(Number(text.match(/ready (\d+)/)[1]), 'SIGTERM');
    terminal.stdin.write('\n');
    assert.deepEqual(
      [(await once(terminal, 'close'))[0], text.split('interrupted').length],
      [143, 2],
    );
  });
});
