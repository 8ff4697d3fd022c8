// Resident memory while gigabytes go through a masker's stream.

import { spawn } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { Writable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { create_secret_masker } from 'pi-child-env-native';
import { CLI, user_env } from '../__test__/support/cli.mjs';
import { scratch } from '../__test__/support/helpers.mjs';
import { S } from '../__test__/support/random.mjs';
import { figure, table } from './measure.mjs';

const chunk = Buffer.from(`${'GET /api/v1/orders status=200\n'.repeat(2000)}using ${S}\n`);
const MARKS = [200, 500, 1000, 2000, 4000];
const sizes = [];

function* chunks() {
  let bytes = 0;
  for (const megabytes of MARKS) {
    for (; bytes < megabytes * 1e6; bytes += chunk.length) yield chunk;
    sizes.push(figure(process.memoryUsage.rss() / 2 ** 20));
  }
}

const masker = create_secret_masker({ source_env: { API_KEY: S } });
await pipeline(
  chunks,
  masker.stream(),
  new Writable({ write: (_, __, done) => setImmediate(done) }),
);
table('Resident memory while masking a stream', ['After MB', ...MARKS], [['MiB', ...sizes]]);

// The same for `run --mask`, whose reader here takes its time.
if (process.platform === 'linux') {
  const script = 'yes "GET /api/v1/orders status=200 using $API_KEY" | head -c 1000000000';
  const args = [CLI, 'run', '--mask', '--allow', 'API_KEY', '--', 'sh', '-c', script];
  const launcher = spawn(process.execPath, args, {
    env: user_env({ API_KEY: S }),
    cwd: scratch(),
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const [marks, peaks] = [[100, 250, 500, 850], []];
  let [bytes, pauses] = [0, 0];
  for await (const { length } of launcher.stdout) {
    bytes += length;
    if (bytes > pauses * 5e6) await sleep(pauses++ % 50 === 0 ? 1000 : 50);
    if (bytes > marks[peaks.length] * 1e6)
      peaks.push(
        figure(
          readFileSync(`/proc/${launcher.pid}/status`, 'utf8').match(/VmHWM:\s*(\d+)/)[1] / 1024,
        ),
      );
  }
  table(
    'Peak memory of `run --mask` over 1 GB, with a slow reader',
    ['After MB read', ...marks],
    [['MiB', ...peaks]],
  );
}
