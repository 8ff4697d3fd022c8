// Our reader of `.env` against the real loaders, and a password that moves into each kind of project.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import * as fc from 'fast-check';
import addon from '../../npm/loader.js';
import { conda } from '../../scripts/shell.mjs';
import { forget_all, load } from '../pi/hooks.mjs';
import { placeholder_in } from '../pi/wire.mjs';
import { root, scratch, seeded, write } from '../support/helpers.mjs';
import { S } from '../support/random.mjs';
import { BUN } from './support.mjs';

const TOOLS = ['docker-compose=5.5.1', 'python-dotenv=1.2.4'];
const bin = conda(TOOLS.join('-'), TOOLS);
const from = (folder, name) => JSON.stringify(join(root, folder, 'node_modules', name));
const node = (code, ...flags) => [
  process.execPath,
  ...flags,
  '-e',
  `${code}; process.stdout.write(value)`,
];
const COMPOSE = 'services:\n  app:\n    image: app\n    env_file: .env\n';
const of_compose = (text) =>
  JSON.parse(text).services.app.environment.DB_PASSWORD.replaceAll('$$', '$');

/** For each loader: a command that prints `DB_PASSWORD`, and the files that show that a project uses it. */
const LOADERS = {
  node: [node('const value = process.env.DB_PASSWORD', '--env-file=.env'), {}],
  dotenv: [
    node(
      `const value = require(${from('.', 'dotenv')}).parse(fs.readFileSync('.env')).DB_PASSWORD`,
    ),
    {},
  ],
  dotenv_expand: [
    node(
      `const value = require(${from('__test__/install', '@next/env')}).loadEnvConfig('.').combinedEnv.DB_PASSWORD`,
    ),
    { 'package.json': { dependencies: { next: '*' } } },
  ],
  vite: [
    node(
      `const value = require(${from('__test__/install', 'vite/dist/node/index.js')}).loadEnv('test', '.', '').DB_PASSWORD`,
    ),
    { 'package.json': { devDependencies: { vite: '*' } } },
  ],
  bun: [[BUN, '-e', 'process.stdout.write(process.env.DB_PASSWORD)'], { 'bun.lock': '' }],
  python: [
    [
      join(bin, 'python'),
      '-c',
      "import dotenv; print(dotenv.dotenv_values('.env')['DB_PASSWORD'], end='')",
    ],
    { 'requirements.txt': 'python-dotenv\n' },
  ],
  php: [
    [
      'php',
      '-r',
      "require 'Dotenv/autoload.php'; echo Dotenv\\Dotenv::parse(file_get_contents('.env'))['DB_PASSWORD'];",
    ],
    {
      'composer.json': { require: { 'laravel/framework': '*' } },
      'package.json': { devDependencies: { vite: '*' } },
    },
  ],
  compose: [
    [join(bin, 'docker-compose'), '-p', 'app', 'config', '--format=json'],
    { 'compose.yml': COMPOSE },
    of_compose,
  ],
  shell: [['bash', '-c', 'source .env; printf %s "$DB_PASSWORD"']],
};

function real_value(name, cwd) {
  const [[program, ...args], , value_in = String] = LOADERS[name];
  const { status, stdout, stderr } = spawnSync(program, args, {
    cwd,
    env: { PATH: process.env.PATH, HOME: cwd },
  });
  assert.equal(status, 0, String(stderr));
  return value_in(String(stdout));
}

const piece = fc.constantFrom(...'ab1n #$"\'`\\&=é', '\\$', '$$', '\\n', '\\"');
const lines = fc
  .tuple(
    fc.constantFrom('', '"', "'", '`'),
    fc.array(piece, { minLength: 1, maxLength: 5 }),
    fc.constantFrom('', ' # note', ' '),
  )
  .map(([quote, pieces, end]) => `${quote}x${pieces.join('')}${quote}${end}\nNEXT=1\n`);

for (const [name, [, files]] of Object.entries(LOADERS)) {
  test(`${name}: where we give a value, it is the loader's`, async () => {
    const cwd = scratch(files);
    const holds = fc.property(lines, (rest) => {
      const ours = addon.dotenv_value(name, rest);
      fc.pre(ours !== null);
      write(join(cwd, '.env'), `DB_PASSWORD=${rest}`);
      assert.equal(ours, real_value(name, cwd));
    });
    await fc.assert(holds, seeded(name === 'vite' ? 60 : 150));
  });
}

/** Has the model move a password into a file, following a refusal's advice. */
async function move(value, files, path, template) {
  const home = scratch({ old: value, ...files });
  Object.assign(process.env, { PI_CODING_AGENT_DIR: scratch(), MOVED_PASSWORD: value });
  forget_all();
  const call = load(home, { says_yes: true });
  const content = template.replace('@', placeholder_in((await call('read', { path: 'old' })).text));
  const { refusal } = await call('write', { path, content });
  if (refusal) {
    const [, form, old] = refusal.match(/Write (\S+) in place of (\S+)\./) ?? assert.fail(refusal);
    assert.equal(
      (await call('write', { path, content: content.replace(old, form) })).refusal,
      undefined,
    );
  }
  return home;
}

const PASSWORDS = [`${S}$x9`, `a$$${S}`, `$${S}#1`, `${S}\${b}c`];

for (const name of ['dotenv_expand', 'vite', 'bun', 'python', 'php', 'compose']) {
  test(`${name}: a password with $ arrives whole`, async () => {
    // python-dotenv has no way to write `${`.
    for (const value of name === 'python' ? PASSWORDS.slice(0, -1) : PASSWORDS) {
      for (const template of ['DB_PASSWORD=@\n', "DB_PASSWORD='@'\n", 'DB_PASSWORD="@"\n']) {
        const home = await move(value, LOADERS[name][1], '.env', template);
        assert.equal(real_value(name, home), value, readFileSync(join(home, '.env'), 'utf8'));
      }
    }
  });
}

test("it arrives whole in Compose's own file too", async () => {
  const template = COMPOSE.replace('env_file: .env', 'environment:\n      DB_PASSWORD: "@"');
  for (const value of PASSWORDS)
    assert.equal(real_value('compose', await move(value, {}, 'compose.yml', template)), value);
});
