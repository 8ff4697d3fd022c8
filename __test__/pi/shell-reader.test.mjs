// The reader of shell commands, against what bash does with the same command.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { createJiti } from 'jiti';
import { needs, scratch, seeded } from '../support/helpers.mjs';

const { parse_command } = await createJiti(import.meta.url).import(
  '../../js/pi/shell-syntax/parse.ts',
);

const cwd = scratch({
  'bin/git': '#!/bin/sh\n[ "$1" = -C ] && cd "$2" && shift 2\necho "git $PWD $1" >> "$LOG"\n',
  'bin/show': '#!/bin/sh\necho "$@" >> "$LOG"\n',
  'bin/input': '#!/bin/sh\ncat >> "$LOG"\n',
  'bin/open': '#!/bin/sh\necho "file $PWD/$1" >> "$LOG"\n',
  'a b/.keep': '',
  'sub/.keep': '',
});
for (const name of ['git', 'show', 'input', 'open']) chmodSync(join(cwd, 'bin', name), 0o755);

const NAME = 'SECRET_0123abcd';
const USES = [
  ...[`$${NAME}`, `"$${NAME}"`, `"\${${NAME}}"`, `"it's $${NAME}"`, `'a'"$${NAME}"'b'`],
  ...[
    `'$${NAME}'`,
    `\\$${NAME}`,
    `"\\$${NAME}"`,
    `$'$${NAME}'`,
    `'"$${NAME}"'`,
    `"\${x:-$${NAME}}"`,
  ],
].map((word) => `show ${word}`);
const DOCUMENTS = ['END', "'END'", '"END"', '\\END'].map((end) => `input <<${end}\n$${NAME}\nEND`);

/** Each is harmless, and would mislead a scanner. */
const NOISE = [
  'show $((1 << 2))',
  "input <<'END OF FILE'\nit's git push\nEND OF FILE",
  'show "git push" \\\' # it\'s',
  'case x in x) show \\";; esac',
  'show $# a#b',
];
const ACTIONS = [
  ...['git push', 'git commit -m "a b"', 'g\\it "push"', 'git \\\n push', 'env -u X git push'],
  ...[
    'timeout 5 git push',
    'X=1 command git commit',
    `git -C ${cwd}/sub push`,
    `${cwd}/bin/git push`,
  ],
  ...[
    `cd ${cwd}/sub`,
    `cd "${cwd}/a b"`,
    `d=${cwd}/sub; cd "$d"`,
    'open .env',
    'open "my keys.txt"',
  ],
];

const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;
const WRAPS = [
  (text) => `( ${text}\n)`,
  (text) => `{ ${text}\n}`,
  (text) => `out="$( ${text}\n)"`,
  (text) => `if true; then ${text}\nfi`,
  (text) => `for i in 1; do ${text}\ndone`,
  (text) => `{ ${text}\n} | cat`,
  (text) => `/bin/bash -c ${quoted(text)}`,
  (text) => `bash -ec "${text.replace(/["$`\\]/g, '\\$&')}"`,
  (text) => `eval ${quoted(text)}`,
  (text) => `echo ${quoted(text)} | bash`,
  (text) => `bash <<'EOF${text.length}'\n${text}\nEOF${text.length}`,
];

const step = (texts) =>
  fc
    .tuple(fc.constantFrom(...texts), fc.array(fc.constantFrom(...WRAPS), { maxLength: 2 }))
    .map(([text, wraps]) => wraps.reduce((inner, wrap) => wrap(inner), text));
const steps = fc.array(step([...NOISE, ...ACTIONS]), { maxLength: 3 });
const commands = fc
  .tuple(steps, step([...USES, ...DOCUMENTS]), steps)
  .map((parts) => parts.flat().join('\n'));

test('it says what bash does', needs('bash'), async () => {
  const LOG = join(cwd, 'log');
  const env = { PATH: `${cwd}/bin:${process.env.PATH}`, LOG, [NAME]: 'its-value' };
  await fc.assert(
    fc.property(commands, (command) => {
      writeFileSync(LOG, '');
      assert.equal(spawnSync('bash', ['-c', command], { cwd, env }).status, 0);
      const log = readFileSync(LOG, 'utf8');
      const { git_calls, files, variables } = parse_command(command, cwd);
      assert.deepEqual(
        git_calls.map(({ folder, subcommand }) => `git ${folder} ${subcommand}`),
        log.match(/^git \/.*/gm) ?? [],
      );
      assert.equal([...variables.get(NAME)].join() === 'expanded', log.includes('its-value'));
      for (const path of log.match(/(?<=^file ).*/gm) ?? []) assert.ok(files.has(path), path);
    }),
    seeded(300),
  );
});

test('what cannot be parsed is taken at its worst', () => {
  const { git_calls, variables } = parse_command(`if git push "$${NAME}`, cwd);
  assert.ok(git_calls.some(({ folder, subcommand }) => subcommand === 'push' && !folder));
  assert.ok(variables.get(NAME).has('unparsed'));
});
