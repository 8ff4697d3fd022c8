// The push guard asks exactly when a real remote would gain a secret.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { contents_of, new_repository } from '../support/git.mjs';
import { needs, root, write } from '../support/helpers.mjs';
import { private_key, random_source, S } from '../support/random.mjs';
import { COMMIT, PUSH_COMMANDS, start_push_session as start } from './push-session.mjs';
import { start_pi } from './rpc.mjs';
import { placeholder_in, variable_of } from './wire.mjs';

const { fill } = random_source('pushes');

describe('the user is asked', needs('git'), () => {
  test('however the push is written', async (t) => {
    const { asks, sh } = await start(t);
    sh(`${new_repository('project')} echo ${S} > a; ${COMMIT}`);
    for (const command of [
      'out="$(git push 2>&1)"',
      "/bin/bash -c 'git push'",
      "bash <<'EOF'\ngit push\nEOF",
      'env -u X git push',
      'cd "$(cat where)"; git push',
      'env -i HOME="$HOME" PATH="$PATH" git push',
      'git remote add other ~/project.git; git push other HEAD:other',
      'git push --receive-pack "echo >> ~/runs; git-receive-pack"',
      ...PUSH_COMMANDS.map((create_command) => create_command('origin main')),
    ])
      assert.ok(await asks(command, /No/), command);
    assert.ok(!sh(contents_of('project')).includes(S));
    assert.equal(sh('cat runs'), '\n');
  });

  test('for what the same command commits, by whatever name', async (t) => {
    const { pi, sh } = await start(t, { API_KEY: '' });
    sh(`echo .env > project/.gitignore; echo DB_PASSWORD=${S} > project/.env; ${new_repository('project')}
        echo '{"scripts": {"release": "cp .env dist && git add -A && git commit -m a && git push"}}' > package.json`);
    for (const [command, file] of [
      ['npm run release', 'dist'],
      ['echo x > .gitignore && git add -A && git commit -m a && git push', '.env'],
    ]) {
      pi.answers.push(/No/);
      assert.match(await pi.bash(command), /stopped this push: .* the user said no/);
      assert.match(
        pi.questions().at(-1).title,
        RegExp(`push to origin.*\\n.*DB_PASSWORD in ${file}`),
      );
    }
    assert.ok(!sh(contents_of('project')).includes(S));
  });

  test('for a second address of a remote whose first has the secret', async (t) => {
    const { asks, sh } = await start(t);
    sh(`git init --bare public.git; echo ${S} > project/old; ${new_repository('project')}
        git remote set-url --add --push origin ~/project.git; git remote set-url --add --push origin ~/public.git`);
    assert.ok(await asks('git push', /No/));
    assert.ok(!sh(contents_of('public')).includes(S));
  });

  test('for a clone whose remote is given a new address', async (t) => {
    const { asks, sh } = await start(t);
    sh(
      `git init --bare public.git; echo ${S} > project/old; (${new_repository('project')}); git clone ~/project.git clone`,
    );
    assert.ok(
      await asks('cd ../clone; git fetch; git remote set-url origin ~/public.git; git push', /No/),
    );
    assert.ok(!sh(contents_of('public')).includes(S));
  });

  test('for a subtree, and for a push from inside each submodule', async (t) => {
    const { asks, sh } = await start(t);
    sh(`(${new_repository('part')}); ${new_repository('project')} git submodule add ~/part.git part
        mkdir lib; echo ${S} > lib/a; ${COMMIT}; cd part; echo ${S} > a; ${COMMIT}`);
    assert.ok(await asks('git submodule foreach git push', /No/));
    if (sh('git subtree -h 2>&1 || true').includes('--prefix'))
      assert.ok(await asks('git subtree push --prefix lib ~/part.git lib', /No/));
    assert.ok(!sh(contents_of('part')).includes(S));
  });

  test('for each classification that the table names, after a restart too', async (t) => {
    const { home, pi, sh } = await start(t);
    const pasted = fill('sk-ant-api03-{base64url:93}AA');
    const files = {
      'deploy.pem': private_key(),
      '.npmrc': fill('//registry.example.com/:_authToken={base62:32}\n'),
      'terraform.tfvars': fill('db_password = "{base62:20}"\n'),
      'account.json': JSON.stringify({ type: 'service_account', private_key: private_key() }),
      'pay.js': fill('stripe("sk_live_{base62:24}")\n'),
      'pasted.txt': pasted,
    };
    await pi.say(`use ${pasted}`);
    await pi.stop();
    const again = await start_pi(t, { home, args: ['-e', root, '--continue'] });
    sh(new_repository('project'));
    for (const [name, text] of Object.entries(files)) {
      write(join(home, 'project', name), text);
      assert.match(await again.bash(COMMIT), /the command committed .* Do not push it/, name);
      again.answers.push(/No/);
      assert.match(
        await again.bash('git push'),
        RegExp(`would push \\S+ in ${name}.* the user said no`),
      );
      sh('cd project; git reset --hard origin/main');
    }
  });

  test('for a submodule that is pushed along', async (t) => {
    const { asks, sh } = await start(t);
    sh(`(${new_repository('part')}); ${new_repository('project')} git submodule add ~/part.git part
        cd part; echo ${S} > a; ${COMMIT}; cd ..; ${COMMIT}; git config submodule.recurse true`);
    assert.ok(await asks('git push'));
    assert.ok(sh(contents_of('part')).includes(S));
  });

  test('for a file in LFS', needs('git-lfs'), async (t) => {
    const { asks, pi, sh } = await start(t);
    sh(
      `${new_repository('project')} git lfs install; git lfs track '*.bin'; echo ${S} > a.bin; ${COMMIT}`,
    );
    for (const command of ['git push', 'git lfs push origin main'])
      assert.ok(await asks(command, /No/));
    assert.ok(!sh(contents_of('project')).includes(S));
    assert.ok(await asks('git push'));
    assert.ok(sh(contents_of('project')).includes(S));
    assert.equal(pi.questions().length, 3);
  });

  test('for text after an LFS pointer', needs('git-lfs'), async (t) => {
    const { asks, sh } = await start(t);
    sh(`${new_repository('project')} git lfs install; git lfs track '*.bin'; echo a > a.bin; ${COMMIT}
        (git show HEAD:a.bin; echo ${S}) > notes; ${COMMIT}`);
    assert.ok(await asks('git push', /No/));
  });

  test('and may say that a value is no secret', async (t) => {
    const { asks, pi, sh } = await start(t);
    sh(`${new_repository('project')} echo ${S} > a; ${COMMIT}`);
    assert.ok(await asks('git push', /This is not a secret/));
    assert.ok(sh(contents_of('project')).includes(S));
    assert.match(await pi.bash('cat a'), RegExp(S));
  });
});

