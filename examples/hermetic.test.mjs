// A test whose program gets only the variables that the test names, and whose log shows no secret.
// Try it: node --test examples/hermetic.test.mjs. It runs under Vitest too.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { create_child_process_env, create_secret_masker } from 'pi-child-env-native';

const { test } = await import(process.env.VITEST ? 'vitest' : 'node:test');

const PROGRAM = 'console.log(JSON.stringify(process.env))';

test('the program gets its own settings, and nothing from your shell', () => {
  const secrets = { DB_PASSWORD: 'made-up-password' };
  const env = create_child_process_env({
    // Without `source_env`, it would also inherit a baseline such as PATH and HOME.
    source_env: {},
    explicit_env: { APP_ENV: 'test', ...secrets },
  });
  const output = execFileSync(process.execPath, ['-e', PROGRAM], { env, encoding: 'utf8' });

  const seen = JSON.parse(create_secret_masker({ secrets }).mask(output));
  assert.equal(seen.APP_ENV, 'test');
  assert.equal(seen.DB_PASSWORD, '[secret:DB_PASSWORD]');
  assert.equal(seen.HOME, undefined);
});
