// What the extension adds to the start of a real Pi, up to its first answer over RPC.

import { pi_home, start_pi } from '../__test__/pi/rpc.mjs';
import { root } from '../__test__/support/helpers.mjs';
import { environment, figure, table } from './measure.mjs';
import { RELEASED } from './released.mjs';

const ROUNDS = 41;

const { HOME, PATH, ...env } = environment(80);

const cases = [
  ['Stock Pi', { home: pi_home() }],
  ['With the extension', { home: pi_home(), args: ['-e', root] }],
];
if (RELEASED) cases.push(['With `RELEASED`', { home: pi_home(), args: ['-e', RELEASED] }]);

const times = cases.map(() => []);
for (let round = 0; round < ROUNDS; round++) {
  // Each case goes first in turn.
  for (let turn = 0; turn < cases.length; turn++) {
    const index = (round + turn) % cases.length;
    const [, options] = cases[index];
    const start = performance.now();
    const pi = await start_pi({ after() {} }, { ...options, env });
    times[index].push(performance.now() - start);
    await pi.stop();
  }
}

const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

// A start is too long for the machine to stay at its best, so each is compared within its round.
const added = (own) => median(own.map((time, round) => time / times[0][round] - 1));

table(
  "Pi's start, in milliseconds",
  ['Case', 'Time', 'Added'],
  cases.map(([name], index) => [
    name,
    figure(median(times[index])),
    `${Math.round(100 * added(times[index]))}%`,
  ]),
);
