// Resolves the repository argument of a push as git does.
'use strict';

const { existsSync } = require('node:fs');
const { resolve } = require('node:path');

/** @import { Destination } from './protocol.js' */
/** @typedef {{ cwd: string, read_lines: (args: string[]) => Promise<string[]> }} Git */
/** @typedef {{ fetch_url: string | undefined, push_urls: string[] }} Remote */

/** The name under which git is asked to apply `insteadOf` and `pushInsteadOf` to a URL. */
const TEMPORARY_REMOTE = 'pi-child-env-destination';

/**
 * A colon before the first slash makes a URL, an scp-like address or a remote helper's address.
 * @param {string} url
 */
const is_local_path = (url) => url.startsWith('file://') || !/^[^/]*:/.test(url);

/** @param {string} url */
const strip_credentials = (url) => url.replace(/(?<=:\/\/)[^/]*@/, '');

/**
 * Unlike `git remote get-url`, this includes the remotes that are defined outside the repository.
 * @param {Git} git
 * @param {string[]} options global options of git
 */
async function list_remotes(git, options = []) {
  /** @type {Map<string, Remote>} */
  const remotes = new Map();
  for (const line of await git.read_lines([...options, 'remote', '--verbose'])) {
    const [, name = '', url = '', direction] = line.match(/^(.*?)\t(.*) \((fetch|push)\)/) ?? [];
    if (!direction) continue;
    const remote = remotes.get(name) ?? { fetch_url: undefined, push_urls: [] };
    remotes.set(name, remote);
    if (direction === 'fetch') remote.fetch_url = url;
    else remote.push_urls.push(url);
  }
  return remotes;
}

/**
 * Returns the remote of a `git push` without a repository argument.
 * @param {Git} git
 * @param {string[]} names the names of all remotes
 */
async function get_default_remote(git, names) {
  const [[ref = ''], lines] = await Promise.all([
    git.read_lines(['symbolic-ref', 'HEAD']),
    git.read_lines(['config', '--get-regexp', '\\.(pushremote|pushdefault|remote)$']),
  ]);
  const section = ref.replace('refs/heads/', 'branch.');
  for (const key of [`${section}.pushremote`, 'remote.pushdefault', `${section}.remote`]) {
    const line = lines.findLast((candidate) => candidate.startsWith(`${key} `));
    if (line) return line.slice(key.length + 1);
  }
  return (names.length === 1 ? names[0] : undefined) ?? 'origin';
}

/**
 * @param {string | undefined} remote
 * @param {string[]} urls
 * @returns {Destination}
 */
function create_destination(remote, urls) {
  const url = urls.length === 1 ? urls[0] : undefined;
  const name = remote ?? urls.map(strip_credentials).join(', ');
  return { name, remote, url, is_local: urls.every(is_local_path) };
}

/**
 * @param {Map<string, Remote>} remotes
 * @param {string} url
 */
function find_remote_by_url(remotes, url) {
  // git's HTTP transport appends a slash.
  /** @param {string} candidate */
  const matches = (candidate) => [candidate, `${candidate}/`].includes(url);
  return [...remotes].find(([, { push_urls }]) => push_urls.some(matches))?.[0];
}

/**
 * Returns the destination for a URL that git has already rewritten.
 * @param {Git} git
 * @param {string} url
 * @param {string} [name] the remote that the push names, if that is known
 */
async function resolve_url(git, url, name = '') {
  const remotes = await list_remotes(git);
  return create_destination(remotes.has(name) ? name : find_remote_by_url(remotes, url), [url]);
}

/**
 * Returns the destination of `git push TARGET`, or undefined if it is not certain.
 * @param {Git} git
 * @param {string | undefined} target a remote's name or a URL; undefined for the default remote
 */
async function resolve_target(git, target) {
  const remotes = await list_remotes(git);
  const name = target ?? (await get_default_remote(git, [...remotes.keys()]));
  const remote = remotes.get(name);
  if (remote) return create_destination(name, remote.push_urls);

  const rewritten = await list_remotes(git, ['-c', `remote.${TEMPORARY_REMOTE}.url=${name}`]);
  const [url] = rewritten.get(TEMPORARY_REMOTE)?.push_urls ?? [];
  if (url === undefined) return undefined;
  // A word that is no path either may name a group of remotes, or a file in `.git/remotes`.
  const exists = [url, `${url}.git`].some((path) => existsSync(resolve(git.cwd, path)));
  if (!url.includes(':') && !exists) return undefined;
  return create_destination(find_remote_by_url(remotes, url), [url]);
}

/**
 * Whether the tracking refs of `destination.remote` are fetched from the URL that is pushed to.
 * @param {Git} git
 * @param {Destination} destination
 */
async function fetches_from_destination(git, { remote = '', url }) {
  return url !== undefined && (await list_remotes(git)).get(remote)?.fetch_url === url;
}

module.exports = { fetches_from_destination, resolve_target, resolve_url };
