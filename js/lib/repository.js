// Locates git repositories and their main worktrees from the file system, without starting git.
'use strict';

const { existsSync } = require('node:fs');
const { basename, dirname, join, relative, resolve, sep } = require('node:path');
const { contents_of, real_path } = require('./files.js');
const { home_directory } = require('./paths.js');

const MAX_LINK_FILE_BYTES = 8192;

/**
 * Lists `directory` and its ancestors, innermost first.
 * @param {string} directory
 * @returns {string[]}
 */
function list_ancestors(directory) {
  const parent = dirname(directory);
  return parent === directory ? [directory] : [directory, ...list_ancestors(parent)];
}

/**
 * Resolves the path in one of git's link files, which may be relative to that file.
 * @param {string} path
 */
function read_link_file(path) {
  const target = contents_of(path, MAX_LINK_FILE_BYTES).replace(/^gitdir: |[\r\n]+$/g, '');
  return target ? real_path(resolve(dirname(path), target)) : undefined;
}

/**
 * If `root` is a linked worktree, returns its main worktree, or its bare repository.
 * @param {string} root a real path
 */
function get_main_worktree(root) {
  const git_directory = read_link_file(join(root, '.git'));
  if (!git_directory || basename(dirname(git_directory)) !== 'worktrees') return undefined;
  // Any downloaded directory can have a `.git` file that points at a repository with grants.
  if (read_link_file(join(git_directory, 'gitdir')) !== join(root, '.git')) return undefined;
  const common_directory = dirname(dirname(git_directory));
  return basename(common_directory) === '.git' ? dirname(common_directory) : common_directory;
}

/**
 * If `directory` is in a linked worktree, returns the corresponding path in the main worktree,
 * with `/` as its separator. That path need not exist.
 * @param {string} directory
 */
function map_to_main_worktree(directory) {
  const real_directory = real_path(resolve(directory));
  for (const root of list_ancestors(real_directory)) {
    const main_root = get_main_worktree(root);
    if (main_root) return join(main_root, relative(root, real_directory)).replaceAll(sep, '/');
  }
  return undefined;
}

/**
 * Whether `directory` is the home directory or an ancestor of it, and so contains every project.
 * @param {string} directory a real path
 */
const contains_home = (directory) =>
  dirname(directory) === directory ||
  list_ancestors(real_path(home_directory())).includes(directory);

/**
 * Locates the project that contains `cwd`. `root` is the top of its working tree, or `cwd` outside
 * a repository. `key` identifies the project in saved answers, and is shared by all its worktrees.
 * @param {string} cwd
 */
function locate_project(cwd) {
  const real_cwd = real_path(resolve(cwd));
  // A dotfiles repository in the home directory must not make one project of all the others.
  const repository = list_ancestors(real_cwd).find(
    (directory) => existsSync(join(directory, '.git')) && !contains_home(directory),
  );
  const root = repository ?? real_cwd;
  return { root, key: get_main_worktree(root) ?? root, contains_home: contains_home(root) };
}

module.exports = { locate_project, map_to_main_worktree };
