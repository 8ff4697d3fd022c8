// Restores the placeholders in an `edit` or a `write`, or refuses the whole call.

import { dirname, isAbsolute, relative, sep } from 'node:path';
import type { Destination, TaggedText } from '../../../npm/binding.js';
import { contents_of } from '../../lib/files.js';
import { some_of } from '../../report/wording.js';
import { found_by_git, is_ignored, repository_of } from '../../sources/git.js';
import { once } from '../base/once.ts';
import { map_strings, strings_in } from '../base/strings.ts';
import { permit } from '../consent/secret-use.ts';
import { project_of } from '../env/policy.ts';
import { type FileSecret, look_at } from '../masking/file-secrets.ts';
import { PLACEHOLDER, placeholder_for, placeholders_in } from '../masking/placeholders.ts';
import type { CallStep } from '../masking/step.ts';
import { check_arrival, type FileStep } from './arrival.ts';
import { taken_from } from './last-copy.ts';
import { refuse_mistakes, secrets_named, why_unknown } from './mistakes.ts';

const ADVICE =
  "One from output or from the project can go to the project's .env once git ignores that, and " +
  'any can go back to the file that it was taken from. For another place, the user must run Pi with a screen';

/** What each placeholder in these strings is restored to. One that is not in the result stays as text. */
function resolve_all(step: FileStep, strings: string[]) {
  const { secrets, contents, held } = step;
  const restored = new Map<string, TaggedText>();
  const as_text = new Set(contents.match(PLACEHOLDER));
  for (const [text, tag] of secrets_named(step, strings)) {
    const is_ambiguous = tag !== '' && secrets.native.is_ambiguous(tag);
    const has_one_meaning = tag !== '' && !is_ambiguous;
    const tagged = has_one_meaning && (secrets.resolve(tag) ?? unremembered(held.get(tag)));
    if (as_text.has(text)) {
      // A file may speak of placeholders, as a test or a manual does.
      if (!tagged || !contents.includes(tagged.text)) continue;
      const problem = `this file has both a secret and the text ${text}, so that could mean either`;
      throw new Error(`${problem}. Edit only the text around them`);
    }
    if (is_ambiguous)
      throw new Error(`${text} stands for more than one text. Edit only the text around it`);
    if (!tagged)
      throw new Error(`${text} stands for no secret that is known now. ${why_unknown(step, tag)}`);
    restored.set(text, tagged);
  }
  return restored;
}

/** Past the registry's limit, a tag still means what its own file has. */
function unremembered(held: FileSecret | undefined): TaggedText | undefined {
  const traits = { form: 'whole', needs_quoting: false } as const;
  return held && { ...held, id: held.tag, value: held.text, traits, secrets: [] };
}

/** The file as the call would leave it, with the new placeholders still in it. */
function file_after({ input, contents }: FileStep, restore: (text: string) => string) {
  if (!Array.isArray(input.edits)) return String(input.content ?? '');
  let file = contents.replaceAll('\r\n', '\n');
  for (const { oldText, newText } of input.edits) {
    const old = restore(String(oldText));
    // Pi also takes an old text that differs in white space or quotes. The new one is then judged alone.
    file = file.includes(old) ? file.replace(old, () => newText) : `${file}\n${newText}`;
  }
  return file;
}

/** `path` is a real path. Throws what the model is to read. */
export async function restore_in_file(call_step: CallStep, path: string) {
  const { secrets, input } = call_step;
  const contents = contents_of(path);
  const step = { ...call_step, path, contents, held: look_at(secrets, path, { contents }) };
  const { path: _, ...texts } = input;
  const restored = resolve_all(step, strings_in(texts));
  const restore = (text: string) =>
    text.replace(PLACEHOLDER, (found) => restored.get(found)?.text ?? found);

  const new_texts = new_texts_in(texts);
  refuse_mistakes(step, new_texts, contents);

  const placeholders = new_texts.flatMap(placeholders_in);
  const tagged_texts = placeholders.flatMap(({ text }) => restored.get(text) ?? []);
  const by_tag = new Map(tagged_texts.map((tagged) => [tagged.tag, tagged]));
  const written = [...by_tag.values()];
  if (written.length > 0) {
    // This comes first, so that the user is not asked about a move that would be refused.
    const arrival_notes = await check_arrival(step, file_after(step, restore), restored);
    const to = destinations(step, written);
    await permit(step, written, { place: `the file ${path}`, to, advice: ADVICE });
    note_written(step, written, arrival_notes);
  }
  if (restored.size > 0) Object.assign(input, map_strings(texts, restore));
}

/** What an edit looks for goes nowhere, so only its new text needs permission. */
function new_texts_in(input: Record<string, unknown>) {
  const edits: object[] = Array.isArray(input.edits) ? input.edits : [];
  const without_old = (part: object) => ({ ...part, oldText: '', edits: '' });
  return strings_in([input, ...edits].map(without_old));
}

function note_written({ call }: FileStep, written: TaggedText[], arrival_notes: string[]) {
  const all = some_of(written.map(placeholder_for), 200);
  call.notes.push(`The file now has the real text in place of ${all}.`, ...arrival_notes);
  const pieces = written.filter(({ traits }) => traits.form === 'piece').map(placeholder_for);
  if (pieces.length === 0) return;
  const problem = `It has only a piece of the secret for ${some_of(pieces, 200)}`;
  call.notes.push(`${problem}. Read the whole value, and write that placeholder instead.`);
}

/** What the file is to each secret. git is asked once, for all of them. */
function destinations({ ctx, path, contents, held }: FileStep, written: TaggedText[]) {
  const repository = repository_of(dirname(path));
  const project = project_of(ctx);
  const from_root = relative(repository_of(project) ?? project, path);
  const is_in_project = from_root.split(sep)[0] !== '..' && !isAbsolute(from_root);
  const has_had = (text: string) => taken_from(path).has(text) || contents.includes(text);
  const texts = written.map(({ text }) => text);
  const ask_git = once(async () => ({
    is_ignored: !repository || (await is_ignored(repository, path)),
    committed: repository ? await found_by_git(repository, 'HEAD', texts) : new Set(),
  }));
  return async ({ tag, text, value }: TaggedText): Promise<Destination> => {
    if (held.has(tag) || has_had(text) || has_had(value)) return { kind: 'holder' };
    const { is_ignored, committed } = await ask_git();
    return { kind: 'file', path, is_in_project, is_ignored, is_committed: committed.has(text) };
  };
}
