// Measures masking on the held-out set in `evaluation/`. Do not read that set or tune a rule on it:
// the figure in docs/masking.md would then be biased.
//
// Each text is masked as the Pi extension masks a tool's output, by a new masker that knows no
// value. A leak counts as stopped if no 8 consecutive characters of its secret remain, either in
// the masked text or in any base64 run of that text once decoded. A shorter secret must not remain
// whole. A harmless text counts as changed if masking alters any character of it.
//
// Usage: node bench/secrets/evaluate.mjs [--list-misses] [--cases MODULE]

import { randomBytes } from 'node:crypto';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { shows } from '../../__test__/support/leaks.mjs';
import { Masker } from '../../js/lib/masker.js';

const LEAKED_RUN_LENGTH = 8;

const { values: options } = parseArgs({
  options: { 'list-misses': { type: 'boolean' }, cases: { type: 'string' } },
});
const { load_leaks, load_harmless_texts } = await import(
  options.cases ? pathToFileURL(options.cases).href : './evaluation/cases.mjs'
);

/** A masker with a key writes tagged placeholders, and applies the steps that only Pi has. */
function mask_tool_output(text) {
  const masker = new Masker({ key: randomBytes(16), by_context: true });
  return masker.mask(text, { kind: 'output', place: 'bash' });
}

function print_cases(heading, cases) {
  console.log(`\n${heading}:`);
  for (const { program, command } of cases) console.log(`  ${program}: ${JSON.stringify(command)}`);
}

const all_leaks = await load_leaks();
const harmless_texts = await load_harmless_texts();

// A text that does not contain its secret would count as stopped without any masking.
const leaks = all_leaks.filter(({ text, secret }) => shows(text, secret, LEAKED_RUN_LENGTH));
if (leaks.length < all_leaks.length)
  console.log(`Excluded, as the text lacks its secret: ${all_leaks.length - leaks.length}`);

const missed = leaks.filter(({ text, secret }) =>
  shows(mask_tool_output(text), secret, LEAKED_RUN_LENGTH),
);
const changed = harmless_texts.filter(({ text }) => mask_tool_output(text) !== text);

const stopped_count = leaks.length - missed.length;
const stopped_percent = ((100 * stopped_count) / leaks.length).toFixed(1);
console.log(`Leaks stopped: ${stopped_count} of ${leaks.length} (${stopped_percent}%)`);
console.log(`Harmless texts changed: ${changed.length} of ${harmless_texts.length}`);
if (options['list-misses']) {
  print_cases('Missed leaks', missed);
  print_cases('Changed harmless texts', changed);
}
