// Parts of the extension whose cases a Pi on Linux cannot be made to reach.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { createJiti } from 'jiti';
import { scratch } from '../support/helpers.mjs';

const load = (file) => createJiti(import.meta.url).import(`../../js/pi/${file}`);

test('PowerShell gets a SECRET_ variable only where it would expand it', async () => {
  const { read_command } = await load('shell-syntax/read-command.ts');
  const { why_unexpanded } = await load('shell/secret-variables.ts');
  async function problem(command, name = 'SECRET_0123abcd') {
    const { variables } = await read_command('powershell', command, '/');
    return why_unexpanded('powershell', command, name, variables.get(name));
  }
  for (const command of [
    'curl -H "Key: $env:SECRET_0123abcd" C:\\',
    'cd C:\\; echo $Env:SECRET_0123abcd',
  ])
    assert.equal(await problem(command), undefined);
  assert.match(await problem('echo "$SECRET_0123abcd" > .env'), /needs \$env:/);
  assert.match(await problem("echo '$env:SECRET_0123abcd' > .env"), /single quotes/);
  assert.match(await problem("@'\n$env:SECRET_0123abcd\n'@ > .env"), /single quotes/);
  assert.match(await problem('echo "`$env:SECRET_0123abcd" > .env'), /escaped/);
});

test('a key file that cannot be written gives a key for this process, and a notice', async () => {
  const { load_key } = await load('masking/key-file.ts');
  // Permissions would not stop root.
  const { key, notice } = load_key(join(scratch({ file: '' }), 'file/child-env.key'));
  assert.equal(key.length, 16);
  assert.match(notice, /cannot be made .* make its folder writable/);
});

test('a vault command is stopped after 60 seconds', async (t) => {
  const { fetch_secret } = await load('env/vault.ts');
  t.mock.timers.enable({ apis: ['setTimeout'] });
  const value = fetch_secret('SLOW', [process.execPath, '-e', 'setInterval(() => {}, 1000)']);
  t.mock.timers.tick(60_000);
  await assert.rejects(value, /did not finish within 60 seconds/);
});
