// Describes the push that called `dispatch.sh`. Each function returns undefined if nothing is sent.
'use strict';

const { existsSync } = require('node:fs');
const { join, resolve } = require('node:path');
const { parseArgs } = require('node:util');
const { parse_push_arguments } = require('./command-line.js');
const { resolve_target, resolve_url } = require('./destination.js');

/** @typedef {InstanceType<typeof import('./caller-git.js').CallerGit>} CallerGit */
/** @import { GitCommand } from './command-line.js' */
/** @import { PushRequest } from './protocol.js' */
/**
 * @typedef {object} Invocation
 * @property {CallerGit} git
 * @property {GitCommand} parent the process that started `dispatch.sh`
 * @property {string[]} args the arguments of `dispatch.sh`
 * @property {string} input its stdin
 */

/** The specification of Git LFS limits a pointer file to less than this many bytes. */
const MAX_POINTER_SIZE = 1024;

const LFS_PUSH_OPTIONS = /** @type {const} */ ({
  'dry-run': { type: 'boolean', short: 'd' },
  'object-id': { type: 'boolean', short: 'o' },
});

/**
 * Splits the stdin of `git pack-objects --revs`. Older versions of git prefix each advertised id
 * with `^`, and newer ones list them after `--not`.
 * @param {string} input
 */
function parse_pack_input(input) {
  /** @type {{ sent: string[], advertised: string[] }} */
  const revisions = { sent: [], advertised: [] };
  let is_negated = false;
  for (const line of input.split('\n')) {
    if (line === '--not') {
      is_negated = !is_negated;
    } else if (line && !line.startsWith('--shallow ')) {
      const is_excluded = line.startsWith('^') !== is_negated;
      revisions[is_excluded ? 'advertised' : 'sent'].push(line.replace(/^\^/, ''));
    }
  }
  return revisions;
}

/** @param {Invocation} invocation */
async function get_pack_destination({ git, parent }) {
  if (!['push', 'send-pack'].includes(parent.subcommand)) return undefined;
  const parsed = parse_push_arguments(parent);
  if (!parsed) return undefined;
  if (parent.subcommand === 'push') return resolve_target(git, parsed.target);
  return parsed.target === undefined ? undefined : resolve_url(git, parsed.target);
}

/**
 * In a partial clone, `git pack-objects` downloads the objects that it lacks and sends them. This
 * makes it download them before the scan. If that fails, the scan reports them as missing.
 * @param {Invocation} invocation
 * @param {{ sent: string[], advertised: string[] }} revisions
 */
async function fetch_missing_objects({ git }, { sent, advertised }) {
  const keys = '^(extensions\\.partialclone|remote\\..*\\.promisor)$';
  if ((await git.read_lines(['config', '--get-regexp', keys])).length === 0) return;
  const input = [...sent, ...advertised.map((id) => `^${id}`), ''].join('\n');
  const list = ['rev-list', '--objects', '--quiet', '--missing=print', '--stdin'];
  if ((await git.run(list, { input }).catch(() => '')) === '') return;
  await git.run_without_output(['pack-objects', '--revs', '--stdout', '--window=0', '-q'], input);
}

/**
 * For `git pack-objects`.
 * @param {Invocation} invocation
 * @returns {Promise<PushRequest | undefined>}
 */
async function describe_pack(invocation) {
  const { git, parent, input } = invocation;
  if (['upload-pack', 'bundle'].includes(parent.subcommand)) return undefined;
  const revisions = parse_pack_input(input);
  const [repository, destination] = await Promise.all([
    git.locate_repository(),
    get_pack_destination(invocation),
    fetch_missing_objects(invocation, revisions),
  ]);
  return { repository, destination, ...revisions, lfs_files: undefined };
}

/** @param {string[]} args the arguments after `git-lfs push` or `git-lfs pre-push` */
const parse_lfs_arguments = (args) => parseArgs({ args, options: LFS_PUSH_OPTIONS, strict: false });

/**
 * Returns the LFS pointers among the objects that `git rev-list --objects` printed.
 * @param {CallerGit} git
 * @param {string} objects
 */
