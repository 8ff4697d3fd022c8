// `mask --` and `run --mask`: runs a program with its stdout and stderr masked, and ends as the program did.
'use strict';

const { fstatSync } = require('node:fs');
const { PassThrough } = require('node:stream');
const addon = require('../../npm/loader.js');
const { HAS_EXEC, end_as, launch_of, spawn_by_runtime, start_error } = require('./launch.js');
const { copy_masked } = require('./masking.js');

/** @import { Child } from '../../npm/binding' */
/** @import { Ending } from './launch.js' */
/** @import { Sources } from './masking.js' */

/** Whether stdout and stderr lead to the same place, as after `2>&1` or on a terminal. */
function is_merged() {
  const out = fstatSync(1, { bigint: true });
  const err = fstatSync(2, { bigint: true });
  return out.ino !== 0n && out.ino === err.ino && out.dev === err.dev;
}

/**
 * Starts the program, and gives its stdout and stderr as `outputs`.
 * @param {string[]} command
 * @param {NodeJS.ProcessEnv} env
 * @returns {ReturnType<typeof spawn_by_runtime>}
 */
async function start(command, env) {
  if (!HAS_EXEC) return spawn_by_runtime(command, env, ['inherit', 'pipe', 'pipe']);
  try {
    const child = new addon.Child(launch_of(command, env), is_merged());
    const outputs = [new PassThrough(), new PassThrough()];
    return { outputs, ending: relay(child, outputs) };
  } catch (error) {
    throw start_error(command[0] ?? '', error);
  }
}

/**
 * Waits until a stream has taken the bytes, or has been closed.
 * @param {PassThrough} output
 * @param {Buffer} bytes
 * @returns {Promise<void>}
 */
function write_and_wait(output, bytes) {
  return new Promise((resolve) => {
    function finish() {
      output.off('close', finish);
      resolve();
    }
    output.on('close', finish);
    output.write(bytes, finish);
  });
}

/**
 * Copies what the program writes to the two streams, no faster than they are read.
 * @param {Child} child
 * @param {PassThrough[]} outputs
 * @returns {Promise<Ending>}
 */
async function relay(child, outputs) {
  // If a reader has had enough, the program learns that from its own pipe.
  for (const [index, output] of outputs.entries()) {
    output.on('close', () => child.close(index));
  }
  let ending = {};
  for (let event = await child.next(); event; event = await child.next()) {
    if (event.kind === 'exit') {
      ending = event;
      continue;
    }
    const output = outputs[event.stream];
    if (output && !output.destroyed) await write_and_wait(output, event.bytes);
  }
  for (const output of outputs) output.end();
  return ending;
}

/**
 * @param {Sources} sources
 * @param {import('node:stream').Readable | null | undefined} output
 * @param {1 | 2} descriptor
 */
async function pass_on(sources, output, descriptor) {
  if (!output) return;
  try {
    await copy_masked(sources, output, descriptor, { name: "the command's output", is_live: true });
  } finally {
    output.destroy();
  }
}

/**
 * @param {Sources} sources
 * @param {string[]} command
 * @param {NodeJS.ProcessEnv} env
 */
async function launch_masked(sources, command, env) {
  // A runtime that stops early, with nothing left to wait for, must not report success.
  process.exitCode = 2;
  const { outputs, ending } = await start(command, env);
  const [stdout, stderr] = outputs;
  await Promise.all([ending, pass_on(sources, stdout, 1), pass_on(sources, stderr, 2)]);
  end_as(await ending);
}

module.exports = { launch_masked };
