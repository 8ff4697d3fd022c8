// Copies a stream without its secrets, for `mask` and `run --mask`.
'use strict';

const { fstatSync } = require('node:fs');
const { pipeline } = require('node:stream/promises');
const { promisify } = require('node:util');
const { as_error } = require('../lib/errors.js');
const { stream_of } = require('../lib/masker.js');
const { warn } = require('../report/terminal.js');
const { AddMaskChunks } = require('./add-mask.js');
const { output_to } = require('./output.js');

/** @typedef {InstanceType<typeof import('../sources/sources.js').SecretSources>} Sources */
/** @import { Chunks } from './add-mask.js' */

/** After a silence this long, an unfinished line is taken for a prompt. */
const SILENCE_MS = 200;

/** @param {Chunks} chunks */
function showing_prompts(chunks) {
  // A slow reader, or a busy machine, is no silence of the writer's: more may be waiting in the pipe.
  let is_silent = false;
  function show_if_silent() {
    if (!is_silent || !stream.writable || stream.writableLength > 0) return;
    try {
      stream.push(chunks.show_held());
    } catch (error) {
      stream.destroy(as_error(error));
    }
  }
  const silence = setTimeout(() => {
    is_silent = true;
    setImmediate(show_if_silent);
  }, SILENCE_MS).unref();
  /** @param {Buffer} chunk */
  function push(chunk) {
    is_silent = false;
    const bytes = chunks.push(chunk);
    silence.refresh();
    return bytes;
  }
  const stream = stream_of({ push, end: () => chunks.end() });
  return stream;
}

/**
 * @param {Sources} sources
 * @param {AsyncIterable<Buffer>} from
 * @param {1 | 2} descriptor
 * @param {{ name: string, is_live: boolean }} options `name` identifies the input in a warning.
 *   `is_live` says that a running program writes it.
 * @returns {Promise<boolean>} false if the input mixes encodings, so that a secret may remain
 */
async function copy_masked(sources, from, descriptor, { name, is_live }) {
  const { masker } = sources;
  const to = output_to(descriptor);
  sources.take_notices().forEach(warn);
  const in_actions = is_live && process.env.GITHUB_ACTIONS === 'true';
  const chunks = in_actions
    ? new AddMaskChunks(masker, !fstatSync(descriptor).isFile())
    : masker.chunks();
  const masking = is_live ? showing_prompts(chunks) : stream_of(chunks);
  // The last write can fail after the pipeline has stopped listening.
  if (to.listenerCount('error') === 0) to.on('error', () => {});
  try {
    await pipeline(from, masking, to, { end: false });
    await promisify(to.write.bind(to, '', 'utf8'))();
  } catch (error) {
    // The reader has had enough, as `head` does. The pipeline's end tells the writer the same.
    const { code = '' } = as_error(error);
    if (!['EPIPE', 'ECONNRESET', 'EOF'].includes(code)) throw error;
  } finally {
    masking.destroy();
  }
  sources.take_notices().forEach(warn);
  const problem = chunks.get_encoding_problem();
  if (problem) warn(`secrets in ${masker.mask(name)} may not be masked: ${problem}`);
  return !problem;
}

module.exports = { copy_masked };
