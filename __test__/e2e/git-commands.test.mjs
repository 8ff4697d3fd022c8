// Everyday git commands give the same output and exit status in the model's shell as in a terminal.
// `GIT_DIRECTORIES` lists the `bin` directories of the gits to test, in place of those on PATH.

import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, readFileSync, realpathSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { describe, test } from 'node:test';
import { promisify } from 'node:util';
import which from 'which';
import { pi_env, pi_home, start_pi } from '../pi/rpc.mjs';
import { GIT_CONFIG, shell_in, start_git_server } from '../support/git.mjs';
import { needs, root, scratch, write } from '../support/helpers.mjs';

/** They run in order, in the project. An old git rejects some of them, in both shells. */
const COMMANDS = String.raw`
git --version
git init && git symbolic-ref HEAD refs/heads/main
mkdir lib && echo 1 > a && echo 1 > lib/b && echo 1 > 'c d é' && git add -A
git status
git commit -m first
git init --bare ~/work/origin.git && git -C ~/work/origin.git symbolic-ref HEAD refs/heads/main
git remote add origin ~/work/origin.git && git remote -v
git push -u origin main
git clone ~/work/origin.git ~/work/clone
git clone --depth 1 "file://$HOME/work/origin.git" ~/work/shallow
git checkout -b topic
echo 2 >> a && git diff
git stash && git stash list && git stash pop
printf 'y\n' | git add -p
git commit -m second
git commit --amend -m amended
git mv lib/b lib/e && git commit -m renamed
git log --stat --graph --decorate
git show HEAD~
git blame HEAD -- a
git grep -n 1
git shortlog -sn HEAD
git tag -a v1 -m release && git describe
git push --follow-tags origin topic
git push --dry-run --porcelain origin topic:dry
git switch main || git checkout main
echo 3 > f && git add f && git commit -m third
git cherry-pick topic~
git revert --no-edit HEAD
git merge --no-edit topic
git reset --hard HEAD~
git checkout topic && git rebase main
git commit --allow-empty --fixup HEAD && git rebase -i --autosquash --keep-empty main
git rebase --exec 'git log -1 --format=%s' main
git push origin topic
git push --force-with-lease origin topic
git checkout main && git push
git -C ~/work/clone pull --rebase
git -C ~/work/shallow fetch --unshallow
git remote add second ~/work/clone && git fetch --all
git ls-remote origin
git push origin --delete topic && git fetch --prune
git branch -avv
git reflog -5
git bisect start topic v1~2 && git bisect run test ! -f f; git bisect reset
git format-patch -1 -o ~/work/patches topic
git -C ~/work/clone am ~/work/patches/*.patch
git worktree add -b linked ~/work/linked && git worktree list
git worktree add --relative-paths -b relative ~/work/relative
git -C ~/work/linked push origin linked
git submodule add ~/work/origin.git part && git commit -m submodule
git submodule foreach git status --short --branch
git submodule update --init --remote && git submodule status
git push --recurse-submodules=on-demand
git clone --recurse-submodules ~/work/origin.git ~/work/recursive
git subtree split --prefix lib -q
git subtree push -q --prefix lib origin subtree
git bundle create ~/work/all.bundle --all && git bundle verify ~/work/all.bundle
git archive --remote origin main | tar t
git notes add -m note && git notes show
git request-pull v1~2 origin main
git -c diff.tool=cat -c 'difftool.cat.cmd=cat "$REMOTE"' difftool -y v1~2 v1 -- a
git mergetool --tool=no-such-tool
git -C ~/work/clone filter-branch -f --msg-filter 'tr a-z A-Z' HEAD~..HEAD > /dev/null
git fsck --no-dangling
git gc --quiet && git repack -adq && git rev-list --count --all
git count-objects -v | grep in-pack
git clone --filter=blob:none "file://$HOME/work/origin.git" ~/work/partial
git -C ~/work/partial sparse-checkout set lib && ls ~/work/partial
git clone --ref-format=reftable ~/work/origin.git ~/work/reftable
git -C ~/work/reftable commit --allow-empty -m table && git -C ~/work/reftable push origin HEAD:table
git clone "$URL/origin.git" ~/work/http
git -C ~/work/http commit --allow-empty -m http && git -C ~/work/http push
git -C ~/work/http fetch --verbose
printf 'protocol=http\nhost=example.test\n\n' | git credential fill
git config --system --list
git -c alias.nested='!git config --system --list; git --version; git --exec-path' nested
git -c alias.archimport='log -1 --format=%s' archimport
git -c alias.show-name='!echo "$name $path $input $directory"' -c core.pager=cat show-name
printf '#!/bin/sh\ngit --version; git diff --cached --name-only; exit 1\n' > .git/hooks/pre-commit
chmod +x .git/hooks/pre-commit && echo 4 > g && git add g && git commit -m rejected
git restore --staged g || git reset g
git clean -fd
git custom
git send-email --dump-aliases
git no-such-command
git push no-such-remote
git -C ~/work/origin.git for-each-ref
`
  .trim()
  .split('\n');

/** A third-party command, which sources git's shell library. */
const CUSTOM_COMMAND = `#!/bin/sh
. "$(git --exec-path)/git-sh-setup"
require_work_tree
echo "$GIT_DIR"
`;

