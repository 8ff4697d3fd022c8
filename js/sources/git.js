// Questions to git about a project's files.
'use strict';

const { execFile, spawnSync } = require('node:child_process');
const { existsSync } = require('node:fs');
const { basename, delimiter, dirname, join, parse, relative, resolve } = require('node:path');
const { promisify } = require('node:util');
const { create_child_process_env } = require('../lib/index.js');
const { unhidden } = require('../lib/options.js');

const exec_file = promisify(execFile);

/**
 * A directory in a repository, or the exact location that a running git has reported.
 * @typedef {string | RepositoryLocation} Repository
 */
/**
 * @typedef {object} RepositoryLocation
 * @property {string} path the working tree, or `git_directory` for a bare repository
 * @property {string} git_directory
 * @property {string | undefined} exec_path the directory of the git that can read its format
 * @property {string | undefined} object_directory `GIT_OBJECT_DIRECTORY`
 * @property {string | undefined} alternates `GIT_ALTERNATE_OBJECT_DIRECTORIES`
 */

/** @param {Repository} repository */
const get_repository_path = (repository) =>
  typeof repository === 'string' ? repository : repository.path;

/**
 * Returns the variables that select a repository. An explicit `GIT_DIR` also satisfies
 * `safe.bareRepository=explicit`.
 * @param {Repository} repository
 */
function get_location_variables(repository) {
  if (typeof repository === 'string') return {};
  const { git_directory, exec_path, object_directory, alternates } = repository;
  return {
    GIT_DIR: git_directory,
    ...(exec_path && { PATH: [exec_path, process.env.PATH].join(delimiter) }),
    ...(object_directory && { GIT_OBJECT_DIRECTORY: object_directory }),
    ...(alternates && { GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates }),
  };
}

/** `git grep` for plain text, whatever the user has configured. */
const GREP = [
  'grep',
  '-F',
  '-I',
  '--no-line-number',
  '--no-column',
  '--no-color',
  '--no-textconv',
  '--no-recurse-submodules',
];

/**
 * The root of the repository that a folder is in. The folder need not exist yet.
 * @param {string} folder
 * @returns {string | undefined}
 */
function repository_of(folder) {
  if (existsSync(join(folder, '.git'))) return folder;
  return dirname(folder) === folder ? undefined : repository_of(dirname(folder));
}

/**
 * Each repository that any of these folders is in.
 * @param {string[]} folders
 */
const repositories_of = (folders) => new Set(folders.flatMap((it) => repository_of(it) ?? []));

/**
 * The arguments and options that start git in a folder. A project is not trusted: its configuration
 * could name a program for git to run, and Windows would look for git in the working folder first.
 * @param {Repository} repository
 * @param {string[]} args
 */
function invocation(repository, args) {
  const folder = get_repository_path(repository);
  const guards = ['-c', 'core.fsmonitor=false', '--no-pager'];
  // git must have the user's own settings, such as `safe.directory`.
  const names = Object.keys(unhidden(process.env)).filter((name) => name.startsWith('GIT_CONFIG_'));
  // In a hook, git says which index is being committed. That is no other repository's.
  if (process.env.GIT_INDEX_FILE && repository_of(folder) === repository_of(process.cwd()))
    names.push('GIT_INDEX_FILE');
  const env = create_child_process_env({
    policy: { presets: ['xdg', 'windows'] },
    extra_allowed_keys: names,
    explicit_env: {
      // Unlike the setting `protocol.allow`, a repository's configuration cannot override this.
      GIT_ALLOW_PROTOCOL: 'none',
      GIT_NO_LAZY_FETCH: '1',
      // A push sends the real objects, whatever `git replace` shows in their place.
      GIT_NO_REPLACE_OBJECTS: '1',
      ...get_location_variables(repository),
    },
  });
  const options = { cwd: parse(process.execPath).root, env, maxBuffer: 2 ** 29, windowsHide: true };
  return { words: [...guards, '-C', folder, ...args], options };
}

/**
 * What git prints. An error has the first line of its complaint.
 * @param {Repository} repository
 * @param {string[]} args
 * @param {string} [input]
 * @returns {Promise<Buffer>}
 */
async function git_bytes(repository, args, input = '') {
  const { words, options } = invocation(repository, args);
  const run = exec_file('git', words, { ...options, encoding: 'buffer', timeout: 60_000 });
  run.child.stdin?.on('error', () => {}).end(input);
  const { stdout } = await run.catch(({ code, killed, stdout, stderr }) => {
    let [cause] = String(stderr).split('\n');
    if (code === 'ENOENT') cause = 'it is not installed';
    else if (killed) cause = 'it took too long';
    const error = new Error(`git failed: ${cause}`);
    throw Object.assign(error, { stdout });
  });
  return stdout;
}

