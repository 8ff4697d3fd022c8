// The detection rules on the output of real programs, and on Supabase's keys.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { createHmac } from 'node:crypto';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { create_secret_masker } from 'pi-child-env-native';
import { run_tool } from '../corpus/tools.mjs';
import { binary_only, needs, root, scratch } from '../support/helpers.mjs';
import { shows } from '../support/leaks.mjs';
import { random_source } from '../support/random.mjs';

const random = random_source('rules');
const mask_text = (text) => create_secret_masker({ source_env: {}, by_context: true }).mask(text);

describe('a wrapper between a name and its value', () => {
  const php_object = `new class(getenv("S")) { function __construct(private $password) {} }`;
  const tools = [
    ['php', `php -r 'var_dump(${php_object});'`],
    ['php', `php -r 'echo serialize(["password" => getenv("S")]);'`],
    ['node', 'node -p "({ tokens: new Set([process.env.S]) })"'],
    ['python3', `python3 -c 'import os; print({"token": bytearray(os.environb[b"S"])})'`],
  ];
  for (const tool of tools) {
    test(tool[1], needs(tool[0]), async () => {
      const { text, secrets } = await run_tool(tool, random);
      assert.ok(shows(text, secrets[0]), text);
      assert.ok(!shows(mask_text(text), secrets[0], 8), text);
    });
  }
});

describe("Supabase's keys", binary_only, () => {
  function build_jwt(role) {
    const encode_json = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
    const claims = { iss: 'supabase', ref: random.text('base36', 20), role };
    const signed = `${encode_json({ alg: 'HS256', typ: 'JWT' })}.${encode_json(claims)}`;
    return `${signed}.${createHmac('sha256', 'test').update(signed).digest('base64url')}`;
  }

  for (const [role, is_secret] of [
    ['anon', false],
    ['service_role', true],
  ]) {
    test(`a key with the role ${role} is ${is_secret ? 'a secret' : 'public'}`, () => {
      const key = build_jwt(role);
      const files = { '.env': `SUPABASE_KEY=${key}\n`, 'client.ts': `connect(url, '${key}');\n` };
      for (const text of Object.values(files)) assert.equal(mask_text(text) !== text, is_secret);

      const cwd = scratch(files);
      for (const flags of [[], ['--all']]) {
        const args = [join(root, 'js/cli/main.js'), 'check', ...flags, 'client.ts'];
        const { status, stderr } = spawnSync(process.execPath, args, { cwd, env: { HOME: cwd } });
        assert.equal(status, is_secret ? 1 : 0, String(stderr));
      }
    });
  }
});
