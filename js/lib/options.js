// Validates and normalizes the caller's options. No message quotes a value.
'use strict';

const { isStringObject } = require('node:util/types');
const { refusal } = require('./errors.js');

/** @import { GivenLayer, GivenLists, Options, PolicyOptions } from '../../npm/binding' */

/** As in `src/source.rs`. */
const MAX_NAMES = 100_000;
const MAX_CHARACTERS = 10_000_000;
const MAX_LAYERS = 16;

const POLICY_LISTS = ['presets', 'allow', 'deny'];

/** @param {string} message */
const invalid = (message) => refusal('invalid_option', message);

/**
 * @param {unknown} value
 * @returns {value is null | undefined}
 */
const is_absent = (value) => value === undefined || value === null;

/**
 * @template {object} T
 * @param {T} value
 * @param {string} option
 */
function object(value, option) {
  if (typeof value === 'object' && value !== null && !Array.isArray(value)) return value;
  throw invalid(`${option} must be an object`);
}

/**
 * @param {unknown} value
 * @param {string} option
 */
function optional_string(value, option) {
  if (is_absent(value)) return undefined;
  if (typeof value === 'string') return value;
  throw invalid(`${option} must be a string`);
}

/**
 * Converts a `String` object, which the original accepts as a string. Other values are unchanged.
 * @param {unknown} value
 */
function unwrap_string(value) {
  return typeof value === 'object' && isStringObject(value) ? value.valueOf() : value;
}

/**
 * The value of a variable as Rust is to see it. A falsy value that is no string counts as unset, so
 * that it is an empty allowlist.
 * @param {unknown} value
 */
function normalize_value(value) {
  return typeof value === 'string' ? value : unwrap_string(value) || undefined;
}

/**
 * @param {Iterable<unknown> | undefined} list
 * @param {string} option
 * @param {{ skip_non_strings?: boolean }} [behavior] by default, such an item is an error
 */
function optional_names(list, option, { skip_non_strings = false } = {}) {
  if (is_absent(list)) return undefined;
  if (typeof list === 'string' || typeof list[Symbol.iterator] !== 'function') {
    throw invalid(`${option} must be an array, or another iterable, of strings`);
  }
  if (Array.isArray(list) && list.length > MAX_NAMES) throw over_limit(option);
  const names = [];
  let item_count = 0;
  let character_count = 0;
  for (const item of list) {
    const name = unwrap_string(item);
    if (typeof name === 'string') {
      character_count += name.length;
      names.push(name);
    } else if (!skip_non_strings) {
      throw invalid(`${option}[${item_count}] must be a string, received ${typeof name}`);
    }
    if (++item_count > MAX_NAMES || character_count > MAX_CHARACTERS) throw over_limit(option);
  }
  return names;
}

/**
 * Reads one of the original's two lists. To the original, `''` is an empty list.
 * @type {typeof optional_names}
 */
function read_extra_names(list, option, behavior) {
  return list === '' ? undefined : optional_names(list, option, behavior);
}

/** @param {string} option */
function over_limit(option) {
  const limit = `${MAX_NAMES} names or ${MAX_CHARACTERS} characters`;
  return refusal('over_limit', `${option} is over the limit of ${limit}`);
}

/**
 * Unlike an unknown option, an unknown field is refused: it may be a misspelt `deny`.
 * @param {object} value
 * @param {string} option
 * @param {string[]} fields
 */
function only_fields(value, option, fields) {
  // A Map or a Promise has no fields, and so would pass for an empty object.
  if (Object.prototype.toString.call(value) !== '[object Object]') {
    throw invalid(`${option} must be a plain object`);
  }
  const unknown = Object.keys(value).find((field) => !fields.includes(field));
  if (unknown === undefined) return;
  const is_hidden = require('../../npm/loader.js').could_be_value(unknown);
  const shown = is_hidden ? '(not shown, as it could be a value)' : JSON.stringify(unknown);
  throw invalid(`${option}: unknown field ${shown}, expected one of ${fields.join(', ')}`);
}

