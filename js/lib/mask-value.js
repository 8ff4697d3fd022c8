// A masked deep copy of any value, for logs and snapshots.
//
// Making the copy runs none of the value's own code. A getter or a `toJSON` runs, on the original,
// when a logger uses it on the copy, and its result is masked. A logger must not throw because of
// what it is given, so whatever could is only attempted.
'use strict';

const { inspect, types } = require('node:util');
const { attempt } = require('./attempt.js');

/** The methods by which a value says how it is logged. */
const HOOKS = ['toJSON', 'toString', inspect.custom];
/** Their getters and hooks work on a copy too. They go by name, as Jest has its own realm. */
const BUILT_IN = ['Object', 'Array', 'Map', 'Set', 'Error', 'Function'];

const UNREADABLE = '[Unreadable]';

/**
 * @typedef {object} Masks
 * @property {(text: string, key?: string) => string} text `key` is the name that the text is under
 * @property {(bytes: Uint8Array) => Buffer} bytes
 */

/**
 * @param {unknown} root
 * @param {Masks} masks
 * @returns {any}
 */
function mask_value(root, masks) {
  return new Copier(masks).whole_copy(root);
}

/** Makes an empty copy of each object first, and fills it later. So depth takes no stack. */
class Copier {
  #masks;
  /** The copy of each object, which keeps circles and shared objects as they are. */
  #copies = new Map();
  /**
   * The objects whose copies are still empty.
   * @type {object[]}
   */
  #unfilled = [];

  /** @param {Masks} masks */
  constructor(masks) {
    this.#masks = masks;
  }

