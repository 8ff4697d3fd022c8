// A push is excused only on evidence, and a clean or a test's push is asked nothing.

import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { chmodSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import which from 'which';
import { COMMIT, start_push_session } from '../pi/push-session.mjs';
import { cli } from '../support/cli.mjs';
import {
  contents_of,
  new_repository,
  start_git_server,
  supports_reftable,
} from '../support/git.mjs';
import { needs, scratch, write } from '../support/helpers.mjs';
import { random_source, S } from '../support/random.mjs';

const { fill } = random_source('push evidence');
const [T, FIXTURE] = [fill('{base62:30}'), fill('{base62:30}')];

/** Creates `NAME`, whose remote has `S` in its second commit. */
const create_leaked_repository = (name) =>
  `${new_repository(name)} echo ${S} > key; ${COMMIT}; git push;`;

/** Adds a commit on top of `parent` to the main branch of `NAME.git`. */
const commit_on_remote = (name, parent) =>
  `(cd ~/${name}.git; git update-ref refs/heads/main "$(git commit-tree -p ${parent} -m colleague '${parent}^{tree}')");`;

describe('the push check', needs('git'), () => {
  test('asks about a secret that the remote no longer has', async (t) => {
    const { asks, sh } = await start_push_session(t);
    const purge = (name) =>
      `${commit_on_remote(name, 'main~')} git -C ~/${name}.git gc --prune=now`;
    for (const [name, change, command] of [
      ['pulled', purge('pulled'), 'git pull --no-rebase --no-edit && git push'],
      ['stale', purge('stale'), 'git push origin HEAD:topic'],
      ['empty', 'rm -rf ~/empty.git; git init --bare ~/empty.git', 'git push'],
      [
        'moved',
        `cd; (${new_repository('other')})`,
        'git remote set-url origin ~/other.git; git push -f',
      ],
    ]) {
      sh(`${create_leaked_repository(name)} git fetch; ${change}`);
      assert.ok(await asks(`cd ~/${name}; ${command}`, /No/), name);
      assert.ok(!sh(contents_of(name === 'moved' ? 'other' : name)).includes(S), name);
    }
  });

  test("does not report the user's push from earlier in the same second", async (t) => {
    const { run_command, sh } = await start_push_session(t);
    sh(`${new_repository('project')} echo ${S} > key; ${COMMIT}`);
    await run_command('git fetch');
    await sleep(1000 - (Date.now() % 1000));
    sh(`cd project; git push; ${commit_on_remote('project', 'main~')}`);
    assert.doesNotMatch((await run_command('git fetch')).output, /pi-child-env/);
  });

  test('asks nothing after the remote has advanced, and leaves the repository unchanged', async (t) => {
    const { asks, home, sh } = await start_push_session(t);
    const url = await start_git_server(t, home);
    const format = supports_reftable() ? '--ref-format=reftable' : '';
    sh(`${create_leaked_repository('project')} git clone ${format} ~/project.git ~/clone`);
    // A fetch would create refs for this bundle.
    sh(`${commit_on_remote('project', 'main')} git -C project.git bundle create ~/bundle main
        git -C clone config fetch.bundleURI ~/bundle`);
    const list_state = () =>
      sh(
        'cd clone; git rev-parse origin/main --glob=refs/bundles; ls .git .git/objects .git/objects/pack',
      );
    const expected = list_state();
    for (const [branch, remote_url] of Object.entries({
      local: '~/project.git',
      http: `${url}/project.git`,
    })) {
      // The remote must advertise no commit that the clone has.
      sh(`git -C project.git update-ref -d refs/heads/local; ${commit_on_remote('project', 'main')}
          git -C clone remote set-url origin ${remote_url}`);
      assert.ok(!(await asks(`cd ~/clone; git push origin HEAD:${branch}`)), branch);
      sh(`git -C project.git rev-parse --verify ${branch}`);
    }
    assert.equal(list_state(), expected);
  });

  test('asks nothing in a bare repository under safe.bareRepository=explicit', async (t) => {
    const { asks, sh } = await start_push_session(t);
    sh(`${new_repository('project')} git init --bare ~/second.git
        echo ${S} > key; ${COMMIT}; git push origin HEAD:leak
        git config --global safe.bareRepository explicit`);
    const push = 'git --git-dir ~/project.git push ~/second.git';
    assert.ok(!(await asks(`${push} main`)));
    sh('git --git-dir second.git rev-parse --verify main');
    assert.ok(await asks(`${push} leak`, /No/));
  });

  test('reads the objects that a partial clone lacks', async (t) => {
    const { asks, run_command, sh } = await start_push_session(t);
    sh(`${create_leaked_repository('source')} git rm key; ${COMMIT}; git push; cd; rm -r project
        git -C source.git config uploadpack.allowFilter true; git init --bare second.git
        git clone --filter=blob:none "file://$PWD/source.git" project; mv source.git moved.git`);
    const { titles } = await run_command('cd ~/project; git push ~/second.git main');
    assert.match(titles[0], /could not be checked .* is missing from this repository/);
    sh('mv moved.git source.git');
    assert.ok(await asks('cd ~/project; git push ~/second.git main', /No/));
    assert.ok(!sh(contents_of('second')).includes(S));
  });

  test('scans the repository that pushes, whatever CDPATH is', async (t) => {
    const { asks, home, sh } = await start_push_session(t);
    const url = await start_git_server(t, home);
    sh(`git init; ${new_repository('project')} echo ${S} > key; ${COMMIT}`);
    assert.ok(await asks(`CDPATH=$HOME git push ${url}/project.git main`, /No/));
  });

  test("names the true destination, and no other remote's history excuses a secret", async (t) => {
    const { run_command, sh } = await start_push_session(t);
    sh(`(${new_repository('public')}); ${create_leaked_repository('project')}
        git remote rename origin internal; git remote add public ~/public.git; git fetch --all
        git branch internal; git config push.default current
        git -C ~/public.git config receive.advertisePushOptions true`);
    const pushurl =
      'GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=remote.internal.pushurl GIT_CONFIG_VALUE_0=~/public.git';
    for (const [command, name] of [
      ['git push public internal', 'public'],
      ['git push -f --repo=public', 'public'],
      [`${pushurl} git push -f internal`, 'internal'],
      ['git -c url."$HOME/public".pushInsteadOf="$HOME/project" push -f', 'internal'],
      ['git -c remote.pushDefault=public push -f', 'public'],
      ['git push -f ~/public.git', 'public'],
      ['git -c branch.main.pushRemote=public push -f -o ci.skip', '(public|a remote)'],
      ['git push -fo internal public', '(public|a remote)'],
      ['git push -f --push-opt internal public', 'a remote'],
    ]) {
      const { titles } = await run_command(command);
      assert.match(String(titles), RegExp(`push to ${name}\\. .*\\n {2}API_KEY in key`), command);
    }
    assert.ok(!sh(contents_of('public')).includes(S));
  });

  test('learns from every deleted file of secrets', async (t) => {
    const { run_command, sh } = await start_push_session(t);
    sh(`${new_repository('project')} echo DB_PASSWORD=${T} > .env.production; ${COMMIT}
        git rm .env.production
        for n in $(seq 101); do echo "count = $n" > prod.tfvars; ${COMMIT}; done`);
    assert.match(
      String((await run_command('git push')).titles),
      /DB_PASSWORD in \.env\.production/,
    );
  });

  test('learns from a file of secrets that was renamed', async (t) => {
    const { run_command, sh } = await start_push_session(t);
    sh(
      `${new_repository('project')} echo DB_PASSWORD=${T} > .env; ${COMMIT}; git mv .env old; ${COMMIT}`,
    );
    assert.match(String((await run_command('git push')).titles), /DB_PASSWORD in old/);
  });

  test('asks about a file or a directory that is renamed to a secret', async (t) => {
    const { asks, sh } = await start_push_session(t);
    sh(`mkdir project/lib; echo a > project/lib/a; ${new_repository('project')}`);
    for (const rename of [`lib/a lib/${S}`, `lib ${S}`]) {
      sh(`cd project; git reset --hard origin/main; git mv ${rename}; ${COMMIT}`);
      assert.ok(await asks('git push', /No/), rename);
    }
  });

  test('asks nothing about a large binary named talk.key, but doubts a large .env', async (t) => {
    const { asks, home, run_command, sh } = await start_push_session(t);
    sh(new_repository('project'));
    const cwd = join(home, 'project');
    write(join(cwd, 'talk.key'), Buffer.concat([Buffer.alloc(8), randomBytes(2 ** 21)]));
    sh('git -C project add -A');
    assert.equal(cli(['check', '--staged'], {}, { cwd }).status, 0);
    assert.ok(!(await asks(`${COMMIT}; git push`)));

    write(join(cwd, '.env'), '# padding\n'.repeat(2 ** 17));
    sh(`cd project; ${COMMIT}; git rm .env; ${COMMIT}`);
    assert.match(String((await run_command('git push')).titles), /\.env: .* limit of 1 MiB/);
  });

  for (const program of ['xz', 'bzip2', 'zstd']) {
    test(`searches every stream of a tar that ${program} compressed`, needs(program), async (t) => {
      const { asks, sh } = await start_push_session(t);
      const compress = (text) => `yes ${text} | head > ~/a; tar -C ~ -cf - a | ${program}`;
      sh(`${new_repository('project')} ${compress('harmless')} > archive; ${COMMIT}`);
      assert.ok(!(await asks('git push')));
      sh(`cd project; ${compress(S)} >> archive; ${COMMIT}`);
      assert.ok(await asks('git push', /No/));
      assert.match(
        cli(['check', 'archive'], { API_KEY: S }, { cwd: sh('cd project; pwd').trim() }).stdout,
        /archive!a:10/,
      );
    });
  }

  test("asks about a test's scratch push only for the user's own secrets", async (t) => {
    const script = `set -e; mkdir -p "$1"; cd "$(mktemp -d "$1/XXXXXX")"; ${new_repository('scratch')}
      cp ~/project/test/fixtures/.env copied.env; echo DB_PASSWORD=${fill('{base62:30}')} > .env
      echo ${fill('ghp_{base62:36}')} > token; printf '7z\\274\\257' > a.7z; cat "$2" > extra
      ${COMMIT}; git push "\${3:-origin}" main`;
    const files = {
      'test.sh': script,
      'project/.gitignore': '/.env\ntmp\n',
      'project/.env': `DB_PASSWORD=${T}\n`,
      'project/test/fixtures/.env': `API_TOKEN=${FIXTURE}\n`,
    };
    const { home, run_command, sh } = await start_push_session(t, {}, { files });
    sh(`${new_repository('project')} echo ${S} > ~/own; git init --bare ~/served.git`);
    for (const directory of ['~/tmp', '~/project/tmp', '~/project/tmp']) {
      const { output, titles } = await run_command(`sh ~/test.sh ${directory} /dev/null`);
      assert.deepEqual(titles, []);
      assert.match(output, /\w+\.\.\w+ +main -> main/);
    }
    const url = await start_git_server(t, home);
    for (const [args, expected] of [
      ['~/own', /hold:\n {2}API_KEY in extra$/],
      ['~/project/.env', /hold:\n {2}DB_PASSWORD in extra$/],
      [`/dev/null ${url}/served.git`, /in token/],
    ])
      assert.match(String((await run_command(`sh ~/test.sh ~/tmp ${args}`)).titles), expected);
  });

  test("gives the model its reason although git's output is truncated", async (t) => {
    const { pi, run_command, sh } = await start_push_session(t);
    sh(`${new_repository('project')} echo ${S} > key; ${COMMIT}
        seq 2500 | sed 's|.*|create refs/tags/t& HEAD|' | git update-ref --stdin`);
    await run_command('git push --tags');
    assert.match(pi.note(), /A push was stopped: it would push API_KEY in key to origin/);
  });
});

describe('Git LFS', needs('git', 'git-lfs'), () => {
  const CREATE_PROJECT = `${new_repository('project')} git lfs install; git lfs track '*.bin'
    echo clean > clean.bin; ${COMMIT}; git checkout --detach; echo ${S} > key.bin; ${COMMIT}
    git tag v1; git checkout main`;

  test('is checked for what it uploads, however it is started', async (t) => {
    const { asks, sh } = await start_push_session(t);
    sh(`${CREATE_PROJECT}; echo 'git-lfs push origin v1' > ~/upload.sh`);
    const oid = sh('git -C project show v1:key.bin').match(/sha256:(\w+)/)[1];
    for (const command of [
      'git lfs push origin v1',
      'git lfs push --all origin',
      'git-lfs push origin v1',
      'sh ~/upload.sh',
      `${which.sync('git-lfs')} push origin v1`,
      `git lfs push --object-id origin ${oid}`,
      'git push origin v1',
    ]) {
      assert.ok(await asks(`${command} || touch ~/failed`, /No/), command);
      assert.ok(!sh(`rm failed; ${contents_of('project')}`).includes(S), command);
    }
    sh(
      `cd project; git checkout -b unpushed v1; git checkout -b text main; echo ${S} > a; ${COMMIT}`,
    );
    for (const args of [
      'push origin main',
      'push origin text',
      'push --dry-run origin v1',
      'ls-files --all',
    ])
      assert.ok(!(await asks(`git lfs ${args}`)), args);
    assert.match(sh(contents_of('project')), /^clean$/m);
    assert.ok(await asks('git lfs push --all origin'));
    assert.ok(sh(contents_of('project')).includes(S));
  });

  test('works behind a shim that dispatches on its own path, as that of mise does', async (t) => {
    const shim = join(scratch(), 'git-lfs');
    const script = `#!/bin/sh\n[ "$0" = ${shim} ] || exit 1\nexec ${which.sync('git-lfs')} "$@"\n`;
    chmodSync(write(shim, script), 0o755);
    const PATH = join(shim, '..') + delimiter + process.env.PATH;
    const { asks, pi, sh } = await start_push_session(t, { PATH });
    sh(CREATE_PROJECT);
    assert.match(
      await pi.bash(`echo b > b.bin; git add b.bin && git commit -m b && git push`),
      /main -> main/,
    );
    assert.ok(await asks('git push origin v1', /No/));
    assert.ok(!sh(contents_of('project')).includes(S));
  });
});
