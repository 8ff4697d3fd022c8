// `npm run test:platforms`: runs the checks beside this file against the release's tarballs, in each runtime.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { closeSync, openSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { package_of, TARGETS, tarball_of } from '../../scripts/platforms/targets.mjs';
import { npm, output } from '../../scripts/shell.mjs';
import { consumer_of } from '../support/consumer.mjs';
import { root, SECRET, scratch, write } from '../support/helpers.mjs';
import { install_emulators, RUNTIMES } from './runtimes.mjs';

output(process.execPath, ['scripts/release.mjs']);
const { dependencies } = JSON.parse(readFileSync(join(root, 'package.json')));
const MAIN = join(root, 'release', tarball_of('pi-child-env-native'));
const binary_for = (platform) => join(root, 'release', tarball_of(package_of({ platform })));

/** A project with the main package and one platform's. */
const project_for = (platform) =>
  consumer_of(
    [MAIN, ...(platform === 'wasm' ? [] : [binary_for(platform)])],
    ['platforms', 'fixtures', 'support/workers-only.cjs'],
  );
let cwd;
install_emulators();

/** Output goes to a file, as wine cannot write to a Unix pipe. */
function run([program, ...args], expected_status = 0) {
  const log = join(scratch(), 'log');
  const fd = openSync(log, 'w');
  const env = { ...process.env, MADE_UP_API_KEY: SECRET, LC_DELETED: 'x' };
  const { status } = spawnSync(program, args, {
    cwd,
    env,
    stdio: ['ignore', fd, fd],
    timeout: 300_000,
  });
  closeSync(fd);
  const printed = readFileSync(log, 'utf8');
  assert.equal(status, expected_status, printed);
  return printed;
}

/** The command is our own child, with stdio open, no secret, and SIGPIPE as a shell leaves it. */
function assert_run_becomes_its_command(runtime) {
  const script = 'echo "parent $PPID" >&2; grep SigIgn /proc/self/status; env; exit 7';
  const cli = [...runtime, 'node_modules/pi-child-env-native/js/cli/main.js', 'run', '--'];
  const printed = run([...cli, 'sh', '-c', script], 7);
  assert.match(printed, RegExp(`^parent ${process.pid}$`, 'm'));
  assert.match(printed, /^SigIgn:\s+0+$/m);
  assert.match(printed, /^LC_DELETED=x$/m);
  assert.ok(!printed.includes(SECRET));
  assert.match(run([...cli, 'no-such-program'], 127), /command not found/);
}

/** With both streams in one file, the lines keep their order. */
function assert_mask_ends_as_its_command(runtime) {
  const cli = [...runtime, 'node_modules/pi-child-env-native/js/cli/main.js'];
  const script = 'echo 1; echo 2 >&2; echo "3 $MADE_UP_API_KEY"; echo 4 >&2; exit 3';
  for (const start of [['mask'], ['run', '--mask', '--quiet', '--allow', 'MADE_UP_API_KEY']]) {
    const sh = [...cli, ...start, '--', 'sh', '-c'];
    assert.match(run([...sh, script], 3), /^1\n2\n3 \[secret:MADE_UP_API_KEY\]\n4\n$/m);
    run([...sh, 'kill -TERM $$'], null);
  }
  assert.match(run([...cli, 'check', 'package.json']), /./);
  write(join(cwd, 'leak.txt'), SECRET);
  assert.match(run([...cli, 'check', 'leak.txt'], 1), /leak.txt:1: MADE_UP_API_KEY/);
}

test("one platform's download is at most 3 MiB, with our dependencies", (t) => {
  const [project, folder] = [project_for('wasm'), scratch()];
  const { packages } = JSON.parse(readFileSync(join(project, 'package-lock.json')));
  const others = Object.entries(packages)
    .filter(([path]) => path && !/pi-child-env-native/.test(path))
    .map(([path, { version }]) => `${path.split('node_modules/').at(-1)}@${version}`);
  assert.ok(others.length >= Object.keys(dependencies).length);
  npm(['pack', '--silent', ...others], folder);
  const shared = [MAIN, ...readdirSync(folder).map((name) => join(folder, name))];
  for (const { platform } of TARGETS) {
    const bytes = [...shared, binary_for(platform)].reduce(
      (sum, path) => sum + statSync(path).size,
      0,
    );
    t.diagnostic(`${platform}: ${(bytes / 2 ** 20).toFixed(2)} MiB`);
    assert.ok(bytes <= 3 * 2 ** 20, platform);
  }
});

for (const [name, platform, set_up] of RUNTIMES) {
  test(`${platform}, ${name}`, () => {
    const command = set_up();
    cwd = project_for(platform);
    assert.match(
      run([...command, 'platforms/check.mjs']),
      RegExp(platform === 'wasm' ? 'passed with WebAssembly' : `passed with .*${platform}\\.node`),
    );
    assert.match(
      run([...command, 'support/workers-only.cjs', 'pi-child-env-native']),
      /exit codes: 0\s*$/m,
    );
    assert.match(run([...command, 'platforms/check-mask.mjs']), /masking passed/);
    if (platform.startsWith('linux')) {
      assert_run_becomes_its_command(command);
      assert_mask_ends_as_its_command(command);
    }
    // The musl and arm64 runtimes cannot start a copy of themselves here.
    if (name.startsWith('Node') && /x64-(gnu|msvc)/.test(platform)) {
      assert.match(run([...command, 'platforms/check-run.mjs']), /run passed/);
    }
  });
}
