// Compiles Pi with Bun, as Pi's own `build:binary` script does for its downloads.

import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { run } from '../../scripts/shell.mjs';
import { root, scratch } from '../support/helpers.mjs';
import { BUN } from './support.mjs';

export function build_pi_binary() {
  const [cwd, folder] = [join(root, 'node_modules/@earendil-works/pi-coding-agent'), scratch()];
  const flags = [
    '--no-compile-autoload-bunfig',
    '--no-compile-autoload-dotenv',
    '--compile-autoload-package-json',
  ];
  run(BUN, ['build', '--compile', ...flags, './dist/bun/cli.js', '--outfile', join(folder, 'pi')], {
    cwd,
  });
  for (const [from, to] of [
    ['package.json', 'package.json'],
    ['dist/modes/interactive/theme', 'theme'],
  ])
    cpSync(join(cwd, from), join(folder, to), { recursive: true });
  return join(folder, 'pi');
}
