// Builds the addon for this machine. A git install runs it too, so it needs cargo and no package,
// not even napi-rs's own tool.

import { spawnSync } from 'node:child_process';
import { copyFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { write_notices } from './notices.mjs';
import { ADDON, root } from './shell.mjs';

const cargo = spawnSync('cargo', ['rustc', ...ADDON, '--message-format=json-render-diagnostics'], {
  cwd: root,
  encoding: 'utf8',
  stdio: ['ignore', 'pipe', 'inherit'],
  maxBuffer: 2 ** 26,
});
if (cargo.status !== 0) {
  const cause = cargo.error ? `cannot run cargo (${cargo.error.message})` : 'cargo failed';
  console.error(
    `pi-child-env-native: ${cause}.\n` +
      'Building from source needs Rust 1.100 or later and a C linker. Install Rust from\n' +
      'https://rustup.rs and try again, or install the package from npm, which is prebuilt.',
  );
  process.exit(1);
}

const library = cargo.stdout
  .trim()
  .split('\n')
  .map((line) => JSON.parse(line))
  .findLast((message) => message.target?.kind.includes('cdylib')).filenames[0];

// Writing over a binary that a running process has loaded would crash that process.
const binary = join(root, 'npm', 'local.node');
copyFileSync(library, `${binary}.new`);
renameSync(`${binary}.new`, binary);
write_notices();
