// The two dialogs that the model does not request: for the withheld secrets that a project's files
// name, and for those that a command expands. After a no, the command runs without the secret.

import type { Reference } from '../../../npm/binding.js';
import { printable } from '../../report/terminal.js';
import { counted } from '../../report/wording.js';
import type { CallStep, PolicyStep } from '../masking/step.ts';
import { decline_for_session, decline_in_project } from './declined-secrets.ts';
import { apply_grant, GRANT_ANSWERS } from './grant-answers.ts';
import { command_lines, format_question, select } from './questions.ts';
import { describe_variables, ONLY_SOME } from './request-env.ts';

interface Dialog {
  question: string;
  /** The description of each variable, by its name. */
  descriptions: Map<string, string>;
  answers: string[];
  /** The answer that asks about each variable separately. */
  choose_answer: string;
}

export function ask_about_project(step: PolicyStep & CallStep, references: Reference[]) {
  const descriptions = new Map(
    references.map(({ name, path }) => [name, printable(`${name}, in ${path}`)]),
  );
  const recipients = 'every command that the model runs here';
  const lines = [
    "This project uses secrets that the model's commands do not get:",
    ...descriptions.values().map((description) => `  ${description}`),
    `Pass ${references.length === 1 ? 'it' : 'them'} to ${recipients}?`,
  ];
  const summary = `Pass the ${counted(references.length, 'secret')} above to ${recipients}?`;
  return show_dialog(step, {
    question: format_question(step, lines, summary),
    descriptions,
    answers: [GRANT_ANSWERS.no, GRANT_ANSWERS.session, GRANT_ANSWERS.project],
    choose_answer: 'Choose some',
  });
}

export function ask_about_expansions(
  step: PolicyStep & CallStep,
  command: string,
  names: string[],
) {
  const descriptions = describe_variables(step, names);
  const request = `Pass ${names.length === 1 ? 'it' : 'them'}? After a no, the command still runs.`;
  const lines = [
    `The model wants to run (${command.length} characters):`,
    ...command_lines(command),
    `in ${printable(step.ctx.cwd)}. The command expands:`,
    ...descriptions.values().map((description) => `  ${description}`),
    request,
  ];
  const summary = `The command above expands ${names.join(', ')}. ${request}`;
  return show_dialog(step, {
    question: format_question(step, lines, summary),
    descriptions,
    answers: Object.values(GRANT_ANSWERS),
    choose_answer: ONLY_SOME,
  });
}

async function show_dialog(step: PolicyStep & CallStep, dialog: Dialog) {
  const { question, descriptions, answers, choose_answer } = dialog;
  const names = [...descriptions.keys()];
  const options = names.length > 1 ? [...answers, choose_answer] : answers;
  const answer = await select(step, question, options);
  if (answer !== choose_answer) return record_answer(step, names, answer);

  for (const [index, name] of names.entries()) {
    const own_answer = await select(step, `Pass ${descriptions.get(name)}?`, answers);
    if (own_answer === undefined) return record_answer(step, names.slice(index), own_answer);
    record_answer(step, [name], own_answer);
  }
}

/** A dismissed dialog is a no that is not saved, since an RPC client may dismiss every dialog. */
function record_answer(step: PolicyStep & CallStep, names: string[], answer: string | undefined) {
  if (apply_grant(step, names, answer, 'session')) return;
  if (answer === GRANT_ANSWERS.no) decline_in_project(step.ctx, names);
  else decline_for_session(step.ctx, names);
}
