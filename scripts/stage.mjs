// Lays out the nine packages in a folder of their own, with `@napi-rs/cli`. That is not done in the
// checkout, whose manifest has a build script and whose binary is this machine's.

import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TARGETS } from './platforms/targets.mjs';
import { output, root } from './shell.mjs';

/**
 * @param {string} artifacts a folder with the eight binaries
 * @param {string} folder
 * @returns {string[]} the folder of each package, the main one first
 */
export function stage(artifacts, folder) {
  const manifest = JSON.parse(readFileSync(join(root, 'package.json'), 'utf8'));
  const platforms = TARGETS.map(({ platform }) => join('npm', platform));
  const shared = ['npm', 'README.md', 'LICENSE'];
  const own = manifest.files.filter((/** @type {string} */ file) => !file.startsWith('npm/'));
  const filter = (/** @type {string} */ path) => !path.endsWith('.node');
  for (const file of [...shared, ...own])
    cpSync(join(root, file), join(folder, file), { recursive: true, filter });
  for (const platform of platforms)
    cpSync(join(root, 'npm/NOTICES.txt'), join(folder, platform, 'NOTICES.txt'));
  const { scripts, devDependencies, ...published } = manifest;
  writeFileSync(join(folder, 'package.json'), `${JSON.stringify(published, null, 2)}\n`);

  const napi = (/** @type {string[]} */ ...args) =>
    output(process.execPath, [join(root, 'node_modules/@napi-rs/cli/dist/cli.js'), ...args], {
      cwd: folder,
      stdio: 'pipe',
    });
  cpSync(artifacts, join(folder, 'artifacts'), { recursive: true });
  napi('artifacts');
  napi('prepublish', '--tag-style=npm', '--no-gh-release', '--skip-optional-publish');
  return [folder, ...platforms.map((platform) => join(folder, platform))];
}
