// The eight prebuilt platforms. `napi.targets` in package.json has the same triples.

import { version } from '../shell.mjs';

/**
 * @typedef {object} Target
 * @property {string} platform as in the binary's name, and its package's
 * @property {string} triple Rust's name for it
 * @property {'gnu' | 'musl' | 'darwin' | 'windows'} family
 * @property {'x86_64' | 'aarch64'} arch
 */

export const GLIBC_FLOOR = '2.17';
export const MACOS_FLOOR = '11.0';

/** @type {Target[]} */
export const TARGETS = /** @type {const} */ ([
  ['x64', 'x86_64'],
  ['arm64', 'aarch64'],
]).flatMap(([cpu, arch]) => [
  { platform: `linux-${cpu}-gnu`, triple: `${arch}-unknown-linux-gnu`, family: 'gnu', arch },
  { platform: `linux-${cpu}-musl`, triple: `${arch}-unknown-linux-musl`, family: 'musl', arch },
  { platform: `darwin-${cpu}`, triple: `${arch}-apple-darwin`, family: 'darwin', arch },
  { platform: `win32-${cpu}-msvc`, triple: `${arch}-pc-windows-msvc`, family: 'windows', arch },
]);

/**
 * Where `napi artifacts` looks for it.
 * @param {Target} target
 */
export const binary_of = (target) => `artifacts/pi-child-env.${target.platform}.node`;

/**
 * The name has a scope, as npm's spam filter refuses such names without one.
 * @param {Target} target
 */
export const package_of = (target) => `@pi-child-env-native/binding-${target.platform}`;

/**
 * The file that `npm pack` makes of a package.
 * @param {string} name
 */
export const tarball_of = (name) => `${name.replace('@', '').replace('/', '-')}-${version()}.tgz`;