test('a harmless push just runs', needs('git'), async (t) => {
  const settings = {
    GIT_CONFIG_COUNT: '1',
    GIT_CONFIG_KEY_0: 'safe.directory',
    GIT_CONFIG_VALUE_0: '*',
  };
  const { asks, sh } = await start(t, settings);
  sh(`echo ${S} > project/old; ${new_repository('project')}
      git -C ~/project.git config uploadpack.allowFilter true
      git clone --filter=blob:none "file://$PWD.git" ~/blobless
      echo 'echo ${S} > bad; ${COMMIT}' > ~/bad.sh`);
  for (const [command, branch] of [
    [
      `sh ~/bad.sh; ls .env; git reset --hard HEAD~ && git commit --allow-empty -m c && git push`,
      'main',
    ],
    ['git rm old && git commit -m removed && git push', 'main'],
    [
      'git worktree add -b side ../w && cd ../w && git commit --allow-empty -m a && git push origin side',
      'side',
    ],
    ['cd ../blobless && git commit --allow-empty -m b && git push origin HEAD:new', 'new'],
  ]) {
    assert.ok(!(await asks(command)), command);
    assert.doesNotMatch(sh(`git -C project.git log -1 --format=%s ${branch}`), /first/);
  }
});

test(
  'advice changes nothing but the fault, and where it could there is no command',
  needs('git'),
  async (t) => {
    const { pi, sh } = await start(t);
    const state = (name) =>
      sh(`cd ${name}; git for-each-ref; git stash list; git status -s; cat *.txt`);
    const advised = (result) => {
      assert.match(result, /the command committed API_KEY/);
      return result.match(/`(git .*)`/)?.[1];
    };
    const other_work = `for n in 1 2 3; do echo $n > $n.txt; ${COMMIT}; done; git branch side; git tag v1
    echo stashed >> 1.txt; git stash; echo unsaved >> 2.txt; echo new > new.txt`;
    sh(`${new_repository('project')} ${other_work}; echo ${S} > key; git add key`);
    const before = state('project');
    const undo = advised(await pi.bash('git commit -m key'));
    sh(undo);
    assert.equal(state('project'), before);

    // Run late, it would drop a good commit. git refuses it.
    const late = advised(await pi.bash('git commit -m key'));
    sh('cd project; git commit -am good');
    const later = state('project');
    assert.throws(() => sh(late));
    assert.equal(state('project'), later);

    sh(`git init new; cd new; echo a > a.txt; echo ${S} > key; git add -A`);
    const unborn = state('new');
    sh(advised(await pi.bash('cd ../new; git commit -m first')));
    assert.equal(state('new'), unborn);

    sh(`${new_repository('squashed')} ${other_work}; ${COMMIT}; echo ${S} > key; git add key`);
    const squash =
      'git commit --fixup HEAD~3 && GIT_EDITOR=true git rebase -i --autosquash origin/main';
    const result = await pi.bash(`cd ../squashed; ${squash}`);
    assert.equal(advised(result), undefined);
    assert.match(result, /Tell the user, who must decide/);
  },
);

test(
  'a commit that git cannot sign through the agent gets a hint',
  needs('git', 'ssh-keygen'),
  async (t) => {
    const { pi, sh } = await start(t, { SSH_AUTH_SOCK: '/nowhere/agent' });
    sh(`ssh-keygen -q -t ed25519 -N '' -f key; rm key; ${new_repository('project')}
      git config gpg.format ssh; git config user.signingKey "key::$(cat ~/key.pub)"`);
    await pi.bash('git commit -S --allow-empty -m signed');
    assert.match(pi.note(), /preset "ssh"/);
  },
);

test('one private key is one entry, and a question about a value can dismiss that', async (t) => {
  const { home, pi } = await start(t);
  write(join(home, 'project/deploy.pem'), private_key());
  await pi.bash('cat deploy.pem');
  assert.equal((await pi.command('/child-env masked')).match(/deploy\.pem/g).length, 1);

  const variable = variable_of(placeholder_in(await pi.bash(`echo ${S}`)));
  pi.answers.push(/This is not a secret/);
  assert.equal(await pi.bash(`echo "${variable}"`), `${S}\n`);
});
