// What the reader of commands knows of particular programs: wrappers, `cd` and git.

import { basename, dirname } from 'node:path';
import type { GitCall } from '../base/reading.ts';
import { path_at, type Scope } from './scope.ts';

export const SHELL = /^(ba|da|k|z)?sh(\.exe)?$/;
export const GIT = /^git(\.exe)?$/;
export const INTERPRETER = /^(node|python[\d.]*|ruby|perl)$/;
/** These run the command that their later words give. */
const WRAPPER =
  /^(builtin|command|doas|env|exec|find|flock|ionice|nice|nohup|setsid|stdbuf|sudo|time|timeout|watch|xargs)$/;
/** These run it on another machine, where it is no git of ours. */
const REMOTE = /^(docker|kubectl|podman|ssh)$/;
const GIT_OPTION_WITH_VALUE = /^(-C|-c|--git-dir|--work-tree|--namespace|--config-env)$/;

/** The index of the word that names the program. Any words before it are a wrapper's, as in `sudo git`. */
export function index_of_program(words: string[]) {
  const names = words.map((word) => basename(word));
  const [first = ''] = names;
  if (!WRAPPER.test(first) && !REMOTE.test(first)) return 0;
  const is_followed = (name: string) =>
    [SHELL, GIT, INTERPRETER, /^(cd|eval)$/].some((kind) => kind.test(name));
  return Math.max(0, names.findIndex(is_followed));
}

/** Changes the scope of one command as the words before its program do. */
export function apply_wrappers(words: string[], scope: Scope) {
  const names = words.map((word) => basename(word));
  if (names.includes('env')) apply_env(words, scope);
  if (names.includes('sudo') || names.includes('doas')) scope.has_environment = false;
  if (names.some((name) => REMOTE.test(name))) scope.is_local = false;
}

function apply_env(words: string[], scope: Scope) {
  const chdir = words.findIndex((word) => word === '-C' || word === '--chdir');
  if (chdir >= 0) scope.folder = path_at(scope.folder, words[chdir + 1] ?? '');
  for (const word of words) {
    const [, name, value = ''] = word.match(/^(\w+)=(.*)/s) ?? [];
    if (name) scope.values.set(name, value);
    if (/^(-|-\w*i\w*|--ignore-environment)$/.test(word)) scope.has_environment = false;
  }
}

/** Whether a shell that these wrappers start still has the `SECRET_` variables. */
export function keeps_variables(words: string[], scope: Scope) {
  if (/(^| )(-E|--preserve-env|-e SECRET_)/.test(words.join(' '))) return true;
  return scope.is_local && !words.some((word) => basename(word) === 'sudo');
}

/** Follows `cd`, `pushd` or `popd`. */
export function change_folder(program: string, args: string[], scope: Scope) {
  if (program === 'popd') {
    scope.folder = scope.earlier.pop();
    return;
  }
  const from = scope.folder;
  const target = args.findLast((arg) => !/^-./.test(arg)) ?? '~';
  scope.folder = target === '-' ? scope.earlier.pop() : path_at(from, target);
  scope.earlier.push(from);
}

/** Reads git's own options, which stand before its subcommand. */
export function git_call(args: string[], scope: Scope): GitCall {
  let { folder } = scope;
  let git_folder = scope.values.get('GIT_DIR');
  const rest = [...args];
  while (rest[0]?.startsWith('-')) {
    const [option = '', attached] = String(rest.shift()).split(/=(.*)/s);
    const takes_next = attached === undefined && GIT_OPTION_WITH_VALUE.test(option);
    const value = (takes_next ? rest.shift() : attached) ?? '';
    if (option === '-C') folder = path_at(folder, value);
    if (option === '--git-dir') git_folder = value;
  }
  if (git_folder !== undefined) {
    folder = basename(git_folder) === '.git' ? path_at(folder, dirname(git_folder)) : undefined;
  }
  const subcommand = rest.shift() ?? '';
  return { folder, may_lose_variables: !scope.has_environment, subcommand, args: rest };
}
