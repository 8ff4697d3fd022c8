// The README's steps for switching, in a project that has the original, against a registry on loopback.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { pack_local } from '../support/consumer.mjs';
import { root, scratch, write } from '../support/helpers.mjs';
import {
  BUN,
  ORIGINAL,
  pack_original,
  serve_registry,
  succeed,
  tool,
  YARN_1,
  YARN_4,
} from './support.mjs';

const DEPENDENCY = 'uses-the-original';
const folder = scratch({
  'package.json': { name: DEPENDENCY, version: '1.0.0', dependencies: { [ORIGINAL]: '^0.1.3' } },
  'index.js': `module.exports = require('${ORIGINAL}');`,
});
await succeed(folder, 'npm', 'pack');
const tarballs = pack_local();
const registry = await serve_registry([
  ...tarballs,
  await pack_original(),
  join(folder, `${DEPENDENCY}-1.0.0.tgz`),
]);

/** `row` is the README's, and `node` is how a project's program is started. */
const MANAGERS = [
  { name: 'npm', row: 'npm', program: 'npm', node: ['node'] },
  { name: 'pnpm', row: 'pnpm', program: tool('pnpm'), node: ['node'] },
  { name: 'Yarn 1', row: 'Yarn 1 and 4', program: YARN_1, node: ['node'] },
  { name: 'Yarn 4', row: 'Yarn 1 and 4', program: YARN_4, node: [YARN_4, 'node'] },
  { name: 'Bun', row: 'Bun', program: BUN, node: [BUN] },
];

const readme = readFileSync(join(root, 'README.md'), 'utf8');

/** The README's line for `dependencies`, and a row's override, with this text in place of `npm:…`. */
function steps_in(row, spec) {
  const text = spec ? readme.replace(/npm:pi-child-env-native@[^"]+/g, spec) : readme;
  const [, alias] = text.match(/in `dependencies`:\s+`(.*)`/);
  const line = text.split('\n').find((line) => line.startsWith(`| ${row} |`));
  const [file, override] = [...line.matchAll(/`(.*?)`/g)].map(([, code]) => code);
  return { alias, file, override };
}

async function project_with({ program }, names) {
  const dependencies = Object.fromEntries(names.map((name) => [name, '*']));
  const cwd = scratch({
    'package.json': { private: true, dependencies },
    '.npmrc': `registry=${registry}\n`,
    '.yarnrc': `registry "${registry}"\n`,
    '.yarnrc.yml': `npmRegistryServer: ${registry}\nunsafeHttpWhitelist: [127.0.0.1]\nenableTelemetry: false\n`,
  });
  await run(cwd, program, 'install');
  return cwd;
}

const run = (cwd, ...command) => succeed(cwd, 'env', `npm_config_registry=${registry}`, ...command);

/** Only our binary can protect the process. */
async function which_package(cwd, { node }, name) {
  const code = `console.log(String(require('${name}').protect_process_env?.()))`;
  const answer = (await succeed(cwd, ...node, '-e', code)).split('\n')[0];
  return { undefined: 'the original', true: 'ours', false: 'ours, as WebAssembly' }[answer];
}

function follow(cwd, { alias, file, override }) {
  const manifest = JSON.parse(readFileSync(join(cwd, 'package.json')));
  const fields = (text) => JSON.parse(`{${text}}`);
  if (manifest.dependencies[ORIGINAL]) Object.assign(manifest.dependencies, fields(alias));
  if (manifest.dependencies[DEPENDENCY]) {
    if (file === 'package.json') Object.assign(manifest, fields(override));
    else write(join(cwd, file), override);
  }
  write(join(cwd, 'package.json'), manifest);
}

for (const manager of MANAGERS) {
  for (const spec of [undefined, `file:${tarballs[0]}`]) {
    for (const names of [[ORIGINAL], [DEPENDENCY], [ORIGINAL, DEPENDENCY]]) {
      const from = spec ? 'a tarball' : 'the registry';
      test(`${manager.name}, from ${from}, switches ${names.join(' and ')}`, async () => {
        const cwd = await project_with(manager, names);
        assert.equal(await which_package(cwd, manager, names[0]), 'the original');
        follow(cwd, steps_in(manager.row, spec));
        await run(cwd, manager.program, 'install');
        for (const name of names) assert.equal(await which_package(cwd, manager, name), 'ours');
      });
    }
  }
}
