// Loads the binary for this platform, or else the WebAssembly build, or says why it cannot. The
// loader that napi-rs generates is not used, as it may start a shell, and knows no `local.node`.
'use strict';

const { version } = require('../package.json');

/** @typedef {typeof import('./binding')} Addon */

const PLATFORM = `${process.platform}-${process.arch}`;
const LOCAL = './local.node';
const PREFIX = '@pi-child-env-native/binding-';
const WASM = 'WebAssembly';

/**
 * The builds that are installed and cannot be used.
 * @type {{ build: string, error: NodeJS.ErrnoException }[]}
 */
const failures = [];

/**
 * A bundler takes along each of these that is installed, as long as they stand in a `try`.
 * @param {string} build
 * @returns {Addon | undefined}
 */
function require_if_installed(build) {
  try {
    // biome-ignore format: a table
    switch (build.replace(PREFIX, '')) {
      case LOCAL: return require('./local.node');
      case 'darwin-arm64': return require('@pi-child-env-native/binding-darwin-arm64');
      case 'darwin-x64': return require('@pi-child-env-native/binding-darwin-x64');
      case 'linux-arm64-gnu': return require('@pi-child-env-native/binding-linux-arm64-gnu');
      case 'linux-arm64-musl': return require('@pi-child-env-native/binding-linux-arm64-musl');
      case 'linux-x64-gnu': return require('@pi-child-env-native/binding-linux-x64-gnu');
      case 'linux-x64-musl': return require('@pi-child-env-native/binding-linux-x64-musl');
      case 'win32-arm64-msvc': return require('@pi-child-env-native/binding-win32-arm64-msvc');
      case 'win32-x64-msvc': return require('@pi-child-env-native/binding-win32-x64-msvc');
      case WASM: return require('./wasm.js').load(why_no_binary());
    }
  } catch (thrown) {
    const { code } = /** @type {NodeJS.ErrnoException} */ (thrown);
    if (code !== 'MODULE_NOT_FOUND' && code !== 'ENOENT') throw thrown;
  }
  return undefined;
}

/** The builds that may suit this machine, the best first. */
function builds() {
  let suffixes = [''];
  if (process.platform === 'win32') suffixes = ['-msvc'];
  // glibc refuses a musl binary, but musl can accept a glibc one. So where there is musl, it goes first.
  if (process.platform === 'linux') suffixes = has_musl() ? ['-musl', '-gnu'] : ['-gnu', '-musl'];
  return [LOCAL, ...suffixes.map((suffix) => PREFIX + PLATFORM + suffix), WASM];
}

function has_musl() {
  try {
    const cpu = process.arch === 'x64' ? 'x86_64' : 'aarch64';
    return require('node:fs').existsSync(`/lib/ld-musl-${cpu}.so.1`);
  } catch {
    return true; // Node's permission model may forbid the look.
  }
}

/**
 * Linux maps a library without checking its length, so one that is cut short kills the process.
 * An ELF file ends with its table of sections, whose place and size are in its header.
 * @param {string} build
 */
function is_cut_short(build) {
  if (process.platform !== 'linux' || build === WASM) return false;
  try {
    const fs = require('node:fs');
    const path = require('node:module').createRequire(__filename).resolve(build);
    const header = Buffer.alloc(64);
    const descriptor = fs.openSync(path, 'r');
    fs.readSync(descriptor, header);
    const { size } = fs.fstatSync(descriptor);
    fs.closeSync(descriptor);
    const is_64_bit_elf = header.toString('latin1', 0, 6) === '\x7fELF\x02\x01';
    const table_size = header.readUInt16LE(58) * header.readUInt16LE(60);
    return is_64_bit_elf && size < header.readUInt32LE(40) + table_size;
  } catch {
    return false; // It is not installed, or a bundler has moved it.
  }
}

/** The cause and the remedy, once every binary has been tried. */
function why_no_binary() {
  if (failures.length === 0) {
    return `No binary for ${PLATFORM} is installed. If one is published, run: npm install --include=optional`;
  }
  const causes = failures.map(({ build, error }) => `${build} was not used: ${error.message}.`);
  let remedy = 'Delete node_modules, and then run: npm install --include=optional';
  if (failures[0]?.build === LOCAL) {
    remedy = 'In a checkout of this package, run `npm run build`. Otherwise install it again.';
  }
  if (are_addons_disabled()) {
    remedy = 'Start Node with --allow-addons beside --permission, and without --no-addons.';
  }
  return [...causes, remedy].join(' ');
}

function are_addons_disabled() {
  return failures.some(({ error }) => error.code === 'ERR_DLOPEN_DISABLED');
}

/**
 * @param {string} build
 * @returns {Addon | undefined} nothing, if it is not installed or cannot be used
 */
function try_build(build) {
  try {
    if (is_cut_short(build)) throw new Error('the file is cut short');
    const addon = require_if_installed(build);
    if (addon && addon.VERSION !== version) {
      throw new Error(`its version is ${addon.VERSION ?? 'unknown'}, and not ${version}`);
    }
    return addon;
  } catch (error) {
    failures.push({ build, error: /** @type {Error} */ (error) });
    return undefined;
  }
}

/** @returns {Addon & { build: string }} */
function load() {
  for (const build of builds()) {
    const addon = try_build(build);
    if (!addon) continue;
    if (build === WASM && failures.length > 0 && !are_addons_disabled()) {
      const warning = `pi-child-env-native runs as WebAssembly. ${why_no_binary()}`;
      process.emitWarning(warning, { code: 'PI_CHILD_ENV_BAD_BINARY' });
    }
    return Object.assign(addon, { build });
  }
  throw new Error(
    `pi-child-env-native cannot load its binary for ${PLATFORM}. ${why_no_binary()}\n` +
      'If this is a bundle, use the settings under "Bundlers" in docs/compatibility.md, or leave ' +
      'the package out of it, as with --packages=external.',
    { cause: failures[0]?.error },
  );
}

module.exports = load();
