// A child Pi that another extension starts through a launcher script, a prefix command or a shell.

import assert from 'node:assert/strict';
import { chmodSync, readFileSync, rmSync } from 'node:fs';
import { delimiter, join, relative } from 'node:path';
import { test } from 'node:test';
import { root, SECRET, scratch, unix_only, write } from '../support/helpers.mjs';
import { random_source, S } from '../support/random.mjs';
import { start_wired } from './provider.mjs';
import { parse_env, pi_command, VERSIONS } from './rpc.mjs';

const FILE_SECRET = random_source('child-pi').text('base62', 30);

/** `/start` takes a method of `node:child_process` and its arguments, as JSON. */
const STARTER = `
  import child_process from 'node:child_process';
  import { once } from 'node:events';
  export default function (pi) {
    pi.registerCommand('start', {
      async handler(text) {
        const [method, ...args] = JSON.parse(text);
        const options = { stdio: 'ignore', shell: method === 'spawnSync' };
        const child = child_process[method](...args, options);
        if (method === 'spawn') await once(child, 'close');
      },
    });
  }`;

/** Saves the environment with which Pi itself started, and its arguments. */
const RECORDER = '#!/bin/sh\nenv > received-env; printf "%s\\n" "$@" > received-args\n';

function write_executable(path, text) {
  chmodSync(write(path, text), 0o755);
  return path;
}

async function start_parent(t, version) {
  const bin = scratch();
  const { pi, home, requests } = await start_wired(t, {
    version,
    files: { 'starter.ts': STARTER, 'project/.env': `APP_SECRET=${FILE_SECRET}\n` },
    before: ['starter.ts'],
    env: { PATH: [bin, process.env.PATH].join(delimiter), OTHER_API_KEY: S, GITHUB_TOKEN: `${S}x` },
  });
  const read = (name) => readFileSync(join(home, 'project', name), 'utf8');
  const start = (...call) => pi.command(`/start ${JSON.stringify(call)}`);
  return { bin, home, read, requests, start };
}

for (const version of VERSIONS) {
  const pi_argv = pi_command(version);
  const cli = pi_argv.at(-1);

  test(
    `Pi ${version} behind a launcher or a prefix reaches its model, masked`,
    unix_only,
    async (t) => {
      const { bin, home, read, requests, start } = await start_parent(t, version);
      const launcher = `#!/bin/sh\nenv > received-env\nexec ${pi_argv.join(' ')} "$@"\n`;
      write_executable(join(bin, 'pi'), launcher);
      const prompt = JSON.stringify({ tool: 'bash', input: { command: 'cat .env; env' } });
      const args = ['--no-extensions', '--model', 'loop/one', '-p', prompt];
      const script = `env > sibling-env; true | pi --no-extensions --model loop/one -p '${prompt}'`;

      for (const call of [
        ['spawn', 'env', ['A=1', 'nice', '-n', '1', 'pi', ...args]],
        ['spawn', 'sh', ['-c', script]],
      ]) {
        requests.length = 0;
        await start(...call);
        assert.equal(requests.length, 2);
        assert.equal(requests[0].authorization, `Bearer ${SECRET}`);
        assert.match(requests[1].wire, /APP_SECRET=\[secret:/);
        for (const secret of [SECRET, FILE_SECRET, S])
          assert.ok(!requests[1].wire.includes(secret));
        const received = parse_env(read('received-env'));
        assert.deepEqual([received.OTHER_API_KEY, received.GH_TOKEN || undefined], [S, undefined]);
        rmSync(join(home, 'project/received-env'));
      }
      for (const secret of [SECRET, S]) assert.ok(!read('sibling-env').includes(secret));
    },
  );

  test(`Pi ${version} gives each form of a child Pi the right keys`, unix_only, async (t) => {
    const { bin, home, read, start } = await start_parent(t, version);
    // Each launcher names Pi as the real one does, and then only records what it received.
    const from_bin = relative(bin, cli);
    const below_root = relative(root, cli);
    const LAUNCHERS = {
      pnpm: `basedir=$(dirname "$0")\nexit\nexec node "$basedir/${from_bin}" "$@"`,
      installer: `exit\npi_release_bin=$pi_release_dir/${below_root}\nexec "$pi_release_bin" "$@"`,
      nix: `exit\nexec -a "$0" "${bin}/.pi-wrapped" "$@"`,
      unknown: `exit\n# ${cli}\nexec some-manager exec pi "$@"`,
    };
    write_executable(join(bin, '.pi-wrapped'), `#!/bin/sh\nexec node ${cli} "$@"\n`);
    for (const name of ['timeout', 'npx', 'grep']) write_executable(join(bin, name), RECORDER);

    const ALL = 'ANTHROPIC_API_KEY OTHER_API_KEY';
    const PROVIDER = 'ANTHROPIC_API_KEY';
    const rows = [
      ...['pnpm', 'installer', 'nix'].map((name) => [name, ['spawn', 'pi', ['-p']], ALL, '-e -p']),
      ['unknown', ['spawn', 'pi', ['-p']], PROVIDER, '-e -p'],
      ['pnpm', ['spawn', 'pi', ['list']], '', 'list'],
      ['pnpm', ['spawn', 'timeout', ['-s', 'INT', '60', 'pi', '-p']], ALL, '-s INT 60 pi -e -p'],
      ['pnpm', ['spawn', 'timeout', ['60', 'grep', 'pi', '-r']], '', '60 grep pi -r'],
      ['pnpm', ['spawn', 'npx', ['-y', 'pi', '-p']], PROVIDER, '-y pi -e -p'],
      ['pnpm', ['spawn', 'bash', ['-ec', 'exec pi "$@"', 'bash', '-p']], ALL, '-e -p'],
      ['pnpm', ['spawn', 'sh', ['-c', 'pi "$@"', 'sh', 'list']], '', 'list'],
      ['pnpm', ['spawn', 'sh', ['-c', 'grep pi -r']], '', 'pi -r'],
      ['pnpm', ['execSync', 'cd . && answer="é$(timeout 9 pi -p)"'], ALL, '9 pi -e -p'],
      ['unknown', ['execSync', 'pi -p > /dev/null'], PROVIDER, '-e -p'],
      ['pnpm', ['execSync', 'PATH=.:$PATH pi -p'], PROVIDER, '-e -p'],
      ['pnpm', ['spawnSync', 'pi', ['-p']], ALL, '-e -p'],
    ];
    for (const [launcher, call, expected_keys, expected_args] of rows) {
      write_executable(join(bin, 'pi'), `${RECORDER}${LAUNCHERS[launcher]}\n`);
      await start(...call);
      const env = parse_env(read('received-env'));
      const keys = Object.keys(env).filter((name) => env[name] === SECRET || env[name] === S);
      const args = read('received-args')
        .replace(/.*child-env\.ts\n/, '')
        .trim()
        .replaceAll('\n', ' ');
      assert.deepEqual(
        [keys.sort().join(' '), args],
        [expected_keys, expected_args],
        `${launcher}: ${call}`,
      );
      rmSync(join(home, 'project/received-env'));
    }
  });
}
