// Rewrites a shell script that starts Pi, so that Pi gets its keys and the script's other commands do not.
//
// The values reach the shell in numbered environment variables, and never in the script's text, which
// `ps` shows. The script first moves them to shell variables, which no child inherits:
//
//     _pi_0=$PI_CHILD_ENV_VALUE_0; unset PI_CHILD_ENV_VALUE_0; git diff | API_KEY="$_pi_0" pi -e ENTRY -p

import type { Command } from 'unbash';
import type { Child } from '../../hiding/children.js';
import { hidden_env } from '../../hiding/environment.js';
import { ENTRY } from '../../hiding/inherited.js';
import { load_shell_parser } from '../../hiding/lazy-imports.js';
import { quote_for_shell } from '../base/quote.ts';
import { find_pi_command, type PiCommand } from './pi-command.ts';

/** A script without a match is not parsed. */
const MAY_START_PI = /\bpi\b|(cli|rpc-entry)\.js/;
const SHELL_IDENTIFIER = /^[A-Za-z_]\w*$/;

/** Returns every simple command in `script`, or none if it has a syntax error. */
function parse_commands(script: string) {
  const tree = load_shell_parser().parse(script);
  const commands: Command[] = [];
  // A node computes its children in `toJSON`, so a replacer visits them all.
  JSON.stringify(tree, function (this: Record<string, Command | undefined>, key, value) {
    if (this[key]?.type === 'Command') commands.push(this[key]);
    return value;
  });
  // Inside backticks with escapes, offsets do not refer to `script`.
  const has_true_offsets = ({ name }: Command) => name && script.startsWith(name.text, name.pos);
  return tree.errors?.length ? [] : commands.filter(has_true_offsets);
}

/**
 * Returns the variables whose value for Pi differs from their value for the rest of the script.
 * A stand-in or a companion that Pi should not have is empty.
 */
function diff_environments(shell_env: NodeJS.ProcessEnv, pi_variables: NodeJS.ProcessEnv) {
  const for_others = { ...shell_env };
  const for_pi = { ...pi_variables, ...shell_env };
  for (const env of [for_others, for_pi]) hidden_env()?.add_stand_ins(env);
  return Object.keys({ ...for_others, ...for_pi })
    .filter((name) => for_pi[name] !== for_others[name] && SHELL_IDENTIFIER.test(name))
    .map((name) => ({ name, value: for_pi[name] ?? '' }));
}

/** Changes the script at `script_index` of the child's words, and returns whether it starts a Pi. */
export function rewrite_pi_commands(
  child: Child,
  script_index: number,
  get_pi_variables: (command: PiCommand) => NodeJS.ProcessEnv,
) {
  const script = child.words[script_index] ?? '';
  if (!MAY_START_PI.test(script)) return false;
  const positional_args = child.words.slice(script_index + 2);
  // If the script sets PATH, only running it would tell which `pi` it starts.
  const lookup_env = /\bPATH=/.test(script) ? { ...child.env, PATH: '/dev/null' } : child.env;
  const values: string[] = [];
  const insertions: { offset: number; text: string }[] = [];

  for (const node of parse_commands(script)) {
    const nodes = [node.name ?? [], node.args].flat();
    const words = nodes.flatMap((word) => {
      if (word.text === '"$@"') return positional_args;
      return word.type === 'Word' ? word.value : word.text;
    });
    const command = find_pi_command(words, lookup_env);
    const leading_nodes = nodes.slice(0, (command?.index ?? 0) + 1);
    if (!command || leading_nodes.some(({ text }) => text === '"$@"')) continue;

    const assignments = diff_environments(child.env, get_pi_variables(command)).map(
      ({ name, value }) => `${name}="$_pi_${values.push(value) - 1}" `,
    );
    // The script's own assignments come after ours, and so take precedence.
    insertions.push(
      { offset: node.pos, text: assignments.join('') },
      { offset: leading_nodes.at(-1)?.end ?? node.end, text: ` -e ${quote_for_shell(ENTRY)}` },
    );
  }
  if (insertions.length === 0) return false;

  let body = script;
  for (const { offset, text } of insertions.toSorted((a, b) => b.offset - a.offset))
    body = body.slice(0, offset) + text + body.slice(offset);
  let preamble = '';
  for (const [index, value] of values.entries()) {
    const carrier = `PI_CHILD_ENV_VALUE_${index}`;
    child.env[carrier] = value;
    preamble += `_pi_${index}=$${carrier}; unset ${carrier}; `;
  }
  child.words = child.words.with(script_index, preamble + body);
  return true;
}
