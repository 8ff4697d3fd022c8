// `mask --in-place`. It changes a file only if every secret in that file is also kept elsewhere: in
// the environment, in Pi's files or in the project's files of secrets.
//
// The masked text goes to a draft beside the file, which then takes the file's place in one step.
// So a kill leaves the old text or the new. A program that is writing to the file would go on
// writing to the old one, so such a file is refused.
'use strict';

const { spawnSync } = require('node:child_process');
const { createHash, randomUUID } = require('node:crypto');
const fs = require('node:fs');
const { dirname, join, resolve } = require('node:path');
const { setImmediate: next_turn, setTimeout: sleep } = require('node:timers/promises');
const addon = require('../../npm/loader.js');
const { as_error } = require('../lib/errors.js');
const { warn } = require('../report/terminal.js');
const { revision_of } = require('../lib/files.js');
const { chunks_of, fail } = require('./mask-files.js');

/** @import { Sources } from './masking.js' */

const STILL_WRITTEN = 'is still being written';

/** How long a writer of a file that has just been replaced is waited for. */
const MAX_WAIT_MS = 5000;

/**
 * @param {string} path
 * @param {string} problem
 */
function refusal(path, problem) {
  return new Error(`${path} ${problem}. For a masked copy, leave out --in-place`);
}

/**
 * Masks a file, and says what that came to.
 * @param {Sources} sources
 * @param {string} path
 * @param {(bytes: Buffer) => void} write takes the masked text
 */
async function mask_file({ masker }, path, write = () => {}) {
  const chunks = masker.chunks();
  const before = createHash('sha256');
  const after = createHash('sha256');
  /** @param {Buffer} bytes */
  function pass(bytes) {
    after.update(bytes);
    write(bytes);
  }
  let has_nul = false;
  let size = 0;
  for await (const chunk of chunks_of(path)) {
    has_nul ||= chunk.includes(0);
    size += chunk.length;
    before.update(chunk);
    pass(chunks.push(chunk));
  }
  pass(chunks.end());
  const encoding_problem = chunks.get_encoding_problem();
  if (encoding_problem)
    throw new Error(`${path} cannot be masked: ${encoding_problem}. Convert it to one encoding`);
  const is_text = !has_nul || chunks.is_utf16();
  return { has_secret: !before.digest().equals(after.digest()), is_text, size };
}

/** @param {string} path */
function has_writer(path) {
  if (process.platform === 'darwin') {
    const { stdout } = spawnSync('/usr/sbin/lsof', ['-Fa', '--', path], { encoding: 'utf8' });
    return /^a[wu]/m.test(stdout ?? '');
  }
  const descriptor = fs.openSync(path, 'r');
  try {
    return addon.has_writer(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

/**
 * Says whether a file has a secret. Throws if it has one, and cannot be changed safely.
 * @param {Sources} sources
 * @param {string} path
 * @param {number} known how many secrets were known before any of the files was read
 */
async function needs_masking(sources, path, known) {
  const stats = fs.statSync(path);
  if (!stats.isFile()) throw new Error(`${path} is no file. Name the files to mask`);
  const { has_secret, is_text } = await mask_file(sources, path);
  if (!has_secret) return false;
  if (sources.is_source(path) || addon.file_kind(resolve(path)) === 'value')
    throw refusal(path, 'is where secrets are kept, and would lose them');
  if (sources.masker.native.has_secret_beyond(known))
    throw refusal(
      path,
      'may have the only copy of a secret, as no variable or file of secrets has it',
    );
  if (!is_text)
    throw refusal(path, 'has a secret, but is not UTF-8 or UTF-16 text and could break');
  if (stats.nlink > 1) throw refusal(path, 'has other hard links, which would keep its secrets');
  if (!('replace_file' in addon))
    throw refusal(path, "cannot keep its access without this package's binary");
  fs.accessSync(path, fs.constants.W_OK);
  if (has_writer(path)) throw refusal(path, STILL_WRITTEN);
  return true;
}

/**
 * @param {string} path
 * @param {string} draft
 */
function copy_access(path, draft) {
  try {
    addon.copy_access(path, draft);
  } catch (error) {
    const { message } = as_error(error);
    throw refusal(path, `cannot be replaced with its owner and access as they are (${message})`);
  }
}

/**
 * A program may have opened the old file in the instant before it was replaced. What it appends
 * there is carried over.
 * @param {Sources} sources
 * @param {{ descriptor: number, size: number }} old with the size that has been masked
 * @param {string} path
 */
async function carry_over({ masker }, old, path) {
  const deadline = Date.now() + MAX_WAIT_MS;
  while (addon.has_writer(old.descriptor) && Date.now() < deadline) await sleep(10);
  const added = Buffer.alloc(Math.max(0, fs.fstatSync(old.descriptor).size - old.size));
  if (added.length === 0) return;
  fs.readSync(old.descriptor, added, 0, added.length, old.size);
  fs.appendFileSync(path, masker.chunks().end(added));
}

/**
 * @param {Sources} sources
 * @param {string} path a real path, so that a link stays a link
 * @param {string} draft
 */
async function replace(sources, path, draft) {
  const revision = revision_of(path);
  const output = fs.openSync(draft, 'wx', 0o600);
  let size;
  try {
    ({ size } = await mask_file(sources, path, (bytes) => fs.writeFileSync(output, bytes)));
    fs.fsyncSync(output);
  } finally {
    fs.closeSync(output);
  }
  copy_access(path, draft);
  if (has_writer(path) || revision_of(path) !== revision) throw refusal(path, STILL_WRITTEN);

  // Windows replaces no file that is open.
  if (process.platform === 'win32') return addon.replace_file(path, draft);
  const descriptor = fs.openSync(path, 'r');
  try {
    addon.replace_file(path, draft);
    await carry_over(sources, { descriptor, size }, path);
  } finally {
    fs.closeSync(descriptor);
  }
}

/**
 * Nothing is changed until every file has been found fit.
 * @param {Sources} sources
 * @param {string[]} paths
 */
async function mask_in_place(sources, paths) {
  const known = sources.masker.native.count();
  const to_replace = [];
  for (const path of paths) {
    const has_secret = await needs_masking(sources, path, known).catch((error) =>
      fail(error, path),
    );
    if (has_secret) to_replace.push(path);
  }

  let draft = '';
  const remove_draft = () => draft && fs.rmSync(draft, { force: true });
  for (const signal of ['SIGHUP', 'SIGINT', 'SIGTERM']) {
    process.once(signal, () => {
      remove_draft();
      process.kill(process.pid, signal);
    });
  }
  for (const path of to_replace) {
    const real = fs.realpathSync(path);
    draft = join(dirname(real), `.pi-child-env-${randomUUID()}`);
    await replace(sources, real, draft)
      .catch((error) => fail(error, path))
      .finally(remove_draft);
    warn(`masked ${sources.masker.mask(path)}`);
    // A signal that came meanwhile is handled now. That takes a whole round of the event loop.
    await next_turn();
    await next_turn();
  }
  sources.take_notices().forEach(warn);
}

module.exports = { mask_in_place };