async function list_lfs_pointers(git, objects) {
  const format = '--batch-check=%(objecttype) %(objectsize) %(objectname) %(rest)';
  const listing = await git.run(['cat-file', format], { input: objects });
  const small_blobs = [...listing.matchAll(/^blob (\d+) (.*\n)/gm)]
    .filter(([, size]) => Number(size) < MAX_POINTER_SIZE)
    .map(([, , line]) => line);
  // Random text cannot collide with the contents of a blob.
  const separator = crypto.randomUUID();
  const contents = await git.run(['cat-file', '--buffer', `--batch=${separator}%(rest)`], {
    input: small_blobs.join(''),
  });
  return contents.split(separator).flatMap((blob) => {
    const [, path = '', oid] = blob.match(/^(.*)\n\s*version (?:.*\n)+?oid sha256:(\w{64})/) ?? [];
    return oid ? { path, oid } : [];
  });
}

/**
 * @param {CallerGit} git
 * @param {{ path: string, oid: string }[]} pointers
 * @param {PushRequest['destination']} destination
 * @returns {Promise<PushRequest | undefined>}
 */
async function describe_lfs_upload(git, pointers, destination) {
  const repository = await git.locate_repository();
  const [storage = 'lfs'] = await git.read_lines(['config', 'lfs.storage']);
  const objects = resolve(repository.common_directory, storage, 'objects');
  const lfs_files = pointers.flatMap(({ path, oid }) => {
    // git-lfs recreates a missing object from the working tree. Without either, it uploads nothing.
    const stored = join(objects, oid.slice(0, 2), oid.slice(2, 4), oid);
    const file = [stored, join(repository.path, path)].find(existsSync);
    return file ? { path, file } : [];
  });
  if (lfs_files.length === 0) return undefined;
  return { repository, destination, sent: [], advertised: [], lfs_files };
}

/**
 * A commit on the remote does not show that its LFS files are there, and `git lfs push` exists to
 * upload those. Without a URL, the destination is not queried.
 * @param {CallerGit} git
 * @param {string | undefined} target
 */
async function get_lfs_push_destination(git, target) {
  const destination = await resolve_target(git, target);
  return destination && { ...destination, url: undefined };
}

/**
 * For the `git rev-list --objects` with which git-lfs selects the files to upload.
 * @param {Invocation} invocation
 */
async function describe_lfs_revisions({ git, parent, args, input }) {
  const { values, positionals } = parse_lfs_arguments(parent.args);
  if (!['push', 'pre-push'].includes(parent.subcommand) || values['dry-run']) return undefined;
  const pointers = await list_lfs_pointers(git, await git.run(args, { input }));
  if (pointers.length === 0) return undefined;
  const [target, url] = positionals;
  const destination =
    parent.subcommand === 'pre-push' && url
      ? await resolve_url(git, url, target)
      : await get_lfs_push_destination(git, target);
  return describe_lfs_upload(git, pointers, destination);
}

/**
 * For `git-lfs push`. Only `--object-id` uploads without a call of `git rev-list`.
 * @param {Invocation} invocation
 */
async function describe_lfs_command({ git, args, input }) {
  const { values, positionals } = parse_lfs_arguments(args.slice(1));
  if (!values['object-id'] || values['dry-run']) return undefined;
  const [target, ...oids] = positionals;
  const pointers = [...oids, ...input.split(/\s+/)]
    .filter((oid) => /^[\da-f]{64}$/.test(oid))
    .map((oid) => ({ path: `LFS object ${oid.slice(0, 12)}`, oid }));
  return describe_lfs_upload(git, pointers, await get_lfs_push_destination(git, target));
}

/** @type {Record<string, (invocation: Invocation) => Promise<PushRequest | undefined>>} */
const DESCRIBE_BY_MODE = {
  pack: describe_pack,
  'lfs-revisions': describe_lfs_revisions,
  'lfs-command': describe_lfs_command,
};

module.exports = { DESCRIBE_BY_MODE };
