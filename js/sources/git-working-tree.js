// What git would store of a working tree, which is not always what its files hold.
'use strict';

const { existsSync } = require('node:fs');
const { join } = require('node:path');
const { git_bytes } = require('./git.js');

/** @import { Finding } from '../../npm/binding' */

const LIST_NEW = ['ls-files', '-z', '--others', '--exclude-standard'];
const SHOW_AS_ADDED = [
  'diff',
  '--no-index',
  '--no-ext-diff',
  '--no-textconv',
  '--no-color',
  '--text',
];

/**
 * An entry of `git ls-files -v` whose file git does not read: `S` is skip-worktree, and a small
 * letter is assume-unchanged. It follows a NUL, or starts the list.
 */
const UNREAD = /(?<=^|\0)[Sa-z] [^\0]*\0/g;

/**
 * The files that a commit could take.
 * @param {string} repository
 * @param {'--cached' | '--modified'} which all tracked files, or the changed ones
 */
async function working_files(repository, which) {
  const [untracked, tracked] = await Promise.all([
    git_bytes(repository, LIST_NEW),
    git_bytes(repository, ['ls-files', '-z', '-v', which]),
  ]);
  // Latin-1 keeps each byte of a name as it is.
  const entries = tracked.toString('latin1');
  const read = entries.replace(UNREAD, '').replace(/(?<=^|\0). /g, '');
  const unread = (entries.match(UNREAD) ?? []).map((entry) =>
    Buffer.from(entry.slice(2, -1), 'latin1').toString(),
  );
  // A sparse checkout lacks the others, and a partial clone their contents too.
  const present = unread.filter((path) => existsSync(join(repository, path)));
  return {
    /** Their names, each ended by a NUL. */
    list: Buffer.concat([untracked, Buffer.from(read, 'latin1')]),
    untracked: String(untracked).split('\0').filter(Boolean),
    /** Those that git takes from its index, whatever the working tree has. */
    only_in_index: await in_index(repository, new Set(present)),
  };
}

/**
 * @param {string} repository
 * @param {Set<string>} paths
 */
async function in_index(repository, paths) {
  if (paths.size === 0) return [];
  const index = String(await git_bytes(repository, ['ls-files', '-z', '--stage']));
  return [...index.matchAll(/1[02]\d+ (\w+) \d\t([^\0]*)\0/g)]
    .map(([, id = '', path = '']) => ({ id, path }))
    .filter(({ path }) => paths.has(path));
}

/**
 * Those of the paths that a clean filter rewrites, as git-crypt does. LFS stores the file as it is.
 * @param {import('./git.js').Repository} repository
 * @param {string[]} paths
 */
async function with_filter(repository, paths) {
  if (paths.length === 0) return [];
  const args = ['check-attr', '-z', '--stdin', 'filter'];
  const answer = String(await git_bytes(repository, args, paths.join('\0')));
  return [...answer.matchAll(/([^\0]*)\0filter\0([^\0]*)\0/g)]
    .filter(([, , filter = '']) => !['unspecified', 'unset', 'lfs'].includes(filter))
    .map(([, path = '']) => path);
}

/**
 * What a file's clean filter makes of it. A diff shows that, and writes no object.
 * @param {string} repository
 * @param {string} path
 * @returns {Promise<string | undefined>} nothing, if the filter fails
 */
async function filtered_text(repository, path) {
  const args = [...SHOW_AS_ADDED, '--', '/dev/null', `./${path}`];
  // git's status is 1 whenever there is a difference.
  const diff = String(await git_bytes(repository, args).catch(({ stdout }) => stdout ?? ''));
  const start = diff.indexOf('\n@@ ');
  return start < 0 ? undefined : diff.slice(start).replaceAll('\n+', '\n');
}

/**
 * Leaves out the findings of each file whose clean filter takes out or encrypts every secret.
 * @param {string} repository
 * @param {Finding[]} findings
 * @param {InstanceType<typeof import('../lib/masker.js').Masker>} masker
 */
async function as_git_would_store(repository, findings, masker) {
  const in_contents = findings.filter(({ line, inside }) => line > 0 && inside.length === 0);
  const gone = new Set();
  const paths = new Set(in_contents.map(({ path }) => path));
  for (const path of await with_filter(repository, [...paths])) {
    const text = await filtered_text(repository, path);
    if (text === undefined || masker.find(text).length > 0) continue;
    for (const finding of in_contents) if (finding.path === path) gone.add(finding);
  }
  return findings.filter((finding) => !gone.has(finding));
}

module.exports = { as_git_would_store, with_filter, working_files };
