// The work on files that the binary does itself, and that WebAssembly cannot.
'use strict';

const fs = require('node:fs');
const { basename, dirname, join, sep } = require('node:path');
const { attempt } = require('../js/lib/attempt.js');
const { as_error, refusal } = require('../js/lib/errors.js');
const { real_folder } = require('../js/lib/paths.js');

/** @import { EditRequest, FoundFiles, SearchRoot } from './binding' */
/** @typedef {typeof import('./binding')} Addon */

const MAX_MS = 5000;

/**
 * As `find` in `crates/secrets/src/files.rs`.
 * @param {Addon} addon
 * @param {SearchRoot[]} roots
 * @param {number} max_entries
 */
function find_files(addon, roots, max_entries) {
  /** @type {FoundFiles} */
  const found = { files: [], is_cut_short: false, repositories: [] };
  for (const root of roots) {
    const deadline = Date.now() + MAX_MS;
    let count = 0;
    for (const { path, is_folder } of entries_below(addon, root)) {
      if (count++ >= max_entries || Date.now() > deadline) {
        found.is_cut_short = true;
        break;
      }
      if (basename(path) === '.git') found.repositories.push(dirname(path));
      const kind = !is_folder && addon.file_kind(path.replaceAll(sep, '/'));
      if (kind) found.files.push({ path, kind });
    }
  }
  return found;
}

/**
 * The shallowest first. A folder that cannot be listed is skipped.
 * @param {Addon} addon
 * @param {SearchRoot} root
 */
function* entries_below(addon, root) {
  const queue = [root];
  for (const { folder, depth } of queue) {
    for (const entry of attempt(() => fs.readdirSync(folder, { withFileTypes: true }), [])) {
      const path = join(folder, entry.name);
      const is_folder = entry.isDirectory();
      yield { path, is_folder };
      if (is_folder && depth > 1 && !addon.is_skipped_folder(entry.name))
        queue.push({ folder: path, depth: depth - 1 });
    }
  }
}

/**
 * As `apply` in `src/policy/edit.rs`. Node can lock no file, so the draft is the lock.
 * @param {Addon} addon
 * @param {EditRequest} request
 */
function edit_policy(addon, request) {
  const { path } = request;
  const target = real_folder(path) ?? path;
  let draft;
  try {
    draft = claim(`${target}.draft`);
    const exists = fs.existsSync(target);
    const old = exists ? addon.decode_policy(path, fs.readFileSync(target)) : '{}';
    const text = addon.edited_policy(request, old, (folder) => real_folder(folder) ?? null);
    if (text === old) return text;
    const mode = exists ? fs.statSync(target).mode : fs.statSync(draft).mode;
    if ((mode & 0o222) === 0) throw new Error('it is read-only');
    fs.chmodSync(draft, mode);
    fs.writeFileSync(draft, text, { flush: true });
    fs.renameSync(draft, target);
    draft = undefined;
    return text;
  } catch (error) {
    const { code, message } = Object(error);
    if (addon.is_documented_code(String(code))) throw error;
    throw refusal('policy_unwritable', `${path}: cannot write the file: ${message}`, Error);
  } finally {
    if (draft) fs.rmSync(draft, { force: true });
  }
}

/**
 * Waits for other writers. A draft that stays for long is of one that died.
 * @param {string} draft
 */
function claim(draft) {
  fs.mkdirSync(dirname(draft), { recursive: true });
  for (;;) {
    try {
      fs.writeFileSync(draft, '', { flag: 'wx' });
      return draft;
    } catch (error) {
      if (as_error(error).code !== 'EEXIST') throw error;
    }
    const changed = fs.lstatSync(draft, { throwIfNoEntry: false })?.ctimeMs ?? Date.now();
    if (Math.abs(Date.now() - changed) > MAX_MS) fs.rmSync(draft, { force: true });
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
  }
}

module.exports = { edit_policy, find_files };