  /**
   * @param {unknown} value
   * @param {unknown} [key] the name that the value is under
   * @returns {any}
   */
  whole_copy(value, key) {
    const result = this.#copy(value, key);
    while (this.#unfilled.length > 0) {
      const original = this.#unfilled.pop();
      attempt(() => this.#fill(original, this.#copies.get(original)));
    }
    return result;
  }

  /**
   * The copy of an object may still be empty.
   * @param {any} value
   * @param {unknown} [key]
   * @returns {any}
   */
  #copy(value, key) {
    if (typeof value === 'string')
      return this.#masks.text(value, typeof key === 'string' ? key : '');
    const can_hold_text = typeof value === 'symbol' || Object(value) === value;
    if (!can_hold_text) return value;
    if (this.#copies.has(value)) return this.#copies.get(value);

    let result = attempt(() => copy_leaf(value, this.#masks), UNREADABLE);
    if (result === undefined) {
      result = attempt(() => empty_like(value), UNREADABLE);
      this.#unfilled.push(value);
    }
    this.#copies.set(value, result);
    return result;
  }

  /**
   * @param {any} value
   * @param {any} result
   */
  #fill(value, result) {
    const keys = new FreeKeys();
    /** @param {unknown} key */
    const free_entry = (key) => keys.free(this.#copy(key), (other) => result.has(other));
    if (types.isMap(value)) {
      for (const [key, item] of Map.prototype.entries.call(value)) {
        result.set(free_entry(key), this.#copy(item, key));
      }
    } else if (types.isSet(value)) {
      for (const item of Set.prototype.values.call(value)) result.add(free_entry(item));
    }

    for (const { holder, name } of properties_of(value)) {
      const property = this.#copy_property(value, holder, name);
      if (!property) continue;
      const is_index = Array.isArray(value) && /^\d+$/.test(String(name));
      /** @param {string} other */
      const is_taken = (other) =>
        other !== name && (Object.hasOwn(result, other) || Object.hasOwn(value, other));
      const masked_name = keys.free(is_index ? name : this.#copy(name), is_taken);
      Reflect.defineProperty(result, masked_name, property);
    }
  }

  /**
   * @param {any} value
   * @param {object} holder the value itself, or the prototype that has the property
   * @param {string | symbol} name
   * @returns {PropertyDescriptor | undefined} nothing, if the copy is not to have it
   */
  #copy_property(value, holder, name) {
    const property = Reflect.getOwnPropertyDescriptor(holder, name) ?? {};
    const is_own = holder === value;
    const enumerable = !!property.enumerable && (is_own || is_error(value));

    if (name === 'length' && Array.isArray(value)) return { value: property.value };
    if (name === 'stack' && is_error(value)) {
      const stack = attempt(() => value.stack, '');
      return data_property(this.#copy(stack), enumerable);
    }
    if (property.get) return this.#copy_accessor(value, name, { ...property, enumerable });
    const is_method = typeof property.value === 'function';
    if (is_method && HOOKS.includes(name)) {
      return data_property(this.#masking_hook(value, name, property.value), enumerable);
    }
    if (typeof value === 'function' && !property.enumerable && name !== 'name') return undefined;
    if (!is_own && (is_error(value) || is_method || typeof name === 'symbol')) return undefined;
    return data_property(this.#copy(property.value, name), enumerable);
  }

  /**
   * @param {object} value
   * @param {string | symbol} name
   * @param {PropertyDescriptor & { enumerable: boolean }} accessor
   * @returns {PropertyDescriptor}
   */
  #copy_accessor(value, name, { get, set, enumerable }) {
    const read = () => attempt(() => this.whole_copy(get?.call(value), name), '[Getter]');
    /**
     * What a logger sets must not reach the original.
     * @param {unknown} content
     */
    const write = (content) => {
      Reflect.defineProperty(this.#copies.get(value), name, data_property(content, enumerable));
    };
    return { get: read, ...(set && { set: write }), enumerable, configurable: true };
  }

  /**
   * A method that runs a hook on the original, and masks its result.
   * @param {object} value
   * @param {string | symbol} name
   * @param {Function} hook
   * @returns {(...args: any[]) => unknown}
   */
  #masking_hook(value, name, hook) {
    const masks = this.#masks;
    if (name === inspect.custom) {
      return (depth, options) =>
        attempt(() => masks.text(inspect(value, { ...options, depth })), UNREADABLE);
    }
    return (...args) => attempt(() => mask_value(hook.apply(value, args), masks), UNREADABLE);
  }
}

/**
 * @param {unknown} value
 * @param {boolean} enumerable
 */
function data_property(value, enumerable) {
  return { value, enumerable, configurable: true, writable: true };
}

/** Two keys of one object can get the same placeholder. The later ones then get a number too. */
class FreeKeys {
  #last_numbers = new Map();

  /**
   * @param {any} key
   * @param {(key: string) => boolean} is_taken
   */
  free(key, is_taken) {
    if (typeof key !== 'string' || !is_taken(key)) return key;
    let number = (this.#last_numbers.get(key) ?? 1) + 1;
    while (is_taken(`${key} (${number})`)) number++;
    this.#last_numbers.set(key, number);
    return `${key} (${number})`;
  }
}

/**
 * Each name that a value has or inherits from its own classes, once.
 * @param {object} value
 */
function* properties_of(value) {
  const seen = new Set();
  for (let holder = value; holder; holder = inherits_from(holder)) {
    for (const name of Reflect.ownKeys(holder)) {
      if (seen.has(name)) continue;
      seen.add(name);
      yield { holder, name };
    }
  }
}

/**
 * The next prototype that is the value's own code.
 * @param {object} holder
 */
function inherits_from(holder) {
  const prototype = Object.getPrototypeOf(holder);
  const maker = prototype && Reflect.getOwnPropertyDescriptor(prototype, 'constructor')?.value;
  return BUILT_IN.includes(maker?.name) ? undefined : prototype;
}

/**
 * Jest runs tests in another realm, where `instanceof` alone would miss Node's own errors.
 * @param {object} value
 */
const is_error = (value) => types.isNativeError(value) || value instanceof Error;

/**
 * A copy of what keeps its content in something other than properties.
 * @param {any} value
 * @param {Masks} masks
 * @returns {unknown}
 */
function copy_leaf(value, masks) {
  if (typeof value === 'symbol') {
    const description = masks.text(value.description ?? '');
    return description === (value.description ?? '') ? value : Symbol(description);
  }
  if (typeof value === 'function') {
    const has_plain_name = masks.text(String(value.name)) === value.name;
    return has_plain_name && Object.keys(value).length === 0 ? value : undefined;
  }
  if (types.isDate(value)) return new Date(Date.prototype.getTime.call(value));
  if (types.isRegExp(value)) return masks.text(String(structuredClone(value)));
  if (types.isStringObject(value)) return masks.text(String.prototype.valueOf.call(value));
  if (types.isNumberObject(value) || types.isBooleanObject(value)) return structuredClone(value);
  if (value instanceof URL) return masks.text(URL.prototype.toString.call(value));
  if (types.isAnyArrayBuffer(value)) return masks.bytes(new Uint8Array(value));
  if (ArrayBuffer.isView(value))
    return masks.bytes(new Uint8Array(value.buffer, value.byteOffset, value.byteLength));

  /** @returns {[string, string][]} */
  const pairs = () => [...value].map(([name, item]) => [masks.text(name), masks.text(item, name)]);
  if (value instanceof URLSearchParams) return new URLSearchParams(pairs());
  // Naming `Headers` would load all of `fetch`.
  if (Object.getPrototypeOf(value)?.[Symbol.toStringTag] !== 'Headers') return undefined;
  // A header's name can have no brackets.
  return new Headers(pairs().map(([name, item]) => [name.replace(/[[\]: ]/g, '_'), item]));
}

/**
 * Only an error keeps its class. The methods of any other may need private fields, which no copy
 * has.
 * @param {any} value
 * @returns {any}
 */
function empty_like(value) {
  if (Array.isArray(value)) return [];
  if (types.isMap(value)) return new Map();
  if (types.isSet(value)) return new Set();
  if (typeof value === 'function') return Function.prototype.bind.call(value, undefined);
  const prototype = Object.getPrototypeOf(value);
  if (!is_error(value)) return prototype === null ? Object.create(null) : {};
  const error = new Error();
  Reflect.deleteProperty(error, 'stack');
  return Object.setPrototypeOf(error, prototype);
}

module.exports = { mask_value };
