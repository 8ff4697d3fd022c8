import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { TARGETS } from '../../scripts/platforms/targets.mjs';
import { npm } from '../../scripts/shell.mjs';
import { stage } from '../../scripts/stage.mjs';
import { root, scratch } from './helpers.mjs';

/** The nine tarballs of a release, the main one first. Each platform's has this machine's binary. */
export function pack_local() {
  if (!existsSync(join(root, 'npm/wasm'))) throw new Error('Run `npm run build:wasm` first');
  const artifacts = scratch();
  for (const { platform } of TARGETS)
    cpSync(join(root, 'npm/local.node'), join(artifacts, `pi-child-env.${platform}.node`));
  return stage(artifacts, scratch()).map((folder) =>
    join(folder, npm(['pack', '--silent'], folder).trim()),
  );
}

/** A project outside the checkout that has installed these tarballs alone, with copies of these test files. */
export function consumer_of(tarballs, files = []) {
  const folder = scratch({ 'package.json': { private: true } });
  // Forced, as a platform's package may be for an emulator.
  const flags = [
    '--force',
    '--ignore-scripts',
    '--no-audit',
    '--no-fund',
    '--omit=optional',
    '--loglevel=error',
  ];
  npm(['install', ...flags, ...tarballs], folder);
  for (const file of files) {
    cpSync(join(root, '__test__', file), join(folder, file), { recursive: true });
  }
  return folder;
}
