// The API page's call for each process launcher, with the real launcher and the tarball.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { test } from 'node:test';
import { consumer_of, pack_local } from '../support/consumer.mjs';
import { root, SECRET, scratch, write } from '../support/helpers.mjs';
import { succeed } from './support.mjs';

const cwd = consumer_of(pack_local().slice(0, 2));
for (const [directory, name] of [
  ['__test__/install', 'execa'],
  ['__test__/install', 'tinyexec'],
  ['__test__/install', 'zx'],
  ['.', '@modelcontextprotocol/sdk'],
]) {
  const link_path = join(cwd, 'node_modules', name);
  mkdirSync(dirname(link_path), { recursive: true });
  symlinkSync(join(root, directory, 'node_modules', name), link_path);
}

const home = scratch({
  '.bashrc': `export BASHRC_API_KEY=${SECRET}\n`,
  'bin/my-server': '#!/bin/sh\nenv > "$HOME/child-env"\n',
});
chmodSync(join(home, 'bin/my-server'), 0o755);

/** Runs `code`, and returns the output of `env` in the child that it starts. */
function get_child_env(code) {
  rmSync(join(home, 'child-env'), { force: true });
  const PATH = join(home, 'bin') + delimiter + process.env.PATH;
  const env = { HOME: home, PATH, MADE_UP_API_KEY: SECRET };
  const path = write(join(cwd, 'launch.mts'), code);
  const { status, stderr } = spawnSync(process.execPath, [path], { cwd, env, encoding: 'utf8' });
  assert.equal(status, 0, stderr);
  return readFileSync(join(home, 'child-env'), 'utf8');
}

/** For each launcher, the text without which its child gets a key. */
const PROTECTIONS = {
  execa: ', extendEnv: false',
  tinyexec: ', inheritEnv: false',
  zx: "{ explicit_env: { SHLVL: '1' } }",
  'The MCP SDK': undefined,
};

const page = readFileSync(join(root, 'docs/api.md'), 'utf8');
const section = page.match(/^### Process launchers\n[\s\S]*?^## /m)[0];
const examples = [...section.matchAll(/^#### (.*)\n[\s\S]*?```ts\n([\s\S]*?)```/gm)];
assert.deepEqual(
  examples.map(([, launcher]) => launcher),
  Object.keys(PROTECTIONS),
);

for (const [, launcher, code] of examples) {
  test(`${launcher}: the documented call passes no key`, () => {
    const child_env = get_child_env(code);
    assert.match(child_env, /^HOME=/m);
    assert.ok(!child_env.includes(SECRET));
    const protection = PROTECTIONS[launcher];
    if (protection) assert.ok(get_child_env(code.replace(protection, '')).includes(SECRET));
  });
}

test('the documented calls type-check', async () => {
  const paths = examples.map(([, , code], index) => write(join(cwd, `call-${index}.mts`), code));
  const types = ['--typeRoots', join(root, 'node_modules/@types'), '--types', 'node'];
  const flags = ['--strict', '--noEmit', '--skipLibCheck', '--module', 'nodenext', ...types];
  assert.equal(await succeed(cwd, join(root, 'node_modules/.bin/tsc'), ...flags, ...paths), '');
});
