// git keeps working in a process that outlives the session, Pi or the package.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { COMMIT, start_push_session } from '../pi/push-session.mjs';
import { package_copy } from '../pi/rpc.mjs';
import { contents_of, new_repository } from '../support/git.mjs';
import { needs, eventually as wait_until, write } from '../support/helpers.mjs';
import { random_source, S } from '../support/random.mjs';

const FILE_SECRET = random_source('git lifetime').fill('{base62:30}');

const CREATE_PROJECT = `echo .env > project/.gitignore; echo DB_PASSWORD=${FILE_SECRET} > project/.env
  ${new_repository('project')}`;

/** Returns a function that runs a script with the environment of one of the model's commands. */
async function capture_environment({ pi, home }) {
  await pi.bash(`node -p 'JSON.stringify(process.env)' > ~/env.json`);
  const env = JSON.parse(readFileSync(join(home, 'env.json'), 'utf8'));
  return (script) =>
    spawnSync('sh', ['-c', script], { cwd: join(home, 'project'), env, encoding: 'utf8' });
}

describe('a process that outlives', needs('git'), () => {
  test('Pi, as a tmux server does, pushes all but a secret', needs('tmux'), async (t) => {
    const { home, pi, sh } = await start_push_session(t);
    sh(CREATE_PROJECT);
    const tmux = 'tmux -S ~/tmux';
    await pi.bash(`${tmux} new-session -d sleep 300`);
    const server_pid = Number(sh(`${tmux} display -p '#{pid}'`));
    t.after(() => process.kill(server_pid));
    await pi.stop();

    let run_count = 0;
    async function run_in_tmux(command) {
      const log = join(home, `log${run_count++}`);
      write(`${log}.sh`, `cd ~/project; (${command}) > ${log}.part 2>&1; mv ${log}.part ${log}`);
      sh(`${tmux} new-window sh ${log}.sh`);
      await wait_until(() => existsSync(log));
      return readFileSync(log, 'utf8');
    }
    assert.match(await run_in_tmux(`echo a > a; ${COMMIT}; git push`), /main -> main/);

    const refusal = await run_in_tmux(`cp .env notes; ${COMMIT}; git push`);
    assert.match(
      refusal,
      /would push DB_PASSWORD in notes to origin, and the Pi session .* has ended/,
    );
    assert.ok(!(refusal + sh(contents_of('project'))).includes(FILE_SECRET));
    const [, prefix] = refusal.match(/put "(.*)" before the command/);
    assert.match(await run_in_tmux(`${prefix} git push`), /main -> main/);
  });

  test('Pi is not refused a value that the user has dismissed', async (t) => {
    const session = await start_push_session(t);
    session.sh(`${CREATE_PROJECT} cp .env notes; ${COMMIT}; git init --bare ~/second.git`);
    const run_script = await capture_environment(session);
    await session.run_command('git push', /This is not a secret/);
    await session.pi.stop();
    assert.match(run_script('git push ~/second.git main').stderr, /main -> main/);
  });

  for (const [name, replace_session] of [
    ['/reload', (pi) => pi.reload()],
    ['/new', (pi) => pi.send('new_session')],
  ]) {
    test(`${name} is checked by the running Pi`, async (t) => {
      const { home, pi, sh } = await start_push_session(t);
      sh(`${new_repository('project')} git commit --allow-empty -m clean; git branch clean
          echo ${S} > key; ${COMMIT}`);
      const job = `until [ -e ~/start ]; do sleep 0.1; done
        git push origin clean; git push; git push origin main:allowed; touch ~/done`;
      await pi.bash(`(${job}) > ~/log 2>&1 < /dev/null &`);
      await replace_session(pi);
      pi.answers.push(/No/, /Yes/);
      write(join(home, 'start'), '');
      await wait_until(() => existsSync(join(home, 'done')));
      assert.match(sh('cat log'), /clean -> clean.*API_KEY in key .* said no.*main -> allowed/s);
      assert.equal(pi.questions().length, 2);
    });
  }

  test('the package runs git as without it, and so does scheduled maintenance', async (t) => {
    const package_root = package_copy();
    const session = await start_push_session(t, {}, { package_root });
    const { home, pi, sh } = session;
    sh(`${CREATE_PROJECT} cp .env notes; ${COMMIT}`);
    const scheduler = write(
      join(home, 'scheduler'),
      '#!/bin/sh\nif [ "$1" = -l ]; then exit 0; fi\ncat "$@" > ~/crontab\n',
    );
    chmodSync(scheduler, 0o755);
    // With this variable, git treats every scheduler but the mock as unavailable.
    await pi.bash(
      `GIT_TEST_MAINT_SCHEDULER=crontab:${scheduler} git maintenance start --scheduler=crontab`,
    );
    const run_script = await capture_environment(session);

    rmSync(join(package_root, 'js/push'), { recursive: true });
    assert.match(await pi.command('/child-env'), /pushes +checked only if the command shows them/);
    await pi.stop();
    rmSync(package_root, { recursive: true });
    sh('rm -f .pi/agent/child-env.key');

    assert.match(run_script('git push').stderr, /main -> main/);
    const [, job] = sh('cat crontab').match(/^(?:\S+ ){5}(.*child-env\.git.*--schedule=hourly)$/m);
    sh(`PATH=/nonexistent; ${job}`);
    assert.match(sh('git -C project for-each-ref'), /refs\/prefetch\//);
  });
});

test('a deleted or damaged exec directory is created again', needs('git'), async (t) => {
  const { asks, sh } = await start_push_session(t);
  sh(`${new_repository('project')} echo ${S} > key; ${COMMIT}`);
  assert.ok(await asks('git push', /No/));
  for (const path of ['', '/*/git', '/*/git-receive-pack']) {
    sh(`rm -r .pi/agent/child-env.git${path}`);
    assert.ok(await asks('git push', /No/), path);
  }
});

test('a PATH with nothing but git is enough', needs('git'), async (t) => {
  const { asks, pi, sh } = await start_push_session(t);
  sh(`mkdir bin; ln -s "$(command -v git)" bin; ${new_repository('project')}`);
  const clean = 'git clone "file://$PWD" ~/copy && git commit --allow-empty -m a && git push';
  assert.match(await pi.bash(`PATH=~/bin; ${clean}`), /main -> main/);
  sh(`cd project; echo ${S} > key; ${COMMIT}`);
  assert.ok(await asks('PATH=~/bin; git push', /No/));
});
