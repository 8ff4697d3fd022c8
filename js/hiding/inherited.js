// What a Pi hands down to a child Pi: the files that load us there, and the session's grants.
'use strict';

const { join } = require('node:path');
const { attempt } = require('../lib/attempt.js');
const { set_real } = require('./environment.js');

const ENTRY = join(__dirname, '../pi/child-env.ts');
const PRELOAD = join(__dirname, 'preload.js');

const VARIABLE = 'PI_CHILD_ENV_GRANTS';
const INHERITED = Symbol.for('pi-child-env-native.inherited-grants');

/**
 * @typedef {object} InheritedGrants
 * @property {string} folder the one whose `projects` entries count
 * @property {string[]} allow
 * @property {string[]} deny
 * @property {[name: string, value: string][]} values those that were typed or fetched
 */

/**
 * @param {NodeJS.ProcessEnv} env that of the child
 * @param {InheritedGrants} grants
 */
function hand_down(env, grants) {
  env[VARIABLE] = JSON.stringify(grants);
}

/**
 * What this process was handed. The first call takes it out of the environment.
 * @returns {InheritedGrants | undefined}
 */
function inherited_grants() {
  const text = process.env[VARIABLE];
  if (text !== undefined) {
    set_real(process.env, VARIABLE, undefined);
    const grants = attempt(() => JSON.parse(text));
    Reflect.set(globalThis, INHERITED, grants);
  }
  return Reflect.get(globalThis, INHERITED);
}

module.exports = { ENTRY, PRELOAD, hand_down, inherited_grants };
