// What it costs to start: importing the package, and starting a process at all.

import { execFileSync, spawnSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { environment, figure, measure, table } from './measure.mjs';

const options = { env: environment(80), encoding: 'utf8' };

/** Milliseconds for the import, and for a hook's first call of both functions, in a new process. */
function measure_first_call(module) {
  const code = `
    const start = performance.now();
    const api = await import('${module}');
    const imported = performance.now();
    const explicit_env = api.create_pi_session_env({ session_id: 'id', model: 'model' });
    api.create_child_process_env({ profile: 'hooks', explicit_env });
    const called = performance.now();
    console.log(JSON.stringify({ total: called - start, call: called - imported }));`;
  return JSON.parse(execFileSync(process.execPath, ['--input-type=module', '-e', code], options));
}

const modules = ['../__test__/support/baseline.mjs', 'pi-child-env-native'].map((name) =>
  import.meta.resolve(name),
);
const samples = Array.from({ length: 31 }, () => modules.map(measure_first_call));
const [baseline, ours] = modules.map((_, index) => ({
  total: Math.min(...samples.map((sample) => sample[index].total)),
  call: Math.min(...samples.map((sample) => sample[index].call)),
}));

const cli = fileURLToPath(new URL('../js/cli/main.js', import.meta.url));
const [spawn, node, run] = measure(
  () => execFileSync('/usr/bin/true', options),
  () => execFileSync(process.execPath, ['-e', ''], options),
  () => execFileSync(process.execPath, [cli, 'run', '--', '/usr/bin/true'], options),
).map((microseconds) => microseconds / 1000);

table(
  'Starting, in milliseconds',
  ['Case', 'Time'],
  [
    ['Import and first call, baseline', figure(baseline.total)],
    ['Import and first call, this package', figure(ours.total)],
    ['The first call alone, baseline', figure(baseline.call)],
    ['The first call alone, this package', figure(ours.call)],
    ['Spawning `true`', figure(spawn)],
    ['What `pi-child-env run` adds to that', figure(run - spawn)],
    ['A bare start of Node', figure(node)],
    ['The ratio of those two', `${figure((run - spawn) / node)}x`],
  ],
);

// The command lists each process from itself up to this one.
const WALK = `
  pid=$$; while [ "$pid" != "$1" ]; do cat /proc/$pid/comm; pid=$(cut -d' ' -f4 /proc/$pid/stat); done`;
if (process.platform === 'linux') {
  const args = [cli, 'run', '--', 'sh', '-c', WALK, 'sh', String(process.pid)];
  const chain = spawnSync(process.execPath, args, options).stdout.trim().split('\n');
  console.log(`\nProcesses between the caller and a command under \`run\`: ${chain.length - 1}`);
}
