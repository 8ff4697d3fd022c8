// What a shell knows at one point of a command, and what its words are worth there.

import { resolve } from 'node:path';
import type { Command, WordPart } from 'unbash';
import { expand } from '../../lib/paths.js';
import { type Fate, Reading } from '../base/reading.ts';
import { entry_of } from '../base/state.ts';

/** Stands for what only running the command would tell. An inner shell reads it as unknown too. */
export const UNKNOWN = '$_';
export const is_known = (text: string) => !text.includes(UNKNOWN);

/** Substitutions whose result is as good as known. */
const PRINTS_FOLDER = /^\W+(pwd|git rev-parse --show-toplevel)\W$/;
const PRINTS_BRANCH =
  /^\W+git (branch --show-current|rev-parse --abbrev-ref HEAD|symbolic-ref --short HEAD)\W$/;

/** One shell's state. A subshell gets a copy. */
export class Scope {
  folder: string | undefined;
  /** The folders that `cd -` and `popd` return to. */
  earlier: (string | undefined)[] = [];
  values = new Map(Object.entries({ HOME: '~', PWD: '.' }));
  depth = 0;
  is_local = true;
  /** Whether it has our variables, as a shell under `sudo` has not. */
  has_variables = true;
  /** Whether no wrapper has cleared its environment. */
  has_environment = true;
  reading = new Reading();
}

export function subshell(scope: Scope): Scope {
  return { ...scope, earlier: [...scope.earlier], values: new Map(scope.values) };
}

/** Records what becomes of each variable that the pattern finds in a text. */
export function note_variables(
  { reading: { variables } }: Scope,
  text: string,
  names: RegExp,
  fate: Fate,
) {
  for (const name of text.match(names) ?? []) entry_of(variables, name, () => new Set()).add(fate);
}

type Word = { text: string; value?: string; parts?: readonly WordPart[] | undefined };

export function value_of(word: Word, scope: Scope): string {
  const of_part = (part: WordPart) => {
    if (part.type === 'DoubleQuoted' || part.type === 'LocaleString') return value_of(part, scope);
    if ('value' in part) return part.value;
    if (PRINTS_FOLDER.test(part.text)) return '.';
    if (PRINTS_BRANCH.test(part.text)) return 'HEAD';
    const [, variable = ''] = part.text.match(/^\$\{?(\w+)\}?$/) ?? [];
    return scope.values.get(variable) ?? UNKNOWN;
  };
  return word.parts?.map(of_part).join('') ?? word.value ?? word.text;
}

export const nodes_of = ({ name, args }: Command) => [...(name ? [name] : []), ...args];
export const words_of = (command: Command, scope: Scope) =>
  nodes_of(command).map((node) => (node.type === 'Word' ? value_of(node, scope) : node.text));

/** There is none if only running the command would tell. */
export function path_at(folder: string | undefined, word: string) {
  const is_plain_path = is_known(word) && !word.startsWith('file:') && !word.includes('*');
  return folder && is_plain_path ? resolve(folder, expand(word)) : undefined;
}

/** A path may also stand in a flag, or in the code of `python -c`. */
export function note_file(word: string, { folder, reading }: Scope) {
  const pieces = word.slice(0, 4096).split(/[\s'"(),=]+/);
  for (const name of new Set([word, ...pieces])) {
    const path = /^[^-]/.test(name) && path_at(folder, name);
    if (path) reading.files.add(path);
  }
}
