// Recognizes commands that only read local files. Anything that is not listed here does more.

import type { GitCall } from '../base/reading.ts';

// biome-ignore format: a word list
const READ_ONLY_PROGRAMS = new Set([
  '[', 'basename', 'cat', 'cd', 'cmp', 'cut', 'date', 'df', 'diff', 'dirname', 'du', 'echo',
  'false', 'file', 'grep', 'head', 'jq', 'ls', 'nl', 'popd', 'printenv', 'printf', 'pushd', 'pwd',
  'readlink', 'realpath', 'sleep', 'stat', 'tail', 'test', 'tr', 'tree', 'true', 'type', 'uname',
  'uniq', 'wc', 'which', 'whoami',
  'get-childitem', 'get-content', 'get-location', 'select-object', 'select-string', 'test-path',
]);

/** Programs that only read, unless an argument matches the pattern. */
const WRITING_ARGUMENTS = new Map([
  ['awk', /system|ENVIRON|[>|]|^-[fi]/],
  ['env', /./],
  ['fd', /^(-[a-zA-Z]*[xX]|--exec)/],
  ['find', /^-(exec|ok|delete|fprint|fls)/],
  ['rg', /^--pre\b/],
  ['sed', /^(-[a-zA-Z]*i|--in-place)/],
  ['sort', /^(-[a-zA-Z]*o|--output)/],
]);

const READ_ONLY_GIT_SUBCOMMANDS =
  /^(blame|cat-file|check-ignore|describe|diff|grep|log|ls-files|ls-tree|rev-list|rev-parse|shortlog|show|status)$/;
/** These only list, when they have no argument but a listing option. */
const LISTING_GIT_SUBCOMMANDS = /^(branch|remote|tag)$/;
const LISTING_GIT_OPTIONS = /^(-[alrv]+|--(all|list|remotes|show-current|verbose))$/;

export function is_read_only_program(program: string, args: string[]) {
  const writing_argument = WRITING_ARGUMENTS.get(program);
  if (writing_argument) return !args.some((arg) => writing_argument.test(arg));
  return READ_ONLY_PROGRAMS.has(program.toLowerCase());
}

export function is_read_only_git_call({ subcommand, args }: GitCall) {
  if (READ_ONLY_GIT_SUBCOMMANDS.test(subcommand)) return true;
  const has_only_listing_options = args.every((arg) => LISTING_GIT_OPTIONS.test(arg));
  return LISTING_GIT_SUBCOMMANDS.test(subcommand) && has_only_listing_options;
}

/** `2>&1` and `>/dev/null` write to no file. */
export const is_read_only_redirect = (operator: string, target: string) =>
  !operator.includes('>') ||
  target === '/dev/null' ||
  (operator === '>&' && /^[\d-]$/.test(target));
