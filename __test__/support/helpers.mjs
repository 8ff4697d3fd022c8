import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { rgPath } from '@vscode/ripgrep';
import which from 'which';
import { root } from '../../scripts/shell.mjs';

export { root };

// Pi's `grep` tool needs ripgrep.
process.env.PATH += delimiter + dirname(rgPath);

export const SECRET = 'made-up-secret-7f3a';

/** Arguments for a Node that prints its environment as JSON. On macOS, Node sets one variable itself. */
export const PRINT_ENV = [
  '-p',
  'JSON.stringify({ ...process.env, __CF_USER_TEXT_ENCODING: undefined })',
];

export const unix_only = { skip: process.platform === 'win32' && 'needs Unix' };
export const linux_only = { skip: process.platform !== 'linux' && 'needs Linux' };

/** `npm run test:wasm` removes the binary, and WebAssembly has no `check`. */
export const binary_only = existsSync(join(root, 'npm/local.node'))
  ? {}
  : { skip: 'needs `check`' };

/** macOS has programs of these names that take other flags. */
const DIFFERS_ON_MACOS = ['script', 'nohup'];

/** Options for a test that runs these programs on Unix. `.ci/run` turns a skip into a failure. */
export function needs(...programs) {
  const missing = programs.filter((program) => !which.sync(program, { nothrow: true }));
  const skip = missing.length > 0 && `needs ${missing.join(', ')}`;
  assert.ok(!(skip && process.env.REQUIRE_TEST_PROGRAMS), `a test ${skip}`);
  const system = programs.some((it) => DIFFERS_ON_MACOS.includes(it)) ? linux_only : unix_only;
  return { skip: system.skip || skip };
}

/** `PROPERTY_RUNS=1000000 npm test` goes deeper. */
export const seeded = (runs) => ({
  seed: 20_261_225,
  numRuns: Number(process.env.PROPERTY_RUNS ?? runs),
});

const folders = [];
process.on('exit', () => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
});

/** Writes text, bytes, or any other value as JSON. */
export function write(path, content) {
  mkdirSync(dirname(path), { recursive: true });
  const is_raw = typeof content === 'string' || Buffer.isBuffer(content);
  writeFileSync(path, is_raw ? content : JSON.stringify(content));
  return path;
}

/** A temporary folder holding these files. */
export function scratch(files = {}) {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), 'child-env-')));
  folders.push(folder);
  for (const [name, content] of Object.entries(files)) write(join(folder, name), content);
  return folder;
}

// No test may read the Pi directory of whoever runs it.
process.env.PI_CODING_AGENT_DIR = scratch();

export function node(args, options) {
  return spawnSync(process.execPath, args, { cwd: root, encoding: 'utf8', ...options });
}

/** Waits for something to happen. The deadline only ends a test that has already failed. */
export async function eventually(condition) {
  for (const deadline = Date.now() + 60_000; !condition(); await sleep(5))
    assert.ok(Date.now() < deadline, `never came true: ${condition}`);
}
