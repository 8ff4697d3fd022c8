// In random histories, the user is asked exactly when a real remote would gain a secret.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { COMMIT, PUSH_COMMANDS, start_push_session } from '../pi/push-session.mjs';
import { supports_reftable } from '../support/git.mjs';
import { needs, seeded, write } from '../support/helpers.mjs';
import { S } from '../support/random.mjs';

const CHANGES = [
  (n) => `echo ${n} > f${n}; ${COMMIT}`,
  (n) => `echo ${S} > f${n}; ${COMMIT}`,
  (n) => `echo ${S} > f${n}; ${COMMIT}; git rm f${n}; ${COMMIT}`,
  (n) => `echo ${S} > f${n}; ${COMMIT}; echo ${n} > f${n}; git commit -a --amend -m mended`,
  () => `git commit --allow-empty -m "try ${S}"`,
  (n) => `git checkout -b b${n}`,
  (n) => `git checkout -b b${n} origin/main --no-track`,
  () => 'git checkout main',
  (n) => `git tag -a t${n} -m release`,
  (n) => `git tag -a t${n} -m ${S}`,
  (n) => `git worktree add -b w${n} "$PWD.${n}"; cd "$PWD.${n}"; echo ${S} > w${n}; ${COMMIT}`,
  () => 'git rebase --force-rebase origin/main',
  () => 'git reset --hard origin/main',
  ...['matching', 'current', 'upstream'].map((mode) => () => `git config push.default ${mode}`),
  () => 'git config push.followTags true',
  () => "git config remote.origin.push 'refs/heads/*:refs/heads/*'",
];
const PUSHES = [
  '--repo=REMOTE',
  'REMOTE main',
  '-u REMOTE HEAD',
  'REMOTE HEAD:other',
  '--all REMOTE',
  '--tags --repo REMOTE',
  '--follow-tags REMOTE HEAD',
  'REMOTE :',
];

const CLONE_OPTIONS = {
  full: '',
  partial: '--filter=blob:none',
  ...(supports_reftable() && { reftable: '--ref-format=reftable' }),
};

/** What a colleague does in the remote's directory before a push. */
const REMOTE_EVENTS = {
  none: () => '',
  advance: (n) => `git rev-parse --verify main || exit 0
    git update-ref refs/heads/main "$(git commit-tree -p main -m ${n} 'main^{tree}')"`,
  force_push: (n) => `first=$(git rev-list --max-parents=0 main) || exit 0
    git for-each-ref --format='delete %(refname)' | git update-ref --stdin
    git update-ref refs/heads/main "$(git commit-tree -p $first -m ${n} "$first^{tree}")"`,
  recreate: () => 'rm -r ./*; git init --bare',
};

const SYNCS = ['true', 'git fetch REMOTE', 'git pull --no-rebase --no-edit REMOTE main'];

/** `upstream` never changes, so that a partial clone can always fetch the objects that it lacks. */
const create_repositories = (name, clone, has_old_secret) => `
  git init ${name}.seed; cd ${name}.seed; git commit --allow-empty -m first
  echo ${has_old_secret ? `old ${S}` : 'old'} > old; ${COMMIT}; git rm old; ${COMMIT}
  git config uploadpack.allowFilter true; cd ..
  git clone --bare ${name}.seed ${name}.origin; git init --bare ${name}.mirror
  git clone -o upstream ${CLONE_OPTIONS[clone]} "file://$PWD/${name}.seed" ${name}; cd ${name}
  git remote add origin "$PWD.origin"; git remote add mirror "$PWD.mirror"
  git fetch origin; git branch -u origin/main`;

const round = fc.record({
  remote: fc.constantFrom('origin', 'origin', 'mirror'),
  event: fc.constantFrom('none', ...Object.keys(REMOTE_EVENTS)),
  sync: fc.constantFrom(...SYNCS),
  steps: fc.array(fc.nat(CHANGES.length - 1), { minLength: 1, maxLength: 4 }),
  args: fc.constantFrom(...PUSHES),
  command_index: fc.nat(PUSH_COMMANDS.length - 1),
  is_one_command: fc.boolean(),
});
const history = fc.record({
  clone: fc.constantFrom(...Object.keys(CLONE_OPTIONS)),
  has_old_secret: fc.boolean(),
  rounds: fc.array(round, { minLength: 3, maxLength: 3 }),
});

test('in random histories, with random remotes and commands', needs('git'), async (t) => {
  const { asks, sh, home } = await start_push_session(t);
  const list_tips = (directory) => sh(`git -C ${directory} rev-parse --all`).split(/\s+/).join(' ');
  const reaches_secret = (directory, revisions) =>
    sh(
      `cd ${directory}; git rev-list --objects ${revisions} | cut -d ' ' -f 1 | git cat-file --batch`,
    ).includes(S);
  const covered = new Set();
  let count = 0;

  const property = fc.asyncProperty(history, async ({ clone, has_old_secret, rounds }) => {
    const name = `r${count++}`;
    sh(create_repositories(name, clone, has_old_secret));
    for (const { remote, event, sync, steps, args, command_index, is_one_command } of rounds) {
      const directory = `${name}.${remote}`;
      sh(`cd ${directory}; ${REMOTE_EVENTS[event](count++)}`);
      sh(`cd ${name}; ${sync.replace('REMOTE', remote)} || true`);
      const script = steps.map((step) => `cd ~/${name}; ${CHANGES[step](count++)}`).join('\n');
      write(join(home, 'changes.sh'), script);
      if (!is_one_command) sh(script);

      const old_tips = list_tips(directory);
      const had_secret = reaches_secret(directory, '--all');
      const push = PUSH_COMMANDS[command_index](`--force ${args.replace('REMOTE', remote)}`);
      const command = `${is_one_command ? 'sh -e ~/changes.sh; ' : ''}cd ~/${name}; ${push}`;
      const was_asked = await asks(command);
      const was_sent = reaches_secret(directory, `--all --not ${old_tips}`);
      // A partial clone may lack the blob which shows that the remote has the secret already.
      const is_undecidable = clone === 'partial' && had_secret && was_sent;
      if (!is_undecidable) assert.equal(was_asked, was_sent && !had_secret, command);
      for (const feature of [clone, event, remote]) covered.add(`${feature} ${was_asked}`);
    }
  });
  await fc.assert(property, { ...seeded(25), endOnFailure: true });

  const features = [...Object.keys({ ...CLONE_OPTIONS, ...REMOTE_EVENTS }), 'origin', 'mirror'];
  const expected = features.flatMap((feature) => [`${feature} true`, `${feature} false`]);
  assert.deepEqual([...new Set(expected).difference(covered)], []);
});
