// The licences of the crates that a binary links, which MIT and ISC require us to pass on.

import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { output, root } from './shell.mjs';

const NOTICES = 'npm/NOTICES.txt';

/** @typedef {{ name: string, version: string, license: string, authors: string[], source: string | null, manifest_path: string }} Crate */

/**
 * A crate that ships no text gets MIT's, which each such crate offers.
 * @param {Crate} crate
 */
function licence_of({ name, license, authors, manifest_path }) {
  const folder = dirname(manifest_path);
  const files = readdirSync(folder)
    .filter((file) => /^(licen[cs]e|copying|notice)/i.test(file))
    .sort();
  // Of a choice of licences one is enough, and MIT is the shortest.
  const chosen = license.includes(' AND ') ? [] : files.filter((file) => /mit/i.test(file));
  const texts = (chosen.length > 0 ? chosen : files).map((file) =>
    readFileSync(join(folder, file), 'utf8').trim(),
  );
  if (texts.length > 0) return texts.join('\n\n');
  if (!license.includes('MIT')) throw new Error(`${name} ships no licence text`);
  return mit_licence(authors.join(', ') || `the authors of ${name}`);
}

/** @param {string} holder */
const mit_licence = (holder) =>
  readFileSync(join(root, 'LICENSE'), 'utf8')
    .trim()
    .replace(/^Copyright.*/m, `Copyright (c) ${holder}`);

/** One text serves every platform. */
export function write_notices() {
  const addon = ['--locked', '--quiet', '--features=node'];
  const tree = ['--target=all', '--edges=normal,no-proc-macro', '--prefix=none', '--format={p}'];
  const linked = new Set(output('cargo', ['tree', ...addon, ...tree]).match(/^\S+ v\S+/gm));
  /** @type {Crate[]} */
  const crates = JSON.parse(output('cargo', ['metadata', '--format-version=1', ...addon])).packages;
  const sections = crates
    .filter(({ name, version, source }) => source && linked.has(`${name} v${version}`))
    .map((crate) => `== ${crate.name} ${crate.version} (${crate.license})\n\n${licence_of(crate)}`);
  const standard_library = `== The Rust standard library (MIT OR Apache-2.0)\n\n${mit_licence('The Rust Project Contributors')}`;
  const heading = 'The binaries of pi-child-env-native link these libraries.';
  writeFileSync(join(root, NOTICES), `${[heading, standard_library, ...sections].join('\n\n')}\n`);
}
