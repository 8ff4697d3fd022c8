// The errors of the library. This needs no addon.
'use strict';

/**
 * @param {import('../../index.js').ChildEnvErrorCode} code
 * @param {string} message
 * @param {ErrorConstructor} Kind
 */
function refusal(code, message, Kind = TypeError) {
  return Object.assign(new Kind(message), { code });
}

/**
 * What a system error says, without its code and its path.
 * @param {string} message
 */
const system_cause = (message) => message.replace(/^\w+: |,.*/gs, '');

/**
 * Gives a type to what a `catch` has caught from Node or from the addon, which throw only errors.
 * @param {unknown} thrown
 */
function as_error(thrown) {
  return /** @type {NodeJS.ErrnoException} */ (thrown);
}

module.exports = { as_error, refusal, system_cause };
