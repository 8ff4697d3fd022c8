// Writes to stdout and stderr without changing how they behave for others.
'use strict';

const { write } = require('node:fs');
const { Writable } = require('node:stream');

/** How long to wait for a reader, if someone else has made the pipe non-blocking. */
const RETRY_MS = 2;

/**
 * `process.stdout` would make a pipe non-blocking, for every program that shares it. On Windows it
 * does not, and a console there needs it.
 * @param {1 | 2} descriptor
 * @returns {import('node:stream').Writable}
 */
function output_to(descriptor) {
  if (process.platform === 'win32') return descriptor === 1 ? process.stdout : process.stderr;

  /**
   * @param {Buffer} bytes
   * @param {(error?: Error | null) => void} done
   */
  function write_all(bytes, done) {
    if (bytes.length === 0) return done();
    write(descriptor, bytes, (error, count) => {
      if (error?.code === 'EAGAIN') setTimeout(write_all, RETRY_MS, bytes, done);
      else if (error) done(error);
      else write_all(bytes.subarray(count), done);
    });
  }
  return new Writable({ write: (bytes, _, done) => write_all(bytes, done) });
}

module.exports = { output_to };
