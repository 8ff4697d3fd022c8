import assert from 'node:assert/strict';
import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { version } from '../../scripts/shell.mjs';
import { linux_only, node, root, scratch } from '../support/helpers.mjs';

const platform = `${process.platform}-${process.arch}`;
const binary = readFileSync(join(root, 'npm/local.node'));

/** What the loader says in a package that has these files, and no WebAssembly. */
function load_error(files, flags = []) {
  const cwd = scratch({ 'package.json': { version: version() }, ...files });
  cpSync(join(root, 'npm/loader.js'), join(cwd, 'npm/loader.js'));
  const code = 'try { require("./npm/loader.js") } catch (e) { console.log(e.message) }';
  const { stdout } = node([...flags, '-e', code], { cwd });
  assert.match(stdout, RegExp(`cannot load its binary for ${platform}`));
  return stdout;
}

test('a missing binary is reported with the platform and a remedy', () => {
  assert.match(load_error({}), /No binary for .* is installed.*npm install --include=optional/);
});

test("a damaged binary is reported with the system's own cause", () => {
  const message = load_error({ 'npm/local.node': 'not a library'.repeat(20) });
  assert.match(message, /not used: .*(invalid ELF header|mach-o|Win32|format).*npm run build/is);
});

test('a binary that is cut short does not crash the process', linux_only, () => {
  assert.match(load_error({ 'npm/local.node': binary.subarray(0, 100_000) }), /is cut short/);
});

test('a binary of another version is not used', () => {
  const message = load_error({ 'npm/local.node': binary, 'package.json': { version: '99.0.0' } });
  assert.ok(message.includes(`its version is ${version()}, and not 99.0.0`), message);
});

test('under the permission model it names the flag', () => {
  const flag = process.allowedNodeEnvironmentFlags.has('--permission')
    ? '--permission'
    : '--experimental-permission';
  const message = load_error({ 'npm/local.node': '' }, [flag, '--allow-fs-read=*']);
  assert.match(message, /Start Node with --allow-addons/);
});
