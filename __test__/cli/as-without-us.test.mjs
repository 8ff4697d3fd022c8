// `mask -- COMMAND` behaves as the command alone does. Each script runs both ways.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { CLI, user_env } from '../support/cli.mjs';
import { linux_only, scratch } from '../support/helpers.mjs';

const UNTIL_UP = 'until [ -s up ]; do sleep 0.02; done';
/** A process that has died may stay a zombie, until its new parent collects it. */
const IS_ALIVE = `grep -qs '^State:.[^Z]' /proc/$(cat up)/status`;
const UNTIL_DEAD = `for n in $(seq 500); do ${IS_ALIVE} || break; sleep 0.02; done; ${IS_ALIVE} && echo alive || echo dead`;

/** What is compared, a script in which `RUN` stands before the command, and what it must print. */
const TABLE = [
  [
    'output and status',
    `RUN sh -c 'echo out; echo err >&2; printf end; exit 7'; echo " $?"`,
    /^out\nend 7/,
  ],
  ['bytes that are no text', `RUN printf 'a\\0\\377'`, /^a\0\xff$/],
  ['stdin', 'echo in | RUN cat', /^in\n$/],
  ['a script without #!', 'RUN ./script a; echo $?', /^no shebang a\n0/],
  ['a missing program', 'RUN ./none 2> /dev/null; echo $?', /^127/],
  ['a file that is no program', 'RUN ./three 2> /dev/null; echo $?', /^126/],
  ...['HUP', 'TERM', 'KILL', 'SEGV', '34'].map((signal) => [
    `death by signal ${signal}`,
    `{ RUN sh -c 'kill -${signal} $$'; } 2> /dev/null; echo $?`,
    /^1[2-6]\d/,
  ]),
  [
    'a signal that it handles',
    `RUN sh -c 'trap "echo got; exit 5" TERM; echo $$ > up; while :; do sleep 0.02; done 2> /dev/null' & ${UNTIL_UP}; kill $!; wait $!; echo $?`,
    /^got\n5/,
  ],
  [
    'SIGKILL for its group',
    `exec 2> /dev/null; set -m; { RUN sh -c 'sleep 60 & echo $! > up; wait' & ${UNTIL_UP}; kill -KILL -- -$!; wait; }; ${UNTIL_DEAD}`,
    /^dead/,
  ],
  [
    'SIGKILL for it alone',
    `exec 2> /dev/null; { RUN sh -c 'echo $$ > up; exec sleep 60' & ${UNTIL_UP}; kill -KILL $!; wait; }; ${UNTIL_DEAD}`,
    /^dead/,
  ],
  [
    'ignored and blocked signals',
    "RUN grep -E '^Sig(Ign|Blk)' /proc/self/status",
    /SigBlk:\s0+\nSigIgn:\s0+\n/,
  ],
  ['a reader that has had enough', 'RUN yes | head -n 1; echo $PIPESTATUS', /^y\n141/],
  ['its descriptors', "RUN sh -c 'cat <&3; ls /proc/$$/fd' 3< three", /^three\n0\n1\n.*^3$/ms],
  [
    'a shared pipe, meanwhile and afterwards',
    `{ RUN sh -c 'echo a; echo $$ > up; sleep 0.3; kill $$' & ${UNTIL_UP}; sleep 0.1; grep flags /proc/self/fdinfo/1
       wait; grep flags /proc/self/fdinfo/1; } 2> /dev/null | sort`,
    /^a\n(flags:\s01\n){2}$/,
  ],
];

/** Only then does the system write a core as a file in the working folder. */
if (
  process.platform === 'linux' &&
  /^[^|/]+$/.test(readFileSync('/proc/sys/kernel/core_pattern', 'utf8'))
) {
  TABLE.push([
    'its core file',
    `ulimit -Sc hard; mkdir cores; cd cores; { RUN sh -c 'kill -ABRT $$'; } 2> /dev/null; echo $?; ls | wc -l; find . -size +20M`,
    /^134\n[01]\n$/,
  ]);
}

describe('mask -- and the command alone agree on', linux_only, () => {
  for (const [title, script, expected] of TABLE) {
    test(title, () => {
      const [alone, masked] = ['env', '"$NODE" "$CLI" mask --'].map((launcher) => {
        const cwd = scratch({ three: 'three\n', script: 'echo no shebang "$@"' });
        chmodSync(join(cwd, 'script'), 0o755);
        const env = user_env({ NODE: process.execPath, CLI, SHLVL: '1' });
        const options = { cwd, env, encoding: 'latin1', timeout: 60_000 };
        const { stdout, stderr, status } = spawnSync(
          'bash',
          ['-c', script.replaceAll('RUN', launcher)],
          options,
        );
        return { stdout, stderr, status };
      });
      assert.match(alone.stdout, expected);
      assert.deepEqual(masked, alone);
    });
  }
});
