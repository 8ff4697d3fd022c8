// Sees each child just before it starts, on Node and on Bun, and adds what it may have: stand-ins,
// and the secrets that a handler passes. A child that we do not see has no secret all the same.
// This needs no addon.
'use strict';

const { createRequire, syncBuiltinESMExports } = require('node:module');
const { basename } = require('node:path');
const { attempt } = require('../lib/attempt.js');
const { MARKER, flattened, hidden_env, start_hiding } = require('./environment.js');

/** @typedef {StartingChild} Child */
/** @typedef {(child: Child) => boolean} Handler says whether it has dealt with the child */

const HANDLERS = Symbol.for('pi-child-env-native.child-handlers');

/** A process that is about to start. A handler may change its `env`. */
class StartingChild {
  #has_argument_list;

  /**
   * @param {string[]} words its program and arguments, or one command for a shell
   * @param {NodeJS.ProcessEnv} env
   * @param {{ has_argument_list: boolean }} form
   */
  constructor(words, env, { has_argument_list }) {
    const hidden = hidden_env();
    this.words = words;
    this.#has_argument_list = has_argument_list;
    /** Whether its environment is a copy of this process's, and not one that its starter chose. */
    this.inherits = hidden ? MARKER in env : Object.keys(process.env).every((name) => name in env);
    this.env = hidden && this.inherits ? hidden.settings_of(env) : env;
  }

