// The wording of reasons, origins and remedies, for the command line and the Pi extension alike.
'use strict';

/** @import { VariableExplanation as Variable } from '../../index.js' */
/** @import { ChildEnvExplanation as Explanation } from '../../index.js' */

/** @type {Record<import('../../index.js').ChildEnvOrigin, string>} */
const ORIGINS = {
  options: 'in the options',
  defaults: 'by default',
  file: 'for every child',
  profile: 'for this profile',
  project: 'for this project',
  flags: 'by a flag',
  session: 'for this session',
};

/** @param {Variable} variable */
function reason_of({ reason, list, pattern, preset, detail, suggested_preset, origin }) {
  if (suggested_preset) return `needs preset ${suggested_preset}`;
  const rule = preset ? `preset ${preset}` : `pattern ${pattern}`;
  const withheld = `withheld from ${rule}`;
  const text = {
    explicit: 'set explicitly',
    baseline: 'baseline',
    locale: 'starts with LC_',
    extra_key: 'allowed by name',
    allow: 'allowed by name',
    allowlist: `listed in ${list}`,
    preset: rule,
    pattern: rule,
    stand_in: `a stand-in without credentials, from ${rule}`,
    denied: `denied by ${pattern}`,
    name_guard: withheld,
    value_guard: withheld,
    family_guard: withheld,
    not_allowed: detail ? `needs its exact name: ${detail}` : 'not allowed',
  }[reason];
  return origin && text !== withheld ? `${text}, ${ORIGINS[origin]}` : text;
}

/**
 * Whether the child gets the variable's own value.
 * @param {Variable} variable
 */
const is_passed = ({ kept, reason }) => kept && reason !== 'stand_in';

/**
 * Whether the name guard stopped it. It may have a stand-in all the same.
 * @param {Variable} variable
 */
const is_for_its_name = ({ reason, detail }) =>
  reason === 'name_guard' || (reason === 'stand_in' && !!detail?.startsWith('its name'));

/**
 * Whether someone would expect a variable to pass, and a guard stops it. Nobody expects that of a
 * credential that a preset's pattern happens to match, or of what is no setting under `settings`.
 * @param {Variable} variable
 */
function is_unexpected_loss(variable) {
  const { reason, preset, detail } = variable;
  if (is_passed(variable) || !detail || reason === 'not_allowed') return false;
  return !preset || (preset !== 'settings' && !is_for_its_name(variable));
}

/** @param {import('../../index.js').ChildEnvRemedy} remedy */
const is_settings = (remedy) => remedy.kind === 'preset' && remedy.preset === 'settings';

/**
 * A variable's row, with what kind it is, and the narrowest change that passes it.
 * @param {Explanation} explanation
 * @param {string} given its name, on Windows in any case
 */
function variable_named({ variables, secrets, opaque, remedies }, given) {
  /** @param {string} text */
  const fold = (text) => (process.platform === 'win32' ? text.toUpperCase() : text);
  const variable = variables.find(({ name }) => fold(name) === fold(given));
  if (!variable) return undefined;
  let kind = 'a setting';
  if (secrets.includes(variable.name)) kind = 'a secret';
  else if (opaque.includes(variable.name)) kind = 'may be a secret';
  const remedy = remedies.find((it) => !is_settings(it) && it.passes.includes(variable.name));
  return { ...variable, kind, remedy };
}

/**
 * The commands of the policy's `secrets` whose variables are not set, so that Pi would run them.
 * @param {import('../lib/config.js').Config} config
 */
function fetchable({ secrets }) {
  const unset = secrets.filter(({ name }) => !Object.hasOwn(process.env, name));
  return new Map(unset.map(({ name, command }) => [name, command]));
}

/**
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  // The first use of a locale takes several milliseconds, which Pi's start would have to wait for.
  const number = count < 1000 ? count : count.toLocaleString('en');
  return `${number} ${noun}${count === 1 ? '' : 's'}`;
}

/**
 * As many names as fit, and a count of the rest.
 * @param {string[]} names
 * @param {number} width
 * @param {string} [command] what lists them all, unless the caller says that itself
 */
function some_of(names, width, command) {
  /** @param {number} count */
  function first(count) {
    const shown = names.slice(0, count).join(', ');
    if (count === names.length) return shown;
    const where_all_are = command ? ` (see ${command})` : '';
    return `${shown} and ${names.length - count} more${where_all_are}`;
  }

  if (names.length === 0) return 'none';
  let count = 0;
  while (count < names.length && first(count).length <= width) count++;
  if (first(count).length > width) count--;
  return count > 0 ? first(count) : String(names.length);
}

/**
 * A file, or something in an archive.
 * @param {{ path: string, inside: string[] }} place
 */
const where = ({ path, inside }) => [path, ...inside].join('!');

module.exports = {
  ORIGINS,
  counted,
  fetchable,
  is_for_its_name,
  is_passed,
  is_settings,
  is_unexpected_loss,
  reason_of,
  some_of,
  variable_named,
  where,
};
