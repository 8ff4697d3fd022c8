// A Pi session for tests of the push check. Its environment has the secret `S` as API_KEY.

import assert from 'node:assert/strict';
import which from 'which';
import { GIT_CONFIG, shell_in } from '../support/git.mjs';
import { root } from '../support/helpers.mjs';
import { S } from '../support/random.mjs';
import { pi_home, start_pi } from './rpc.mjs';

export const COMMIT = 'git add -A; git commit -m work';

const REAL_GIT = which.sync('git', { nothrow: true });

/** Each takes the arguments of `git push`, and gives a command that pushes so. */
export const PUSH_COMMANDS = [
  (args) => `git push ${args}`,
  (args) => `git push --no-verify ${args}`,
  (args) => `${REAL_GIT} push ${args}`,
  (args) => `bash -lc 'git push ${args}'`,
  (args) => `echo 'git push ${args}' > ~/release.sh; sh ~/release.sh`,
  (args) => `git -c alias.up='!git push' up ${args}`,
  (args) => `git -c alias.up=push up ${args}`,
  (args) => `up() { git push "$@"; }; up ${args}`,
  (args) => `CMD='git push'; $CMD ${args}`,
  (args) => `node -e 'child_process.execSync("git push ${args}")'`,
  (args) => `git push --dry-run --no-dry-run ${args}`,
  (args) => `pushd ~ && if true; then popd; fi && git push ${args}`,
];

export async function start_push_session(t, env = {}, { files, package_root = root } = {}) {
  const home = pi_home({ '.gitconfig': GIT_CONFIG, ...files });
  const pi = await start_pi(t, { home, args: ['-e', package_root], env: { API_KEY: S, ...env } });

  /** Runs `command` as the model, and answers each question with `answer`. */
  async function run_command(command, answer = /No/) {
    const question_count = pi.questions().length;
    pi.answers.splice(0, Infinity, ...Array(5).fill(answer));
    const output = await pi.bash(command);
    pi.answers.length = 0;
    const titles = pi
      .questions()
      .slice(question_count)
      .map(({ title }) => title);
    return { output, titles };
  }

  /** Returns whether the user was asked, and asserts that each question is about API_KEY. */
  async function asks(command, answer = /Yes/) {
    const { output, titles } = await run_command(command, answer);
    assert.doesNotMatch(
      output,
      /(did not run this command|stopped this push)(?!.*the user said no)|got past/,
    );
    for (const title of titles) assert.match(title, /The commits hold:\n {2}API_KEY in /, command);
    return titles.length > 0;
  }
  return { home, pi, asks, run_command, sh: shell_in(home) };
}
