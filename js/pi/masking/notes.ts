// The line after a result that says what its new placeholders are, and what the call did.

import type { ExtensionContext } from '@earendil-works/pi-coding-agent';
import type { TaggedText, Traits } from '../../../npm/binding.js';
import { map_message, strings_in } from '../base/strings.ts';
import { placeholder_for, placeholders_in } from './placeholders.ts';
import { described_tags, met_tags } from './secrets.ts';
import type { Step } from './step.ts';

/** What the model should know of each form. What we know may itself have been cut, so nothing is called whole. */
const FORMS = {
  whole: undefined,
  piece: 'is only a piece of a secret, so read the whole value before you copy or use it',
  base64: 'is base64 that holds a secret, so decode it in the shell if you need the plain value',
  percent_encoded: 'is percent-encoded, so use it only inside a URL',
  escaped:
    'has the escapes of the string that it stood in, so use it only in a string of that kind',
  other_encoding: 'is an encoded piece of a secret, so do not use it in place of that secret',
  key_line: 'is one line of a private key, so copy all the lines of that key, in order',
};

/** A longer list of tags is only counted, and so are further kinds. */
const MAX_TAGS = 3;
const MAX_KINDS = 6;

const NEED_CARE = ['piece', 'percent_encoded', 'escaped', 'other_encoding'];

/** What is said of a placeholder, after its name. It is empty if there is nothing to say. */
function describe({ form, format, expires, needs_quoting }: Traits) {
  const clauses = [
    format && `has the format ${format}`,
    expires !== undefined && `expires at ${new Date(1000 * expires).toISOString().slice(0, 16)}Z`,
    FORMS[form],
    needs_quoting && 'has special characters, so put it in quotes',
  ];
  return clauses.filter(Boolean).join('; it ');
}

function subject_for(alike: TaggedText[]) {
  const shown = alike.slice(0, MAX_TAGS).map(placeholder_for).join(', ');
  if (alike.length === 1) return shown;
  const more = alike.length > MAX_TAGS ? ` and ${alike.length - MAX_TAGS} more` : '';
  return `Each of ${shown}${more}`;
}

/**
 * A session can be resumed without this extension. Pi then drops our sections of the system prompt and
 * keeps the tool results, so only a result can carry this warning.
 */
const RESUME_WARNING =
  'If your system prompt has no <secret_placeholders> section later in this conversation, ' +
  'pi-child-env is no longer loaded, and a placeholder that you write would replace the real secret. ' +
  'Then write no placeholder, and read a file again before you change it.';

/** Whether a tool result after the last compaction of the current branch has `RESUME_WARNING`. */
function has_resume_warning(ctx: ExtensionContext) {
  for (const entry of ctx.sessionManager.getBranch().toReversed()) {
    if (entry.type === 'compaction') return false;
    if (entry.type !== 'message' || entry.message.role !== 'toolResult') continue;
    const note = entry.message.content.at(-1);
    if (note?.type === 'text' && note.text.endsWith(RESUME_WARNING)) return true;
  }
  return false;
}

/** Describes the tags that no earlier result has shown. Those that need care come first. */
export function describe_new_tags({ secrets, ctx }: Step, content: unknown) {
  const described = described_tags(ctx);
  const placeholders = strings_in(content, map_message).flatMap(placeholders_in);
  const tags = new Set(placeholders.map(({ tag }) => tag));
  const new_tags = [...tags].filter((tag) => tag && !described.has(tag));
  for (const tag of new_tags) described.add(tag);
  const needs_care = ({ traits }: TaggedText) => Number(NEED_CARE.includes(traits.form));
  const tagged_texts = new_tags.flatMap((tag) => secrets.resolve(tag) ?? []);
  tagged_texts.sort((a, b) => needs_care(b) - needs_care(a));
  const kinds = Map.groupBy(tagged_texts, ({ traits }) => describe(traits));
  kinds.delete('');
  const shown = [...kinds].slice(0, MAX_KINDS);
  const sentences = shown.map(([description, alike]) => `${subject_for(alike)} ${description}.`);
  const others = [...kinds.values()].slice(MAX_KINDS).flat();
  if (others.length > 0)
    sentences.push(`${others.length} more placeholders are not described here.`);
  const has_placeholders = [...tags].some(Boolean) || met_tags(ctx).size > 0;
  if (has_placeholders && secrets.is_masking() && !has_resume_warning(ctx))
    sentences.push(RESUME_WARNING);
  return sentences;
}
