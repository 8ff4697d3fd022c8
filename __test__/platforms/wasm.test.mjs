// What WebAssembly cannot do, it says. `wasm.mjs` runs this where there is no binary.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { protect_process_env } from 'pi-child-env-native';
import { pi_home, start_pi } from '../pi/rpc.mjs';
import { cli } from '../support/cli.mjs';
import { GIT_CONFIG, new_repository, shell_in } from '../support/git.mjs';
import { root, scratch } from '../support/helpers.mjs';
import { S } from '../support/random.mjs';

const SAYS_SO = /needs this package's binary/;

test('check is never clean, and the process is not protected', () => {
  const { status, stderr } = cli(['check', '.'], {}, { cwd: scratch({ a: 'a' }) });
  assert.equal(status, 2);
  assert.match(stderr, SAYS_SO);
  assert.equal(protect_process_env(), false);
});

test('run and mask give the output and the status', () => {
  const command = ['--', 'sh', '-c', 'echo "key $API_KEY"; exit 3'];
  for (const [name, expected] of [
    ['run', 'key \n'],
    ['mask', 'key [secret:API_KEY]\n'],
  ]) {
    const { status, stdout } = cli([name, ...command], { API_KEY: S }, { cwd: scratch() });
    assert.deepEqual([status, stdout], [3, expected]);
  }
});

test('in Pi a push is asked about, and a grant is saved', async (t) => {
  const home = pi_home({ '.gitconfig': GIT_CONFIG });
  shell_in(home)(`${new_repository('project')} git commit --allow-empty -m more`);
  const pi = await start_pi(t, { home, args: ['-e', root], env: { API_KEY: S } });
  pi.answers.push(/Yes/);
  assert.match(await pi.bash('git push'), /main -> main/);
  assert.match(pi.questions()[0].title, SAYS_SO);
  pi.answers.push(true);
  await pi.command('/child-env allow API_KEY --always');
  assert.match(readFileSync(`${home}/.pi/agent/child-env.json`, 'utf8'), /API_KEY/);
});
