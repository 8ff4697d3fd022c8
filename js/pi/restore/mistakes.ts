// Placeholders and variables that the model got wrong. Each would be written over a key.

import { PLACEHOLDER, placeholders_in } from '../masking/placeholders.ts';
import { met_tags } from '../masking/secrets.ts';
import type { Step } from '../masking/step.ts';

const READ_AGAIN = 'Read its file again, and use the placeholder that you get now.';

/** Why a tag stands for nothing, and what to do. */
export function why_unknown({ ctx }: Step, tag: string) {
  if (!tag) return `It lacks its tag of eight digits. ${READ_AGAIN}`;
  switch (met_tags(ctx).get(tag)?.origin) {
    case 'message':
      return 'The user pasted it before Pi was restarted, and no secret is stored. Ask the user to paste it again.';
    case 'file':
      return `Pi was restarted, and has not seen it since. ${READ_AGAIN}`;
    case 'output':
      return (
        'A command showed it before Pi was restarted. If a file holds it, read that. Otherwise ask ' +
        'the user: running the command again may have effects.'
      );
    default:
      return `No result has shown that tag, so check that you copied it exactly. Otherwise: ${READ_AGAIN}`;
  }
}

/** The placeholders that mean a secret, with their tags. Without any tag, that takes the name of a known one. */
export function secrets_named({ secrets }: Step, strings: string[]) {
  const all = strings.flatMap(placeholders_in);
  const known = all.some(({ text }) => !text.includes('#')) ? [...secrets.names()] : [];
  const names = new Set(known.map((name) => name.toLowerCase()));
  const is_known = (label: string) => names.has(label.toLowerCase());
  const meant = all.filter(({ text, label }) => text.includes('#') || is_known(label));
  return new Map(meant.map(({ text, tag }) => [text, tag]));
}

/** Refuses what would stay as text in a file, unless its `contents` have that already. */
export function refuse_mistakes(step: Step, new_texts: string[], contents: string) {
  const text = new_texts.join('\n');
  refuse_mangled_placeholder(step, text, contents);
  refuse_variable(step, text, contents);
}

/** A known tag in what is no placeholder, such as `<secret:NAME#tag>`. */
function refuse_mangled_placeholder({ secrets }: Step, text: string, contents: string) {
  const rest = text.replace(PLACEHOLDER, '');
  const candidates = rest.match(/(?:secret:\s*[\w.-]{0,64}[#:\s]?|#)[\da-f]{8}\b/gi) ?? [];
  const mangled = candidates.find((candidate) => secrets.resolve(candidate.slice(-8)));
  if (!mangled || contents.includes(mangled)) return;
  const remedy = 'Write it as [secret:NAME#tag]';
  throw new Error(`${mangled} is not in a placeholder, so it would stay as text. ${remedy}`);
}

function refuse_variable(step: Step, text: string, contents: string) {
  for (const name of new Set(text.match(/\bSECRET_\w+/g))) {
    const tag = name.slice('SECRET_'.length);
    const is_ours = /^[\da-f]{8}$/.test(tag) || is_like_a_tag(step, tag);
    if (!is_ours || process.env[name] !== undefined || contents.includes(name)) continue;
    throw new Error(
      `${name} is set only for a shell command that mentions it, so in a file it would ` +
        'stay as text. Write its placeholder to store the secret, or give a script the value under a name of its own',
    );
  }
}

/** Whether what follows `SECRET_` is a try at a tag: cut short, in capitals, or with more after it. */
export function is_like_a_tag({ ctx }: Step, rest: string) {
  const start = rest.slice(0, 8).toLowerCase();
  const is_of_known =
    start.length >= 4 && [...met_tags(ctx).keys()].some((tag) => tag.startsWith(start));
  const is_hex = /^[\da-f]{6,10}$/.test(rest) && /\d/.test(rest) && /[a-f]/.test(rest);
  return rest === 'tag' || is_of_known || is_hex;
}
