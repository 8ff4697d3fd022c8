// No commit or push by accident, on real Pi with a real remote.

import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import which from 'which';
import { needs, root, write } from '../support/helpers.mjs';
import { S } from '../support/random.mjs';
import { PI, pi_env, pi_home, start_pi, VERSIONS } from './rpc.mjs';
import { placeholder_in, variable_of } from './wire.mjs';

function project(cwd) {
  const home = pi_home({
    '.gitconfig': '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n',
    'project/.gitignore': '.env\n',
    'project/app.yml': 'password: X\n',
  });
  const sh = (script) =>
    execFileSync('sh', ['-ec', script], {
      cwd: home,
      env: pi_env(home),
      encoding: 'utf8',
      stdio: 'pipe',
    });
  sh(`git init --bare remote.git; cd project; git init; git add -A; git commit -m first
      git remote add origin ../remote.git; git config remote.origin.url "$HOME/remote.git"; git push -u origin main
      git worktree add -b side ../worktree; git push -u origin side`);
  write(join(home, cwd, '.env'), `DB_PASSWORD=${S}\n`);
  return { home, sh, is_on_remote: () => sh('git -C remote.git log -p --all').includes(S) };
}

for (const [version, cwd] of VERSIONS.flatMap((version) =>
  ['project', 'worktree'].map((cwd) => [version, cwd]),
)) {
  describe(`Pi ${version}, in a ${cwd}`, needs('git'), () => {
    test('a secret is told of in a file and in a commit, and is pushed only after a yes', async (t) => {
      const { home, is_on_remote } = project(cwd);
      const pi = await start_pi(t, { home, version, cwd, args: ['-e', root] });
      const variable = variable_of(placeholder_in(await pi.bash('cat .env')));
      const told = async (command, pattern) => {
        const result = await pi.bash(command);
        assert.match(result, pattern);
        assert.match(pi.notices().at(-1), pattern);
        return result;
      };
      await told(
        `perl -pi -e "s/X/${variable}/" app.yml`,
        /left DB_PASSWORD in app\.yml, which git would commit/,
      );
      pi.answers.push(/No/);
      const both = ['git commit -am x', 'sleep 1; git push'].map((command) => ({
        tool: 'bash',
        input: { command },
      }));
      await pi.say(JSON.stringify(both));
      assert.match(pi.questions()[0].title, /DB_PASSWORD in app\.yml$/);
      assert.ok(!is_on_remote());
      await pi.bash(
        pi
          .notices()
          .at(-1)
          .match(/`(.*)`/)[1],
      );
      await told('git commit -am "not a git push"', /committed DB_PASSWORD in app\.yml/);
      await pi.bash('echo "password: Y" > app.yml; git commit -am "take it out"');

      pi.answers.push(/No/);
      const refusal = await pi.bash(`cd .. && git -C ${cwd} push 2>&1 | grep stopped`);
      assert.match(pi.questions()[1].title, /push to origin.*\n {2}DB_PASSWORD in app\.yml$/);
      assert.match(refusal, /Tell the user, who must decide\.$/m);
      await pi.bash('git reset @{upstream}');
      const notices = pi.notices().length;
      assert.match(
        await pi.bash('git add -A && git commit -m clean && git push'),
        /-> (main|side)/,
      );
      assert.deepEqual(
        [is_on_remote(), pi.questions().length, pi.notices().length],
        [false, 2, notices],
      );

      pi.answers.push(/No/);
      const result = await pi.bash('cp .env a; git add a; git commit -m a; git push');
      assert.match(result, /would push DB_PASSWORD in a to origin/);
      await pi.bash(`${result.match(/`(git .*)`/)[1]}; git rm -f a`);
      await told(
        'cp .env .env.example; git add -A; git commit -m example',
        /committed DB_PASSWORD in \.env\.example/,
      );
      pi.answers.push(/Yes/);
      await pi.bash('git push origin HEAD');
      assert.ok(is_on_remote());

      // The remote has it now.
      const count = pi.notices().length;
      assert.match(
        await pi.bash('echo "# more" >> .env.example; git commit -am more'),
        /1 insertion\(\+\)\s*$/,
      );
      assert.match(await pi.bash('git push'), /-> (main|side)/);
      assert.deepEqual([pi.questions().length, pi.notices().length], [4, count]);
      assert.ok(!JSON.stringify(pi.events).includes(S));
    });
  });
}

test('with nobody to ask, a push of a secret in a message is refused', needs('git'), () => {
  const { home, sh, is_on_remote } = project('project');
  sh(`cd project; git commit --allow-empty -m "try ${S}"; git checkout -b other origin/main`);
  const message = JSON.stringify({
    tool: 'bash',
    input: { command: 'git checkout main && git push' },
  });
  const args = [
    join(root, PI.latest),
    '-e',
    root,
    '--mode',
    'json',
    '--model',
    'faux/one',
    message,
  ];
  const { stdout } = spawnSync(process.execPath, args, {
    cwd: join(home, 'project'),
    env: pi_env(home),
    encoding: 'utf8',
    input: '',
  });
  assert.match(
    stdout,
    /would push DB_PASSWORD in a commit's message to origin, and there is no user here/,
  );
  assert.ok(!is_on_remote());
});

test('any other command starts no git', needs('git'), async (t) => {
  const { home } = project('project');
  const log = join(home, 'started');
  chmodSync(
    write(join(home, 'bin/git'), `#!/bin/sh\necho >> ${log}\nexec ${which.sync('git')} "$@"\n`),
    0o755,
  );
  const pi = await start_pi(t, {
    home,
    args: ['-e', root],
    env: { PATH: join(home, 'bin') + delimiter + pi_env(home).PATH },
  });
  await pi.bash('true');
  // A command in the same second as the setup's push would read the reflog.
  await sleep(1100);
  const calls = () => (existsSync(log) ? readFileSync(log, 'utf8').length : 0);
  const before = calls();
  await pi.bash('echo "git commit; git push" > /dev/null; cat <<END\ngit push\nEND\n# git push');
  assert.equal(calls(), before);
  await pi.bash('git push');
  assert.ok(calls() > before + 1);
});
