// `npm version` runs this before it commits: it copies the new version to every file that has one.

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { TARGETS } from './platforms/targets.mjs';
import { root, run, version } from './shell.mjs';

const IN_MANIFEST = /(?<=^ {2}"version": ")[^"]+/gm;

/** Each file, and where the version stands in it. */
const PLACES = [
  ...TARGETS.map(({ platform }) => ({ file: `npm/${platform}/package.json`, place: IN_MANIFEST })),
  { file: 'Cargo.toml', place: /(?<=^version = ")[^"]+/gm },
  // Our own crates are those with no source.
  { file: 'Cargo.lock', place: /(?<=^name = .*\nversion = ")[^"]+(?="\n(?!source))/gm },
  { file: 'README.md', place: /(?<=pi-child-env-native@)\d[\w.-]+/g },
];

for (const { file, place } of PLACES) {
  const path = join(root, file);
  writeFileSync(path, readFileSync(path, 'utf8').replace(place, version()));
}
run('git', ['add', ...PLACES.map(({ file }) => file)]);
