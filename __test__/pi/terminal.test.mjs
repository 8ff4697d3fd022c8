// What a user sees in Pi's own terminal interface, at 80 by 24.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { COMMON_KEY_NAMES } from '../support/common-keys.mjs';
import { needs, root } from '../support/helpers.mjs';
import { random_source, S } from '../support/random.mjs';
import { PI, pi_env, pi_home, VERSIONS } from './rpc.mjs';
import { assert_hidden, file_in } from './wire.mjs';

function start_in_terminal(t, version, files, extra_env) {
  const home = pi_home(files);
  const env = { ...pi_env(home), LANG: 'C.UTF-8', GH_TOKEN: S, ...extra_env };
  const tmux = (...args) =>
    execFileSync('tmux', ['-S', join(home, 'tmux'), ...args], { env, encoding: 'utf8' });
  const pi = [process.execPath, join(root, PI[version]), '--model', 'faux/one', '-e', root];
  tmux('new-session', '-d', '-x', '80', '-y', '24', '-c', join(home, 'project'), ...pi);
  t.after(() => tmux('kill-server'));

  async function see(pattern) {
    const screen = () => tmux('capture-pane', '-p');
    for (let tries = 0; tries < 600 && !pattern.test(screen()); tries++) await sleep(100);
    assert.match(screen(), pattern);
  }
  const press = (...keys) => tmux('send-keys', ...keys);
  async function enter(text) {
    press('-l', text);
    await see(RegExp(`${text.slice(-1)} *\\n─`));
    press('Enter');
  }
  const paste = (text) => tmux('set-buffer', '--', text, ';', 'paste-buffer', '-p');
  return { enter, home, paste, press, see, tmux };
}

for (const version of VERSIONS) {
  test(`Pi ${version}: the footer and the question fit`, needs('tmux'), async (t) => {
    const { enter, press, see } = start_in_terminal(t, version);
    await see(/env: 2 secrets.* withheld/s);

    const ask_for = (command) =>
      enter(JSON.stringify({ tool: 'bash', input: { command, request_env: ['GH_TOKEN'] } }));
    const answers = /GH_TOKEN \(a secret\)\??\s+→ No\n.*once\n.*session\n.*project\n/;

    await ask_for('echo "got $GH_TOKEN"');
    await see(/wants to run.*\n +echo "got \$GH_TOKEN"\n/);
    await see(answers);
    press('Down', 'Enter');
    await see(/got \[secret:GH_TOKEN#\w+\]/);

    await ask_for(`echo ${'long '.repeat(400)}end`);
    await see(/end\n.*Run the command above \(2008 characters\)/s);
    await see(answers);
  });

  test(`Pi ${version}: the project dialog fits, and Enter is a no`, needs('tmux'), async (t) => {
    const env = Object.fromEntries(COMMON_KEY_NAMES.map((name) => [name, S]));
    const files = {
      'project/.env.example': COMMON_KEY_NAMES.join('=\n'),
      'project/run.sh': 'echo "got [$OPENAI_API_KEY]"',
    };
    const { enter, press, see } = start_in_terminal(t, version, files, env);
    await see(/env: \d+ secrets/);
    await enter(JSON.stringify({ tool: 'bash', input: { command: 'sh run.sh' } }));
    await see(/VERCEL_TOKEN, in .*Pass the 38 secrets above.*→ No\n.*Choose some\n/s);
    press('Enter');
    await see(/got \[\]/);
  });

  test(
    `Pi ${version}: a value is typed and pasted unseen, and a vault gets no terminal`,
    needs('tmux'),
    async (t) => {
      const [typed, pasted] = [1, 2].map((seed) => random_source(seed).text('base62', 16));
      const command = ['sh', '-c', 'echo DRAWN > /dev/tty || echo no terminal; echo DRAWN >&2'];
      const policy = { secrets: { FETCHED: { command } }, allow: ['FETCHED'] };
      const { enter, home, paste, press, see, tmux } = start_in_terminal(t, version, {
        '.pi/agent/child-env.json': policy,
      });
      await see(/env: \d secrets/);
      // Every byte that Pi sends to the terminal.
      tmux('pipe-pane', `cat > ${home}/drawn`);

      await enter('/child-env set A_TOKEN');
      await see(/The value of A_TOKEN.*\(0 characters\)/s);
      press('-l', typed);
      await see(/\(16 characters\)/);
      press('Escape');
      await see(/Nothing was changed/);

      const input = {
        command: 'printf %s "$A_TOKEN|$FETCHED" > got; echo ran',
        request_env: ['A_TOKEN'],
      };
      await enter(JSON.stringify({ tool: 'bash', input }));
      await see(/A_TOKEN, which is not set/);
      press('-l', `${typed}xx`);
      press('BSpace', 'BSpace', 'Left');
      paste(`${pasted} a\nb`);
      await see(/\(36 characters\)/);
      press('Enter');
      await see(/\n ran\n/);
      assert.equal(file_in(home, 'got'), `${typed}${pasted} a\nb|no terminal`);

      press('Up', 'Up', 'Up', 'Up');
      await see(/─\n\/child-env set A_TOKEN *\n─/);
      const drawn = readFileSync(join(home, 'drawn'), 'utf8');
      assert.match(drawn, /36 characters/);
      assert_hidden(drawn, [typed, pasted, 'DRAWN']);
    },
  );
}