/**
 * @param {import('../../index.js').ChildEnvPolicy} policy
 * @param {string} option
 * @returns {GivenLists}
 */
function lists_of(policy, option) {
  return {
    presets: optional_names(policy.presets, `${option}.presets`),
    allow: optional_names(policy.allow, `${option}.allow`),
    deny: optional_names(policy.deny, `${option}.deny`),
  };
}

/**
 * `policy` is the last layer.
 * @param {import('../../index.js').ChildEnvOptions} options
 * @returns {PolicyOptions | undefined}
 */
function optional_layers({ layers, policy, stand_ins }) {
  if (is_absent(layers) && is_absent(policy)) return undefined;
  if (!Array.isArray(layers ?? [])) throw invalid('layers must be an array of objects');
  if ((layers?.length ?? 0) > MAX_LAYERS)
    throw refusal('over_limit', `layers is over the limit of ${MAX_LAYERS} objects`);
  if (typeof (stand_ins ?? false) !== 'boolean' && !Array.isArray(stand_ins))
    throw invalid('stand_ins must be a boolean, or an array of names');

  /** @type {GivenLayer[]} */
  const checked = Array.from(layers ?? [], (layer, index) => {
    const option = `layers[${index}]`;
    only_fields(layer, option, ['origin', ...POLICY_LISTS]);
    const origin = optional_string(layer.origin, `${option}.origin`) ?? '';
    return { origin, lists: lists_of(layer, option) };
  });
  if (!is_absent(policy)) {
    only_fields(policy, 'policy', POLICY_LISTS);
    checked.push({ origin: 'options', lists: lists_of(policy, 'policy') });
  }
  if (checked.length === 0) return undefined;
  if (!stand_ins) return { layers: checked };
  if (stand_ins === true) return { layers: checked, stand_ins: [] };
  return { layers: checked, stand_ins: optional_names(stand_ins, 'stand_ins') };
}

/** Where `js/hiding/environment.js` leaves what it hides, for every copy of this package. */
const HIDDEN_ENV = Symbol.for('pi-child-env-native.hidden-env');

/**
 * A call decides for itself what a child gets. So in Pi it sees the secrets that the extension
 * hides from `process.env`, and from any copy of it.
 * @param {NodeJS.ProcessEnv} source
 * @returns {NodeJS.ProcessEnv}
 */
function unhidden(source) {
  return Reflect.get(globalThis, HIDDEN_ENV)?.unhidden(source) ?? source;
}

/**
 * The original's five options accept whatever the original accepts, as JavaScript callers write
 * `profile: is_hook && 'hooks'`. So a primitive in place of an object is converted, and not refused.
 * @param {import('../../index.js').ChildEnvOptions | undefined} given
 */
function read_options(given) {
  const options = given ?? {};
  const source_env = unhidden(Object(options.source_env ?? process.env));

  const explicit_names = [];
  const explicit_values = [];
  const explicit_env = options.explicit_env ?? {};
  for (const name of Object.keys(explicit_env)) {
    const value = explicit_env[name];
    if (typeof value !== 'string' || name === '__proto__') continue;
    explicit_names.push(name);
    explicit_values.push(value);
  }

  const profile = unwrap_string(options.profile);
  /** @type {Options} */
  const checked = {
    platform: optional_string(options.platform, 'platform') ?? process.platform,
    profile: typeof profile === 'string' ? profile : undefined,
    extra_allowed_keys: read_extra_names(options.extra_allowed_keys, 'extra_allowed_keys'),
    extra_allowlist_env_keys: read_extra_names(
      options.extra_allowlist_env_keys,
      'extra_allowlist_env_keys',
      { skip_non_strings: true },
    ),
    policy: optional_layers(options),
  };
  return { source_env, explicit_names, explicit_values, checked };
}

module.exports = {
  HIDDEN_ENV,
  POLICY_LISTS,
  invalid,
  lists_of,
  normalize_value,
  object,
  only_fields,
  optional_string,
  read_options,
  unhidden,
};
