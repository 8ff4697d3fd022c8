// Reads and parses the command line of a git process.
'use strict';

const { execFileSync } = require('node:child_process');
const { existsSync, readFileSync } = require('node:fs');
const { basename } = require('node:path');
const { parseArgs } = require('node:util');
const { attempt } = require('../lib/attempt.js');

/**
 * @typedef {object} GitCommand
 * @property {string} subcommand
 * @property {string[]} args the arguments after the subcommand
 * @property {boolean} is_exact false if an argument that contains a space may have been split
 */

/** The global options that take their value as a separate argument. */
const GLOBAL_VALUE_OPTIONS =
  /^(-[cC]|--(git-dir|work-tree|namespace|config-env|attr-source|super-prefix|shallow-file))$/;

/** The options of `git push` and `git send-pack` that take a value. */
const PUSH_VALUE_OPTIONS = /** @type {const} */ ({
  exec: { type: 'string' },
  'push-option': { type: 'string', short: 'o' },
  'receive-pack': { type: 'string' },
  'recurse-submodules': { type: 'string' },
  remote: { type: 'string' },
  repo: { type: 'string' },
});

/** The options whose value commonly contains spaces. */
const FREE_TEXT_OPTIONS = ['exec', 'push-option', 'receive-pack'];

/**
 * Returns the command of process `pid`. Its subcommand is empty if it cannot be read.
 * @param {string} pid
 * @returns {GitCommand}
 */
function read_git_command(pid) {
  const file = `/proc/${pid}/cmdline`;
  const is_exact = existsSync(file);
  const read_words = () =>
    is_exact
      ? readFileSync(file, 'utf8').split('\0').slice(0, -1)
      : String(execFileSync('/bin/ps', ['-ww', '-o', 'args=', '-p', pid]))
          .trim()
          .split(' ');
  const words = attempt(read_words, []);
  // Without exact arguments, the program's own path may have been split too.
  const start = words.findIndex((word) => /^\.?git(-|$)/.test(basename(word)));
  const [program = '', ...args] = start < 0 ? [] : words.slice(start);
  const [, dashed] = basename(program).match(/^git-(?!lfs)(.+)/) ?? [];
  if (dashed) return { subcommand: dashed, args, is_exact };
  while (args[0]?.startsWith('-')) args.splice(0, GLOBAL_VALUE_OPTIONS.test(args[0]) ? 2 : 1);
  return { subcommand: args[0] ?? '', args: args.slice(1), is_exact };
}

/**
 * Parses the arguments of `git push` or `git send-pack`. Returns undefined if the repository
 * argument cannot be identified with certainty.
 * @param {Pick<GitCommand, 'args' | 'is_exact'>} command
 * @returns {{ target: string | undefined, refspecs: string[] } | undefined}
 */
function parse_push_arguments({ args, is_exact }) {
  const { values, positionals, tokens } = parseArgs({
    args,
    options: PUSH_VALUE_OPTIONS,
    strict: false,
    tokens: true,
  });
  for (const token of tokens) {
    if (token.kind !== 'option') continue;
    if (!is_exact && FREE_TEXT_OPTIONS.includes(token.name)) return undefined;
    if (Object.hasOwn(PUSH_VALUE_OPTIONS, token.name)) continue;
    // git accepts any unambiguous prefix of a long option.
    const is_abbreviated =
      token.rawName.startsWith('--') &&
      Object.keys(PUSH_VALUE_OPTIONS).some((name) => name.startsWith(token.name));
    if (is_abbreviated || token.name === 'no-repo') return undefined;
  }
  const [target = typeof values.repo === 'string' ? values.repo : undefined, ...refspecs] =
    positionals;
  return { target, refspecs };
}

module.exports = { parse_push_arguments, read_git_command };
