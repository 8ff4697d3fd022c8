// Whether a shell command only reads, and which variables it takes from its environment.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { createJiti } from 'jiti';

const { read_command } = await createJiti(import.meta.url).import(
  '../../js/pi/shell-syntax/read-command.ts',
);

const analyze_command = (command, tool = 'bash') => read_command(tool, command, '/project');

test('a command is read-only only if every part of it is', async () => {
  const read_only = [
    'cd src && ls -la | head -5 2>&1',
    'rg -n KEY . 2>/dev/null || true',
    "sed -n '1,20p' a.js; awk '{ print $1 }' a",
    'find . -name "*.js" | sort',
    'git -C sub status && git log -3 && git branch -a',
    'for file in *.js; do wc -l "$file"; done',
    'env',
  ];
  const others = [
    'npm test',
    './cat a',
    'ls && make',
    'echo "$(sh setup.sh)"',
    'diff <(./generate) expected',
    'cat a > b',
    "sed -i.bak 's/a/b/' a",
    'find . -exec ./run {} +',
    'env A=1 ./run',
    'git commit -m a',
    'git branch -D old',
    '"$PROGRAM" a',
    'cat "unclosed',
  ];
  for (const command of [...read_only, ...others]) {
    const { is_read_only } = await analyze_command(command);
    assert.equal(is_read_only, read_only.includes(command), command);
  }
});

test('a variable counts as expanded unless it is quoted, escaped or assigned first', async () => {
  for (const [command, expected, tool] of [
    [`run $A "\${B}" \${#C} \${D:-$E}`, 'A B C D E'],
    [`run '$A' \\$B C`, ''],
    [`A=\${A:-new}; export B=1; run $B`, 'A'],
    ['A=1 run "$A"', 'A'],
    ['(A=1); run $A', 'A'],
    ['cat <<END\n$A\nEND\ncat <<"END"\n$B\nEND', 'A'],
    [`bash -c 'run $A'; sudo sh -c 'run $B'`, 'A'],
    ['[[ -n $A ]] && run "$(echo $B)"', 'A B'],
    ['run $env:A', 'A', 'powershell'],
  ]) {
    const { expanded_variables } = await analyze_command(command, tool);
    assert.equal([...expanded_variables].sort().join(' '), expected, command);
  }
});
