// Finds the files of secrets. `crates/secrets/src/files.rs` says which those are.
'use strict';

const { dirname, join } = require('node:path');
const addon = require('../../npm/loader.js');
const { limit_search_depth } = require('../lib/env-files.js');
const { revision_of } = require('../lib/files.js');
const { parent_of, repository_of } = require('./git.js');
const { list_ignored_config, list_ignored_config_async } = require('./ignored-config.js');

/** @import { FoundFiles } from '../../npm/binding' */
/** @typedef {FoundFiles & { config_files?: string[] }} ProjectFiles */

const MAX_ENTRIES = 500_000;
const ANY_DEPTH = 1000;
/** Maximum number of repositories whose ignored files are listed. Each costs one git process. */
const MAX_REPOSITORIES = 32;

/**
 * Whether a name is that of a file in which secrets are kept, other than a lone value.
 * @param {string} path
 */
const keeps_secrets = (path) => ['env', 'other', 'holder'].includes(addon.file_kind(path) ?? '');

/**
 * Each costs a call to git, and does not change.
 * @type {Map<string, string | undefined>}
 */
const parents = new Map();

/**
 * Where to look, and how deep: in a project, at the top of each folder above it up to its
 * repository's root, and in the repository that this one is a worktree or a submodule of.
 * @param {string} cwd
 */
function roots_for(cwd) {
  const roots = [{ folder: cwd, depth: limit_search_depth(cwd, ANY_DEPTH) }];
  const root = repository_of(cwd);
  for (let folder = cwd; root && folder !== root; folder = dirname(folder))
    roots.push({ folder: dirname(folder), depth: 1 });
  if (root && !parents.has(root)) parents.set(root, parent_of(root));
  const parent = root && parents.get(root);
  if (parent) roots.push({ folder: parent, depth: limit_search_depth(parent, ANY_DEPTH) });
  return roots;
}

/**
 * Returns the repository of `cwd`, then those that the search passed. It omits one in the home
 * directory or a root, which would ignore most of the user's files.
 * @param {string} cwd
 * @param {FoundFiles} found
 */
function list_repositories(cwd, { repositories }) {
  const distinct = new Set([repository_of(cwd) ?? [], repositories].flat());
  const projects = [...distinct].filter((path) => limit_search_depth(path, ANY_DEPTH) > 1);
  return projects.slice(0, MAX_REPOSITORIES);
}

/**
 * The ignored configuration files of each `cwd`. Pi searches before every tool call, and git runs
 * again only if `cache_key` has changed.
 * @type {Map<string, { cache_key: string, config_files: string[] }>}
 */
const config_cache = new Map();

/**
 * @param {string} cwd
 * @param {FoundFiles} found
 */
function get_config_files(cwd, found) {
  const repositories = list_repositories(cwd, found);
  const revisions = repositories.flatMap((repository) =>
    ['.git/index', '.git/info/exclude'].map((name) => revision_of(join(repository, name))),
  );
  const cache_key = JSON.stringify([found.config_fingerprint, repositories, revisions]);
  const cached = config_cache.get(cwd);
  if (found.config_fingerprint !== undefined && cached?.cache_key === cache_key)
    return cached.config_files;

  const config_files = repositories.flatMap((repository) => list_ignored_config(repository));
  config_cache.set(cwd, { cache_key, config_files });
  return config_files;
}

/**
 * If the search stops at a `max_entries` below the default, the result has no `config_files`: the
 * caller is expected to continue with `find_files_later`.
 * @param {string} cwd
 * @returns {ProjectFiles}
 */
function find_files(cwd, max_entries = MAX_ENTRIES) {
  const found = addon.find_files(roots_for(cwd), max_entries);
  if (found.is_cut_short && max_entries < MAX_ENTRIES) return found;
  return { ...found, config_files: get_config_files(cwd, found) };
}

/**
 * Like `find_files`, without blocking the event loop.
 * @param {string} cwd
 * @returns {Promise<ProjectFiles>}
 */
async function find_files_later(cwd) {
  const found = await addon.find_files_later(roots_for(cwd), MAX_ENTRIES);
  const lists = await Promise.all(list_repositories(cwd, found).map(list_ignored_config_async));
  return { ...found, config_files: lists.flat() };
}

module.exports = { find_files, find_files_later, keeps_secrets };
