// Learns the secrets of the files that exist only in git's objects, such as a deleted `.env`.
'use strict';

const { join } = require('node:path');
const addon = require('../../npm/loader.js');
const { as_error } = require('../lib/errors.js');
const { decode_text } = require('../lib/files.js');
const { keeps_secrets } = require('./find-files.js');
const { get_repository_path, git_bytes, read_blob_prefix } = require('./git.js');
const { with_filter } = require('./git-working-tree.js');
const { PRIVATE_KEY } = require('./sources.js');

/** @import { Repository } from './git.js' */
/** @typedef {InstanceType<typeof import('../lib/masker.js').Masker>} Masker */
/** @typedef {{ id: string, size: number, path: string }} Blob */

const MAX_FILE_BYTES = 2 ** 20;
const MAX_TOTAL_BYTES = 2 ** 28;
/** git treats a file as binary if this many leading bytes contain a NUL. */
const BINARY_PREFIX_BYTES = 8000;

/**
 * Returns the blobs whose path is that of a file of secrets.
 * @param {Repository} repository
 * @param {Buffer} list
 * @returns {Promise<Blob[]>}
 */
async function list_secret_files(repository, list) {
  const lines = [...String(list).matchAll(/^\w+ (.+)\n/gm)]
    .filter(([, path = '']) => keeps_secrets(path))
    .map(([line]) => line);
  if (lines.length === 0) return [];
  const format = '--batch-check=%(objecttype) %(objectname) %(objectsize) %(rest)';
  const output = String(
    await git_bytes(repository, ['cat-file', format], [...new Set(lines)].join('')),
  );
  return [...output.matchAll(/^blob (\w+) (\d+) (.+)$/gm)].map(([, id = '', size, path = '']) => ({
    id,
    size: Number(size),
    path,
  }));
}

/**
 * Yields each blob with its contents, which one git process reads.
 * @param {Repository} repository
 * @param {Blob[]} blobs
 */
async function* read_blobs(repository, blobs) {
  if (blobs.length === 0) return;
  const ids = blobs.map(({ id }) => `${id}\n`).join('');
  const output = await git_bytes(repository, ['cat-file', '--buffer', '--batch'], ids);
  let offset = 0;
  for (const blob of blobs) {
    // A header line precedes the contents, and a newline follows them.
    const start = output.indexOf('\n', offset) + 1;
    offset = start + blob.size + 1;
    yield { ...blob, bytes: output.subarray(start, start + blob.size) };
  }
}

/**
 * Whether a blob has the name of a key file but is a binary document, as Keynote's `talk.key` is.
 * @param {string} path
 * @param {Buffer} bytes the blob, or its first bytes
 */
function is_binary_document(path, bytes) {
  if (addon.file_kind(path) !== 'holder') return false;
  return decode_text(bytes.subarray(0, BINARY_PREFIX_BYTES)).includes('\0');
}

/**
 * Learns from every file of secrets in `list`. Returns those whose secrets are still unknown.
 * @param {Masker} masker
 * @param {Repository} repository
 * @param {Buffer} list lines of an object's id and its path
 * @returns {Promise<import('../../npm/binding').Skipped[]>}
 */
async function learn_from_objects(masker, repository, list) {
  /** @type {Map<string, string>} */
  const causes = new Map();
  const readable = [];
  let total_bytes = 0;
  for (const blob of await list_secret_files(repository, list)) {
    const { id, size, path } = blob;
    if (size > MAX_FILE_BYTES) {
      const prefix = await read_blob_prefix(repository, id, BINARY_PREFIX_BYTES);
      if (!is_binary_document(path, prefix)) causes.set(path, 'it is over the limit of 1 MiB');
      continue;
    }
    total_bytes += size;
    if (total_bytes <= MAX_TOTAL_BYTES) readable.push(blob);
    else causes.set(path, 'the files of secrets together exceed the limit of 256 MiB');
  }

  for await (const { path, bytes } of read_blobs(repository, readable)) {
    try {
      const text = decode_text(bytes);
      // A private key is found by its format.
      if (text.includes(PRIVATE_KEY) || is_binary_document(path, bytes)) continue;
      const place = join(get_repository_path(repository), path);
      masker.native.learn_file({ kind: 'project_file', place }, text);
    } catch (error) {
      causes.set(path, as_error(error).message);
    }
  }
  // A file that a clean filter has encrypted contains no settings.
  for (const path of await with_filter(repository, [...causes.keys()])) causes.delete(path);
  return [...causes].map(([path, cause]) => ({ path, inside: [], cause, is_unchecked: true }));
}

module.exports = { learn_from_objects };
