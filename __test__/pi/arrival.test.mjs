// A password that moves between syntaxes arrives whole, as each file's real reader sees it.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { runInNewContext } from 'node:vm';
import dotenv from 'dotenv';
import * as fc from 'fast-check';
import yaml from 'yaml';
import { needs, scratch, seeded } from '../support/helpers.mjs';
import { random_source } from '../support/random.mjs';
import { forget_all, load } from './hooks.mjs';
import { placeholder_in } from './wire.mjs';

const random = random_source('arrival');
const text_of = (path) => readFileSync(path, 'utf8');
const printed = (program, ...args) =>
  execFileSync(program, args, { env: { PATH: process.env.PATH }, encoding: 'utf8' });
const in_url = (url) => decodeURIComponent(new URL(url).password);

/** Each syntax: its file, how a person would write a value there, the model's tries, and its readers. */
const SYNTAXES = {
  source: {
    file: 'db.js',
    written: (value) => `const password = '${value.replace(/[\\']/g, '\\$&')}';\n`,
    tries: ["const password = '@';\n", 'const password = "@";\n', 'const password = `@`;\n'],
    readers: [(path) => runInNewContext(`${text_of(path)} password`)],
  },
  env: {
    file: '.env',
    written: (value) => !value.includes("'") && `DB_PASSWORD='${value}'\n`,
    tries: ['DB_PASSWORD=@\nB=b\n', 'DB_PASSWORD="@"\nB=b\n', "A=a\nDB_PASSWORD='@'\n"],
    readers: [
      (path) =>
        printed(
          process.execPath,
          `--env-file=${path}`,
          '-e',
          'process.stdout.write(process.env.DB_PASSWORD)',
        ),
      (path) => dotenv.parse(text_of(path)).DB_PASSWORD,
    ],
    shell: (path) => printed('bash', '--norc', '-c', 'source "$0"; printf %s "$DB_PASSWORD"', path),
  },
  json: {
    file: 'db.json',
    written: (password) => JSON.stringify({ password }),
    tries: ['{ "password": "@", "b": 1 }\n'],
    readers: [(path) => JSON.parse(text_of(path)).password],
  },
  yaml: {
    file: 'db.yml',
    written: (password) =>
      yaml.stringify(
        { password },
        { defaultStringType: 'QUOTE_SINGLE', defaultKeyType: 'PLAIN', lineWidth: 0 },
      ),
    tries: ['password: @\nb: 1\n', 'password: "@"\n', "password: '@'\n"],
    readers: [(path) => yaml.parse(text_of(path)).password],
  },
  url: {
    file: 'url.json',
    written: (value) =>
      JSON.stringify({
        url: `postgres://app:${encodeURIComponent(value).replaceAll("'", '%27')}@db/app`,
      }),
    tries: ['{ "url": "postgres://app:@@db/app" }\n'],
    readers: [(path) => in_url(JSON.parse(text_of(path)).url)],
  },
};

const PRINTABLE = Array.from({ length: 95 }, (_, index) => String.fromCharCode(32 + index));
const SPECIAL = [...'#$"\'`\\%@:/& \t', 'é', 'ж', '😀', '%40', '\\n', '\\r'];

test('a move arrives whole, or is refused with a form that then does', needs('bash'), async (t) => {
  const counts = { arrived: 0, remedied: 0, 'told of the shell': 0, 'no form exists': 0 };
  const odd = fc
    .array(fc.oneof(fc.constantFrom(...PRINTABLE), fc.constantFrom(...SPECIAL)), { maxLength: 3 })
    .map((parts) => parts.join(''));
  const syntax = fc.constantFrom(...Object.keys(SYNTAXES));

  async function move([first, middle, last], source, destination, choice) {
    const [from, to] = [SYNTAXES[source], SYNTAXES[destination]];
    const value = [first, random.text('base62', 10), middle, random.text('base62', 10), last]
      .join('')
      .trim();
    // A value that starts as a path does is taken for one.
    fc.pre(
      from.written(value) !== false && !/^([a-z]:[\\/]|(~|\.\.?|\/\/|\/\w{1,2})\/)/i.test(value),
    );
    const home = scratch({ [`project/old/${from.file}`]: from.written(value) });
    const [cwd, path] = [join(home, 'project'), join(home, 'project', to.file)];
    // The environment says that it is a secret, so that this tests the move and not the finding.
    Object.assign(process.env, { PI_CODING_AGENT_DIR: home, MOVED_PASSWORD: value });
    forget_all();
    const call = load(cwd, { says_yes: true });
    const seen = (await call('read', { path: `old/${from.file}` })).text;
    assert.equal(seen.replace(/\[secret:.*?\]/, 'x'), from.written('x'));

    let content = to.tries[choice % to.tries.length].replace('@', placeholder_in(seen));
    let { refusal, notes } = await call('write', { path, content });
    if (refusal?.includes('no quoting helps') && to === SYNTAXES.env) return 'no form exists';
    const outcome = refusal ? 'remedied' : 'arrived';
    if (refusal) {
      const [, form, old] =
        refusal.match(/Write (\S+) in place of (\S+)\./) ?? assert.fail(refusal);
      content = content.replace(old, form);
      ({ refusal, notes } = await call('write', { path, content }));
      assert.equal(refusal, undefined);
    }
    for (const read of to.readers) assert.equal(read(path), value, text_of(path));
    assert.equal(
      (await call('read', { path })).text.replace(/:[\w.-]+#/, ':#'),
      content.replace(/:[\w.-]+#/, ':#'),
    );
    if (notes.includes('No quoting of')) return 'told of the shell';
    if (to.shell) assert.equal(to.shell(path), value, text_of(path));
    return outcome;
  }

  const holds = fc.asyncProperty(
    fc.tuple(odd, odd, odd),
    syntax,
    syntax,
    fc.nat(2),
    async (...drawn) => {
      counts[await move(...drawn)]++;
    },
  );
  // Node and dotenv disagree on the first two. The others could take a quote of their string along.
  const examples = [
    [["'#", '', '"'], 'source', 'env', 0],
    [['', '\\r', "'"], 'source', 'env', 1],
    [["\\'", '', ''], 'yaml', 'json', 0],
    [['', '', "''"], 'source', 'source', 0],
  ];
  await fc.assert(holds, { ...seeded(400), examples });
  t.diagnostic(JSON.stringify(counts));
  assert.ok(
    counts.arrived > 0 && counts.remedied > 0 && counts['no form exists'] < counts.remedied / 10,
  );
});
