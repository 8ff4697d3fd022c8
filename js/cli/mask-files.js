// `mask` for stdin and for files, to stdout.
'use strict';

const fs = require('node:fs');
const addon = require('../../npm/loader.js');
const { as_error, system_cause } = require('../lib/errors.js');
const { stats_of } = require('../lib/files.js');
const { warn } = require('../report/terminal.js');
const { copy_masked } = require('./masking.js');

/** @import { Sources } from './masking.js' */

/** A secret that one line identifies is also masked in the earlier lines of its block. */
const MAX_BLOCK_BYTES = 32 * 2 ** 20;

const UNPACK = 'Unpack it first, or see what it holds with pi-child-env check';

/**
 * @param {AsyncIterable<Buffer>} stream
 * @param {string} name
 */
async function* unless_archive(stream, name) {
  let is_first = true;
  try {
    for await (const chunk of stream) {
      const kind = is_first && addon.archive_of(chunk);
      const problem = `${name} is a ${kind} archive, which masking would break or miss`;
      if (kind) throw new Error(`${problem}. ${UNPACK}`);
      is_first = false;
      yield chunk;
    }
  } catch (error) {
    fail(error, name);
  }
}

/**
 * Throws an error, a system's with the name of its file.
 * @param {unknown} error
 * @param {string} name
 * @returns {never}
 */
function fail(error, name) {
  const { syscall, message } = as_error(error);
  throw syscall ? new Error(`${name}: ${system_cause(message)}`) : error;
}

/**
 * Reads a regular file in blocks of up to `MAX_BLOCK_BYTES`.
 * @param {string} path
 * @param {number} [fd] an open descriptor to read in place of `path`
 */
function create_block_stream(path, fd) {
  const size = (fd === undefined ? stats_of(path) : fs.fstatSync(fd))?.size ?? 0;
  const highWaterMark = Math.min(Math.max(size, 2 ** 16), MAX_BLOCK_BYTES);
  return fs.createReadStream(path, { highWaterMark, fd, autoClose: fd === undefined });
}

/** @param {string} path */
const chunks_of = (path) => unless_archive(create_block_stream(path), path);

/**
 * Masking such a file would read its own output without end.
 * @param {fs.BigIntStats | undefined} input
 */
function is_the_output(input) {
  const output = fs.fstatSync(1, { bigint: true });
  return (
    output.isFile() && output.ino !== 0n && input?.ino === output.ino && input.dev === output.dev
  );
}

/**
 * @param {Sources} sources
 * @param {string[]} paths with none, it reads stdin
 */
async function mask_to_stdout(sources, paths) {
  if (!paths[0]) return mask_stdin(sources);
  if (!fs.existsSync(paths[0]))
    throw new Error(`${paths[0]}: no such file. A command goes after --, as in: mask -- npm test`);
  for (const path of paths) {
    if (is_the_output(fs.statSync(path, { bigint: true, throwIfNoEntry: false }))) {
      warn(`${sources.masker.mask(path)} is also the output, so it is left out`);
      process.exitCode = 2;
      continue;
    }
    const options = { name: path, is_live: false };
    if (!(await copy_masked(sources, chunks_of(path), 1, options))) process.exitCode = 2;
  }
}

/** @param {Sources} sources */
async function mask_stdin(sources) {
  const stats = fs.fstatSync(0, { bigint: true });
  if (is_the_output(stats)) throw new Error('the input is also the output. Write to another file');
  const stream = stats.isFile() ? create_block_stream('', 0) : process.stdin;
  const input = unless_archive(stream, 'the input');
  const options = { name: 'the input', is_live: !stats.isFile() };
  if (!(await copy_masked(sources, input, 1, options))) process.exitCode = 2;
  stream.destroy();
}

module.exports = { chunks_of, fail, mask_to_stdout };
