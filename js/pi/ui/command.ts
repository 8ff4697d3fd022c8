// `/child-env`: its arguments, and their completion.

import { report, report_one } from '../../report/report.js';
import { columns, printable } from '../../report/terminal.js';
import { is_passed, variable_named } from '../../report/wording.js';
import { cause_of, notify } from '../base/notify.ts';
import { is_exact_name, is_name_or_pattern } from '../env/policy.ts';
import { describe_locations } from '../masking/placeholders.ts';
import type { PolicyStep } from '../masking/step.ts';
import { allow, allow_pattern, revoke, revoke_pattern } from './grants.ts';
import { show_status } from './notices.ts';
import { overview } from './overview.ts';
import { distinct, masked, reveal, set, unmask } from './secrets.ts';

const SUBCOMMANDS = [
  { name: 'all', args: '', does: 'every variable, and why' },
  {
    name: 'allow',
    args: 'NAME [--project | --always]',
    does: "pass a variable to the model's shell",
  },
  { name: 'revoke', args: 'NAME', does: 'take that back' },
  { name: 'set', args: 'NAME', does: 'type a value for it, unseen' },
  { name: 'masked', args: '', does: 'each secret, and where it is from' },
  { name: 'reveal', args: 'NAME', does: 'show a secret to you alone' },
  { name: 'unmask', args: 'NAME [--always]', does: 'say that a text is no secret' },
  { name: 'help', args: '', does: 'this list' },
];

/** A word, and what it means. */
type Choice = [word: string, description?: string];

function flags_of(subcommand: string): Choice[] {
  if (subcommand === 'unmask') return [['--always', 'in every session']];
  if (subcommand !== 'allow') return [];
  return [
    ['--project', 'in this repository and its worktrees'],
    ['--always', 'everywhere'],
  ];
}

const HELP = [
  '/child-env shows who gets your variables, and /child-env NAME explains one. Also:',
  ...columns(SUBCOMMANDS.map(({ name, args, does }) => [`${name} ${args}`, does])),
].join('\n');

const FORMS = SUBCOMMANDS.map(({ name, args }) => `${name} ${args}`.trim());
const USAGE = `Use /child-env, or /child-env NAME | ${FORMS.join(' | ')}`;

export async function run(step: PolicyStep, typed: string) {
  try {
    notify(step.ctx, await answer(step, typed.split(/\s+/).filter(Boolean)), 'info');
  } catch (error) {
    notify(step.ctx, cause_of(error), 'error');
  }
  step.ownership.share(step.ctx);
  show_status(step);
}

function answer(step: PolicyStep, [first, ...rest]: string[]) {
  if (first === undefined) return overview(step);
  if (['help', '--help', '-h'].includes(first)) return HELP;
  if (first === 'set' && rest.length > 0) return set(step, rest.join(' '));
  const flag = rest.find((word) => flags_of(first).some(([flag]) => flag === word));
  const words = rest.filter((word) => word !== flag);
  const [name, ...more] = words;
  if (words.some((word) => word.startsWith('-'))) throw new Error(USAGE);
  if (first === 'reveal' && name && more.length === 0) return reveal(step, name);
  if (first === 'unmask' && name && more.length === 0) return unmask(step, name, !!flag);

  if ((first === 'allow' || first === 'revoke') && name)
    return change_grants(step, first, words, flag);
  const needs_name = SUBCOMMANDS.some(({ name, args }) => name === first && args);
  if (needs_name || rest.length > 0) throw new Error(USAGE);
  return first === 'masked' ? masked(step) : explain(step, first);
}

function change_grants(
  step: PolicyStep,
  change: 'allow' | 'revoke',
  words: string[],
  flag?: string,
) {
  // People quote a pattern, as they would for a shell.
  const items = words
    .flatMap((word) => word.replace(/^(['"])(.*)\1$/, '$2').split(','))
    .filter(Boolean);
  if (items.length === 0 || !items.every(is_name_or_pattern))
    throw new Error(`${change} takes exact names or patterns, without a value.`);
  const names = items.filter(is_exact_name);
  const patterns = items.filter((item) => !is_exact_name(item));
  if (change === 'revoke') {
    const answers = names.map((name) => revoke(step, name));
    return [...answers, ...patterns.map((pattern) => revoke_pattern(step, pattern))].join('\n');
  }
  const answers = names.length > 0 ? [allow(step, names, flag)] : [];
  return [...answers, ...patterns.map((pattern) => allow_pattern(step, pattern, flag))].join('\n');
}

function explain({ policy, ownership, ctx }: PolicyStep, name: string) {
  const explanation = policy.explain(ctx);
  const setting = { config: policy.config, in_pi: true };
  const shared =
    "\n\nAnother extension's bash is live. It also gets every plain setting that is not denied.";
  const caveat = ownership.of('bash').kind === 'shared' ? shared : '';
  if (name === 'all') return report(explanation, setting) + caveat;
  const text = report_one(explanation, name, setting);
  // It may be a misspelt subcommand.
  if (!variable_named(explanation, name)) throw new Error(`${text} ${USAGE}`);
  return text + caveat;
}

/** What can follow the words that are typed. */
function choices_after({ policy, secrets, ctx }: PolicyStep, [first, ...rest]: string[]): Choice[] {
  if (first && rest.length > 0) return rest.length === 1 ? flags_of(first) : [];
  if (first === 'reveal' || first === 'unmask') {
    const known = distinct(secrets.refresh().list());
    return known.map((it) => [`${it.label}#${it.tag}`, printable(describe_locations([it]))]);
  }
  const variables = policy.explain(ctx).variables.filter(({ name }) => is_exact_name(name));
  const names = (some: typeof variables) => some.map(({ name }): Choice => [name]);
  if (first === 'revoke') return names(variables.filter(is_passed));
  if (first === 'allow' || first === 'set') return names(variables.filter((it) => !is_passed(it)));
  const subcommands = SUBCOMMANDS.map(({ name, does }): Choice => [name, does]);
  return first ? [] : [...subcommands, ...names(variables)];
}

/** Pi replaces all the arguments with an item's `value`. */
export function complete(step: PolicyStep, typed: string) {
  const words = typed.trimStart().split(/\s+/);
  const partial = words.pop() ?? '';
  const choices = choices_after(step, words);
  // With a whole word there is nothing to complete, and Enter should run the command.
  if (choices.some(([word]) => word === partial)) return null;
  const items = choices
    .filter(([word]) => word.toLowerCase().startsWith(partial.toLowerCase()))
    .map(([word, description]) => ({
      value: [...words, word].join(' '),
      label: word,
      ...(description && { description }),
    }));
  return items.length > 0 ? items : null;
}
