// Other runtimes, fetched from npm when they are first needed. They are for Linux on x64.

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { cached, npm, run } from '../../scripts/shell.mjs';

/** The path of a file in a package. */
export function from_npm(name, version, file) {
  const folder = cached(`${name.replace('/', '-')}-${version}`, (folder) => {
    npm(['pack', '--silent', `${name}@${version}`], folder);
    run('tar', ['-xzf', readdirSync(folder)[0]], { cwd: folder });
  });
  return join(folder, 'package', file);
}
