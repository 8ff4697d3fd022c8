// The user's policy file, and the options that it stands for.
'use strict';

const fs = require('node:fs');
const { dirname, resolve } = require('node:path');
const addon = require('../../npm/loader.js');
const { call_addon } = require('./answer.js');
const { as_error, refusal, system_cause } = require('./errors.js');
const { env_files_in, with_stand_ins_for } = require('./env-files.js');
const { lists_of, only_fields, optional_string } = require('./options.js');
const { default_agent_directory, expand, policy_path, real_folder } = require('./paths.js');
const { map_to_main_worktree } = require('./repository.js');

/** @import { Edit, ResolvedPolicy } from '../../npm/binding' */

/**
 * @typedef {object} PolicyFile
 * @property {string} path
 * @property {string | null} text It is null if there is no such file.
 */

/**
 * What a policy file means for one profile. Its `options` may have gained `stand_ins`.
 * @typedef {Omit<ResolvedPolicy, 'options'> & {
 *   file: PolicyFile,
 *   options: ReturnType<typeof import('../../index.js').load_env_options>,
 * }} Config
 */

/** As in `src/policy/file.rs`. */
const MAX_POLICY_BYTES = 2 ** 20;

/** Deep enough for `apps/api/config/.env`. */
const ENV_FILE_DEPTH = 4;

/**
 * @param {string} path
 * @param {{ optional: boolean }} options
 * @returns {PolicyFile}
 */
function read_policy_file(path, { optional }) {
  let bytes;
  try {
    bytes = start_of(path);
  } catch (error) {
    const { code = '', message } = as_error(error);
    const is_absent = optional && ['ENOENT', 'ENOTDIR'].includes(code);
    // A dangling link is a policy gone missing, and its `deny` list with it.
    const link = is_absent && dangling_link(path);
    if (is_absent && !link) return { path, text: null };
    const cause = link ? `the link ${link} leads nowhere` : system_cause(message);
    throw refusal('policy_unreadable', `${path}: cannot read the file: ${cause}`, Error);
  }
  return { path, text: call_addon(() => addon.decode_policy(path, bytes), Error) };
}

/**
 * Enough of a file to tell that it is over the limit. It may be a pipe.
 * @param {string} path
 */
function start_of(path) {
  const descriptor = fs.openSync(path, 'r');
  const buffer = Buffer.allocUnsafeSlow(MAX_POLICY_BYTES + 1);
  try {
    let size = 0;
    for (;;) {
      const count = fs.readSync(descriptor, buffer, size, buffer.length - size, null);
      if (count === 0) return buffer.subarray(0, size);
      size += count;
    }
  } finally {
    fs.closeSync(descriptor);
  }
}

/**
 * The link on the way to a missing file whose target is missing, if there is one.
 * @param {string} path
 * @returns {string | undefined}
 */
function dangling_link(path) {
  const parent = dirname(path);
  const is_parent_missing = !fs.existsSync(parent) && dirname(parent) !== parent;
  if (is_parent_missing) return dangling_link(parent);
  const is_in_folder = fs.existsSync(`${parent}/.`);
  return is_in_folder && fs.lstatSync(path, { throwIfNoEntry: false }) ? path : undefined;
}

/**
 * @param {string} path
 * @param {Edit} edit
 * @returns {PolicyFile}
 */
function edit_policy_file(path, edit) {
  // This refuses a dangling link, before a folder is made behind it.
  read_policy_file(path, { optional: true });
  const request = { path, edit, platform: process.platform };
  return { path, text: call_addon(() => addon.edit_policy(request), Error) };
}

/**
 * @param {PolicyFile} file
 * @param {string | undefined} profile
 * @param {string} [cwd]
 * @param {import('../../index.js').ChildEnvPolicy} [flags]
 * @returns {Config}
 */
function resolve_config(file, profile, cwd = '.', flags = {}) {
  const request = {
    path: file.path,
    text: file.text ?? '{}',
    profile,
    cwd,
    main_worktree_path: profile === undefined ? undefined : map_to_main_worktree(cwd),
    flags: lists_of(flags, 'flags'),
    platform: process.platform,
  };
  /** @param {string} path */
  const real_path = (path) => real_folder(path === cwd ? resolve(cwd) : path) ?? null;
  return { ...call_addon(() => addon.resolve_policy(request, real_path), Error), file };
}

/**
 * @param {{ path?: unknown, profile?: unknown, cwd?: unknown } | undefined} options
 * @param {string[]} fields those that the caller takes
 * @param {import('../../index.js').ChildEnvPolicy} [flags]
 */
function load_config(options, fields, flags) {
  only_fields(options ?? {}, 'options', fields);
  const named = optional_string(options?.path, 'path');
  const profile = optional_string(options?.profile, 'profile');
  const cwd = optional_string(options?.cwd, 'cwd');
  const path =
    named === undefined ? policy_path(default_agent_directory()) : resolve(expand(named));
  const file = read_policy_file(path, { optional: named === undefined });
  const config = resolve_config(file, profile, cwd, flags);
  if (config.profile !== 'bash') return config;
  const env_files = env_files_in(resolve(cwd ?? '.'), ENV_FILE_DEPTH);
  return { ...config, options: with_stand_ins_for(config.options, env_files) };
}

const catalog = () => addon.catalog();

module.exports = { catalog, edit_policy_file, load_config, read_policy_file, resolve_config };
