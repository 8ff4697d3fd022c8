// The callback through which a policy reads `source_env`: the trait `Source` in `src/source.rs`.
'use strict';

const { Question } = require('../../npm/loader.js');
const { is_key, list_all_names, list_keys } = require('./property-names.js');
const { normalize_value } = require('./options.js');

/** @import { Ask, PackedStrings } from '../../npm/binding' */

/** Values past this many characters in all are left for Rust to ask for, and perhaps to refuse. */
const MAX_ENTRIES = 1_000_000;

/**
 * Many strings as one, with their lengths, as each crossing into Rust costs more than its bytes.
 * @param {string[]} strings
 * @returns {PackedStrings}
 */
function pack(strings) {
  const lengths = new Uint32Array(strings.length);
  strings.forEach((text, index) => {
    lengths[index] = text.length;
  });
  return { joined: strings.join(''), lengths };
}

class Source {
  #object;
  /**
   * The values that Rust has seen, so that a getter cannot show a guard one and the child another.
   * An unset one is held as `null`.
   * @type {Map<string, unknown> | undefined}
   */
  #seen;
  /** @type {string[] | undefined} */
  #names;

  /** @param {object} object */
  constructor(object) {
    this.#object = /** @type {Record<string, unknown>} */ (object);
  }

  /** @type {Ask} */
  ask = (question, name) => {
    if (question === Question.Get) return normalize_value(this.#get(name));
    if (question === Question.Keys) return list_keys(this.#object, this.#own_names(), name);
    if (question === Question.AllNames)
      return pack(list_all_names(this.#object, this.#own_names()));
    if (question === Question.IsKey) return is_key(this.#object, name);
    return pack(this.#entries());
  };

  /** @param {string} name */
  read(name) {
    const seen = this.#seen?.get(name);
    return seen === undefined ? this.#object[name] : seen;
  }

  /** @param {string} name */
  #get(name) {
    const value = this.read(name);
    this.#seen ??= new Map();
    this.#seen.set(name, value ?? null);
    return value;
  }

  #own_names() {
    this.#names ??= Object.getOwnPropertyNames(this.#object);
    return this.#names;
  }

  /** Each own enumerable name that holds a string, and then that string. */
  #entries() {
    const entries = [];
    let characters = 0;
    for (const name of this.#own_names()) {
      const value = is_key(this.#object, name) ? this.#get(name) : undefined;
      if (typeof value !== 'string' || characters + value.length > MAX_ENTRIES) continue;
      characters += value.length;
      entries.push(name, value);
    }
    return entries;
  }
}

module.exports = { Source };
