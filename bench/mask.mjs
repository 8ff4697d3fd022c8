// Masking, beside a `replaceAll` for each raw value, and beside an earlier version.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { create_secret_masker } from 'pi-child-env-native';
import { root } from '../__test__/support/helpers.mjs';
import { random_source } from '../__test__/support/random.mjs';
import { figure, measure_close, measure_long, table } from './measure.mjs';
import { released } from './released.mjs';

const MB = 1e6;
const random = random_source('mask');
const FORMATS = [
  '{base62:32}',
  '{hex:40}',
  'sk-ant-api03-{base64url:95}',
  'ghp_{base62:36}',
  '{base64:40}',
];
const values = Array.from({ length: 200 }, (_, index) =>
  random.fill(FORMATS[index % FORMATS.length]),
);

const masker_of = (count, options, create = create_secret_masker) =>
  create({
    ...options,
    source_env: {},
    secrets: Object.fromEntries(
      values.slice(0, count).map((value, index) => [`KEY_${index}`, value]),
    ),
  });

const flat = (text) => Buffer.from(text).toString();

/** A megabyte of made-up lines, repeated. Each of the first 20 secrets stands in it once. */
function log_of(line, megabytes) {
  const lines = [];
  for (let size = 0; size < MB; size += lines.at(-1).length + 1) lines.push(line());
  for (const [index, value] of values.slice(0, 20).entries())
    lines[100 * index] += ` using ${value}`;
  return flat(`${lines.join('\n')}\n`.repeat(megabytes));
}

const ordinary = () =>
  random.fill(
    `2026-01-15T10:${10 + random.below(50)}:07.${random.below(1000)}Z INFO http.server GET ` +
      `/api/v1/orders/${random.below(1e6)} status=200 request={uuid} took ${random.below(900)} ms`,
  );
function near_miss() {
  const [value, start] = [values[random.below(20)], 13 + random.below(8)];
  return `${value.slice(start, start + 11)} ghp_${random.text('base62', 20)}`;
}

const replace_all = (text, count) => () =>
  values.slice(0, count).reduce((text, value) => text.replaceAll(value, '[secret]'), text);

const [twenty, two_hundred] = [masker_of(20), masker_of(200)];
const [log, long_log] = [log_of(ordinary, 10), log_of(ordinary, 100)];
const [misses, long_misses] = [log_of(near_miss, 1), log_of(near_miss, 10)];
const accented = flat(`é${log}`);

const cases = [
  ['10 MB of log, 20 secrets', log, twenty, 20],
  ['… with 200 secrets', log, two_hundred, 200],
  ['… with a letter that is not ASCII', accented, twenty, 20],
  ['100 MB of log', long_log, twenty, 20],
  ['1 MB of near misses', misses, twenty, 20],
  ['10 MB of near misses', long_misses, twenty, 20],
];
const times = measure_long(
  ...cases.flatMap(([, text, masker, count]) => [
    replace_all(text, count),
    () => masker.mask(text),
  ]),
);
table(
  'Masking, in milliseconds',
  ['Case', '`replaceAll`', 'This package', 'Ratio'],
  cases.map(([label], index) => {
    const [theirs, mine] = times.slice(2 * index);
    const ratio =
      theirs > mine ? `${figure(theirs / mine)}x faster` : `${figure(mine / theirs)}x slower`;
    return [label, figure(theirs), figure(mine), ratio];
  }),
);

table(
  'Making a masker, in milliseconds',
  ['20 secrets', '200 secrets'],
  [
    measure_long(
      () => masker_of(20).mask(''),
      () => masker_of(200).mask(''),
    ).map(figure),
  ],
);

/** Ten megabytes of the TypeScript and JavaScript that Pi depends on, in ASCII as the log is. */
function source_code() {
  const folder = join(root, 'node_modules');
  const names = readdirSync(folder, { recursive: true })
    .filter((name) => /\/[\w-]+\.[jt]s$/.test(name))
    .sort();
  let text = '';
  for (let index = 0; text.length < 10 * MB; index = (index + 7919) % names.length)
    text += readFileSync(join(folder, names[index]), 'latin1').slice(0, 50_000);
  return flat(text.slice(0, 10 * MB).replace(/[\x80-\xff]/g, '?'));
}

const by_context = masker_of(20, { by_context: true });
const earlier = released && masker_of(20, { by_context: true }, released.create_secret_masker);
const rows = Object.entries({ log, source: source_code() }).map(([name, text]) => {
  const longer = flat(text.repeat(10));
  const [known, all, before] = measure_close(
    ...[twenty, by_context, earlier].filter(Boolean).map((masker) => () => masker.mask(text)),
  );
  const [ten_times] = measure_long(() => by_context.mask(longer));
  return [
    `10 MB of ${name}`,
    figure(known),
    figure(all),
    `${figure(ten_times / all)}x`,
    before ? `${figure(all / before)}x` : 'not run',
  ];
});
table(
  'With 20 secrets, in milliseconds',
  ['Text', 'Known and formats', 'Every rule', 'Ten times the text', 'Against `RELEASED`'],
  rows,
);

// Only the lines that start a rule.
const mentions = source_code()
  .match(/^(?=.{0,200}$).*(?:key|token|passw|secret|auth).*\n/gim)
  .join('');
const dense = flat(mentions.repeat(Math.ceil(MB / mentions.length)).slice(0, MB));
const FLOODS = [
  '.eyJ',
  'eyJ',
  'ghp_',
  'sk-ant-api03-',
  'xoxb-',
  'AKIA',
  '-----BEGIN ',
  'password=',
  'password ',
  'key:',
  '://a:',
  '"token":"',
  '-p',
  'Bearer ',
  '\\',
];
const floods = FLOODS.map((unit) => flat(unit.repeat(MB / unit.length)));
// A masker that has seen a text knows its secrets, so each round has a new one.
const [for_code, ...for_floods] = measure_long(
  ...[dense, ...floods].map((text) => () => masker_of(20, { by_context: true }).mask(text)),
);
table(
  `A megabyte of one text, against the ${figure(for_code)} ms of dense code`,
  ['Repeated', 'Ratio'],
  FLOODS.map((unit, index) => [`\`${unit}\``, `${figure(for_floods[index] / for_code)}x`]),
);
