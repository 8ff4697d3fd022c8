// `/child-env set`, `masked`, `reveal` and `unmask`. Their answers go to the user alone.

import type { Description, TaggedText } from '../../../npm/binding.js';
import { contents_of } from '../../lib/files.js';
import { printable } from '../../report/terminal.js';
import { can_be_typed, keep_value } from '../consent/handed-over.ts';
import { ask_hidden } from '../consent/hidden-prompt.ts';
import { in_turn } from '../consent/questions.ts';
import { describe_locations, placeholder_for, placeholders_in } from '../masking/placeholders.ts';
import { type Secrets, unmasked_tags } from '../masking/secrets.ts';
import type { PolicyStep } from '../masking/step.ts';
import { allow, check_can_allow } from './grants.ts';

const SCOPES = {
  in_place: 'weak, so masked only in place',
  as_word: 'weak, so masked as a whole word',
  everywhere: 'strong',
};

const describe = (secret: Description) =>
  printable(
    `  ${placeholder_for(secret)} from ${describe_locations([secret])}; ` +
      `${secret.classification}; rule ${secret.rule}; ${SCOPES[secret.scope]}`,
  );

/** Each secret once, though a private key is known line by line. */
export function distinct(secrets: Description[]) {
  const groups = [...Map.groupBy(secrets, ({ id }) => id).values()];
  return groups.flatMap((lines) => lines.find(({ id, tag }) => id === tag) ?? lines.slice(0, 1));
}

export async function set(step: PolicyStep, name: string) {
  if (!can_be_typed(name))
    throw new Error("set takes only a variable's name. It then asks for the value, and hides it.");
  if (!step.ctx.hasUI) throw new Error('set asks for the value, and there is nobody to ask.');
  check_can_allow(step, [name]);
  const question = `The value of ${name}, for this session:`;
  const value = await in_turn(step, () => ask_hidden(step.ctx, question));
  if (!value) return 'Nothing was changed.';
  keep_value(step, 'typed', name, value);
  return `${allow(step, [name])} The value is kept in memory only.`;
}

export async function masked({ secrets, ctx }: PolicyStep) {
  const known = distinct((await secrets.update(ctx)).list());
  if (!secrets.is_masking())
    return 'Nothing is masked, as "mask_output" is false in the policy file.';
  return [
    `Known secrets (${known.length})`,
    ...known.map(describe),
    '/child-env reveal NAME shows one to you, and unmask NAME says that it is no secret.',
  ].join('\n');
}

export async function reveal(step: PolicyStep, given: string) {
  const { secrets, ctx } = step;
  if (!ctx.hasUI) throw new Error('reveal needs a screen, as stderr often ends up in a log.');
  const chosen = await choose(step, given, 'reveal');
  if (typeof chosen === 'string') return chosen;

  let title = `${placeholder_for(chosen)} is this. Only you see it:`;
  if (chosen.older.length > 0) {
    const earlier = `Earlier values of that name have the tags ${chosen.older.join(', ')}.`;
    title = `${earlier} The current ${title}`;
  }
  return [title, ...lines_of(secrets, chosen).map(printable)].join('\n');
}

/** A line of a private key is shown with all the others. */
function lines_of(secrets: Secrets, { id, text, traits }: TaggedText) {
  if (traits.form !== 'key_line') return [text];
  const lines = secrets.list().filter((line) => line.id === id);
  return lines.length > 0 ? lines.map(({ tag }) => secrets.resolve(tag)?.text ?? '') : [text];
}

export async function unmask(step: PolicyStep, given: string, is_always: boolean) {
  const { secrets, policy, ctx } = step;
  const chosen = await choose(step, given, 'unmask');
  if (typeof chosen === 'string') return chosen;
  if (is_always) policy.edit(ctx, { kind: 'never_mask', tag: chosen.id });
  else unmasked_tags(ctx).add(chosen.id);
  await secrets.update(ctx);
  const duration = is_always
    ? `To undo that, take ${chosen.id} out of "never_mask" in ${policy.config.file.path}, and run /reload.`
    : 'That holds for this session; --always saves it.';
  const shown = placeholder_for(chosen);
  return printable(`${shown} is no longer masked in new output and messages. ${duration}`);
}

/** The one secret that a name, a tag or a placeholder means; or else the choices, as text. */
async function choose({ secrets, ctx }: PolicyStep, given: string, subcommand: string) {
  await secrets.update(ctx);
  const all = distinct(secrets.list()).filter(({ names }) => names.includes(given));
  // A key that was replaced is still known, under the same name.
  const current = all.length > 1 ? still_in_use(secrets, given, all) : all;
  const shows_current = subcommand === 'reveal' && current.length === 1;
  const named = shows_current ? current : [...new Set([...current, ...all])];
  if (named.length > 1) {
    const advice = `Give the tag, as in /child-env ${subcommand} ${named[0]?.tag}.`;
    return ['That name fits several secrets:', ...named.map(describe), advice].join('\n');
  }
  const tag = named[0]?.tag ?? tag_in(given);
  const tagged = tag && secrets.resolve(tag);
  if (!tagged)
    throw new Error('No known secret has that name or tag. /child-env masked lists them.');
  return { ...tagged, older: all.map((secret) => secret.tag).filter((other) => other !== tag) };
}

/** Takes a placeholder, `NAME#tag`, `$SECRET_tag` or the tag alone. */
function tag_in(given: string) {
  const [placeholder] = placeholders_in(given);
  return placeholder?.tag || given.match(/(?:^|#|^\$?SECRET_)([\da-f]{8})$/)?.[1];
}

/** Those that the variable of this name, or a file of secrets, has now. */
function still_in_use(secrets: Secrets, name: string, candidates: Description[]) {
  const files = secrets.sources.paths().map((path) => contents_of(path));
  const sources = [process.env[name], ...files].join('\n');
  return candidates.filter(({ tag }) => {
    const tagged = secrets.resolve(tag);
    return tagged && sources.includes(tagged.text);
  });
}
