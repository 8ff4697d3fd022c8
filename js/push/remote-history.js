// Asks a remote which local commits it has.
//
// During a push, git reports only the remote's tips that exist locally. If the remote has advanced,
// that is none of them, exactly as for an empty remote. Tracking refs cannot tell the two apart, and
// they are stale after a force push or a change of URL.
'use strict';

const { mkdtempSync, rmSync } = require('node:fs');
const { delimiter, join } = require('node:path');

/** @typedef {InstanceType<typeof import('./caller-git.js').CallerGit>} CallerGit */
/** @import { PushRequest } from './protocol.js' */

const NETWORK_TIMEOUT_MS = 60_000;

/** Disables each step of a fetch that would make the repository depend on the downloaded objects. */
const FETCH_SETTINGS = [
  'fetch.bundleURI=',
  'fetch.writeCommitGraph=false',
  'gc.auto=0',
  'maintenance.auto=false',
];

/** Downloads objects, and writes nothing else to the repository. */
const FETCH_OBJECTS = [
  ...FETCH_SETTINGS.flatMap((setting) => ['-c', setting]),
  'fetch',
  '--dry-run',
  '--quiet',
  '--no-tags',
  '--no-prune',
  '--no-recurse-submodules',
];

/**
 * Returns the ids of local commits that are reachable from the destination's branches now. The result
 * is empty if the destination cannot be read.
 * @param {CallerGit} git
 * @param {PushRequest} request
 * @returns {Promise<string[]>}
 */
async function query_remote(git, request) {
  return list_shared_commits(git, request).catch(() => []);
}

/**
 * @param {CallerGit} git
 * @param {PushRequest} request
 */
async function list_shared_commits(git, { repository, destination, sent }) {
  const { url, remote } = destination ?? {};
  if (!url || !remote || url.startsWith('-')) return [];
  // A fetch applies `insteadOf` again, which must not lead to another repository.
  const [fetch_url] = await git.read_lines(['ls-remote', '--get-url', url]);
  if (fetch_url !== url) return [];

  const network = { env: { GIT_TERMINAL_PROMPT: '0' }, timeout: NETWORK_TIMEOUT_MS };
  const listing = await git.run(['ls-remote', '--heads', url], network);
  const branches = [...listing.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)];
  const tips = branches.map(([, id = '']) => id);
  const types = await git.run(['cat-file', '--batch-check'], { input: to_lines(tips) });
  const missing = new Set(types.match(/^\w+(?= missing$)/gm));
  const local_tips = tips.filter((id) => !missing.has(id));

  const prefix = `refs/remotes/${remote}/`;
  const tracking_refs = await git.read_lines(['for-each-ref', '--format=%(refname)', prefix]);
  const tracked = new Set(tracking_refs.map((ref) => ref.slice(prefix.length)));
  const moved = branches.filter(([, id = '', name = '']) => missing.has(id) && tracked.has(name));
  if (moved.length === 0) return local_tips;

  // `git gc` removes a directory with this prefix if the process is killed.
  const objects = repository.object_directory ?? join(repository.common_directory, 'objects');
  const temporary_objects = mkdtempSync(join(objects, 'tmp_objdir-pi-child-env-'));
  try {
    const alternates = [objects, repository.alternates].filter(Boolean).join(delimiter);
    const env = {
      ...network.env,
      GIT_OBJECT_DIRECTORY: temporary_objects,
      GIT_ALTERNATE_OBJECT_DIRECTORIES: alternates,
    };
    const refs = moved.map(([, , name]) => `refs/heads/${name}`);
    await git.run([...FETCH_OBJECTS, url, ...refs], { ...network, env });
    // The boundary is where the downloaded history joins the local history.
    const excluded = [...sent, ...tracking_refs].map((revision) => `^${revision}`);
    const input = to_lines([...moved.map(([, id = '']) => id), ...excluded]);
    const commits = await git.run(['rev-list', '--boundary', '--stdin'], { input, env });
    return [...local_tips, ...(commits.match(/(?<=^-)\w+$/gm) ?? [])];
  } finally {
    rmSync(temporary_objects, { recursive: true, force: true });
  }
}

/** @param {string[]} items */
const to_lines = (items) => items.map((item) => `${item}\n`).join('');

module.exports = { query_remote };
