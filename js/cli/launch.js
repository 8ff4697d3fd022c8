// Runs a program so that, but for its environment, it is as if it had been started directly.
'use strict';

const { once } = require('node:events');
const { constants } = require('node:os');
const addon = require('../../npm/loader.js');
const { variables_of } = require('../lib/answer.js');

/** @typedef {{ code?: number | null, signal?: number | null }} Ending */

/** Windows has no exec, and WebAssembly cannot reach it. There the runtime starts the program. */
const HAS_EXEC = 'exec' in addon;

/**
 * Node's own message is not used, as it can quote the environment.
 * @param {string} program
 * @param {unknown} error
 */
function start_error(program, error) {
  const { code, message } = Object(error);
  const name = program.match(/^\w+(?==)/)?.[0];
  const advice = `To set a variable, write: run -- env ${name}=… COMMAND`;
  if (name) return failure(`${name}=… is no command. ${advice}`, 127);
  if (code === 'ENOENT') return failure(`${program}: command not found`, 127);
  const reason = code === 'EACCES' ? 'permission denied' : (code ?? message);
  return failure(`${program}: cannot start (${reason})`, 126);
}

/**
 * @param {string} message
 * @param {number} exit_code
 * @returns {Error}
 */
const failure = (message, exit_code) => Object.assign(new Error(message), { exit_code });

/**
 * @param {string[]} command
 * @param {NodeJS.ProcessEnv} env
 * @returns {import('../../npm/binding').Launch}
 */
const launch_of = (command, env) => ({
  command,
  env: variables_of(env),
  is_node: !process.versions.bun && !process.versions.deno,
});

/**
 * @param {string[]} command
 * @param {NodeJS.ProcessEnv} env
 * @param {import('node:child_process').StdioOptions} stdio
 */
async function spawn_by_runtime([program = '', ...args], env, stdio) {
  try {
    // cross-spawn would hand cmd.exe a missing program, so `which` throws ENOENT first.
    const is_path = program.includes('/') && process.platform !== 'win32';
    const path = is_path ? program : require('which').sync(program);
    if (/\.(cmd|bat)$/i.test(path) && args.some((arg) => /[\r\n]/.test(arg)))
      throw new Error('cmd.exe cannot pass it an argument that holds a line break');
    // Windows runs `npx` and other .cmd shims only through cmd.exe, and cross-spawn escapes for
    // that. Node adds its own NODE_V8_COVERAGE to an environment that does not mention it.
    const options = { env: { NODE_V8_COVERAGE: undefined, ...env }, stdio };
    const child = require('cross-spawn').spawn(path, args, options);
    // A terminal sends the first two to the program too, which decides what happens.
    for (const signal of ['SIGINT', 'SIGBREAK']) process.on(signal, () => {});
    for (const signal of ['SIGHUP', 'SIGTERM']) process.on(signal, (name) => child.kill(name));
    await once(child, 'spawn');
    /** @type {Promise<Ending>} */
    const ending = once(child, 'exit').then(([code, signal]) => ({
      code,
      signal: Reflect.get(constants.signals, signal),
    }));
    return { outputs: [child.stdout, child.stderr], ending };
  } catch (error) {
    throw start_error(program, error);
  }
}

/**
 * Ends as the program did.
 * @param {Ending} ending
 */
function end_as({ code, signal }) {
  process.exitCode = signal ? 128 + signal : (code ?? 1);
  if (signal && HAS_EXEC) addon.die_of(signal);
}

/**
 * Where it can, this process becomes the program.
 * @param {string[]} command
 * @param {NodeJS.ProcessEnv} env
 * @returns {Promise<void>}
 */
async function launch(command, env) {
  if (!HAS_EXEC) {
    const { ending } = await spawn_by_runtime(command, env, 'inherit');
    return end_as(await ending);
  }
  try {
    addon.exec(launch_of(command, env));
  } catch (error) {
    throw start_error(command[0] ?? '', error);
  }
}

module.exports = { HAS_EXEC, end_as, launch, launch_of, spawn_by_runtime, start_error };