const LOGIN = 'test:made-up';
/** The empty value removes the system's helpers, such as the one that writes to Apple's keychain. */
const CREDENTIAL_HELPER = `[credential]
helper =
helper = "!f() { cat > /dev/null; echo username=test; echo password=made-up; }; f"
`;

const write_program = (path, text) => chmodSync(write(path, text), 0o755);

/**
 * Installs a git that, like Apple's, finds its system configuration from the unresolved path of its
 * executable. Only that configuration has the credential helper. Returns its `bin` directory.
 */
function create_relocatable_git() {
  const prefix = scratch({ 'etc/gitconfig': CREDENTIAL_HELPER });
  const exec_path = String(execFileSync('git', ['--exec-path'])).trim();
  const create_wrapper = (name) => `#!/bin/sh
    case $0 in
      "${prefix}"/*) export GIT_CONFIG_SYSTEM="${prefix}/etc/gitconfig" ;;
      *) export GIT_CONFIG_SYSTEM=/dev/null ;;
    esac
    GIT_EXEC_PATH=\${GIT_EXEC_PATH:-${prefix}/libexec} exec "${exec_path}/${name}" "$@"\n`;
  shell_in(prefix)(
    `mkdir libexec; ln -s "${exec_path}"/* libexec; rm libexec/git libexec/git-remote-http`,
  );
  for (const path of ['bin/git', 'libexec/git', 'libexec/git-remote-http'])
    write_program(join(prefix, path), create_wrapper(path.split('/')[1]));
  return join(prefix, 'bin');
}

function list_git_directories() {
  if (process.env.GIT_DIRECTORIES) return process.env.GIT_DIRECTORIES.split(delimiter);
  const programs = which.sync('git', { all: true, nothrow: true }) ?? [];
  return [...new Set(programs.map((path) => realpathSync(dirname(path))))];
}

/** Returns a script that stores the results of each command in the directory `$1`. */
function create_script(directory, url) {
  const run_command = (command, index) =>
    `(${command}\n) < /dev/null > "$1/${index}.out" 2> "$1/${index}.err"; echo $? > "$1/${index}.status"`;
  return `
    export PATH="$HOME/bin:${directory}:$PATH" URL=${url} name=1 path=2 input=3 directory=4
    export GIT_AUTHOR_DATE='2020-01-01T00:00:00Z' GIT_COMMITTER_DATE='2020-01-01T00:00:00Z'
    export GIT_EDITOR=true GIT_TERMINAL_PROMPT=0 FILTER_BRANCH_SQUELCH_WARNING=1
    find ~/project -mindepth 1 -delete; rm -rf ~/work; mkdir ~/work "$1"; cd ~/project
    ${COMMANDS.map(run_command).join('\n')}`;
}

function read_results(directory) {
  assert.equal(readdirSync(directory).length, 3 * COMMANDS.length);
  return COMMANDS.map((command, index) => {
    const [stdout, stderr, status] = ['out', 'err', 'status'].map((extension) =>
      readFileSync(join(directory, `${index}.${extension}`), 'utf8'),
    );
    return { command, stdout, stderr, status: Number(status) };
  });
}

/** Runs `COMMANDS` with the git in `directory`. Pi has that git on its own PATH if `is_on_pi_path`. */
async function compare_shells(t, directory, { is_on_pi_path, config = CREDENTIAL_HELPER }) {
  const filter_config = '[uploadpack]\nallowFilter = true\n';
  const home = pi_home({ '.gitconfig': GIT_CONFIG + filter_config + config });
  write_program(join(home, 'bin/git-custom'), CUSTOM_COMMAND);
  const url = await start_git_server(t, join(home, 'work'), LOGIN);
  write(join(home, 'commands.sh'), create_script(directory, url));
  const env = pi_env(home);
  if (is_on_pi_path) env.PATH = directory + delimiter + env.PATH;

  await promisify(execFile)('bash', ['-c', 'bash ~/commands.sh ~/terminal'], { cwd: home, env });
  const pi = await start_pi(t, { home, args: ['-e', root], env });
  assert.match(await pi.bash('echo "$GIT_EXEC_PATH"'), /child-env\.git/);
  await pi.bash('bash ~/commands.sh ~/model');

  const expected = read_results(join(home, 'terminal'));
  assert.deepEqual(read_results(join(home, 'model')), expected);
  assert.deepEqual(pi.questions(), []);
  const succeeded = expected.filter(({ status }) => status === 0).map(({ command }) => command);
  assert.ok(succeeded.length >= 60, `only ${succeeded.length} commands succeeded`);
  assert.ok(succeeded.some((command) => /http push$/.test(command)));
}

describe("the model's shell agrees with a terminal", needs('git', 'bash'), () => {
  for (const directory of list_git_directories()) {
    test(`with the git in ${directory}`, (t) =>
      compare_shells(t, directory, { is_on_pi_path: true }));
    if (realpathSync(dirname(which.sync('git'))) === directory) continue;
    test(`with the git in ${directory}, which only the command has on its PATH`, (t) =>
      compare_shells(t, directory, { is_on_pi_path: false }));
  }

  test('with a git that finds its configuration from its own path', (t) =>
    compare_shells(t, create_relocatable_git(), { is_on_pi_path: true, config: '' }));
});
