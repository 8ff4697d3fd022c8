// Finds Pi in an argument vector, behind any prefix commands such as `timeout 60` or `npx`.

import { basename } from 'node:path';
import { is_pi_file, is_runtime, resolves_to_pi } from './pi-program.ts';

export interface PiCommand {
  /** The index of the word after which Pi's own arguments start. */
  index: number;
  args: string[];
  /** Whether the program is known to be the running Pi. */
  is_identified: boolean;
}

/** A command that runs the rest of its arguments as another command. */
interface Prefix {
  /** Its options that take the next word as their value. */
  value_options?: string[];
  /** The number of its operands before the command. */
  operand_count?: number;
  /** Words of which one must come first, as in `pnpm exec`. */
  subcommands?: string[];
  /** Whether the command must follow `--`, as the prefix would otherwise read our `-e`. */
  needs_separator?: boolean;
  /** Whether it selects or downloads the program itself, which therefore cannot be identified. */
  is_runner?: boolean;
}

const PACKAGE_RUNNER: Prefix = {
  value_options: ['-p', '--package', '--prefix', '-w', '--workspace'],
  is_runner: true,
};
const TIMEOUT: Prefix = {
  value_options: ['-k', '--kill-after', '-s', '--signal'],
  operand_count: 1,
};

const PREFIXES = new Map<string, Prefix>([
  ['bun', { ...PACKAGE_RUNNER, subcommands: ['x'] }],
  ['bunx', PACKAGE_RUNNER],
  ['caffeinate', { value_options: ['-t', '-w'] }],
  ['env', { value_options: ['-C', '--chdir', '-u', '--unset'] }],
  ['exec', { value_options: ['-a'] }],
  ['flock', { value_options: ['-E', '-w', '--timeout'], operand_count: 1 }],
  ['gtimeout', TIMEOUT],
  ['ionice', { value_options: ['-c', '-n'] }],
  ['mise', { subcommands: ['exec', 'x'], needs_separator: true, is_runner: true }],
  ['nice', { value_options: ['-n', '--adjustment'] }],
  ['nohup', {}],
  ['npm', { subcommands: ['exec', 'x'], needs_separator: true, is_runner: true }],
  ['npx', PACKAGE_RUNNER],
  ['pnpm', { ...PACKAGE_RUNNER, subcommands: ['dlx', 'exec'] }],
  ['pnpx', PACKAGE_RUNNER],
  ['setsid', {}],
  ['stdbuf', { value_options: ['-e', '-i', '-o'] }],
  ['time', { value_options: ['-f', '-o'] }],
  ['timeout', TIMEOUT],
  ['yarn', { ...PACKAGE_RUNNER, subcommands: ['dlx', 'exec', 'run'] }],
]);

const PI_PACKAGE = /^@(earendil-works|mariozechner)\/pi-coding-agent(@|$)/;
const POSIX_SHELL = /^(ba|da|k|z)?sh$/;

const get_program_name = (word = '') => basename(word).replace(/\.(cmd|exe)$/, '');

/** Such a word starts no session, and Pi would take `-e` for the subcommand's own argument. */
const is_subcommand = (word = '') => /^[a-z]([a-z-]*[a-z])?$/.test(word);

/** Returns the index of the command that the prefix at `prefix_index` runs, if it is a prefix. */
function skip_prefix(words: string[], prefix_index: number, prefix: Prefix) {
  let index = prefix_index + 1;
  if (prefix.subcommands && !prefix.subcommands.includes(words[index++] ?? '')) return undefined;
  if (prefix.needs_separator) return words.indexOf('--', index) + 1 || undefined;
  while (/^(-|\w+=)/.test(words[index] ?? ''))
    index += prefix.value_options?.includes(words[index] ?? '') ? 2 : 1;
  return index + (prefix.operand_count ?? 0);
}

/** Returns the index of the program that `words` finally run. */
function find_program(words: string[]) {
  let index = 0;
  let is_behind_runner = false;
  while (true) {
    const prefix = PREFIXES.get(get_program_name(words[index]));
    const next_index = prefix && skip_prefix(words, index, prefix);
    if (!prefix || !next_index) return { index, is_behind_runner };
    is_behind_runner ||= !!prefix.is_runner;
    index = next_index;
  }
}

/** Returns `undefined` unless `words` start a session of Pi. */
export function find_pi_command(words: string[], env: NodeJS.ProcessEnv): PiCommand | undefined {
  if (env.BUN_BE_BUN) return undefined;
  let { index, is_behind_runner } = find_program(words);
  const program = words[index] ?? '';
  let is_identified = true;
  if (is_runtime(program)) {
    index = words.findIndex(is_pi_file);
    if (index < 0) return undefined;
  } else if (get_program_name(program) === 'pi' || (is_behind_runner && PI_PACKAGE.test(program))) {
    const assignment = words.slice(0, index).findLast((word) => word.startsWith('PATH='));
    is_identified = resolves_to_pi(program, assignment?.slice('PATH='.length) ?? env.PATH);
  } else if (!is_pi_file(program)) {
    return undefined;
  }
  const args = words.slice(index + 1);
  if (is_subcommand(args[0])) return undefined;
  return { index, args, is_identified: is_identified && !is_behind_runner };
}

/** Returns the index of the script in `sh -c SCRIPT`, which may stand behind prefix commands. */
export function find_shell_script(words: string[]) {
  const { index: shell_index } = find_program(words);
  if (!POSIX_SHELL.test(get_program_name(words[shell_index]))) return undefined;
  for (let index = shell_index + 1; words[index]?.startsWith('-'); index++) {
    if (/^-[a-z]*c[a-z]*$/.test(words[index] ?? '')) return index + 1;
    // As in `-euo pipefail`.
    if (/^-[a-z]*o$/.test(words[index] ?? '')) index++;
  }
  return undefined;
}
