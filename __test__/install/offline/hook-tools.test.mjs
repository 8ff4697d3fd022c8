// husky and pre-commit install their hooks from the model's shell, and those run as without us.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { pi_home, start_pi } from '../../pi/rpc.mjs';
import { contents_of, GIT_CONFIG, new_repository, shell_in } from '../../support/git.mjs';
import { root } from '../../support/helpers.mjs';
import { S } from '../../support/random.mjs';

const HUSKY = fileURLToPath(new URL('node_modules/husky/bin.js', import.meta.url));

const PRE_COMMIT_CONFIG = {
  repos: [
    {
      repo: 'local',
      hooks: [
        {
          id: 'mark',
          name: 'mark',
          entry: 'sh -c "echo ran >> ~/marks"',
          language: 'system',
          always_run: true,
          stages: ['pre-push'],
        },
      ],
    },
  ],
};

const INSTALLS = {
  husky: `'${process.execPath}' '${HUSKY}' && echo 'echo ran >> ~/marks' > .husky/pre-push`,
  'pre-commit': `'${join(process.env.PRE_COMMIT_BIN, 'pre-commit')}' install --hook-type pre-push`,
};

for (const [tool, install] of Object.entries(INSTALLS)) {
  test(`the hook of ${tool} runs, and a secret is still held`, async (t) => {
    const home = pi_home({
      '.gitconfig': GIT_CONFIG,
      'project/.pre-commit-config.yaml': JSON.stringify(PRE_COMMIT_CONFIG),
    });
    const sh = shell_in(home);
    sh(new_repository('project'));
    const pi = await start_pi(t, { home, args: ['-e', root], env: { API_KEY: S } });

    assert.match(await pi.bash(`${install} && echo installed fine`), /installed fine/);
    await pi.bash('echo clean > a; git add -A; git commit -m clean; git push');
    assert.equal(sh('cat marks'), 'ran\n');
    assert.equal(sh('git -C project.git show main:a'), 'clean\n');
    assert.deepEqual(pi.questions(), []);

    sh(`cd project; echo ${S} > a; git commit -am leak`);
    pi.answers.push(/No/);
    assert.match(await pi.bash('git push'), /it would push API_KEY in a to origin/);
    assert.ok(!sh(contents_of('project')).includes(S));
  });
}