/**
 * The same as lines, of which there are none if git fails.
 * @param {Repository} repository
 * @param {string[]} args
 * @param {string} [input]
 * @returns {Promise<string[]>}
 */
async function git_lines(repository, args, input) {
  const output = await git_bytes(repository, args, input).catch(() => '');
  return String(output).split('\n').filter(Boolean);
}

/**
 * Returns the first `byte_count` bytes of a blob, without reading the rest.
 * @param {Repository} repository
 * @param {string} id
 * @param {number} byte_count
 * @returns {Promise<Buffer>}
 */
async function read_blob_prefix(repository, id, byte_count) {
  const { words, options } = invocation(repository, ['cat-file', 'blob', id]);
  const run = exec_file('git', words, { ...options, encoding: 'buffer', maxBuffer: byte_count });
  return (await run.catch((error) => error)).stdout;
}

/**
 * The same as text, for a caller that cannot wait. It is empty if git fails.
 * @param {string} folder
 * @param {string[]} args
 * @returns {string}
 */
function git_now(folder, args) {
  const { words, options } = invocation(folder, args);
  return spawnSync('git', words, { ...options, timeout: 10_000 }).stdout?.toString() ?? '';
}

/**
 * A file's text as it is committed.
 * @param {string} path
 */
const committed_text = (path) =>
  git_now(dirname(path), ['cat-file', 'blob', `HEAD:./${basename(path)}`]);

/**
 * Its lines on the latest remote-tracking branches.
 * @param {string} path
 */
function published_text(path) {
  const latest = ['for-each-ref', '--sort=-committerdate', '--count=20', '--format=%(objectname)'];
  const commits = git_now(dirname(path), [...latest, 'refs/remotes']).match(/\w+/g);
  const file = `:(literal)${basename(path)}`;
  return commits ? git_now(dirname(path), [...GREP, '-h', '-e', '', ...commits, '--', file]) : '';
}

/**
 * Those of these files that have a text in their repository's last commit.
 * @param {string[]} paths
 * @param {string} text
 * @returns {string[]}
 */
function committed_with(paths, text) {
  return [...repositories_of(paths.map(dirname))].flatMap((repository) => {
    const own = paths.filter((path) => repository_of(dirname(path)) === repository);
    const names = own.map((path) => `:(literal)${path}`);
    const found = git_now(repository, [...GREP, '-l', '-z', '-e', text, 'HEAD', '--', ...names]);
    return [...found.matchAll(/HEAD:([^\0]+)/g)].map(([, name = '']) => resolve(repository, name));
  });
}

/**
 * The main worktree of a linked one, or the parent of a submodule.
 * @param {string} repository
 */
function parent_of(repository) {
  if (existsSync(join(repository, '.git/HEAD'))) return undefined;
  const facts = ['rev-parse', '--git-common-dir', '--show-superproject-working-tree'];
  const [common = '', parent] = git_now(repository, facts).split('\n');
  if (parent) return resolve(parent);
  return basename(common) === '.git' ? dirname(resolve(repository, common)) : undefined;
}

/**
 * @param {string} repository
 * @param {string} path
 * @returns {Promise<boolean>}
 */
async function is_ignored(repository, path) {
  const name = `./${relative(repository, path)}`;
  return (await git_lines(repository, ['check-ignore', '--', name])).length > 0;
}

/** git tries each text in turn. Any further one counts as not there. */
const MAX_TEXTS = 200;

/**
 * Which texts are in the last commit, or in the files that git does not ignore. They go by stdin,
 * where `ps` cannot see them.
 * @param {string} repository
 * @param {'HEAD' | '--untracked'} where
 * @param {string[]} texts
 */
async function found_by_git(repository, where, texts) {
  const lines = texts.filter((text) => !text.includes('\n')).slice(0, MAX_TEXTS);
  const args = [...GREP, '-o', '-h', '-f', '-', where, '--'];
  return new Set(lines.length > 0 ? await git_lines(repository, args, lines.join('\n')) : []);
}

module.exports = {
  committed_text,
  committed_with,
  found_by_git,
  get_repository_path,
  git_bytes,
  git_lines,
  invocation,
  is_ignored,
  parent_of,
  published_text,
  read_blob_prefix,
  repositories_of,
  repository_of,
};
