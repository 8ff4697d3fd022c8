// The Node tests of `npm test`.

import { spawnSync } from 'node:child_process';
import { globSync } from 'node:fs';
import { root } from '../scripts/shell.mjs';

const PATTERNS = [
  '__test__/{drop-in,policy,masking,cli,package,released,pi,e2e}/*.test.mjs',
  'examples/*.test.mjs',
];

/** These drive Pi with the commands of a Unix shell. */
const USES_PI = /^__test__[/\\](pi[/\\]|e2e[/\\]|released[/\\]sessions)/;

let files = globSync(PATTERNS, { cwd: root });
if (process.platform === 'win32') {
  console.log('The tests on real Pi need Unix, and are left out.');
  files = files.filter((file) => !USES_PI.test(file));
}

const args = ['--test', '--test-concurrency=3', '--test-reporter=spec', ...files];
process.exitCode = spawnSync(process.execPath, args, { cwd: root, stdio: 'inherit' }).status ?? 1;
