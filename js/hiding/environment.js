// Takes secrets out of the process's real environment, and keeps them in memory. This needs no addon.
//
// The real environment holds only settings, stand-ins and a marker. So a child that is started in
// a way that we do not know has no key. `process.env` becomes a view of that environment, which
// answers for a secret by name and does not list it. So Pi finds its keys, and a copy has none.
//
// The view cannot tell a copy from a read, so it cannot list a stand-in either. A copy has the
// marker instead. `children.js` puts the stand-ins in its place when a child starts, and the
// library puts the secrets in its place when the copy is its source.
'use strict';

const { syncBuiltinESMExports } = require('node:module');
const { attempt } = require('../lib/attempt.js');
const { HIDDEN_ENV } = require('../lib/options.js');

/** @import { Hidden } from '../../npm/binding' */

/** @typedef {Map<string, { name: string, value: string }>} Variables by their `key_of` */
/** @typedef {(env: NodeJS.ProcessEnv) => Hidden[]} Rule says which variables are hidden */

const MARKER = 'PI_CHILD_ENV_COPY';

/** The real value of a hidden variable while native code tests which variables are set. */
const PRESENCE_MARKER = 'withheld';

/**
 * Windows compares names without case.
 * @param {string} name
 */
const key_of = (name) => (process.platform === 'win32' ? name.toUpperCase() : name);

/**
 * The variables that Node would give a child, which are the inherited ones too.
 * @param {NodeJS.ProcessEnv} env
 */
function flattened(env) {
  /** @type {NodeJS.ProcessEnv} */
  const copy = {};
  for (const name in env) copy[name] = env[name];
  return copy;
}

class HiddenEnv {
  real = process.env;
  view = this.#new_view();
  /**
   * Every variable with its true value, in its order.
   * @type {Variables}
   */
  #whole = new Map();
  /** @type {Map<string, Hidden>} */
  #hidden = new Map();
  /**
   * What we have put in the real environment.
   * @type {Map<string, string>}
   */
  #stand_ins = new Map();
  /** @type {Map<unknown, Rule>} */
  #rules = new Map();
  /**
   * The real environment as we left it.
   * @type {Map<string, string | undefined>}
   */
  #as_left = new Map();
  /**
   * For each view that an assignment to `process.env` has replaced, what it held then.
   * @type {WeakMap<object, NodeJS.ProcessEnv>}
   */
  #replaced = new WeakMap();

