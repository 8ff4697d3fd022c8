// An explanation as text, for `pi-child-env explain` and `/child-env`.
// What needs attention comes last, where it stays on the screen.
'use strict';

const { catalog } = require('../lib/config.js');
const { columns, plain, printable } = require('./terminal.js');
const { could_be_value } = require('./values.js');
const wording = require('./wording.js');

const { is_for_its_name, is_passed, is_settings, reason_of } = wording;

/** @import { ChildEnvExplanation as Explanation } from '../../index.js' */
/** @import { ChildEnvRemedy as Remedy } from '../../index.js' */
/** @import { Config } from '../lib/config.js' */
/** @import { Paint } from './terminal.js' */

/**
 * Where a report is shown.
 * @typedef {object} Setting
 * @property {Config} config
 * @property {boolean} in_pi whether `/child-env` shows it, and not the command
 * @property {Paint} [paint]
 */

/**
 * The rows for remedies: what to type, a line of the file, and what it gives the child. There is
 * none for one that is not safe to paste.
 * @param {Remedy[]} remedies
 * @param {Setting} setting
 * @returns {string[]}
 */
function fixes(remedies, { config: { profile }, in_pi }) {
  /**
   * @param {string} flag
   * @param {string} list
   * @param {string[]} items
   * @param {string} gives
   * @returns {string[][]}
   */
  function row(flag, list, items, gives) {
    const field = `"${list}": [${items.map((item) => JSON.stringify(item)).join(', ')}]`;
    const line = profile ? `"profiles": { "${profile}": { ${field} } }` : field;
    return [in_pi ? [line, gives] : [`${flag} ${items.join(',')}`, line, gives]];
  }
  const rows = remedies.flatMap((remedy) => {
    if (remedy.kind === 'preset') {
      const preset = catalog().presets.find(({ name }) => name === remedy.preset);
      return row('--preset', 'presets', [remedy.preset], preset?.grants ?? '');
    }
    if (remedy.kind === 'undeny' || !remedy.allow.every((name) => /^\w+$/.test(name))) return [];
    const gives =
      remedy.passes.length > 0 ? 'its whole value, unchecked' : 'any other variable, even a secret';
    return row('--allow', 'allow', remedy.allow, gives);
  });
  return columns(rows);
}

/** @param {Setting} setting */
function how_to_pass({ config: { file }, in_pi }) {
  const path = printable(file.path) + (file.text === null ? ' (no such file yet)' : '');
  if (in_pi) return `run /child-env allow NAME, or merge a line into ${path} and run /reload`;
  return `add a flag, or merge a line into ${path}`;
}

/**
 * @param {Explanation} explanation
 * @param {Setting} setting
 * @returns {string}
 */
function report(explanation, setting) {
  const { config, paint = plain } = setting;
  const groups = groups_of(explanation, paint);
  const fetchable = wording.fetchable(config);
  const programs = [...fetchable].map(([name, [program]]) => [name, `by ${program}`]);
  // A variable that Pi fetches is not missing.
  const warnings = explanation.warnings.filter(
    ({ code, name = '' }) =>
      !(code === 'not_set' && config.profile === 'bash' && fetchable.has(name)),
  );

  const sections = [
    { title: `Passed (${groups.passed.length})`, lines: groups.passed },
    { title: `Withheld (${groups.withheld.length})`, lines: groups.withheld },
    {
      title: `Secrets withheld (${groups.secrets_withheld.length})`,
      lines: groups.secrets_withheld,
    },
    { title: `Secrets passed (${groups.secrets_passed.length})`, lines: groups.secrets_passed },
    { title: "Fetched by Pi, once allowed for the model's shell", lines: columns(programs) },
    { title: 'Warnings', lines: columns(warnings.map(({ message }) => [message])) },
    {
      title: `To pass more, ${how_to_pass(setting)}`,
      lines: fixes(worth_showing(explanation), setting),
    },
  ];
  return sections
    .filter(({ lines }) => lines.length > 0)
    .map(({ title, lines }) => [paint('bold', title), ...lines].join('\n'))
    .join('\n\n');
}

/**
 * Each variable's row, in one of four groups. What needs attention is yellow.
 * @param {Explanation} explanation
 * @param {Paint} paint
 */
function groups_of({ variables, secrets, opaque }, paint) {
  const all_secrets = new Set([...secrets, ...opaque]);
  const rows = columns(variables.map((variable) => [variable.name, reason_of(variable)]));
  /** @type {Record<'passed' | 'withheld' | 'secrets_withheld' | 'secrets_passed', string[]>} */
  const groups = { passed: [], withheld: [], secrets_withheld: [], secrets_passed: [] };
  for (const [index, variable] of variables.entries()) {
    const row = rows[index] ?? '';
    const is_secret = all_secrets.has(variable.name);
    if (!is_passed(variable)) {
      const is_notable = variable.suggested_preset || variable.detail;
      const group = is_secret ? groups.secrets_withheld : groups.withheld;
      group.push(paint(is_notable ? 'yellow' : 'dim', row));
    } else if (is_secret) {
      groups.secrets_passed.push(paint('yellow', row));
    } else {
      groups.passed.push(row);
    }
  }
  return groups;
}

/**
 * The remedies to show, the narrowest first.
 * @param {Explanation} explanation
 * @returns {Remedy[]}
 */
function worth_showing({ variables, remedies }) {
  // Only a value is worth a fix of its own: a credential's name is withheld on purpose.
  const with_detail = variables.filter(
    (variable) => variable.detail && !is_for_its_name(variable) && variable.preset !== 'settings',
  );
  const needs_name = new Set(with_detail.map(({ name }) => name));
  return [
    ...remedies.filter((remedy) => remedy.kind === 'preset' && !is_settings(remedy)),
    ...remedies.filter(
      ({ kind, passes }) => kind === 'allow' && passes.some((name) => needs_name.has(name)),
    ),
    { kind: 'allow', allow: ['NAME'], passes: [] },
    ...remedies.filter(is_settings),
  ];
}

/**
 * The same, for one name.
 * @param {Explanation} explanation
 * @param {string} given
 * @param {Setting} setting
 * @returns {string}
 */
function report_one(explanation, given, setting) {
  const variable = wording.variable_named(explanation, given);
  const [program] = wording.fetchable(setting.config).get(given) ?? [];
  const fetched = `${given} is not set. Pi fetches it with ${program}, once it is allowed for the model's shell.`;
  if (!variable && !program && could_be_value(given))
    return 'No variable has that name. It is not shown, as it could be a value.';
  if (!variable) return printable(program ? fetched : `${given} is not set.`);

  const { name, kind, detail, reason, remedy } = variable;
  const outcome = `${is_passed(variable) ? 'passed' : 'withheld'}: ${reason_of(variable)}`;
  const lines = [`${name} (${kind}) is ${outcome}.`];
  if (program) lines.push(fetched);
  if (detail && reason !== 'not_allowed') lines.push(`The guard says: ${detail}.`);
  if (remedy?.kind === 'undeny') {
    const list = `the deny list ${wording.ORIGINS[remedy.origin]}`;
    lines.push(`To pass it, take ${remedy.item} out of ${list}.`);
  } else if (remedy) {
    lines.push(`To pass it, ${how_to_pass(setting)}`, ...fixes([remedy], setting));
  }
  return lines.map(printable).join('\n');
}

module.exports = { report, report_one };
