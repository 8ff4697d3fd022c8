// Lists the configuration files that git ignores. `crates/secrets/src/config_files.rs` classifies the names.
'use strict';

const { spawnSync } = require('node:child_process');
const { opendirSync } = require('node:fs');
const { basename, join, posix } = require('node:path');
const addon = require('../../npm/loader.js');
const { attempt } = require('../lib/attempt.js');
const { git_bytes, invocation } = require('./git.js');

/** With `--directory`, git names an ignored directory and does not enter it. */
const LIST_IGNORED = [
  'ls-files',
  '-z',
  '--others',
  '--ignored',
  '--exclude-standard',
  '--directory',
];
const GIT_TIMEOUT_MS = 10_000;

/** A directory with more ignored entries than this holds generated data. */
const MAX_DIRECTORY_ENTRIES = 64;
/** Maximum number of directories that are read inside one ignored directory, breadth first. */
const MAX_SUBDIRECTORIES = 16;

/**
 * Returns absolute paths. There are none if git is missing or fails.
 * @param {string} repository
 */
function list_ignored_config(repository) {
  const { words, options } = invocation(repository, LIST_IGNORED);
  const { stdout } = spawnSync('git', words, { ...options, timeout: GIT_TIMEOUT_MS });
  return select_config_files(repository, String(stdout ?? ''));
}

/**
 * Like `list_ignored_config`, without blocking while git runs.
 * @param {string} repository
 */
async function list_ignored_config_async(repository) {
  const output = await git_bytes(repository, LIST_IGNORED).catch(() => '');
  return select_config_files(repository, String(output));
}

/**
 * @param {string} repository
 * @param {string} git_output NUL-terminated relative paths. That of a directory ends in a slash.
 */
function select_config_files(repository, git_output) {
  const paths = [];
  let ignored_directory = '\0';
  // git also lists the contents of a directory that is ignored only because all of them are.
  const entries = git_output.split('\0').filter((entry) => {
    if (entry === '' || entry.startsWith(ignored_directory)) return false;
    if (entry.endsWith('/')) ignored_directory = entry;
    return true;
  });
  for (const [parent, siblings] of Map.groupBy(entries, (entry) => posix.dirname(entry))) {
    if (parent.split('/').some((name) => addon.is_generated_directory(name, false))) continue;
    const directories = siblings.filter((entry) => entry.endsWith('/'));
    for (const entry of directories)
      paths.push(...search_ignored_directory(join(repository, entry)));
    const files = siblings.filter(
      (entry) => !entry.endsWith('/') && addon.is_config_file(posix.basename(entry)),
    );
    if (files.length <= MAX_DIRECTORY_ENTRIES)
      paths.push(...files.map((entry) => join(repository, entry)));
  }
  return paths;
}

/** @param {string} root */
function search_ignored_directory(root) {
  const paths = [];
  const queue = [root];
  for (const directory of queue) {
    if (addon.is_generated_directory(basename(directory), true)) continue;
    const entries = attempt(() => read_small_directory(directory), []);
    // A cache declares itself with CACHEDIR.TAG, and a nested repository has its own ignore rules.
    if (entries.some(({ name }) => ['CACHEDIR.TAG', 'pyvenv.cfg', '.git'].includes(name))) continue;
    for (const entry of entries) {
      const path = join(directory, entry.name);
      if (!entry.isDirectory()) {
        if (addon.is_config_file(entry.name)) paths.push(path);
      } else if (queue.length <= MAX_SUBDIRECTORIES) {
        queue.push(path);
      }
    }
  }
  return paths;
}

/**
 * Returns the entries of `path`, or none if there are over `MAX_DIRECTORY_ENTRIES`.
 * @param {string} path
 */
function read_small_directory(path) {
  const directory = opendirSync(path);
  try {
    const entries = [];
    for (let entry = directory.readSync(); entry; entry = directory.readSync()) {
      if (entries.push(entry) > MAX_DIRECTORY_ENTRIES) return [];
    }
    return entries.sort((a, b) => (a.name < b.name ? -1 : 1));
  } finally {
    directory.closeSync();
  }
}

module.exports = { LIST_IGNORED, list_ignored_config, list_ignored_config_async };
