// One program, written for the original, must give the same results with our tarball in its place.

import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pack_local } from '../support/consumer.mjs';
import { root, scratch, write } from '../support/helpers.mjs';
import { BUN, ORIGINAL, pack_original, succeed, tool } from './support.mjs';

async function project_with(tarball, ...more) {
  const cwd = scratch({ 'package.json': { private: true } });
  await succeed(cwd, 'npm', 'install', '--omit=optional', `${ORIGINAL}@file:${tarball}`, ...more);
  cpSync(join(root, '__test__/install/consumer'), cwd, { recursive: true });
  const loader = 'node_modules/node-loader';
  symlinkSync(join(root, '__test__/install', loader), join(cwd, loader));
  return cwd;
}

const [main, linux_x64] = pack_local();
const original = await project_with(await pack_original());
const ours = await project_with(main, linux_x64);
// So that no row can pass on the fallback.
rmSync(join(ours, 'node_modules', ORIGINAL, 'npm/wasm'), { recursive: true });

const EXPECTED = {
  inherited: { LC_ADDED: 'added', has_key: false, has_path: true },
  entries: Object.entries({ HOME: '/h', A: '1', B: '2', PI_MODEL: 'm', PI_REASONING_LEVEL: 'off' }),
};

/** `run` takes a project, and gives what the program printed. */
function same(title, run) {
  test(title, async () => {
    const results_in = async (cwd) => JSON.parse((await run(cwd)).match(/RESULTS (\{.*\})/)[1]);
    const theirs = await results_in(original);
    assert.deepEqual({ inherited: theirs.inherited, entries: theirs.entries }, EXPECTED);
    assert.deepEqual(await results_in(ours), theirs);
  });
}

const RUNTIMES = [
  ['Node', process.execPath],
  ['Bun', BUN],
];
for (const [name, runtime] of RUNTIMES) {
  same(`${name}: import`, (cwd) => succeed(cwd, runtime, 'main.mjs'));
  same(`${name}: require`, (cwd) => succeed(cwd, runtime, 'require.cjs'));
  same(`${name}: require of an ES module`, (cwd) => succeed(cwd, runtime, 'require-module.cjs'));
}

for (const pool of ['threads', 'forks', 'vmThreads', 'vmForks']) {
  const args = ['run', '--globals', '--no-color', '--reporter=verbose', `--pool=${pool}`];
  same(`Vitest, in ${pool}`, (cwd) => succeed(cwd, tool('vitest'), ...args));
}

// Jest needs this flag for any ES module, the original too.
same('Jest', (cwd) =>
  succeed(cwd, 'node', '--experimental-vm-modules', tool('jest'), '--testMatch=**/*.spec.mjs'),
);

for (const flags of [
  ['--module', 'nodenext'],
  ['--module', 'nodenext', '--exactOptionalPropertyTypes'],
  ['--module', 'esnext', '--moduleResolution', 'bundler'],
]) {
  test(`tsc ${flags.join(' ')}`, async () => {
    const types = ['--typeRoots', join(root, 'node_modules/@types'), '--types', 'node'];
    const args = ['--strict', '--noEmit', ...types, ...flags, 'wrapper.mts'];
    for (const cwd of [original, ours])
      assert.equal(await succeed(cwd, join(root, 'node_modules/.bin/tsc'), ...args), '');
  });
}

/** Runs a bundler's command, and then its bundle in a folder that has no `node_modules`. */
async function run_bundle(cwd, command) {
  rmSync(join(cwd, 'dist'), { recursive: true, force: true });
  const script = `PATH="$0:$1:$PATH"; ${command}`;
  await succeed(cwd, 'sh', '-c', script, join(BUN, '..'), tool(''));
  const folder = scratch();
  cpSync(join(cwd, 'dist'), folder, { recursive: true });
  const file = readdirSync(folder).find((name) => /^main(\.[cm]?js)?$/.test(name));
  if (file === 'main') return succeed(folder, './main');
  return succeed(folder, 'node', file);
}

/** The command that reads each configuration file. */
const COMMANDS = {
  'rolldown.config.mjs': 'rolldown --config',
  'vite.config.mjs': 'vite build',
  'webpack.config.mjs': 'webpack',
};

const manual = readFileSync(join(root, 'docs/compatibility.md'), 'utf8').split('## Bundlers')[1];
const recipes = [...manual.matchAll(/^### (.*)\n[\s\S]*?```\w+\n([\s\S]*?)```/gm)];
assert.equal(recipes.length, 7);

for (const [, title, recipe] of recipes) {
  same(`the manual's recipe: ${title}`, (cwd) => {
    const file = recipe.match(/^\/\/ (.*)/)?.[1];
    if (file) write(join(cwd, file), recipe);
    return run_bundle(cwd, file ? COMMANDS[file] : recipe);
  });
}

const ESBUILD = recipes[0][2].trim();
same('esbuild, with a condition', (cwd) => run_bundle(cwd, `${ESBUILD} --conditions=production`));
same('esbuild, from require', (cwd) => run_bundle(cwd, ESBUILD.replace('main.mjs', 'require.cjs')));

test('a bundle that cannot load the binary says what does work', async () => {
  const esm = 'esbuild main.mjs --bundle --platform=node --format=esm --outfile=dist/main.mjs';
  await assert.rejects(run_bundle(ours, `${esm} --loader:.node=copy`), /--packages=external/);
  await succeed(ours, tool('esbuild'), ...esm.split(' ').slice(1), '--packages=external');
  assert.match(await succeed(ours, 'node', 'dist/main.mjs'), /RESULTS/);
});
