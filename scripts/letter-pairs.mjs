// Prints the table of `crates/detect/src/values/randomness.rs`: how surprising each letter is after each other
// one, in the distinct words of the type definitions among the devDependencies.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from './shell.mjs';

const LETTERS = [...'abcdefghijklmnopqrstuvwxyz'];
/** A word that is seen less often may be a piece of a hash. */
const MIN_SIGHTINGS = 4;

/**
 * @param {Map<string, number>} counts
 * @param {string} key
 */
const count = (counts, key) => counts.set(key, (counts.get(key) ?? 0) + 1);

const words = new Map();
const folder = join(root, 'node_modules');
for (const file of readdirSync(folder, { recursive: true, encoding: 'utf8' })) {
  if (!file.endsWith('.d.ts')) continue;
  const text = readFileSync(join(folder, file), 'utf8').replace(/[\w+/-]*\d[\w+/-]*/g, ' ');
  for (const [word] of text.matchAll(/[A-Z]?[a-z]{2,}|[A-Z]{3,}(?![a-z])/g)) {
    count(words, word.toLowerCase());
  }
}

const pairs = new Map();
for (const [word, sightings] of words) {
  if (sightings < MIN_SIGHTINGS) continue;
  for (let index = 1; index < word.length; index++) count(pairs, word.slice(index - 1, index + 1));
}

for (const first of LETTERS) {
  const row = LETTERS.map((second) => (pairs.get(first + second) ?? 0) + 0.5);
  const total = row.reduce((sum, seen) => sum + seen);
  const bits = row.map((seen) => Math.min(9, Math.round(-Math.log2(seen / total))));
  console.log(`    b"${bits.join('')}", // ${first}`);
}
