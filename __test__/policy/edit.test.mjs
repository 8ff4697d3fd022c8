// Writes to the policy file, as whole processes make them. `src/policy/edit.rs` tests each edit.

import assert from 'node:assert/strict';
import { execFile, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { load_policy } from 'pi-child-env-native';
import { edit_policy_file } from '../../js/lib/config.js';
import { root, scratch, unix_only, write } from '../support/helpers.mjs';

const file = (content) => write(join(scratch(), 'child-env.json'), content);
const text_of = (path) => readFileSync(path, 'utf8');
const allow = (path, name, project) =>
  edit_policy_file(path, { kind: 'allow', names: [name], project });
const EDIT = "const { edit_policy_file } = require('./js/lib/config.js');";

test('a write that is cut short loses nothing, and leaves nothing', unix_only, () => {
  const path = file({ deny: new Array(500).fill('SOME_NAME') });
  const before = text_of(path);
  const code = `${EDIT} edit_policy_file(process.argv[1], { kind: 'allow', names: ['A'] })`;
  const { stderr } = spawnSync(
    'sh',
    ['-c', 'ulimit -f 1; exec "$@"', 'sh', process.execPath, '-e', code, path],
    { cwd: root },
  );
  assert.match(String(stderr), /cannot write the file: .*file too large/i);
  assert.equal(text_of(path), before);
  assert.deepEqual(readdirSync(dirname(path)), ['child-env.json']);

  write(`${path}.draft`, 'left by a writer that died');
  allow(path, 'A');
  assert.deepEqual(readdirSync(dirname(path)), ['child-env.json']);
});

test('writers at once lose no grant', async () => {
  const path = file({});
  const code = `${EDIT} for (let n = 0; n < 25; n++) edit_policy_file(process.argv[1], { kind: 'allow', names: [process.argv[2] + n] })`;
  await Promise.all(
    [...'ABCD'].map((name) =>
      promisify(execFile)(process.execPath, ['-e', code, path, name], { cwd: root }),
    ),
  );
  assert.equal(new Set(load_policy({ path, profile: 'bash' }).allow).size, 100);
});
