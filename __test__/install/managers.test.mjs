// Each package manager installs a release from a registry on loopback, with scripts off.

import assert from 'node:assert/strict';
import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { version } from '../../scripts/shell.mjs';
import { pack_local } from '../support/consumer.mjs';
import { root, scratch, write } from '../support/helpers.mjs';
import {
  assert_main_job,
  BUN,
  ORIGINAL,
  serve_registry,
  succeed,
  tool,
  YARN_1,
} from './support.mjs';

const OURS = 'pi-child-env-native';
const registry = await serve_registry(pack_local());

async function install(program, name, ...flags) {
  const cwd = scratch({ 'package.json': { private: true }, '.npmrc': `registry=${registry}\n` });
  const spec = name === OURS ? name : `${name}@npm:${OURS}@^${version()}`;
  await succeed(cwd, program, 'add', spec, '--ignore-scripts', `--registry=${registry}`, ...flags);
  return cwd;
}

/** Only a binary can protect the process. */
async function has_binary(cwd, name, runtime = 'node') {
  const code = `console.log(String(require('${name}').protect_process_env()))`;
  return (await succeed(cwd, runtime, '-e', code)) === 'true\n';
}

for (const [manager, program] of Object.entries({
  npm: 'npm',
  pnpm: tool('pnpm'),
  Yarn: YARN_1,
  Bun: BUN,
})) {
  for (const name of [OURS, ORIGINAL]) {
    test(`${manager} installs it as ${name}`, async () => {
      const [cwd, runtime] = [await install(program, name), program === BUN ? BUN : 'node'];
      await assert_main_job(cwd, name, runtime);
      assert.ok(await has_binary(cwd, name, runtime));
    });
  }
}

test('npm takes one binary', async () => {
  const scope = join(await install('npm', OURS), 'node_modules', `@${OURS}`);
  assert.deepEqual(readdirSync(scope), ['binding-linux-x64-gnu']);
});

for (const flags of [['--omit=optional'], ['--os=freebsd'], ['--os=android', '--cpu=arm']]) {
  test(`with ${flags.join(' ')} it runs as WebAssembly`, async () => {
    const cwd = await install('npm', OURS, ...flags);
    await assert_main_job(cwd);
    await assert_main_job(cwd, OURS, BUN);
    assert.ok(!(await has_binary(cwd, OURS)));

    const check = () => succeed(cwd, 'npx', '--no', 'pi-child-env', 'check', 'job.mjs');
    const [, ...remedy] = (await check().catch(String)).match(/run: (npm) (\S+) (\S+)/);
    await succeed(cwd, ...remedy, `--registry=${registry}`);
    await check();
  });
}

const BINARY =
  'node_modules/@pi-child-env-native/binding-linux-x64-gnu/pi-child-env.linux-x64-gnu.node';

/** Its text keeps its length, so the binary still loads. */
const of_another_version = (bytes) =>
  Buffer.from(
    bytes.toString('latin1').replaceAll(version(), '9'.repeat(version().length)),
    'latin1',
  );

for (const [fault, damage, cause] of [
  ['is no library', () => 'not a library'.repeat(20), /invalid ELF header/],
  ['is cut short', (bytes) => bytes.subarray(0, bytes.length >> 1), /cut short/],
  ['is of another version', of_another_version, /its version is 9+, and not/],
]) {
  test(`a binary that ${fault} is named, and the advice mends it`, async () => {
    const cwd = await install('npm', OURS);
    write(join(cwd, BINARY), damage(readFileSync(join(cwd, BINARY))));
    const command = (...args) => succeed(cwd, 'node_modules/.bin/pi-child-env', ...args);
    await assert_main_job(cwd);
    assert.match(await succeed(cwd, 'node', 'job.mjs'), cause);
    assert.match(await command('--version'), /loaded WebAssembly/);

    const refusal = await command('check', 'job.mjs').catch(String);
    assert.match(refusal.match(/needs this package's binary.*/)[0], cause);
    const [, folder, remedy] = refusal.match(/Delete (\w+), and then run: (.*)/);
    rmSync(join(cwd, folder), { recursive: true });
    await succeed(cwd, ...remedy.split(' '), `--registry=${registry}`);
    assert.match(await command('--version'), /loaded @pi-child-env-native\/binding-linux-x64-gnu/);
    await command('check', 'job.mjs');
  });
}

test('`npm pack` in a checkout gives a package that works alone', async () => {
  const cwd = scratch({ 'package.json': {} });
  await succeed(root, 'npm', 'pack', '--pack-destination', cwd);
  await succeed(cwd, 'npm', 'install', '--ignore-scripts', `./${OURS}-${version()}.tgz`);
  rmSync(join(cwd, 'node_modules', OURS, 'npm/wasm'), { recursive: true });
  await assert_main_job(cwd);
});
