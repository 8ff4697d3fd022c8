// Replaces secrets in strings and in streams.
'use strict';

const { Transform } = require('node:stream');
const addon = require('../../npm/loader.js');
const { as_error } = require('./errors.js');
const { call_addon } = require('./answer.js');
const { attempt } = require('./attempt.js');
const { mask_value } = require('./mask-value.js');
const { invalid, object, only_fields, unhidden } = require('./options.js');

/** @import { TextLocation } from '../../npm/binding' */
/** @typedef {ReturnType<Masker['chunks']>} Chunks */

/** @type {TextLocation} */
const OUTPUT = { kind: 'output', place: '' };
const NOTHING = Buffer.alloc(0);
/** No rule of context reads a longer value. */
const MAX_PROPERTY = 4096;

/**
 * Fresh memory for a large text costs a third of masking it.
 * @type {WeakRef<Buffer> | undefined}
 */
let spare;

/** @param {number} size */
function room_for(size) {
  const kept = spare?.deref();
  if (kept && kept.length >= size) return kept;
  const room = Buffer.allocUnsafeSlow(size);
  spare = new WeakRef(room);
  return room;
}

class Masker {
  /** @param {{ key?: Uint8Array, by_context: boolean }} options with a key, placeholders have tags */
  constructor({ key, by_context }) {
    this.native = new addon.Masker(key, by_context);
  }

  /**
   * @param {import('../../npm/binding').LocationKind} kind
   * @param {string} name
   * @param {string} value
   * @returns {boolean} whether any of the value will be masked
   */
  learn(kind, name, value) {
    return call_addon(() => this.native.learn_variable(kind, name, value));
  }

  /** @param {string} text */
  find(text, source = OUTPUT) {
    // Most text is ASCII, and `Buffer.from` would read it twice: first only to measure it. The four
    // spare bytes have room for any one character, so all other text fills more than its length.
    const room = room_for(text.length + 4);
    const is_ascii = room.write(text) === text.length;
    const bytes = is_ascii ? room.subarray(0, text.length) : Buffer.from(text);
    return this.native.find(bytes, is_ascii, source);
  }

  /** @param {string} text */
  mask(text, source = OUTPUT) {
    const pieces = [];
    let done = 0;
    for (const { start, end, text: replacement } of this.find(text, source)) {
      pieces.push(text.slice(done, start), replacement);
      done = end;
    }
    return pieces.length === 0 ? text : [...pieces, text.slice(done)].join('');
  }

  /**
   * Masks a property's value as it would be in JSON, after its name.
   * @param {string} name
   * @param {string} text
   * @returns {string}
   */
  mask_under(name, text) {
    if (text.length > MAX_PROPERTY) return this.mask(text);
    const start = `${JSON.stringify(name)}: "`;
    const json = JSON.stringify(text).slice(1, -1);
    const masked = this.mask(`${start}${json}"`);
    // A name that is itself a secret, or an escape that is cut, leaves the value to be masked alone.
    if (!masked.startsWith(start) || masked === `${start}${json}"`) return this.mask(text);
    return this.mask(attempt(() => JSON.parse(masked.slice(start.length - 1)), text));
  }

  /** Masks bytes chunk by chunk. `push` and `end` return what can be passed on. */
  chunks(source = OUTPUT) {
    const stream = new addon.Stream(source);
    return {
      /** @param {Uint8Array} chunk */
      push: (chunk) => stream.push(this.native, chunk, false),
      /** @param {Uint8Array} chunk */
      end: (chunk = NOTHING) => stream.push(this.native, chunk, true),
      show_held: () => stream.show_held(this.native),
      held: () => stream.held(),
      is_utf16: () => stream.is_utf16(),
      get_encoding_problem: () => stream.get_encoding_problem(),
    };
  }
}

/**
 * Masks as a stream, which a failure destroys.
 * @param {{ push(chunk: Buffer): Buffer, end(): Buffer }} chunks
 */
function stream_of(chunks) {
  /**
   * @param {() => Buffer} work
   * @param {import('node:stream').TransformCallback} done
   */
  const pass = (work, done) => {
    let bytes;
    try {
      bytes = work();
    } catch (error) {
      return done(as_error(error));
    }
    done(null, bytes.length > 0 ? bytes : undefined);
  };
  return new Transform({
    transform: (chunk, _, done) => pass(() => chunks.push(chunk), done),
    flush: (done) => pass(() => chunks.end(), done),
  });
}

/** @type {typeof import('../../index.js').create_secret_masker} */
function create_secret_masker(options) {
  // A misspelt `secrets` would mask nothing.
  only_fields(options ?? {}, 'options', ['source_env', 'secrets', 'by_context']);
  const source_env = unhidden(object(options?.source_env ?? process.env, 'source_env'));
  const secrets = options?.secrets ?? {};
  only_fields(secrets, 'secrets', Object.keys(secrets));
  const by_context = options?.by_context ?? false;
  if (typeof by_context !== 'boolean') throw invalid('by_context must be a boolean');

  const masker = new Masker({ by_context });
  /**
   * @param {string} name
   * @param {string} value
   */
  const add = (name, value) => {
    if (typeof name !== 'string' || typeof value !== 'string')
      throw invalid('add takes a name and a value, and each must be a string');
    if (masker.learn('caller', name, value)) return;
    const shown = addon.could_be_value(name) ? 'A secret' : `The secret ${JSON.stringify(name)}`;
    process.emitWarning(`${shown} has under four characters, so it is not masked`, {
      code: 'PI_CHILD_ENV_SHORT_SECRET',
    });
  };
  /** @param {string} text */
  const checked = (text) => {
    if (typeof text !== 'string') throw invalid('text must be a string; give bytes to stream()');
    return text;
  };

  for (const [name, value] of Object.entries(source_env)) {
    if (typeof value === 'string') masker.learn('environment', name, value);
  }
  for (const [name, value] of Object.entries(secrets)) {
    if (typeof value === 'string') add(name, value);
    else if (value !== undefined) throw invalid('each of secrets must be a string');
  }
  return {
    add,
    find: (text) =>
      Array.from(masker.find(checked(text)), ({ start, end, text: replacement }) => ({
        name: replacement.slice('[secret:'.length, replacement.indexOf(']')),
        start,
        end,
      })),
    mask: (text) => masker.mask(checked(text)),
    mask_value(value) {
      const known = masker.native.count();
      /** @type {import('./mask-value.js').Masks} */
      const masks = {
        text: (text, key) => (by_context && key ? masker.mask_under(key, text) : masker.mask(text)),
        bytes: (bytes) => masker.chunks().end(bytes),
      };
      const masked = mask_value(value, masks);
      // A secret that one property gave away may stand bare in an earlier one.
      return masker.native.count() > known ? mask_value(value, masks) : masked;
    },
    stream() {
      const chunks = masker.chunks();
      return stream_of(chunks).once('finish', () => {
        const problem = chunks.get_encoding_problem();
        if (!problem) return;
        process.emitWarning(`Secrets in a stream may not be masked: ${problem}`, {
          code: 'PI_CHILD_ENV_MIXED_ENCODINGS',
        });
      });
    },
  };
}

module.exports = { Masker, create_secret_masker, stream_of };
