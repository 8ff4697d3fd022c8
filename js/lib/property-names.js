// Lists the property names of `source_env` without reading a value.
//
// `Object.keys(process.env)` looks each name up in the system's environment, which takes quadratic
// time. So callers start from `Object.getOwnPropertyNames`, and only the relevant names are tested.
'use strict';

/** A Proxy can report an endless prototype chain. */
const MAX_PROTOTYPE_DEPTH = 1000;

/**
 * Whether `name` is an own enumerable property of `object`.
 * @param {object} object
 * @param {string} name
 */
function is_key(object, name) {
  return Object.prototype.propertyIsEnumerable.call(object, name);
}

/**
 * The enumerable ones of `own_names` that start with `prefix`.
 * @param {object} object
 * @param {string[]} own_names
 * @param {string} prefix must not be empty
 */
function list_keys(object, own_names, prefix) {
  const initial = prefix.charCodeAt(0);
  const keys = [];
  for (const name of own_names) {
    // Comparing one character first is several times faster than `startsWith` alone.
    if (name.charCodeAt(0) !== initial) continue;
    if (name.startsWith(prefix) && is_key(object, name)) keys.push(name);
  }
  return keys;
}

/**
 * `own_names`, followed by the names that `object` inherits, except from `Object.prototype`.
 * @param {object} object
 * @param {string[]} own_names
 */
function list_all_names(object, own_names) {
  const inherited_names = [];
  let prototype = Object.getPrototypeOf(object);
  for (let depth = 1; depth < MAX_PROTOTYPE_DEPTH; depth++) {
    if (!prototype || prototype === Object.prototype) break;
    inherited_names.push(Object.getOwnPropertyNames(prototype));
    prototype = Object.getPrototypeOf(prototype);
  }
  return own_names.concat(...inherited_names);
}

module.exports = { is_key, list_all_names, list_keys };
