// A program that misses a variable often takes it from the project's `.env`. This finds the
// variables for which it would get another value there.
'use strict';

const { dirname } = require('node:path');
const addon = require('../../npm/loader.js');
const { refusal } = require('./errors.js');
const { contents_of, real_path, revision_of } = require('./files.js');
const { home_directory } = require('./paths.js');

/** @import { ChildEnvOptions } from '../../index.js' */
/** @import { Setting } from '../../npm/binding' */

const MAX_BYTES = 2 ** 20;
const MAX_ENTRIES = 500_000;

/**
 * Each file's lines, as they were when its `revision` was current.
 * @type {Map<string, { revision: string | undefined, settings: Setting[] }>}
 */
const read_files = new Map();

/**
 * Returns `depth`, or 1 for the home directory and a root, which hold all of a user's projects.
 * @param {string} directory
 * @param {number} depth
 */
function limit_search_depth(directory, depth) {
  const is_root = dirname(directory) === directory;
  return is_root || real_path(directory) === real_path(home_directory()) ? 1 : depth;
}

/**
 * Returns `.env` and its like in `directory`, down to `depth`. Throws if the search reaches a limit,
 * since a program could fall back to a file that was missed.
 * @param {string} directory
 */
function env_files_in(directory, depth = 1) {
  const root = { folder: directory, depth: limit_search_depth(directory, depth) };
  const { files, is_cut_short } = addon.find_files([root], MAX_ENTRIES);
  if (is_cut_short) {
    const message =
      `the search for .env files in ${directory} exceeds the limit of ${MAX_ENTRIES} entries or ` +
      '5 seconds. Start in a subdirectory';
    throw refusal('over_limit', message, Error);
  }
  return files.filter(({ kind }) => kind === 'env').map(({ path }) => path);
}

/** @param {string} path */
function settings_in(path) {
  const revision = revision_of(path);
  const known = read_files.get(path);
  if (known && known.revision === revision) return known.settings;

  const settings = addon.env_file_settings(contents_of(path, MAX_BYTES));
  read_files.set(path, { revision, settings });
  return settings;
}

/**
 * The same options, with `stand_ins` naming each variable that one of these files sets otherwise.
 * @template {ChildEnvOptions} Options
 * @param {Options} options
 * @param {string[]} paths
 * @returns {Options}
 */
function with_stand_ins_for(options, paths) {
  const names = new Set();
  for (const { name, readings } of paths.flatMap(settings_in)) {
    const value = process.env[name];
    if (value !== undefined && !readings.includes(value)) names.add(name);
  }
  return names.size > 0 ? { ...options, stand_ins: [...names] } : options;
}

module.exports = { env_files_in, limit_search_depth, with_stand_ins_for };
