// What each command does. Each requires what it alone needs, so that `run` starts soon.
'use strict';

const { catalog, load_config } = require('../lib/config.js');
const api = require('../lib/index.js');
const { paint_for, print_json, usage, warn } = require('../report/terminal.js');

/** @import { Flags } from './main.js' */
/** @typedef {(flags: Flags, words: string[], after_dashes: string[]) => void | Promise<void>} Command */

/**
 * The policy file, with the flags added. Rust refuses a profile or a preset that it does not know.
 * @param {Flags} flags
 */
function configure({ policy, profile, preset, allow, deny }) {
  const presets = /** @type {import('../../index.js').ChildEnvPreset[] | undefined} */ (preset);
  return load_config({ path: policy, profile }, ['path', 'profile'], { presets, allow, deny });
}

/** @type {Command} */
function explain(flags, [name, ...more], [program]) {
  if (more.length > 0 || program) throw usage('explain takes at most one name');
  const { report, report_one } = require('../report/report.js');
  const { fetchable, variable_named } = require('../report/wording.js');
  const config = configure(flags);
  const explanation = api.explain_child_process_env(config.options);
  const setting = { config, in_pi: false, paint: paint_for(process.stdout) };
  if (!flags.json) {
    if (name === undefined) console.log(report(explanation, setting));
    else console.log(report_one(explanation, name, setting));
    return;
  }

  const spelling = name && (variable_named(explanation, name)?.name ?? name);
  /** @param {string | undefined} other */
  const is_meant = (other) => spelling === undefined || other === spelling;
  const to_fetch = [...fetchable(config).keys()].filter(is_meant);
  print_json({
    variables: explanation.variables.filter((variable) => is_meant(variable.name)),
    warnings: explanation.warnings.filter((warning) => is_meant(warning.name)),
    secrets: explanation.secrets.filter(is_meant),
    opaque: explanation.opaque.filter(is_meant),
    remedies: explanation.remedies.filter(({ passes }) => passes.some(is_meant)),
    ...(to_fetch.length > 0 && { fetchable: to_fetch }),
  });
}

/** @type {Command} */
function run(flags, words, command) {
  if (!command[0] || words.length > 0)
    throw usage('Give the command after --, as in: run -- npm test');
  if (flags.secret && !flags.mask) throw usage('With run, --secret needs --mask');
  const { options, protect_process } = configure(flags);
  const env = api.create_child_process_env(options);
  // Explaining takes time, and there is nothing to say without a guard or a denial.
  const may_surprise = options.layers?.some(
    ({ presets, allow, deny }) =>
      presets?.length || deny?.length || allow?.some((item) => item.includes('*')),
  );
  const lists_withheld = !!flags.mask && !flags.quiet;
  if (may_surprise || lists_withheld) warn_of_losses(options, lists_withheld);
  if (!flags.mask) return require('./launch.js').launch(command, env);
  // This process stays, with every variable, as the command's parent.
  if (protect_process) api.protect_process_env();
  const sources = require('./learning.js').learn_secrets(flags, { env });
  return require('./launch-masked.js').launch_masked(sources, command, env);
}

/**
 * @param {import('../../index.js').ChildEnvOptions} options
 * @param {boolean} lists_withheld a test that lacks a variable may skip itself, and then a failing suite passes
 */
function warn_of_losses(options, lists_withheld) {
  const { is_passed, is_unexpected_loss, some_of } = require('../report/wording.js');
  const { variables, warnings, secrets } = api.explain_child_process_env(options);
  for (const { code, message } of warnings) if (code === 'near_miss') warn(message);
  const lost = variables.filter(is_unexpected_loss).map(({ name }) => name);
  const why = 'The same flags after explain say why, and how to pass them';
  if (lost.length > 0) warn(`a guard withholds ${some_of(lost, 200)}. ${why}`);

  const withheld = variables.filter((variable) => !is_passed(variable)).map(({ name }) => name);
  const names = [...new Set([...withheld.filter((name) => secrets.includes(name)), ...withheld])];
  const advice = 'To pass all and still mask, use: mask -- COMMAND';
  if (lists_withheld && names.length > 0)
    warn(`withheld ${some_of(names, 400, 'explain')}. ${advice}`);
}

/** @type {Command} */
function mask(flags, paths, command) {
  if (command[0] && (paths.length > 0 || flags['in-place']))
    throw usage('mask takes files or a command, not both');
  if (flags['in-place'] && paths.length === 0) throw usage('--in-place needs a file');
  const outputs = flags['in-place'] ? paths : [];
  const sources = require('./learning.js').learn_secrets(flags, { outputs });
  if (command.length > 0)
    return require('./launch-masked.js').launch_masked(sources, command, process.env);
  if (flags['in-place']) return require('./mask-in-place.js').mask_in_place(sources, paths);
  return require('./mask-files.js').mask_to_stdout(sources, paths);
}

/** @type {Command} */
const check = (flags, words, more) => require('./check.js').check(flags, [...words, ...more]);

/** @type {Command} */
function presets(_, words, [program]) {
  if (words.length > 0 || program) throw usage('presets takes no arguments');
  const paint = paint_for(process.stdout);
  const blocks = catalog().presets.map(({ name, grants, by_default, entries }) => {
    const remark = by_default ? '' : ' (off by default in the Pi extension)';
    const lines = entries.map(({ items, reason }) => `  ${items}\n      ${paint('dim', reason)}`);
    return [`${paint('bold', name)}: ${grants}${remark}`, ...lines];
  });
  console.log(blocks.map((lines) => lines.join('\n')).join('\n\n'));
}

module.exports = { check, explain, mask, presets, run };
