// A secret is never spliced into a command. One that mentions `SECRET_<tag>` gets that variable.

import type { TaggedText } from '../../../npm/binding.js';
import { is_passed } from '../../report/wording.js';
import { cause_of } from '../base/notify.ts';
import type { Fate } from '../base/reading.ts';
import type { ShellTool } from '../base/tool-names.ts';
import { command_lines } from '../consent/questions.ts';
import { permit } from '../consent/secret-use.ts';
import { variable_for, variables_in } from '../masking/placeholders.ts';
import type { ShellStep } from '../masking/step.ts';
import { is_like_a_tag, why_unknown } from '../restore/mistakes.ts';
import { read_command } from '../shell-syntax/read-command.ts';

const AS_TEXT: Partial<Record<Fate, string>> = {
  escaped: 'its $ is escaped',
  'single quotes': 'it is in single quotes',
  'quoted document': 'it is in a quoted here-document',
  unparsed: 'the command has a syntax error',
};

/** Why a variable would stay as text, if it would. */
export function why_unexpanded(shell: ShellTool, command: string, name: string, fates?: Set<Fate>) {
  if (shell === 'powershell' && RegExp(`\\$\\{?${name}`).test(command))
    return 'PowerShell needs $env: before the name of an environment variable';
  // Much of PowerShell is no valid bash.
  const certain = [...(fates ?? [])].filter((fate) => shell === 'bash' || fate !== 'unparsed');
  return certain.map((fate) => AS_TEXT[fate]).find(Boolean);
}

/** Such a variable would be empty. One that the project or the command itself sets is left alone. */
function refuse_misspelt(step: ShellStep, variables: Map<string, Set<Fate>>) {
  for (const [name, rest = ''] of step.command.matchAll(/\bSECRET_(?![\da-f]{8}\b)(\w+)/g)) {
    const names = [...step.secrets.names()];
    const fates = variables.get(name);
    if (fates?.has('assigned') || process.env[name] !== undefined || names.includes(name)) continue;
    const as_variables = names.map((other) => other.replace(/\W/g, '_').toLowerCase());
    const is_named_after_one = fates?.has('expanded') && as_variables.includes(rest.toLowerCase());
    if (!is_like_a_tag(step, rest) && !is_named_after_one) continue;
    throw new Error(
      `The command was not run, as ${name} is not set, and would be empty. For [secret:NAME#3fa9c2d1], ` +
        `write ${variable_for('3fa9c2d1', step.tool)}: the tag's eight digits as they are, and nothing after them.`,
    );
  }
}

/** What a command's `SECRET_<tag>`s stand for. Throws what the model is to read. */
export async function resolve_variables(step: ShellStep) {
  const { secrets, ctx, tool, command } = step;
  if (!command.includes('SECRET_')) return [];
  const { variables } = await read_command(tool, command, ctx.cwd);
  refuse_misspelt(step, variables);
  return [...new Set(variables_in(command))].map((tag) => {
    const name = `SECRET_${tag}`;
    const tagged = secrets.resolve(tag);
    // The command would go on with nothing, or with the bare name, and could write that over a key.
    const refusal = `The command was not run, as ${name} would not expand`;
    if (!tagged)
      throw new Error(`${refusal}: no known secret has that tag. ${why_unknown(step, tag)}`);
    const problem = why_unexpanded(tool, command, name, variables.get(name));
    const advice = `Write ${variable_for(tag, tool)} where the shell expands it, or put the placeholder in a file with edit or write.`;
    if (problem) throw new Error(`${refusal}: ${problem}. ${advice}`);
    return tagged;
  });
}

/** The variables for one command, once each of its secrets may go to the shell. */
export async function secret_variables(
  step: ShellStep,
  tagged_texts: TaggedText[],
  once: string[],
) {
  if (tagged_texts.length === 0) return {};
  const { policy, ctx, command, signal } = step;
  const passed = policy.explain(ctx, { once }).variables.filter(is_passed);
  await permit(step, tagged_texts, {
    place: "the model's shell",
    details: [`for this command (${command.length} characters):`, ...command_lines(command)],
    to: () => ({ kind: 'shell', passed: passed.map(({ name }) => name) }),
    advice: 'The user can run Pi with a screen, or name its variable in the policy\'s "allow"',
  }).catch((error) => {
    throw signal?.aborted ? error : new Error(`The command was not run: ${cause_of(error)}.`);
  });
  return Object.fromEntries(tagged_texts.map(({ tag, text }) => [`SECRET_${tag}`, text]));
}
