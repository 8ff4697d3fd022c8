// `request_env`: the model asks for withheld variables, and the user decides.

import { catalog } from '../../lib/config.js';
import { printable } from '../../report/terminal.js';
import { fetchable, is_passed, variable_named } from '../../report/wording.js';
import { grants_of } from '../env/grants.ts';
import { is_exact_name, project_of } from '../env/policy.ts';
import type { PolicyStep, ShellStep } from '../masking/step.ts';
import { apply_grant, GRANT_ANSWERS } from './grant-answers.ts';
import { can_be_typed, keep_value } from './handed-over.ts';
import { ask_hidden } from './hidden-prompt.ts';
import { command_lines, format_question, in_turn, select } from './questions.ts';

const MAX_NAMES = 10;

export const ONLY_SOME = 'Run it with only some of them';

const refusal = (reason: string) =>
  new Error(
    `The command was not run: ${reason}. Do not look for the value elsewhere, such as in files ` +
      'or in other processes. Go on without it, or tell the user what you need.',
  );

/**
 * Adds the names that the user allows to `call.granted_names`, and returns those that the user chose
 * to run the command without. If the command must not run, throws an error for the model.
 */
export async function request_env(step: ShellStep, requested: string[]) {
  if (requested.length === 0) return [];
  return in_turn(step, async () => {
    const { hasUI } = step.ctx;
    const { withheld, unset } = names_to_ask(step, requested);
    if (unset.length > 0 && !hasUI) throw refusal(`${unset[0]} is not set for the user either`);
    if (withheld.length > 0 && !hasUI)
      throw refusal(`there is no user here to ask for ${withheld.join(', ')}`);

    if (withheld.length > 0) await ask_to_pass(step, withheld);
    for (const name of unset) await ask_to_type(step, name);
    return withheld.filter((name) => !step.call.granted_names.includes(name));
  });
}

/** Throws unless the user allows at least one of `names`. */
async function ask_to_pass(step: ShellStep, names: string[]) {
  const descriptions = describe_variables(step, names);
  const described = [...descriptions.values()];
  const command = `the command above (${step.command.length} characters)`;
  const question = question_about(step, described, `Run ${command} with ${described.join(', ')}?`);
  const answers = Object.values(GRANT_ANSWERS);
  const answer = await select(step, question, names.length > 1 ? [...answers, ONLY_SOME] : answers);

  apply_grant(step, names, answer);
  if (answer === ONLY_SOME) {
    for (const [name, description] of descriptions)
      apply_grant(step, [name], await select(step, `Pass ${description}?`, answers));
  }
  if (!names.some((name) => step.call.granted_names.includes(name)))
    throw refusal(`the user did not allow ${names.join(', ')}`);
}

/** Typing a value is the user's yes, for the session. */
async function ask_to_type(step: ShellStep, name: string) {
  const { ctx, call, signal } = step;
  const offer = `${name}, which is not set. Give it a value for this session?`;
  const question = question_about(step, [offer], `The command above needs ${offer}`);
  const value = await ask_hidden(ctx, question, signal);
  if (signal?.aborted) throw new Error('Command aborted');
  if (!value) throw refusal(`${name} is not set for the user either, and they typed no value`);
  keep_value(step, 'typed', name, value);
  call.answers.push(`The user gave ${name} a value for the session.`);
  grants_of(ctx).allow.add(name);
}

function question_about(step: ShellStep, variables: string[], in_short: string) {
  const lines = [
    `The model wants to run (${step.command.length} characters):`,
    ...command_lines(step.command),
    `in ${printable(project_of(step.ctx))}, with:`,
    ...variables.map((line) => `  ${line}`),
  ];
  return format_question(step, lines, in_short);
}

/** Maps each of `names` to a description of what passing that variable gives away. */
export function describe_variables({ policy, ctx }: PolicyStep, names: string[]) {
  const explanation = policy.explain(ctx);
  const describe_variable = (name: string) => {
    const command = fetchable(policy.config).get(name);
    if (command) return `${name} (a secret, fetched by ${printable(command[0])})`;
    const { suggested_preset, kind = 'a setting' } = variable_named(explanation, name) ?? {};
    const preset = catalog().presets.find((preset) => preset.name === suggested_preset);
    const is_capability = preset && !preset.by_default;
    return is_capability ? `${name} (gives ${preset.grants})` : `${name} (${kind})`;
  };
  return new Map(names.map((name) => [name, describe_variable(name)]));
}

/** What must be allowed, and what must be typed, for the requested variables to arrive. */
function names_to_ask({ policy, ctx }: ShellStep, requested: string[]) {
  if (requested.length > MAX_NAMES) throw refusal(`request_env takes at most ${MAX_NAMES} names`);
  const inexact = requested.findIndex((name) => !is_exact_name(name));
  if (inexact >= 0) throw refusal(`request_env[${inexact}] is not the exact name of one variable`);

  const now = policy.explain(ctx);
  const explanation = policy.explain(ctx, { as_if_set: requested });
  const withheld = new Set<string>();
  const unset = new Set<string>();
  for (const [index, name] of requested.entries()) {
    const variable = variable_named(now, name);
    if (variable && is_passed(variable)) continue;
    if (!variable && !can_be_typed(name))
      throw refusal(`request_env[${index}] is not set for the user either`);
    const remedy = variable_named(explanation, name)?.remedy;
    if (remedy?.kind === 'undeny')
      throw refusal(`the user's policy denies ${name}, and that cannot be overruled`);
    if (!variable) {
      unset.add(name);
      continue;
    }
    // One member of git's family needs the others that are withheld.
    const needed = remedy?.kind === 'allow' ? remedy.allow.filter(is_exact_name) : [name];
    for (const each of needed) withheld.add(each);
  }
  return { withheld: [...withheld], unset: [...unset] };
}
