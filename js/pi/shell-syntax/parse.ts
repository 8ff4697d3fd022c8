// The one reader of shell commands: which variables expand, which git commands run and where, which
// files are named, and whether the command only reads. It follows an inner shell, and opens no script.
//
// `unbash` parses the command, and this file walks the tree with a `Scope`. A subshell gets a copy of
// the scope, and all copies write to one `Reading`. What only running the command would tell is marked
// as unknown, and is never guessed.

import { basename } from 'node:path';
import { type Command, type Pipeline, parse, type SyntaxNode } from 'unbash';
import {
  apply_wrappers,
  change_folder,
  GIT,
  git_call,
  INTERPRETER,
  index_of_program,
  keeps_variables,
  SHELL,
} from './programs.ts';
import { is_read_only_git_call, is_read_only_program, is_read_only_redirect } from './read-only.ts';
import {
  is_known,
  nodes_of,
  note_file,
  note_variables,
  Scope,
  subshell,
  UNKNOWN,
  value_of,
  words_of,
} from './scope.ts';

const MAX_DEPTH = 10;

export function parse_command(command: string, folder: string) {
  const scope = { ...new Scope(), folder };
  read_script(command, scope);
  return scope.reading;
}

/** What cannot be parsed is taken at its worst. */
function read_script(text: string, outer: Scope) {
  const scope = { ...outer, depth: outer.depth + 1 };
  const script = scope.depth <= MAX_DEPTH ? parse(text) : undefined;
  if (script) visit(script, scope);
  outer.folder = scope.folder;
  if (script && !script.errors?.length) return;
  note_variables(scope, text, /SECRET_\w+/g, 'unparsed');
  scope.reading.programs.push(UNKNOWN);
  scope.reading.is_read_only = false;
  for (const name of text.match(/(?<=\$\{?)\w+/g) ?? []) record_expansion(name, outer);
  const may_push = /\bgit\b/.test(text) && /\bpush\b/.test(text);
  if (!may_push) return;
  const push = { folder: undefined, may_lose_variables: false, subcommand: 'push', args: [] };
  scope.reading.git_calls.push(push);
}

function record_expansion(name: string, { has_variables, values, reading }: Scope) {
  if (has_variables && !values.has(name)) reading.expanded_variables.add(name);
}

const AFTER_DOLLAR = /(?<=\$\{?)SECRET_\w+/g;

/** `is_script` says that the node's text goes to an inner shell, which is read apart. */
function visit(node: SyntaxNode, outer: Scope, is_script = false) {
  if (node.type === 'Command') return visit_command(node, outer);
  if (node.type === 'Pipeline' && node.commands.length > 1) return visit_pipeline(node, outer);
  const is_substitution = ['CommandExpansion', 'ProcessSubstitution'].includes(node.type);
  const is_apart =
    is_substitution || node.type === 'Subshell' || (node.type === 'Statement' && node.background);
  const scope = is_apart ? subshell(outer) : outer;

  if (node.type === 'SimpleExpansion' || node.type === 'ParameterExpansion') {
    const fate = scope.has_variables ? 'expanded' : 'single quotes';
    note_variables(scope, node.text, /(?<=^\$\{?#?)SECRET_\w+/g, fate);
    record_expansion(node.type === 'SimpleExpansion' ? node.text.slice(1) : node.parameter, scope);
  } else if (node.type === 'For') {
    assign_variable(node.name.value, UNKNOWN, scope);
  } else if (node.type === 'Assignment') {
    // The value is expanded first, as in `KEY=${KEY:-default}`.
    visit_children(node, scope, is_script);
    const value = node.value.type === 'Word' ? value_of(node.value, scope) : UNKNOWN;
    return assign_variable(node.name, value, scope);
  } else if (node.type === 'Redirect' && node.target) {
    const target = value_of(node.target, scope);
    note_file(target, scope);
    scope.reading.is_read_only &&= is_read_only_redirect(node.operator, target);
  } else if (is_script) {
    // Its plain text is the inner shell's to expand.
  } else if (node.type === 'SingleQuoted' || node.type === 'AnsiCQuoted') {
    note_variables(scope, node.value, AFTER_DOLLAR, 'single quotes');
  } else if (node.type === 'HereDoc' && node.delimiter?.quoted) {
    return note_variables(scope, node.body.text, /SECRET_\w+/g, 'quoted document');
  } else if (node.type === 'Literal' || node.type === 'Word' || node.type === 'HereDocBody') {
    if (!Reflect.get(node, 'parts')) note_variables(scope, node.text, AFTER_DOLLAR, 'escaped');
  }
  visit_children(node, scope, is_script && !is_substitution);
}

function assign_variable(name: string, value: string, scope: Scope) {
  note_variables(scope, name, /^SECRET_\w+/g, 'assigned');
  scope.values.set(name, value);
}

function visit_children(node: SyntaxNode, scope: Scope, is_script: boolean) {
  // A node works out its parts only when asked, as `toJSON` does.
  const fields = Object.values(Reflect.get(node, 'toJSON')?.call(node) ?? node).flat();
  for (const child of fields as SyntaxNode[]) if (child?.type) visit(child, scope, is_script);
}

/** What `echo` or a here-document gives may be the script of the next command. */
function visit_pipeline({ commands }: Pipeline, scope: Scope) {
  for (const [index, command] of commands.entries()) {
    const next = commands[index + 1];
    const words = next?.type === 'Command' ? words_of(next, scope) : [];
    const feeds_shell =
      SHELL.test(basename(words[0] ?? '')) && words.slice(1).every((word) => /^-[^c]*$/.test(word));
    if (command.type === 'Command') visit_command(command, subshell(scope), feeds_shell);
    else visit(command, subshell(scope));
  }
}

/** `feeds_shell` says that the command's output is piped to a shell. */
function visit_command(command: Command, scope: Scope, feeds_shell = false) {
  const words = words_of(command, scope);
  const start = index_of_program(words);
  const wrappers = words.slice(0, start);
  const program = basename(words[start] ?? '');
  const args = words.slice(start + 1);
  const scripts = scripts_of(command, program, args, feeds_shell);

  // An assignment before a command's name is for that command alone.
  const own = command.name ? subshell(scope) : scope;
  for (const node of [command.prefix, command.name ?? [], command.suffix].flat()) {
    if (node.type === 'HereDoc' && node.delimiter?.quoted && INTERPRETER.test(program)) {
      // Its program may read a variable by its bare name.
      note_variables(scope, node.body.text, AFTER_DOLLAR, 'quoted document');
      continue;
    }
    const is_own = node.type === 'Assignment' && command.prefix.includes(node);
    visit(node, is_own ? own : scope, scripts.includes(node));
  }
  apply_wrappers(wrappers, own);
  if (program === 'read') note_variables(scope, args.join(' '), /SECRET_\w+/g, 'assigned');
  for (const word of words) note_file(word, own);
  if (program) scope.reading.programs.push(program);
  scope.reading.is_read_only &&= is_read_only_command(words, own);

  const may_be_git = GIT.test(program) || (!is_known(program) && args[0] === 'push');
  if (scripts.length > 0) {
    own.has_variables &&= keeps_variables(wrappers, own);
    const script = scripts.map((node) => script_in(node, scope)).join(' ');
    read_script(script, program === 'eval' ? scope : own);
  } else if (may_be_git && own.is_local) {
    scope.reading.git_calls.push(git_call(args, own));
  } else if (['cd', 'pushd', 'popd'].includes(program)) {
    change_folder(program, args, scope);
  }
}

/** A program that is named by a path may be the project's own, whatever its name. */
function is_read_only_command([program, ...args]: string[], scope: Scope) {
  if (program === undefined) return true;
  if (GIT.test(program)) return is_read_only_git_call(git_call(args, scope));
  return is_read_only_program(program, args);
}

/** The words or the documents of a command that an inner shell runs. */
function scripts_of(
  command: Command,
  program: string,
  args: string[],
  feeds_shell: boolean,
): SyntaxNode[] {
  const all = nodes_of(command);
  const nodes = all.slice(all.length - args.length);
  const is_operand = ({ text }: { text: string }) => !text.startsWith('-');
  const documents = command.redirects.filter(({ type }) => type !== 'Redirect');
  if (SHELL.test(program)) {
    const flag = args.findIndex((arg) => /^-\w*c\w*$/.test(arg));
    if (flag < 0) return documents;
    return nodes
      .slice(flag + 1)
      .filter(is_operand)
      .slice(0, 1);
  }
  if (program === 'eval') return nodes;
  if (program === 'trap') return nodes.slice(0, 1);
  if (!feeds_shell) return [];
  return program === 'cat' ? documents : nodes.filter(is_operand);
}

function script_in(node: SyntaxNode, scope: Scope) {
  if (node.type === 'HereString') return node.target ? value_of(node.target, scope) : '';
  if (node.type !== 'HereDoc') return node.type === 'Word' ? value_of(node, scope) : '';
  const { body, delimiter } = node;
  if (delimiter?.quoted || body.parts) return value_of(body, scope);
  return body.text.replace(/\\([$`\\])/g, '$1');
}
