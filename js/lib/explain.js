// What the core says of an environment, besides building it.
'use strict';

const addon = require('../../npm/loader.js');
const { call_addon } = require('./answer.js');
const { POLICY_LISTS, read_options } = require('./options.js');
const { Source } = require('./source.js');

/** @import { ChildEnvOptions as Options } from '../../index.js' */
/** @import { Warning } from '../../npm/binding' */

/**
 * @param {Options | undefined} options
 * @param {string[]} handed_over more variables, whose values are typed or fetched
 * @returns {import('../../index.js').ChildEnvExplanation}
 */
function explain(options, handed_over = []) {
  const { source_env, explicit_names, explicit_values, checked } = read_options(options);
  const misplaced = POLICY_LISTS.filter((name) => Reflect.get(options ?? {}, name) != null);
  const request = { options: checked, explicit_names, explicit_values, misplaced, handed_over };
  const explanation = call_addon(() => addon.explain(new Source(source_env).ask, request));
  explanation.warnings = explanation.warnings.map(with_name_first);
  // The public type also says which fields each reason has.
  return /** @type {import('../../index.js').ChildEnvExplanation} */ (explanation);
}

/**
 * Warnings are sorted by name, so in JSON that stands first. napi-rs puts an optional field last.
 * @param {Warning} warning
 */
function with_name_first({ name, code, message }) {
  return name === undefined ? { code, message } : { name, code, message };
}

/**
 * What `hide_secrets` hides.
 * @param {Options} options those of the model's shell
 * @param {{ includes_shell: boolean }} facts whether that shell gets what every child gets
 * @returns {(env: NodeJS.ProcessEnv) => import('../../npm/binding').Hidden[]}
 */
function hide_rule(options, { includes_shell }) {
  const { checked } = read_options(options);
  return (env) => call_addon(() => addon.hidden(new Source(env).ask, checked, includes_shell));
}

const { STAND_IN } = addon;

module.exports = { STAND_IN, explain, hide_rule };
