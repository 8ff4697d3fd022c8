// Installs real tools and extensions, and runs the tests beside this file with no network but loopback.

import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { conda, npm, run } from '../../../scripts/shell.mjs';
import { build_pi_binary } from '../pi-binary.mjs';

const here = fileURLToPath(new URL('.', import.meta.url));
const TOOLS = [
  'awscli=2.36.47',
  'conda=26.7.3',
  'kubernetes-client=1.34.3',
  'pip=26.2.1',
  'uv=0.12.21',
];

npm(['ci'], here);
const TOOLS_BIN = conda(TOOLS.join('-'), TOOLS);
const READERS = ['gh=2.102.0', 'opentofu=1.11.5'];
const READERS_BIN = conda(READERS.join('-').replaceAll('=', '-'), READERS);
const PRE_COMMIT_BIN = conda('pre-commit-4.7.0', ['pre-commit=4.7.0']);
/** conda-forge's oldest git, one that long-term distributions ship, and the newest. */
const [OLDEST_GIT, OLD_GIT, NEWEST_GIT] = ['2.12.2', '2.39.2', '2.56.0'].map((version) =>
  conda(`git-${version}`, [`git=${version}`]),
);
const PI_BINARY = build_pi_binary();

function run_offline(files, more) {
  const tests = [
    process.execPath,
    '--test',
    '--test-concurrency=2',
    '--test-reporter=spec',
    ...files.map((name) => join(here, `${name}.test.mjs`)),
  ];
  const script = 'ip link set lo up && exec "$@"';
  run('unshare', ['--map-root-user', '--net', 'sh', '-c', script, 'sh', ...tests], {
    env: { ...process.env, ...more },
  });
}

const of_pi = (...names) => names.map((name) => `../../pi/${name}`);
const of_e2e = (...names) => names.map((name) => `../../e2e/${name}`);

run_offline(['tools', 'fall-backs', 'hook-tools'], { TOOLS_BIN, READERS_BIN, PRE_COMMIT_BIN });
run_offline(['neighbours', 'subagents'], { PI_VERSIONS: 'latest,1.0.3,bun', PI_BINARY });
run_offline(of_pi('defaults', 'logins', 'whole-job', 'commits', 'push-check'), {
  PI_VERSIONS: 'bun',
  PI_BINARY,
});
for (const bin of [OLD_GIT, NEWEST_GIT]) {
  const files = [...of_pi('pushes', 'push-check'), ...of_e2e('push-histories', 'push-evidence')];
  run_offline(files, { PATH: `${bin}:${process.env.PATH}` });
}
run_offline(of_e2e('git-commands'), { GIT_DIRECTORIES: `${OLDEST_GIT}:${NEWEST_GIT}` });
