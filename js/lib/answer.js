// Gives the caller the addon's results and errors as objects of the caller's own realm. Under Jest,
// the addon's `Object` and `Error` are other ones, and `instanceof` and `toStrictEqual` would fail.
'use strict';

const addon = require('../../npm/loader.js');
const { refusal } = require('./errors.js');

/**
 * @template T
 * @param {T} value plain data
 * @returns {T}
 */
function in_this_realm(value) {
  if (typeof value !== 'object' || value instanceof Object) return value;
  return JSON.parse(JSON.stringify(value));
}

/**
 * What a caller's getter throws is passed on as it is.
 * @template T
 * @param {() => T} call
 * @param {ErrorConstructor} Kind the class of an error that has a documented code
 */
function call_addon(call, Kind = TypeError) {
  try {
    return in_this_realm(call());
  } catch (error) {
    const { code, message } = Object(error);
    const is_refusal = typeof code === 'string' && addon.is_documented_code(code);
    throw is_refusal && !(error instanceof Kind) ? refusal(code, message, Kind) : error;
  }
}

/**
 * An environment, as the addon takes one for a program that it starts.
 * @param {NodeJS.ProcessEnv} env
 */
const variables_of = (env) => Object.entries(env).map(([name, value = '']) => ({ name, value }));

module.exports = { call_addon, variables_of };
