// What the maintenance scripts share: where things are, and how to run a program.

import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

export const root = resolve(fileURLToPath(new URL('..', import.meta.url)));

/** @returns {string} the package's version */
export const version = () => JSON.parse(readFileSync(join(root, 'package.json'), 'utf8')).version;

/** What `cargo rustc` needs to build the addon. */
export const ADDON = ['--release', '--locked', '--lib', '--crate-type=cdylib', '--features=node'];

/** Downloaded tools, outside the tracked tree. */
export const cache = join(
  process.env.XDG_CACHE_HOME || join(homedir(), '.cache'),
  'pi-child-env-native',
);

/**
 * Runs a program, and throws if it fails.
 * @param {string} program
 * @param {string[]} args
 * @param {import('node:child_process').ExecFileSyncOptions} [options]
 */
export function run(program, args, options) {
  return String(execFileSync(program, args, { cwd: root, stdio: 'inherit', ...options }) ?? '');
}

/**
 * What a program prints.
 * @type {typeof run}
 */
export function output(program, args, options) {
  return run(program, args, {
    stdio: ['ignore', 'pipe', 'inherit'],
    maxBuffer: 2 ** 26,
    ...options,
  });
}

/**
 * A folder of the cache, filled once. The name holds the version, so a new pin is a new folder.
 * @param {string} name
 * @param {(folder: string) => void} fill
 */
export function cached(name, fill) {
  const folder = join(cache, name);
  if (!existsSync(join(folder, '.complete'))) {
    rmSync(folder, { recursive: true, force: true });
    mkdirSync(folder, { recursive: true });
    fill(folder);
    writeFileSync(join(folder, '.complete'), '');
  }
  return folder;
}

/**
 * The `bin` folder of packages from conda-forge. It needs micromamba.
 * @param {string} name
 * @param {string[]} packages
 */
export function conda(name, packages) {
  const folder = cached(name, (folder) => {
    const prefix = ['--prefix', join(folder, 'env')];
    run('micromamba', ['create', '--yes', '--quiet', ...prefix, '-c', 'conda-forge', ...packages]);
  });
  return join(folder, 'env', 'bin');
}

/**
 * Runs the npm that started this script. On Windows, `npm` itself would need a shell.
 * @param {string[]} args
 * @param {string} cwd
 * @param {import('node:child_process').ExecFileSyncOptions} [options]
 */
export function npm(args, cwd, options) {
  const script = process.env.npm_execpath;
  return script
    ? output(process.execPath, [script, ...args], { cwd, ...options })
    : output('npm', args, { cwd, ...options });
}
