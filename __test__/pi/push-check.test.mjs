// The check that git runs when it pushes: what it leaves alone, and how it ends.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import {
  contents_of,
  GIT_CONFIG,
  new_repository,
  shell_in,
  start_git_server,
} from '../support/git.mjs';
import { eventually, needs, root, scratch } from '../support/helpers.mjs';
import { S } from '../support/random.mjs';
import { pi_home, start_pi, VERSIONS } from './rpc.mjs';

const LEAK = `echo ${S} > key; git add -A; git commit -m work`;
const is_question = ({ method }) => method === 'select';

/** A shell that gets none of the variables that we add, as in a container. */
const SANDBOX = `
  import { createBashToolDefinition } from '@earendil-works/pi-coding-agent';
  const spawnHook = (it) => ({ ...it, env: { PATH: it.env.PATH, HOME: it.env.HOME } });
  export default (pi) => pi.registerTool(createBashToolDefinition(process.cwd(), { spawnHook }));`;

for (const version of VERSIONS) {
  describe(`Pi ${version}`, needs('git', 'ps'), () => {
    async function start(t, files) {
      const home = pi_home({ '.gitconfig': GIT_CONFIG, ...files });
      const sh = shell_in(home);
      sh(new_repository('project'));
      const TMPDIR = scratch();
      const pi = await start_pi(t, {
        home,
        version,
        args: ['-e', root],
        env: { API_KEY: S, TMPDIR },
      });
      const has_secret = (name = 'project') => sh(contents_of(name)).includes(S);
      const begin = (...commands) =>
        pi.send('prompt', {
          message: JSON.stringify(
            commands.map((command) => ({ tool: 'bash', input: { command } })),
          ),
        });
      return { home, pi, sh, has_secret, begin, TMPDIR };
    }

    for (const ending of ['Pi is killed', 'the turn is aborted', 'the question is dismissed']) {
      test(`if ${ending}, the push fails and nothing is left`, async (t) => {
        const { home, pi, sh, has_secret, begin, TMPDIR } = await start(t);
        sh(`cd project; ${LEAK}`);
        await pi.bash('true');
        // The remote is on this machine and is killed too. A new git then leaves its empty inbox.
        const files = () =>
          [TMPDIR, join(home, '.pi/agent'), join(home, 'project.git/objects')].map((it) =>
            readdirSync(it).filter((name) => !name.startsWith('tmp_objdir-incoming')),
          );
        const before = files();
        await begin('git push');
        const question = await pi.until(is_question, 0);
        const is_running = () => execFileSync('ps', ['-Aww', '-o', 'args=']).includes(`${home}/`);
        assert.ok(is_running());
        if (ending === 'Pi is killed') process.kill(pi.pid, 'SIGKILL');
        else if (ending === 'the turn is aborted') await pi.send('abort');
        else pi.answer(question, /no such option/);
        await eventually(() => !is_running());
        assert.ok(!has_secret());
        assert.deepEqual(files(), before);
      });
    }

    test('two pushes at once each get their own answer', async (t) => {
      const { pi, sh, has_secret, begin } = await start(t);
      sh(
        `(cd project; ${LEAK}); ${new_repository('other')} git remote rename origin second; ${LEAK}`,
      );
      await begin('git push', 'cd ../other; git push');
      for (const count of [1, 2]) {
        await eventually(() => pi.questions().length === count);
        const question = pi.questions().at(-1);
        pi.answer(question, question.title.includes('to second') ? /Yes/ : /No/);
      }
      await pi.until(({ type }) => type === 'agent_settled', 0);
      assert.deepEqual([has_secret('project'), has_secret('other')], [false, true]);
    });

    test("the user's hook gets the same input, and nothing is written to the repository", async (t) => {
      const { pi, sh } = await start(t);
      const state = () => sh('cd project; ls .git/hooks; cat .git/config ~/.gitconfig');
      sh(`cd project; git commit --allow-empty -m a; git config core.hooksPath ~/hooks; mkdir ~/hooks
          printf '#!/bin/sh\\n{ echo "$@"; cat; } >> ~/input\\n' > ~/hooks/pre-push; chmod +x ~/hooks/pre-push
          git push --dry-run; mv ~/input ~/expected`);
      const before = state();
      await pi.bash('git push');
      await pi.bash('git push --no-verify origin HEAD:other');
      assert.equal(sh('cat input'), sh('cat expected'));
      assert.equal(state(), before);
    });

    test('commands that pack objects and are no push ask nothing', async (t) => {
      const { pi, sh } = await start(t);
      sh(`cd project; ${LEAK}`);
      const commands =
        'git gc; git bundle create ~/b --all; git clone "file://$PWD" ~/copy; git stash list; git submodule status';
      assert.match(await pi.bash(`set -e; ${commands}; echo all ran`), /all ran/);
      assert.deepEqual(pi.questions(), []);
    });

    test('a push over HTTP is held, and goes on after a yes', async (t) => {
      const { home, pi, sh, has_secret } = await start(t);
      const url = await start_git_server(t, home);
      sh(`cd project; ${LEAK}; git remote set-url origin ${url}/project.git`);
      for (const [answer, is_sent] of [
        [/No/, false],
        [/Yes/, true],
      ]) {
        pi.answers.push(answer);
        await pi.bash('git push');
        assert.match(pi.questions().at(-1).title, /push to origin.*\n {2}API_KEY in key$/);
        assert.equal(has_secret(), is_sent);
      }
    });

    test('a push that got past the check is told of, with the key to replace', async (t) => {
      const { pi, sh, has_secret } = await start(t, {
        'push.sh': 'env -i HOME="$HOME" PATH="$PATH" git push',
      });
      sh('cd project; git commit --allow-empty -m clean');
      assert.doesNotMatch(await pi.bash('sh ~/push.sh'), /pi-child-env/);
      sh(`cd project; ${LEAK}`);
      const told = /got past the check, and sent API_KEY in key\..* must replace API_KEY/;
      assert.match(await pi.bash('sh ~/push.sh'), told);
      assert.match(pi.notices().at(-1), told);
      assert.ok(has_secret());
    });

    test("in another extension's sandbox, a push that the command shows is judged first", async (t) => {
      const { home, pi, sh, has_secret } = await start(t, {
        '.pi/agent/extensions/sandbox.ts': SANDBOX,
      });
      assert.match(
        await pi.bash('touch ran; git commit --allow-empty -m a; git push'),
        /a call of its own/,
      );
      assert.ok(!existsSync(join(home, 'project/ran')));
      await pi.bash('git commit --allow-empty -m a');
      assert.match(await pi.bash('git push'), /main -> main/);
      sh(`cd project; ${LEAK}`);
      pi.answers.push(/No/);
      assert.match(
        await pi.bash('git push'),
        /would push API_KEY in key to origin, and the user said no/,
      );
      assert.ok(!has_secret());

      sh('cd project; git push; rm -rf ../project.git; git init --bare ../project.git');
      assert.match(await pi.bash('git push -o ci.skip origin'), /the remote is empty/);
      await pi.bash('git fetch --prune');
      pi.answers.push(/No/);
      assert.match(await pi.bash('git push -o ci.skip'), /would push API_KEY in key to origin/);
      assert.ok(!has_secret());
      assert.match(
        await pi.command('/child-env'),
        /pushes +checked; in a sandbox, if the command shows them/,
      );
    });
  });
}