  /** The text that a shell is to run, if this is a shell. */
  get script() {
    const [flag = '', last = ''] = this.words.slice(-2);
    if (!this.#has_argument_list) return this.words[0];
    // On Windows, Pi gives bash its command in a variable, and Node gives cmd.exe one in quotes.
    if (this.env.PI_BASH_COMMAND !== undefined) return this.env.PI_BASH_COMMAND;
    if (flag === '/c') return last.replace(/^"(.*)"$/s, '$1');
    return /^-([a-z]*c|Command)$/.test(flag) ? last : undefined;
  }

  /**
   * Whether it is a shell that runs just this command. Pi puts the user's prefix on a line before it.
   * @param {string} command
   */
  runs(command) {
    const { script } = this;
    return script !== undefined && `\n${script}`.endsWith(`\n${command}`);
  }

  /**
   * Gives it these hidden variables, unless its starter has set them.
   * @param {string[]} names
   */
  pass(names) {
    for (const name of names) this.env[name] ??= process.env[name];
  }

  /**
   * Adds arguments, and says whether it could.
   * @param {number} place
   * @param {string[]} words
   */
  insert(place, words) {
    if (this.#has_argument_list) this.words = this.words.toSpliced(place, 0, ...words);
    return this.#has_argument_list;
  }
}

/**
 * @param {string[]} words
 * @param {NodeJS.ProcessEnv} env
 * @returns {Child | undefined} nothing, if the child starts as it is
 */
function prepare(words, env, form = { has_argument_list: true }) {
  const child = new StartingChild(words, flattened(env), form);
  // The latest handler knows most. One that throws, as a session's does once it has ended, passes nothing.
  const is_handled = [...handlers().values()]
    .reverse()
    .some((handler) => attempt(() => handler(child), false));
  if (child.inherits) hidden_env()?.add_stand_ins(child.env);
  const is_changed = is_handled || (child.inherits && hidden_env() !== undefined);
  return is_changed ? child : undefined;
}

/**
 * @param {object} holder
 * @param {string} name that of a function of the holder
 * @param {(args: any[]) => any[]} change
 */
function change_arguments(holder, name, change) {
  const changing = new Proxy(Reflect.get(holder, name), {
    apply: (original, self, args) => Reflect.apply(original, self, change(args)),
  });
  Reflect.set(holder, name, changing);
}

/** @param {string[]} pairs each is `NAME=value`, and on Windows a name may start with `=` */
const from_pairs = (pairs) =>
  Object.fromEntries(pairs.map((pair) => pair.split(/(?<!^)=(.*)/s, 2)));

/** @param {NodeJS.ProcessEnv} env */
const to_pairs = (env) =>
  Object.entries(env).flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`));

/** @param {unknown} value */
const is_options = (value) => !!value && typeof value === 'object' && !Array.isArray(value);

/** @param {any[]} args those of `ChildProcess.prototype.spawn` */
function for_async_spawn(args) {
  const [options] = args;
  if (!Array.isArray(options?.args)) return args;
  const child = prepare(
    options.args,
    options.envPairs ? from_pairs(options.envPairs) : process.env,
  );
  return child ? [{ ...options, args: child.words, envPairs: to_pairs(child.env) }] : args;
}

/** @param {any[]} args those of `spawnSync` or `execFileSync` */
function for_sync_spawn(args) {
  const [program, list] = args;
  const options = args.find(is_options) ?? {};
  if (typeof program !== 'string') return args;
  const words = [program, ...(Array.isArray(list) ? list.map(String) : [])];
  if (options.shell) {
    const [command, changed = options] = for_exec_sync([words.join(' '), options]);
    return [command, [], changed];
  }
  const child = prepare(words, options.env ?? process.env);
  return child ? [program, child.words.slice(1), { ...options, env: child.env }] : args;
}

/** @param {any[]} args */
function for_exec_sync(args) {
  const [command, options] = args;
  const child = prepare([command], options?.env ?? process.env, { has_argument_list: false });
  return child ? [child.words[0], { ...options, env: child.env }] : args;
}

/** @param {any[]} args those of `Bun.spawn`, which takes its words first, or among its options */
function for_bun_spawn(args) {
  const options = args.find(is_options) ?? {};
  const words = Array.isArray(args[0]) ? args[0] : options.cmd;
  if (!Array.isArray(words)) return args;
  const child = prepare(words.map(String), options.env ?? process.env);
  return child ? [{ ...options, cmd: child.words, env: child.env }] : args;
}

/** @param {any[]} args those of the native `fork` of node-pty, on Unix */
function for_pty_fork(args) {
  const [program, list, pairs, ...rest] = args;
  const child = Array.isArray(pairs) && prepare([program, ...list], from_pairs(pairs));
  return child ? [program, child.words.slice(1), to_pairs(child.env), ...rest] : args;
}

/** node-pty starts its children itself, from a copy of `process.env`. It may load before or after us. */
function watch_node_pty() {
  /**
   * @param {string} path
   * @param {any} exports
   */
  function watch(path, exports) {
    if (basename(path) === 'pty.node' && typeof exports?.fork === 'function')
      change_arguments(exports, 'fork', for_pty_fork);
  }
  const { cache } = createRequire(process.execPath);
  for (const path of Object.keys(cache)) watch(path, cache[path]?.exports);
  const { dlopen } = process;
  process.dlopen = (...args) => {
    dlopen.apply(process, args);
    watch(args[1], Reflect.get(args[0], 'exports'));
  };
}

/** `process.loadEnvFile` reads the real environment, where a hidden variable looks unset. */
function wrap_load_env_file() {
  const { loadEnvFile } = process;
  if (!loadEnvFile) return;
  process.loadEnvFile = (...args) => {
    const hidden = hidden_env();
    if (hidden) hidden.load_defaults(() => loadEnvFile(...args));
    else loadEnvFile(...args);
  };
}

function watch_children() {
  wrap_load_env_file();

  /**
   * A Proxy cannot be cloned.
   * @param {unknown} value
   */
  const as_copy = (value) => (value === process.env ? { ...process.env } : value);
  change_arguments(globalThis, 'structuredClone', (args) => args.map(as_copy));

  if (process.versions.bun) {
    for (const name of ['spawn', 'spawnSync'])
      change_arguments(Reflect.get(globalThis, 'Bun'), name, for_bun_spawn);
    return;
  }
  const child_process = require('node:child_process');
  // Every asynchronous function ends here, even one that was imported or promisified before us.
  change_arguments(child_process.ChildProcess.prototype, 'spawn', for_async_spawn);
  change_arguments(child_process, 'spawnSync', for_sync_spawn);
  change_arguments(child_process, 'execFileSync', for_sync_spawn);
  change_arguments(child_process, 'execSync', for_exec_sync);
  syncBuiltinESMExports();
  watch_node_pty();
}

/**
 * By their owners. They outlive `/reload`, and so does the watching, which the first call starts.
 * @returns {Map<unknown, Handler>}
 */
function handlers() {
  if (!Reflect.has(globalThis, HANDLERS)) {
    Reflect.set(globalThis, HANDLERS, new Map());
    watch_children();
  }
  return Reflect.get(globalThis, HANDLERS);
}

/**
 * @param {unknown} owner
 * @param {Handler | undefined} handler
 */
function on_each_child(owner, handler) {
  if (handler) handlers().set(owner, handler);
  else handlers().delete(owner);
}

/** For when there is no policy to go by. No child gets more. */
function hide_all_but_path_and_home() {
  on_each_child('policy', () => false);
  start_hiding((env) =>
    Object.keys(env).flatMap((name) => (/^(PATH|HOME)$/i.test(name) ? [] : { name })),
  );
}

module.exports = { hide_all_but_path_and_home, on_each_child };
