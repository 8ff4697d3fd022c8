import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { create_secret_masker } from 'pi-child-env-native';
import { root } from '../support/helpers.mjs';

test('the example of docs/masking.md gives what its comment says', () => {
  const manual = readFileSync(join(root, 'docs/masking.md'), 'utf8');
  const [, setup, call, expected] = manual.match(/```js\r?\n(.*)\r?\n(.*); \/\/ '(.*)'/);
  const example = new Function('create_secret_masker', `${setup} return ${call};`);
  assert.equal(example(create_secret_masker), expected);
});
