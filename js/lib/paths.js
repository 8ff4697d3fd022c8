// Paths as Pi spells them. This needs no addon.
'use strict';

const { existsSync, realpathSync } = require('node:fs');
const { homedir } = require('node:os');
const { dirname, isAbsolute, join, resolve, sep } = require('node:path');
const { refusal } = require('./errors.js');

/** A test runner's `process.env` is its own, and `homedir` would ask the system's instead. */
function home_directory() {
  return process.env[process.platform === 'win32' ? 'USERPROFILE' : 'HOME'] ?? homedir();
}

/** @param {string} path */
function home_for(path) {
  // A relative home would be a folder of the current project, which must not set the policy.
  if (isAbsolute(home_directory())) return home_directory();
  throw refusal('policy_unreadable', `${path}: the home directory is not an absolute path`, Error);
}

/**
 * Takes `~`, a `file:` URL, and on Windows a path of Git Bash. `mcp.json` has no shell to do it.
 * @param {string} path
 */
function expand(path) {
  if (/^~($|[/\\])/.test(path)) return join(home_for(path), path.slice(1));
  if (path.startsWith('file://')) return require('node:url').fileURLToPath(path);
  if (process.platform !== 'win32') return path;
  return path.replace(/^\/(?:mnt\/|cygdrive\/)?([a-z])(?:\/|$)/i, '$1:/');
}

/** Pi's agent directory, for a program that cannot ask Pi. */
function default_agent_directory() {
  return expand(process.env.PI_CODING_AGENT_DIR || '~/.pi/agent');
}

/** @param {string} agent_directory */
function policy_path(agent_directory) {
  if (!isAbsolute(agent_directory)) home_for(agent_directory);
  return resolve(agent_directory, 'child-env.json');
}

/** @param {string} agent_directory */
const key_path = (agent_directory) => join(dirname(policy_path(agent_directory)), 'child-env.key');

/**
 * `RealPath` in `src/policy/file.rs`. WebAssembly knows only `/`.
 * @param {string} path
 */
const real_folder = (path) =>
  isAbsolute(path) && existsSync(path) ? realpathSync.native(path).replaceAll(sep, '/') : null;

module.exports = {
  default_agent_directory,
  expand,
  home_directory,
  key_path,
  policy_path,
  real_folder,
};
