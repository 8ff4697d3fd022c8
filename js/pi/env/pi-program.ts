// Tells whether a file is the command of the running Pi, or a launcher script for it.

import { basename, dirname, isAbsolute, join, sep } from 'node:path';
import { getPackageDir } from '@earendil-works/pi-coding-agent';
import { load_which } from '../../hiding/lazy-imports.js';
import { contents_of } from '../../lib/files.js';
import { real_folder } from '../../lib/paths.js';

/** Such as `node`, `node-22` and `bun.exe`. */
const RUNTIME = /^(node|bun)(js)?[\d.-]*(\.exe)?$/;

/** Whether this is one of Pi's downloads, which are compiled with Bun. */
const IS_COMPILED = !!process.versions.bun && !RUNTIME.test(basename(process.execPath));

export const is_runtime = (word: string) =>
  RUNTIME.test(basename(word)) || (word === process.execPath && !IS_COMPILED);

export const is_pi_package = (path: string) =>
  real_folder(path) !== null && real_folder(path) === real_folder(getPackageDir());

/** Whether a file is the command of the very Pi that is running. */
export function is_pi_file(path: string) {
  const real = real_folder(path);
  if (IS_COMPILED) return real === real_folder(process.execPath);
  const folder = `${real_folder(getPackageDir())}/`.replaceAll(sep, '/');
  return !!real?.startsWith(folder) && /^(cli|rpc-entry)\.js$/.test(basename(real));
}

/** Whether this process is Pi's own command, and no program that embeds Pi. */
export const is_pi_command = () => IS_COMPILED || is_pi_file(process.argv[1] ?? '');

/** Whether `program`, looked up on `search_path`, is the running Pi or a launcher script for it. */
export function resolves_to_pi(program: string, search_path = '') {
  const is_path = program !== basename(program);
  const file = is_path ? program : load_which().sync(program, { path: search_path, nothrow: true });
  return !!file && launches_pi(file, MAX_LAUNCHER_DEPTH);
}

/** Nix wraps a wrapper, and a user's script may start that. */
const MAX_LAUNCHER_DEPTH = 3;
const MAX_LAUNCHER_BYTES = 2 ** 16;

/** The last component of a path through which a launcher starts Pi. */
const LAUNCHED_FILE = /\/(cli\.js|pi|pi\.exe|\.pi-wrapped_*)$/;
/** Everything up to the end of the last expansion, such as `$basedir`, `$(dirname "$0")` or `%dp0%`. */
const THROUGH_LAST_EXPANSION = /^.*(\$\w+|[})%]|%~dp0|^~)/;

/**
 * Pi's installer, Nix, pnpm and npm on Windows all install a script that passes its arguments on to
 * Pi. The script is not run, so a path in it that starts with an expansion is tried under the script's
 * directory and under each directory that contains the running Pi.
 */
function launches_pi(file: string, depth: number): boolean {
  if (is_pi_file(file)) return true;
  const script = depth > 0 ? contents_of(file, MAX_LAUNCHER_BYTES) : '';
  if (!/\$\{?@|%\*/.test(script)) return false;

  const bases = [dirname(file), dirname(real_folder(file) ?? file), ...list_pi_ancestors()];
  const code = script.replace(/^\s*#.*/gm, '').replaceAll('\\', '/');
  const words = code.match(/"[^"\n]*"|'[^'\n]*'|[^\s"'=]+/g) ?? [];
  const paths = new Set(words.map((word) => word.replace(/^["']|["']$/g, '')));
  return [...paths]
    .filter((path) => LAUNCHED_FILE.test(path))
    .some((path) => {
      const suffix = path.replace(THROUGH_LAST_EXPANSION, '');
      if (suffix === path) return isAbsolute(path) && launches_pi(path, depth - 1);
      const candidates = new Set(bases.map((base) => join(base, suffix)));
      return [...candidates].some((candidate) => launches_pi(candidate, depth - 1));
    });
}

/** Returns the directory of the running Pi's package, and each directory above it. */
function list_pi_ancestors() {
  const directories = [];
  for (let path = getPackageDir(); path !== dirname(path); path = dirname(path))
    directories.push(path);
  return directories;
}