  /**
   * @param {unknown} owner
   * @param {Rule | undefined} rule
   */
  set_rule(owner, rule) {
    if (!rule && !this.#rules.has(owner)) return;
    if (rule) this.#rules.set(owner, rule);
    else this.#rules.delete(owner);
    this.#apply_rules();
  }

  /** Puts every secret back. */
  clear() {
    this.#rules.clear();
    this.#apply_rules();
  }

  /** The names that are hidden. */
  names() {
    this.#follow_changes();
    return [...this.#hidden.values()].map(({ name }) => name);
  }

  /**
   * What a source would hold if nothing were hidden.
   * @param {NodeJS.ProcessEnv} source
   * @returns {NodeJS.ProcessEnv}
   */
  unhidden(source) {
    if (!Object.hasOwn(source, MARKER)) return source;
    this.#follow_changes();
    const is_whole = source === this.view || source === this.real;
    const copy = is_whole ? {} : this.#without_stand_ins(source);
    // This keeps the environment's own order. What the caller has deleted from a copy stays out.
    const entries = [];
    for (const [key, { name, value }] of this.#whole) {
      if (is_whole || this.#hidden.has(key) || Object.hasOwn(copy, name))
        entries.push([name, value]);
    }
    return Object.assign(Object.fromEntries(entries), copy);
  }

  /**
   * Takes a child's copy of the environment, and gives only the variables that are not hidden.
   * @param {NodeJS.ProcessEnv} copy
   */
  settings_of(copy) {
    const known = this.#hidden;
    this.#follow_changes();
    const env = this.#without_stand_ins(copy);
    // Native code may have set a secret, which Node may have copied before we could see it.
    for (const [key, { name }] of this.#hidden) {
      if (!known.has(key) && env[name] === this.#whole.get(key)?.value) delete env[name];
    }
    return env;
  }

  /**
   * Adds the stand-in and the companions of each hidden variable that a child does not get.
   * @param {NodeJS.ProcessEnv} env
   */
  add_stand_ins(env) {
    const missing = [...this.#hidden.values()].filter(({ name }) => env[name] === undefined);
    apply_stand_ins(env, missing);
  }

  /**
   * Runs native code that sets only unset variables, so that it finds the same names set as it would
   * if nothing were hidden. No secret enters the real environment meanwhile.
   * @param {() => void} load
   */
  load_defaults(load) {
    this.#follow_changes();
    for (const key of this.#stand_ins.keys()) set_real(this.real, key, undefined);
    this.#stand_ins = new Map([...this.#hidden.keys()].map((key) => [key, PRESENCE_MARKER]));
    for (const { name } of this.#hidden.values()) set_real(this.real, name, PRESENCE_MARKER);
    try {
      load();
    } finally {
      this.#apply_rules();
    }
  }

  /**
   * Does what `process.env = next` asks. The view that it replaces can be assigned back.
   * @param {NodeJS.ProcessEnv} next
   */
  replace(next) {
    if (next === this.view || next === this.real) return;
    const before = this.unhidden(this.view);
    const after = this.#replaced.get(next) ?? this.unhidden(flattened(next));
    this.#replaced.set(this.view, before);
    this.view = this.#new_view();
    for (const name of Object.keys(before)) this.#write(name, undefined);
    for (const [name, value] of Object.entries(after)) this.#write(name, value);
    this.#apply_rules();
  }

  #new_view() {
    /** @type {NodeJS.ProcessEnv} */
    const view = new Proxy(this.real, {
      ownKeys: () => {
        this.#follow_changes();
        const names = [...this.#as_left.keys()];
        return names.filter((name) => !this.#stand_ins.has(key_of(name)));
      },
      get: (real, name) => (typeof name === 'string' ? this.#read(name) : Reflect.get(real, name)),
      has: (_, name) => Reflect.get(view, name) !== undefined,
      getOwnPropertyDescriptor: (_, name) => {
        const value = typeof name === 'string' ? this.#read(name) : undefined;
        if (typeof value !== 'string') return undefined;
        return { value, enumerable: true, configurable: true, writable: true };
      },
      set: (real, name, value, receiver) => {
        // An object that inherits from the view gets a property of its own.
        if (Object.prototype.isPrototypeOf.call(view, receiver))
          return Reflect.set({}, name, value, receiver);
        if (typeof name !== 'string') return Reflect.set(real, name, value);
        this.#write(name, `${value}`);
        this.#apply_rules();
        return true;
      },
      deleteProperty: (_, name) => {
        this.#write(String(name), undefined);
        this.#apply_rules();
        return true;
      },
    });
    return view;
  }

  /** @param {string} name */
  #read(name) {
    const key = key_of(name);
    const value = this.real[name];
    if (value !== undefined && value !== this.#stand_ins.get(key)) return value;
    return this.#hidden.has(key) ? this.#whole.get(key)?.value : undefined;
  }

  /**
   * @param {string} name
   * @param {string | undefined} value
   */
  #write(name, value) {
    this.#hidden.delete(key_of(name));
    this.#stand_ins.delete(key_of(name));
    set_real(this.real, name, value);
  }

  /** @param {NodeJS.ProcessEnv} copy */
  #without_stand_ins(copy) {
    const entries = Object.entries(copy).filter(([name, value]) => {
      const is_stand_in = value !== undefined && value === this.#stand_ins.get(key_of(name));
      return name !== MARKER && !is_stand_in;
    });
    return Object.fromEntries(entries);
  }

  /** Native code can set a variable too, and so can whoever kept `process.env` before we loaded. */
  #follow_changes() {
    const names = Object.getOwnPropertyNames(this.real);
    const is_as_left =
      names.length === this.#as_left.size &&
      names.every((name) => this.#as_left.has(name) && this.#as_left.get(name) === this.real[name]);
    if (!is_as_left) this.#apply_rules();
  }

  #apply_rules() {
    const whole = this.#read_whole();
    const hidden = this.#hidden_by_rules(whole);
    /** @type {Record<string, string>} */
    const replacements = {};
    apply_stand_ins(replacements, [...hidden.values()]);
    const stand_ins = new Map();
    for (const [name, text] of Object.entries(replacements)) {
      // A visible setting keeps its real value. `add_stand_ins` extends it for each child.
      const is_setting = whole.has(key_of(name)) && !hidden.has(key_of(name));
      if (!is_setting) stand_ins.set(key_of(name), text);
    }

    // These are the only names whose real value is not, or was not, the true one.
    const before = [...this.#hidden.keys(), ...this.#stand_ins.keys()];
    for (const key of new Set([...before, ...hidden.keys(), ...stand_ins.keys()])) {
      const variable = whole.get(key);
      const shown = hidden.has(key) ? undefined : variable?.value;
      set_real(this.real, variable?.name ?? key, stand_ins.get(key) ?? shown);
    }
    set_real(this.real, MARKER, this.#rules.size > 0 ? '1' : undefined);

    this.#whole = whole;
    this.#hidden = hidden;
    this.#stand_ins = stand_ins;
    const names = Object.getOwnPropertyNames(this.real);
    this.#as_left = new Map(names.map((name) => [name, this.real[name]]));
  }

  /** Every variable with its true value. Those that were known keep their order. */
  #read_whole() {
    const known = [...this.#whole.values()].map(({ name }) => name);
    /** @type {Variables} */
    const whole = new Map();
    for (const name of [...known, ...Object.getOwnPropertyNames(this.real)]) {
      const value = name === MARKER ? undefined : this.#read(name);
      if (typeof value === 'string') whole.set(key_of(name), { name, value });
    }
    return whole;
  }

  /**
   * A variable is hidden if any rule hides it. The first rule that has a stand-in for it gives that.
   * @param {Variables} whole
   */
  #hidden_by_rules(whole) {
    const env = Object.fromEntries([...whole.values()].map(({ name, value }) => [name, value]));
    /** @type {Map<string, Hidden>} */
    const hidden = new Map();
    for (const rule of this.#rules.values()) {
      for (const variable of rule(env)) {
        const key = key_of(variable.name);
        if (!hidden.get(key)?.stand_in) hidden.set(key, variable);
      }
    }
    return hidden;
  }
}

/**
 * Sets the stand-ins of the `withheld` variables in `env`, and then their companions.
 * @param {NodeJS.ProcessEnv} env
 * @param {Hidden[]} withheld
 */
function apply_stand_ins(env, withheld) {
  for (const { stand_in } of withheld) {
    if (stand_in) env[stand_in.name] ??= stand_in.text;
  }
  for (const { name, text, is_list_item } of withheld.flatMap((it) => it.companions ?? [])) {
    if (is_list_item && env[name]) env[name] = `${text} ${env[name]}`;
    else env[name] ||= text;
  }
}

/**
 * @param {NodeJS.ProcessEnv} real
 * @param {string} name
 * @param {string | undefined} value
 */
function set_real(real, name, value) {
  if (real[name] === value) return;
  if (value === undefined) delete real[name];
  else real[name] = value;
  // Bun's `process.env` is a copy, and native code would still find the secret in the system's.
  if (process.versions.bun)
    attempt(() => require('../../npm/loader.js').set_system_variable(name, value));
}

/**
 * The one hidden environment of this process, while secrets are hidden. It outlives `/reload`.
 * @returns {HiddenEnv | undefined}
 */
const hidden_env = () => Reflect.get(globalThis, HIDDEN_ENV);

/**
 * Starts to hide, or replaces the rule that holds for the whole process.
 * @param {Rule} rule
 */
function start_hiding(rule) {
  const running = hidden_env();
  const hidden = running ?? new HiddenEnv();
  hidden.set_rule(HIDDEN_ENV, rule);
  if (running) return;
  Reflect.set(globalThis, HIDDEN_ENV, hidden);
  Object.defineProperty(process, 'env', {
    get: () => hidden.view,
    set: (next) => hidden.replace(next),
    enumerable: true,
    configurable: true,
  });
  syncBuiltinESMExports();
}

function stop_hiding() {
  const hidden = hidden_env();
  if (!hidden) return;
  hidden.clear();
  Reflect.deleteProperty(globalThis, HIDDEN_ENV);
  Object.defineProperty(process, 'env', { value: hidden.real, writable: true });
  syncBuiltinESMExports();
}

module.exports = { MARKER, flattened, hidden_env, set_real, start_hiding, stop_hiding };
