// `npm run test:wasm`: the usual tests, in a copy of the checkout that has WebAssembly and no binary.

import { spawnSync } from 'node:child_process';
import { cpSync, readdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { root, scratch } from '../support/helpers.mjs';

const cwd = scratch();
const is_copied = (path) => !/(node_modules|target|\.git|\.node)$/.test(path);
for (const name of readdirSync(root))
  cpSync(join(root, name), join(cwd, name), { recursive: true, filter: is_copied });
symlinkSync(join(root, 'node_modules'), join(cwd, 'node_modules'));

const files = ['drop-in', 'policy', 'masking'].flatMap((folder) =>
  readdirSync(join(cwd, '__test__', folder)).map((file) => `__test__/${folder}/${file}`),
);
const more = [
  'released/library',
  'released/sessions',
  'pi/defaults',
  'pi/whole-job',
  'platforms/wasm',
];
const args = [
  '--test',
  '--test-concurrency=3',
  '--test-reporter=spec',
  ...files,
  ...more.map((name) => `__test__/${name}.test.mjs`),
];
process.exitCode = spawnSync(process.execPath, args, { cwd, stdio: 'inherit' }).status ?? 1;
