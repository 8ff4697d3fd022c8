// How many of the corpus's secrets are masked, and how many look-alikes, beside other scanners.
// The rules were tuned on these regression cases. `evaluate.mjs` runs the held-out set.

import { readFileSync } from 'node:fs';
import { basename } from 'node:path';
import { create_secret_masker } from 'pi-child-env-native';
import which from 'which';
import { cases_of, LOOK_ALIKES, TUNING } from '../../__test__/corpus/secrets.mjs';
import { MORE_TOOLS, run_tool, TUNING_TOOLS } from '../../__test__/corpus/tools.mjs';
import { scratch } from '../../__test__/support/helpers.mjs';
import { shows } from '../../__test__/support/leaks.mjs';
import { random_source } from '../../__test__/support/random.mjs';
import { Masker } from '../../js/lib/masker.js';
import { table } from '../measure.mjs';
import { PEERS } from './peer.mjs';
import * as programs from './programs.mjs';

const DRAWS = 10;
const random = random_source('found');
const mask = (text) => create_secret_masker({ source_env: {}, by_context: true }).mask(text);
const drawn = (list) =>
  Array.from({ length: DRAWS }, (_, seed) => cases_of(list, `draw ${seed}`)).flat();

async function outputs_of(tools) {
  const cases = [];
  for (const tool of tools) {
    if (!which.sync(tool[0], { nothrow: true })) console.log(`Skipped, as ${tool[0]} is missing`);
    else cases.push(await run_tool(tool, random));
  }
  return cases;
}

async function harmless_from(tools) {
  const cases = await outputs_of(tools);
  return cases.map((output) => ({ ...output, secrets: [] }));
}

async function leaks_from(tools) {
  const cases = await outputs_of(tools);
  const silent = cases.find(({ text, secrets }) => !shows(text, secrets[0]));
  if (silent) throw new Error(`this printed no secret: ${silent.template}\n${silent.text}`);
  return cases;
}

const read = (name) => readFileSync(new URL(`${name}.txt`, import.meta.url), 'utf8');
const parts = [
  ['Leaks, tuned on', drawn(TUNING + read('missed') + read('more-secrets'))],
  ['Look-alikes, tuned on', drawn(LOOK_ALIKES + read('more-look-alikes'))],
  [
    'Real programs, tuned on',
    await leaks_from([...TUNING_TOOLS, ...MORE_TOOLS, ...programs.LEAKS]),
  ],
  ['Harmless output, tuned on', await harmless_from(programs.HARMLESS)],
];

const wrong = new Map();
const rows = parts.map(([name, cases]) => {
  const is_stopped = ({ text, secrets }) =>
    secrets.length > 0
      ? !secrets.some((secret) => shows(mask(text), secret, 8))
      : mask(text) !== text;
  const ours = cases.map(is_stopped);
  for (const { template } of cases.filter((one, index) => ours[index] !== one.secrets.length > 0))
    wrong.set(template, (wrong.get(template) ?? 0) + 1);

  // A peer gets the point for any finding in a case, whatever its extent.
  const folder = scratch(
    Object.fromEntries(cases.map(({ text }, index) => [`${index}.txt`, text])),
  );
  const share = (count) => `${count} (${((100 * count) / cases.length).toFixed(1)}%)`;
  const peers = PEERS.map(([, flagged_in]) => {
    const flagged = new Set(flagged_in(folder).map((file) => Number.parseInt(basename(file), 10)));
    return `${share(flagged.size)}, ${[...flagged].filter((index) => !ours[index]).length} of them not by us`;
  });
  return [name, cases.length, share(ours.filter(Boolean).length), ...peers];
});
table(
  'Cases that are masked',
  ['Part', 'Cases', 'This package', ...PEERS.map(([name]) => name)],
  rows,
);

const messages = drawn(read('messages'));
const changed = messages.filter(({ text }) => {
  const masker = new Masker({ by_context: true });
  masker.native.learn_message(text);
  return masker.mask(text) !== text;
});
for (const { template } of changed) wrong.set(template, (wrong.get(template) ?? 0) + 1);
console.log(`\nHarmless messages, tuned on: ${changed.length} of ${messages.length} change.`);
console.log('\nWrong, in so many draws:');
for (const [template, count] of wrong) console.log(`${String(count).padStart(4)}  ${template}`);
