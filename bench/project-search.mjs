// The cost of a turn with one command in a project of 10,000 files, relative to `RELEASED`.
// The project names one secret, which the user has declined, so every command gets the note.

import { join } from 'node:path';
import { start_provider } from '../__test__/pi/provider.mjs';
import { pi_home, start_pi } from '../__test__/pi/rpc.mjs';
import { commit_project } from '../__test__/pi/wire.mjs';
import { root, write } from '../__test__/support/helpers.mjs';
import { S } from '../__test__/support/random.mjs';
import { figure, table } from './measure.mjs';
import { RELEASED } from './released.mjs';

const FILE_COUNT = 10_000;
const SESSION_COUNT = 11;
const LATER_TURN_COUNT = 30;
const SOURCE = 'export const total = (order) => order.items.length * MAX_PRICE;\n'.repeat(60);

if (!RELEASED) process.exit();

const cleanups = [];
const context = { after: (cleanup) => cleanups.push(cleanup) };
const { models, requests } = await start_provider(context);
const home = pi_home({
  '.pi/agent/models.json': models('$ANTHROPIC_API_KEY'),
  '.pi/agent/settings.json': { compaction: { enabled: false } },
  'project/.gitignore': '.env\n',
  'project/.env': `API_KEY=${S}\n`,
  'project/build.sh': 'echo built\n',
  'project/pay.js': 'process.env.STRIPE_SECRET_KEY;\n',
});
const project = join(home, 'project');
for (let index = 0; index < FILE_COUNT; index++)
  write(join(project, `src/${index % 1000}/${index}.js`), SOURCE);
write(join(home, '.pi/agent/child-env.declined'), { project, name: 'STRIPE_SECRET_KEY' });
commit_project(home);

async function time_turn(pi, command) {
  const start_time = performance.now();
  await pi.bash(command);
  requests.length = 0;
  return performance.now() - start_time;
}

const get_median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** For each case, the pairs of durations: that of `RELEASED`, and that of this checkout. */
const samples = new Map();
for (let session = 0; session < SESSION_COUNT; session++) {
  const pis = [];
  for (const extension of [RELEASED, root]) {
    const env = { STRIPE_SECRET_KEY: [...S].toReversed().join('') };
    pis.push(await start_pi(context, { home, args: ['-e', extension], model: 'loop/one', env }));
  }
  const sample = async (name, command, turn) => {
    const pair = [];
    for (const index of (session + turn) % 2 ? [1, 0] : [0, 1])
      pair[index] = await time_turn(pis[index], command);
    samples.getOrInsert(name, []).push(pair);
  };
  await sample('The first `sh build.sh`', 'sh build.sh', 0);
  for (let turn = 0; turn < LATER_TURN_COUNT; turn++) {
    await sample('A later `sh build.sh`', 'sh build.sh', turn);
    await sample('A later `cat build.sh`', 'cat build.sh', turn);
  }
  for (const pi of pis) await pi.stop();
}

const rows = [...samples].map(([name, pairs]) => [
  name,
  ...[0, 1].map((index) => figure(get_median(pairs.map((pair) => pair[index])))),
  `${figure(get_median(pairs.map(([released, current]) => current / released)))}x`,
]);
table(
  `A turn among ${figure(FILE_COUNT)} files, as medians in milliseconds`,
  ['Command', '`RELEASED`', 'This one', 'Median ratio'],
  rows,
);
for (const cleanup of cleanups) await cleanup();
