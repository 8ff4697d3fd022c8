// How the cost of masking grows: with the secrets, and on text that is made to be slow.

import { execFileSync } from 'node:child_process';
import { create_secret_masker } from 'pi-child-env-native';
import { root } from '../__test__/support/helpers.mjs';
import { random_source } from '../__test__/support/random.mjs';
import { Masker } from '../js/lib/masker.js';
import { figure, measure_long, table } from './measure.mjs';

const random = random_source('growth');
const lines = (count, template) =>
  Array.from({ length: count }, () => random.fill(template)).join('\n');

const masking = (text) => () =>
  create_secret_masker({ source_env: {}, by_context: true }).mask(text);
const reading = (path, text) => () =>
  new Masker({ by_context: true }).native.learn_file({ kind: 'project_file', place: path }, text);
const slack = (count) => lines(count, 'xoxb-8251940736-4410938275561-{base62:24}');
const flood = (piece) => (size) => masking(piece.repeat((1000 * size) / piece.length));

/** Each gives the work for a size of 100, and for one of 1,000. */
const cases = {
  'Slack tokens of one workspace': (size) => masking(slack(size)),
  'Lines of secrets in a `.env`': (size) => reading('.env', lines(size, 'A_TOKEN={base62:32}')),
  'kB of one random line': (size) => masking(random.text('base64', 1000 * size)),
  'kB of `key`': flood('key'),
  'kB of `password=`': flood('password='),
  'kB of `token: "`': flood('token: "'),
  'kB of `password,` rows': flood('id,password\n'),
  'kB of `secrets:` lines': flood('  secrets: secrets\nsecrets:\n'),
  'kB of `"name":"token",`': flood('"name":"token",'),
  'kB of `Cookie: `': flood('Cookie: a=b; '),
  'kB of `://a:`': flood('://a:'),
  'kB of `sk-ant-`': flood('sk-ant-'),
  'kB of `.eyJ`': flood('.eyJ'),
  'kB of `PRIVATE KEY-----`': flood('PRIVATE KEY-----'),
  'kB of colour codes': flood('a\x1b[0m'),
  'kB of `A="` lines in a `.env`': (size) => reading('.env', 'A="\\"\n'.repeat(166 * size)),
  'kB of `{"a":[` in JSON': (size) => reading('a.json', '{"a":['.repeat(166 * size)),
};
table(
  'Ten times the input, in milliseconds',
  ['Input', '100', '1,000', 'Ratio'],
  Object.entries(cases).map(([name, work]) => {
    const [small, large] = measure_long(work(100), work(1000));
    return [name, figure(small), figure(large), `${figure(large / small)}x`];
  }),
);

const PEAK = `
  const { create_secret_masker } = require(process.argv[1]);
  const value = () => require('node:crypto').randomBytes(30).toString('base64');
  const secrets = Object.fromEntries(Array.from({ length: 5120 }, (_, index) => ['K' + index, value()]));
  const before = process.memoryUsage.rss();
  create_secret_masker({ source_env: {}, secrets }).mask('some text');
  const peak = require('node:fs').readFileSync('/proc/self/status', 'utf8').match(/VmHWM:\\s*(\\d+)/)[1];
  console.log((peak * 1024 - before) / 1e6);`;
const peak = figure(Number(execFileSync(process.execPath, ['-e', PEAK, root])));
table('Peak memory for 200 KiB of secrets, in MB', ['This package'], [[peak]]);
