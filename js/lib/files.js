// Reads a file, and tells whether it has changed. This needs no addon.
'use strict';

const { readFileSync, readlinkSync, realpathSync, statSync } = require('node:fs');
const { basename, dirname, isAbsolute, join, sep } = require('node:path');
const { attempt } = require('./attempt.js');
const { as_error } = require('./errors.js');

const MAX_BYTES = 2 ** 20;
/** More links than this in a row are a loop, which no tool can follow either. */
const MAX_LINKS = 40;

/**
 * Where a path leads, though that file or its folder may not exist yet.
 * @param {string} path
 * @param {number} [links] how many links have been followed so far
 * @returns {string}
 */
function real_path(path, links = 0) {
  const real = attempt(() => realpathSync.native(path));
  if (real) return real;
  if (dirname(path) === path || links > MAX_LINKS) return path;

  const folder = real_path(dirname(path), links);
  const place = join(folder, basename(path));
  const target = attempt(() => readlinkSync(place));
  if (!target) return place;
  // Not `resolve`, which would undo a `..` before the links ahead of it are followed.
  return real_path(isAbsolute(target) ? target : folder + sep + target, links + 1);
}

/**
 * Changes whenever a file does. There is none if the file is missing.
 * @param {string} path
 */
function revision_of(path) {
  try {
    const stats = statSync(path, { bigint: true, throwIfNoEntry: false });
    return stats && [stats.ino, stats.size, stats.ctimeNs].join();
  } catch (error) {
    const { code } = as_error(error);
    return code === 'ENOTDIR' ? undefined : code;
  }
}

/**
 * Returns the encoding that a UTF-16 byte-order mark declares, or `undefined` if `bytes` has none.
 * @param {Uint8Array} bytes
 */
function get_utf16_encoding([first, second]) {
  if (first === 0xff && second === 0xfe) return 'utf-16le';
  return first === 0xfe && second === 0xff ? 'utf-16be' : undefined;
}

/**
 * Decodes `bytes` as UTF-16 if they start with its byte-order mark, and otherwise as UTF-8.
 * @param {Buffer} bytes
 */
function decode_text(bytes) {
  const encoding = get_utf16_encoding(bytes);
  return encoding ? new TextDecoder(encoding).decode(bytes) : bytes.toString();
}

/**
 * Reads a regular file of at most 1 MiB. A directory yields no bytes. An error never quotes the contents.
 * @param {string} path
 */
function read_small_file(path) {
  const stats = statSync(path);
  if (stats.isDirectory()) return Buffer.alloc(0);
  // Reading a pipe would wait for a writer, or take what is meant for another reader.
  if (!stats.isFile()) throw new Error('it is not a regular file');
  if (stats.size > MAX_BYTES) throw new Error('it is over the limit of 1 MiB');
  return readFileSync(path);
}

/**
 * There are none if the file is missing, or cannot be reached.
 * @param {string} path
 */
const stats_of = (path) => attempt(() => statSync(path, { throwIfNoEntry: false }));

/**
 * Nothing for a file that is missing, unreadable or too large. Such a file is taken to hold no secret.
 * @param {string} path
 */
function contents_of(path, max_bytes = 64 * 2 ** 20) {
  const stats = stats_of(path);
  if (!stats?.isFile() || stats.size > max_bytes) return '';
  return attempt(() => decode_text(readFileSync(path)), '');
}

module.exports = {
  contents_of,
  decode_text,
  get_utf16_encoding,
  read_small_file,
  real_path,
  revision_of,
  stats_of,
};
