#!/usr/bin/env node
// The `pi-child-env` command: its arguments, help and errors.
'use strict';

const { parseArgs } = require('node:util');
const { as_error } = require('../lib/errors.js');
const { usage, warn } = require('../report/terminal.js');

const HELP = `Keeps API keys out of child processes, logs and commits.

Usage:
  pi-child-env explain [POLICY] [--json] [NAME]  what is passed and withheld, and why
  pi-child-env run [POLICY] -- COMMAND [ARG...]  run a command without your secrets
  pi-child-env mask -- COMMAND [ARG...]          run it with every variable, and mask its output
  pi-child-env mask [--in-place] [FILE...]       mask files, or stdin
  pi-child-env check [--json] [PATH...]          find your secrets in what git would commit, or in paths
  pi-child-env presets                           each preset, its names and what it grants

Policy:
  --profile NAME  mcp, lsp, hooks, team-mode, or bash for the Pi extension's policy
  --policy FILE   in place of child-env.json in Pi's agent directory
  --preset NAME   also pass a preset, such as proxy or certs
  --allow NAME    also pass a variable, or what a pattern such as 'AWS_*' matches
  --deny NAME     never pass a variable, or what a pattern matches

Other options:
  --mask          run: also mask the command's stdout and stderr
  --quiet         run --mask: do not say what is withheld
  --secret NAME   mask, check, run --mask: this variable is a secret, whatever it looks like
  --staged        check: read what is staged for the next commit
  --all           check: also find any secret by its format or context
  --except NAME   check: leave out every value that has this name
  --skip PATH     check: report nothing in this file or folder
  -h, --help
  -v, --version   the version, and which build loaded

--preset, --allow, --deny, --secret and --except can be repeated, and take comma-separated lists.
run and mask exit as their command does; with 127 if that is not found, and 126 if it cannot start.
check exits with 1 if it found a secret, and 2 if it could not check.
Bad arguments or a broken policy give 2.`;

const COMMANDS = ['explain', 'run', 'mask', 'check', 'presets'];

/** `of` are the commands that take an option. */
const OPTIONS = /** @type {const} */ ({
  profile: { type: 'string', of: ['explain', 'run'] },
  policy: { type: 'string', of: ['explain', 'run'] },
  preset: { type: 'string', multiple: true, of: ['explain', 'run'] },
  allow: { type: 'string', multiple: true, of: ['explain', 'run'] },
  deny: { type: 'string', multiple: true, of: ['explain', 'run'] },
  mask: { type: 'boolean', of: ['run'] },
  quiet: { type: 'boolean', of: ['run'] },
  secret: { type: 'string', multiple: true, of: ['run', 'mask', 'check'] },
  'in-place': { type: 'boolean', of: ['mask'] },
  staged: { type: 'boolean', of: ['check'] },
  all: { type: 'boolean', of: ['check'] },
  except: { type: 'string', multiple: true, of: ['check'] },
  skip: { type: 'string', multiple: true, of: ['check'] },
  json: { type: 'boolean', of: ['explain', 'check'] },
  help: { type: 'boolean', short: 'h', of: COMMANDS },
  version: { type: 'boolean', short: 'v', of: COMMANDS },
});

/** @param {string[]} args */
function parse(args) {
  try {
    return parseArgs({ args, options: OPTIONS, allowPositionals: true });
  } catch (error) {
    // The first sentence names the cause. The others advise a use of `--` that is wrong here.
    const cause = as_error(error).message.replace(/\.\s.*/s, '');
    const takes_command = args[0] === 'run' || args[0] === 'mask';
    throw usage(takes_command ? `${cause} (the command and its own options go after --)` : cause);
  }
}

/** @typedef {ReturnType<typeof parse>['values']} Flags */

/** A script reads the version from stdout, so the build goes to stderr. */
function print_version() {
  console.log(require('../../package.json').version);
  warn(`loaded ${require('../../npm/loader.js').build}`);
}

/** @param {string[]} args */
async function main(args) {
  const end = args.includes('--') ? args.indexOf('--') : args.length;
  const { values: flags, positionals } = parse(args.slice(0, end));
  const [command = '', ...words] = positionals;
  if (flags.version) return print_version();
  if (flags.help || command === 'help') return console.log(HELP);

  const problem = command ? `Unknown command '${command}'` : 'No command';
  if (!COMMANDS.includes(command))
    throw usage(`${problem}: use explain, run, mask, check or presets`);
  for (const flag of Object.keys(flags)) {
    const owners = Reflect.get(OPTIONS, flag).of;
    if (command === 'presets') throw usage('presets takes no options');
    if (!owners.includes(command)) throw usage(`--${flag} is for ${owners.join(' and ')}`);
  }
  // Required only now, so that help works, and errors are plain, when the addon does not load.
  return Reflect.get(require('./commands.js'), command)(flags, words, args.slice(end + 1));
}

/** @param {Error} error */
function message_of(error) {
  try {
    return require('../report/values.js').conceal(error.message, process.argv.slice(2));
  } catch (addon_error) {
    // Without the addon there is no telling which arguments are safe to show.
    return as_error(addon_error).message;
  }
}

main(process.argv.slice(2)).catch((error) => {
  warn(message_of(error));
  process.exitCode = error.exit_code ?? 2;
});
