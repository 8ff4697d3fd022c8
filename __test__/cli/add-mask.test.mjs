// Under GitHub Actions, `mask` leaves a secret only on a line that the runner executes as add-mask.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { AddMaskChunks } from '../../js/cli/add-mask.js';
import { Masker } from '../../js/lib/masker.js';
import { S } from '../support/random.mjs';

function create_masker() {
  const masker = new Masker({ by_context: true });
  masker.learn('environment', 'API_KEY', S);
  return masker;
}

/** In each case, KEPT is the secret where it must remain, and MASKED where it must not. */
const CASES = {
  'both syntaxes': '  ::add-mask::KEPT\r\nstep 1 ##[add-mask]KEPT\n::ADD-MASK a=b:c::KEPT',
  'after stop-commands': '::stop-commands::Pause1\n::add-mask::MASKED\n##[add-mask]MASKED\n',
  'after the resume token':
    '::stop-commands::Pause1\n::other::\n::add-mask::MASKED\n::pause1::\n::add-mask::KEPT\n',
  'legacy stop-commands':
    'a ##[stop-commands]Pause1\n::add-mask::MASKED\n##[Pause1]\n::add-mask::KEPT\n',
  'after an earlier marker': '##[group]title ##[add-mask]MASKED\n##[ ##[add-mask]MASKED\n',
  'inside another command': '::warning file=a::text ##[add-mask]MASKED\n',
  'after a lone carriage return': '::add-mask::other-value-1\rMASKED\n10%\r::add-mask::KEPT\n',
  'not at the start of a line': '+ echo ::add-mask::MASKED\n::add-masks::MASKED\n',
};

for (const [name, template] of Object.entries(CASES)) {
  test(name, () => {
    const input = Buffer.from(template.replaceAll(/KEPT|MASKED/g, S));
    const expected = template.replaceAll('KEPT', S).replaceAll('MASKED', '[secret:API_KEY]');
    for (const size of [1, 5, input.length]) {
      const chunks = new AddMaskChunks(create_masker(), true);
      let output = '';
      for (let offset = 0; offset < input.length; offset += size)
        output += chunks.push(input.subarray(offset, offset + size));
      assert.equal(output + chunks.end(), expected, `chunks of ${size} bytes`);
    }
  });
}

test('stop-commands on stdout applies to stderr', () => {
  const masker = create_masker();
  const [stdout, stderr] = [new AddMaskChunks(masker, true), new AddMaskChunks(masker, true)];
  stdout.push(Buffer.from('::stop-commands::Pause1\n'));
  const output = stderr.push(Buffer.from(`::add-mask::${S}\n`)) + stderr.end();
  assert.equal(output, '::add-mask::[secret:API_KEY]\n');
});

test('a line over the length limit is masked, and the next command passes', () => {
  const chunks = new AddMaskChunks(create_masker(), true);
  const padding = 'x '.repeat(200_000);
  const parts = [padding, `##[add-mask]${S}`, `\n::add-mask::${S}\n`];
  const output = parts.map((part) => chunks.push(Buffer.from(part))).join('') + chunks.end();
  assert.equal(output, `${padding}##[add-mask][secret:API_KEY]\n::add-mask::${S}\n`);
});
