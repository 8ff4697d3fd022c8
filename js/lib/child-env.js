// The two functions of `@spences10/pi-child-env`. Their rules are in `src/lib.rs`: this file passes
// names to Rust, and copies the values of the names that Rust selects.
'use strict';

const { isProxy } = require('node:util/types');
const addon = require('../../npm/loader.js');
const { call_addon } = require('./answer.js');
const { invalid, normalize_value, read_options } = require('./options.js');
const { list_all_names, list_keys } = require('./property-names.js');

/** @import { Allowlist, Options, PolicySelection } from '../../npm/binding' */

/** @typedef {(name: string) => unknown} ValueReader */
/** @typedef {PolicySelection & { read_value: ValueReader }} Selection */

const RULES = addon.get_default_rules();
const PROFILE_ALLOWLISTS = new Map(RULES.profiles.map((entry) => [entry.name, entry.allowlists]));

/**
 * Wraps `read_value`, so that it finds a name under any spelling.
 * @param {NodeJS.ProcessEnv} source_env
 * @param {ValueReader} read_value
 * @returns {ValueReader}
 */
function create_windows_reader(source_env, read_value) {
  const own_names = Object.getOwnPropertyNames(source_env);
  const spellings = new addon.Spellings(list_all_names(source_env, own_names));
  return (name) => {
    for (const spelling of spellings.list_candidates(name)) {
      const value = read_value(spelling);
      if (normalize_value(value) !== undefined) return value;
    }
    return undefined;
  };
}

/**
 * Reading an absent name from `process.env` searches the system's whole environment, so this reader
 * consults `own_names` first. A Proxy can have a value for a name that it does not list.
 * @param {NodeJS.ProcessEnv} source_env
 * @param {string[]} own_names
 * @returns {ValueReader}
 */
function create_posix_reader(source_env, own_names) {
  if (source_env !== process.env || isProxy(source_env)) return (name) => source_env[name];
  const prototype = Object.getPrototypeOf(source_env) ?? {};
  return (name) => (own_names.includes(name) || name in prototype ? source_env[name] : undefined);
}

/**
 * Passes Rust the inputs that can allow more names than the baseline, and returns those names.
 * @param {string[] | undefined} source_keys
 * @param {ValueReader} read_value
 * @param {Options} options
 * @returns {string[]}
 */
function list_additional_names(source_keys, read_value, options) {
  const { profile = '', extra_allowed_keys, extra_allowlist_env_keys: extra_variables } = options;
  const built_in = PROFILE_ALLOWLISTS.get(profile) ?? RULES.allowlists;
  const variables = extra_variables ? new Set([...built_in, ...extra_variables]) : built_in;
  /** @type {Allowlist[] | undefined} */
  let allowlists;
  for (const variable of variables) {
    const value = normalize_value(read_value(variable));
    if (value === undefined) continue;
    allowlists ??= [];
    allowlists.push({ variable, value });
  }
  if (!source_keys && !extra_allowed_keys && !allowlists) return [];
  const is_windows = options.platform === 'win32';
  return call_addon(() =>
    addon.list_additional_names(source_keys, extra_allowed_keys, allowlists, is_windows),
  );
}

/**
 * @param {NodeJS.ProcessEnv} source_env
 * @param {Options} options
 * @returns {Selection}
 */
function select_on_posix(source_env, options) {
  const own_names = Object.getOwnPropertyNames(source_env);
  const read_value = create_posix_reader(source_env, own_names);
  const locale_names = list_keys(source_env, own_names, RULES.locale_prefix);
  const additional_names = list_additional_names(undefined, read_value, options);
  const names = [...RULES.baseline, ...locale_names, ...additional_names];
  return { names, stand_ins: [], read_value };
}

/**
 * Only Rust can compare names without case, so it gets every key, and finds the locale names too.
 * @param {NodeJS.ProcessEnv} source_env
 * @param {Options} options
 * @returns {Selection}
 */
function select_on_windows(source_env, options) {
  const read_value = create_windows_reader(source_env, (name) => source_env[name]);
  const additional_names = list_additional_names(Object.keys(source_env), read_value, options);
  return { names: [...RULES.baseline, ...additional_names], stand_ins: [], read_value };
}

/**
 * A policy's guards inspect values, so Rust reads `source_env` through a callback.
 * @param {NodeJS.ProcessEnv} source_env
 * @param {Options} options
 * @param {string[]} explicit_names
 * @returns {Selection}
 */
function select_with_policy(source_env, options, explicit_names) {
  const { Source } = require('./source.js');
  const source = new Source(source_env);
  const { names, stand_ins } = call_addon(() =>
    addon.select_with_policy(source.ask, explicit_names, options),
  );
  /** @type {ValueReader} */
  let read_value = (name) => source.read(name);
  if (options.platform === 'win32') read_value = create_windows_reader(source_env, read_value);
  return { names, stand_ins, read_value };
}

/** @type {typeof import('../../index.js').create_child_process_env} */
function create_child_process_env(options) {
  const { source_env, explicit_names, explicit_values, checked } = read_options(options);
  const is_windows = checked.platform === 'win32';
  const select_without_policy = is_windows ? select_on_windows : select_on_posix;
  const { names, stand_ins, read_value } = checked.policy
    ? select_with_policy(source_env, checked, explicit_names)
    : select_without_policy(source_env, checked);

  /** @type {NodeJS.ProcessEnv} */
  const env = {};
  for (const name of names) {
    const value = read_value(name);
    if (typeof value === 'string') env[name] = value;
  }
  for (const { name, value } of stand_ins) env[name] = value;

  const explicit_keys = is_windows
    ? addon.get_windows_explicit_keys(Object.keys(env), explicit_names)
    : explicit_names;
  explicit_keys.forEach((key, index) => {
    env[key] = explicit_values[index];
  });
  return env;
}

/** @type {typeof import('../../index.js').create_pi_session_env} */
function create_pi_session_env(metadata) {
  if (metadata === undefined || metadata === null) {
    throw invalid(`metadata must be an object, received ${metadata}`);
  }
  /** @type {Record<string, string>} */
  const env = {};
  for (const { field, variable } of RULES.session_fields) {
    const value = /** @type {Record<string, unknown>} */ (metadata)[field];
    if (typeof value === 'string' && value !== '') env[variable] = value;
  }
  return env;
}

module.exports = { create_child_process_env, create_pi_session_env };
