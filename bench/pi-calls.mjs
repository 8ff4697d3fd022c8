// What masking adds to a tool call of a real Pi, and how an edit grows with its file.

import { generateKeyPairSync } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { start_provider } from '../__test__/pi/provider.mjs';
import { pi_home, start_pi } from '../__test__/pi/rpc.mjs';
import { commit_project, placeholder_in } from '../__test__/pi/wire.mjs';
import { root } from '../__test__/support/helpers.mjs';
import { random_source, S } from '../__test__/support/random.mjs';
import { figure, table } from './measure.mjs';
import { RELEASED } from './released.mjs';

const random = random_source('calls');
const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];
const endings = [];
const t = { after: (ending) => endings.push(ending) };
const { models, requests } = await start_provider(t);

async function start({ files = 0, policy = {}, extension = root, on_home }) {
  const home = pi_home({
    '.pi/agent/models.json': models('$ANTHROPIC_API_KEY'),
    '.pi/agent/settings.json': { compaction: { enabled: false } },
    '.pi/agent/child-env.json': policy,
    'project/.env': `API_KEY=${S}\n`,
    'project/log': random.fill('GET /api/orders/{hex:8} status=200\n').repeat(30),
  });
  for (let index = 0; index < files; index++) {
    const folder = join(home, 'project', `f${index % Math.ceil(files / 10)}`);
    mkdirSync(folder, { recursive: true });
    writeFileSync(join(folder, `${index}.txt`), `${index}\n`);
  }
  on_home?.(home);
  return Object.assign(await start_pi(t, { home, args: ['-e', extension], model: 'loop/one' }), {
    home,
  });
}

async function timed(work) {
  const begin = performance.now();
  await work();
  requests.length = 0;
  return performance.now() - begin;
}

/** The two take turns. Each figure is the median of twenty calls. */
async function session(files) {
  const pis = [await start({ files, policy: { mask_output: false } }), await start({ files })];
  const times = pis.map(() => []);
  for (let call = 0; call < 210; call++) {
    for (const [index, pi] of pis.entries())
      times[index].push(await timed(() => pi.bash('cat log')));
  }
  for (const pi of pis) await pi.stop();
  return [
    ['first 20', 0],
    ['200th', 190],
  ].map(([name, from]) => {
    const [off, on] = times.map((list) => median(list.slice(from, from + 20)));
    return [`${figure(files)} files, the ${name}`, figure(off), figure(on), `${figure(on / off)}x`];
  });
}

const calls = [...(await session(100)), ...(await session(1000)), ...(await session(30_000))];
table(
  'A turn with one tool call, in milliseconds',
  ['Case', 'Masking off', 'Masking on', 'Ratio'],
  calls,
);

if (RELEASED) {
  const pis = [
    await start({ extension: RELEASED, on_home: commit_project }),
    await start({ on_home: commit_project }),
  ];
  const rows = [];
  for (const command of [
    'cat log',
    'grep -c "status=200" log',
    'ls $HOME; echo DONE',
    'git status',
  ]) {
    const times = pis.map(() => []);
    for (let call = 0; call < 100; call++)
      for (const [index, pi] of pis.entries())
        times[index].push(await timed(() => pi.bash(command)));
    const [before, now] = times.map(median);
    rows.push([`\`${command}\``, figure(before), figure(now), `${figure(now / before)}x`]);
  }
  for (const pi of pis) await pi.stop();
  table('The same turn, in milliseconds', ['Command', '`RELEASED`', 'This one', 'Ratio'], rows);
}

const edits = [];
for (const tokens of [2000, 20_000, 60_000]) {
  const pi = await start({});
  const path = join(pi.home, 'project/tokens.txt');
  writeFileSync(path, `first\n${random.fill('ghp_{base62:36}\n'.repeat(tokens))}`);
  const edit = (oldText, newText) =>
    timed(() => pi.call('edit', { path, edits: [{ oldText, newText }] }));
  const [first, again] = [await edit('first', 'second'), await edit('second', 'third')];
  let note;
  const overwrite = await timed(async () => {
    note = await pi.call('write', { path, content: '' });
  });
  edits.push([figure(tokens), figure(first), figure(again), figure(overwrite), note.length]);
  await pi.stop();
}
table(
  'A file of tokens, in milliseconds',
  ['Tokens', 'First edit', 'Next edit', 'Overwriting', 'Characters of that result'],
  edits,
);

const pi = await start({ files: 15_000, on_home: commit_project });
const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({
  type: 'pkcs8',
  format: 'pem',
});
writeFileSync(join(pi.home, 'project/key.txt'), key);
const content = await pi.call('read', { path: 'key.txt' });
placeholder_in(content);
pi.answers.push(/once/);
let [longest, is_done] = [0, false];
const copying = timed(() => pi.call('write', { path: 'copy.txt', content })).finally(() => {
  is_done = true;
});
while (!is_done) longest = Math.max(longest, await timed(() => pi.send('get_state')));
table(
  'Copying a private key among 15,000 files, in milliseconds',
  ['The call', 'The longest that Pi did not answer'],
  [[figure(await copying), figure(longest)]],
);
for (const ending of endings) await ending();
