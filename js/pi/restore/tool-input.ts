// A placeholder in a tool's input: restored where its secret may go, and refused elsewhere.

import type { Destination, TaggedText } from '../../../npm/binding.js';
import { cause_of } from '../base/notify.ts';
import { map_strings, strings_in } from '../base/strings.ts';
import { is_shell, type ShellTool, writes_a_file } from '../base/tool-names.ts';
import { permit } from '../consent/secret-use.ts';
import { mcp_server_of } from '../masking/incoming.ts';
import { PLACEHOLDER, variable_for, variables_in } from '../masking/placeholders.ts';
import type { CallStep } from '../masking/step.ts';
import { format_write_advice } from './advice.ts';
import { restore_in_file } from './file-changes.ts';
import { secrets_named, why_unknown } from './mistakes.ts';

const format_file_advice = (step: CallStep, tag: string) =>
  `To put it in a file, ${format_write_advice(step, tag)}`;

const mentions_secret = (text: string) =>
  text.match(PLACEHOLDER) !== null || variables_in(text).length > 0;

/** Why a call is refused, if it is. Even with masking off, an old placeholder must not overwrite a key. */
export async function restore_secrets(step: CallStep) {
  const { secrets, ctx, call, tool, input } = step;
  // Each call that a codemode script makes comes here by itself.
  if (tool === 'codemode') return undefined;
  const has_mention = strings_in(input).some(mentions_secret);
  if (!secrets.is_masking()) {
    if (!has_mention) return undefined;
    await secrets.update(ctx);
  }

  const path = writes_a_file(tool) ? call.path : undefined;
  try {
    if (path) {
      refuse_secret_in_path(step);
      await restore_in_file(step, path);
    } else if (has_mention) {
      await restore_in_other_tool(step);
    }
    return undefined;
  } catch (error) {
    const outcome = path ? 'changed nothing' : 'refused this call';
    return `pi-child-env ${outcome}: ${cause_of(error).replace(/\.$/, '')}.`;
  }
}

function refuse_secret_in_path(step: CallStep) {
  const [placeholder] = secrets_named(step, [String(step.input.path)]).keys();
  if (!placeholder) return;
  throw new Error(
    `its path holds ${placeholder}, and a secret is never put in a path. Use a path without it`,
  );
}

/** What each placeholder in a call stands for, by its tag. Throws if one stands for nothing. */
function resolve_placeholders(step: CallStep) {
  const tagged_texts = new Map<string, TaggedText>();
  for (const [text, tag] of secrets_named(step, strings_in(step.input))) {
    const tagged = tag && step.secrets.resolve(tag);
    if (!tagged) {
      throw new Error(
        `it holds ${text}, which stands for no secret that is known now. ${why_unknown(step, tag)}`,
      );
    }
    tagged_texts.set(tag, tagged);
  }
  return tagged_texts;
}

/** Our own shell takes a secret only as a variable. */
function refuse_placeholder_in_command(step: CallStep, shell: ShellTool) {
  for (const [text, tag] of secrets_named(step, strings_in(step.input))) {
    throw new Error(
      `it holds ${text}, and a secret is never put into a command's text. ` +
        `Write ${variable_for(tag, shell)} in its place. ${format_file_advice(step, tag)}`,
    );
  }
}

/** Any other tool would take `SECRET_<tag>` as text, and could write that over a key. */
function refuse_variable({ tool, input }: CallStep, place: string, advice: string) {
  // grep only searches for the name.
  const [tag] = tool === 'grep' ? [] : strings_in(input).flatMap(variables_in);
  if (!tag) return;
  throw new Error(
    `SECRET_${tag} is set only in pi-child-env's own shell, not in ${place}. ${advice}`,
  );
}

async function restore_in_other_tool(step: CallStep) {
  const { ownership, tool, input } = step;
  const tagged_texts = resolve_placeholders(step);
  if (ownership?.is_our_shell(tool)) {
    return refuse_placeholder_in_command(step, tool);
  }

  const details = [`as an argument of ${tool}`];
  const server = mcp_server_of(step, tool, input);
  if (!server) {
    const why = is_shell(tool) ? 'another extension provides' : 'does not take placeholders';
    const place = `${tool}, which ${why}`;
    const [tag = ''] = [...tagged_texts.keys(), ...strings_in(input).flatMap(variables_in)];
    const file_advice = format_file_advice(step, tag);
    refuse_variable(step, place, file_advice);
    const advice =
      `${file_advice}. A command can then read it from there. To change the text around it, leave its ` +
      'line out of the change. To speak of it, give its name without the brackets';
    const to = (): Destination => ({ kind: 'other_tool' });
    return permit(step, [...tagged_texts.values()], { place, details, to, advice });
  }

  const place = `the MCP server ${server}`;
  refuse_variable(step, place, 'Use its placeholder here');
  const advice = 'The user can run Pi with a screen, and allow it when asked';
  const to = (): Destination => ({ kind: 'mcp_server', name: server });
  await permit(step, [...tagged_texts.values()], { place, details, to, advice });
  restore_arguments(step, tagged_texts);
}

function restore_arguments({ tool, input }: CallStep, tagged_texts: Map<string, TaggedText>) {
  const restore = (text: string) =>
    text.replace(PLACEHOLDER, (found, _, tag) => tagged_texts.get(tag)?.text ?? found);
  if (tool !== 'mcp') {
    for (const [key, value] of Object.entries(input)) input[key] = map_strings(value, restore);
  } else if (typeof input.args === 'string') {
    // pi-mcp-adapter also takes the arguments as JSON, in which a secret needs its escapes.
    input.args = JSON.stringify(map_strings(JSON.parse(input.args), restore));
  } else {
    input.args = map_strings(input.args, restore);
  }
}
