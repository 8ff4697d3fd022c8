// A secret that moves arrives whole, or does not move. The model cannot see that a `#` or a quote
// in it means something else in its new place, so this asks that file's own reader.

import type { TaggedText } from '../../../npm/binding.js';
import { printable } from '../../report/terminal.js';
import { notify } from '../base/notify.ts';
import type { FileSecret } from '../masking/file-secrets.ts';
import { PLACEHOLDER, placeholder_for } from '../masking/placeholders.ts';
import type { CallStep } from '../masking/step.ts';
import { expands, loaders_of } from './env-loaders.ts';
import { MARKER, type Reader, readers_of, type Slot, url_reader } from './readers.ts';
import { arrives, find_remedy } from './spellings.ts';

/** Each check parses the whole file. Past this many bytes in all, a secret goes unchecked. */
const MAX_PARSED = 2 ** 20;
const MAX_NOTES = 5;

/** It means the same in every syntax. */
const is_plain = ({ text, value }: TaggedText) =>
  text === value && /^(?![\d.e_-]*$)\w[\w.-]*$/i.test(text);

/** In the `.env` of a project whose loader expands variables, `\$` is a `$`. */
function real_value({ value, secrets }: TaggedText) {
  const places = secrets[0]?.locations.filter(({ kind }) => kind === 'project_file') ?? [];
  const is_escaped =
    value.includes('\\$') && places.some(({ place }) => loaders_of(place).some(expands));
  return is_escaped ? value.replaceAll('\\$', '$') : value;
}

/** Whether a secret keeps its place on its line, and so means what it meant. */
function stays({ before, after }: FileSecret, file: string, start: number, end: number) {
  const previous = file.slice(start - 1, start).replace('\n', '');
  const has_same_start = before.slice(-1) === previous && file.endsWith(before, start);
  return has_same_start && after.trim() === (file[end] ?? '').trim();
}

/** A call that writes to a file. */
export interface FileStep extends CallStep {
  path: string;
  contents: string;
  held: Map<string, FileSecret>;
}

/**
 * `text` is the new file, with the placeholders still in it. Throws what the model is to read, or
 * gives what it should be told.
 */
export async function check_arrival(
  step: FileStep,
  text: string,
  restored: Map<string, TaggedText>,
) {
  const notes = new Set<string>();
  // The other secrets are judged in their own turn.
  const harmless = (part: string) => part.replace(PLACEHOLDER, 'x');
  let parsed = 0;
  for (const match of text.matchAll(PLACEHOLDER)) {
    const [placeholder, label = '', tag = ''] = match;
    const start = match.index;
    const end = start + placeholder.length;
    const found = restored.get(placeholder);
    if (!found || is_plain(found) || found.traits.form === 'key_line') continue;
    const old = step.held.get(tag);
    if (old && stays(old, text, start, end)) continue;

    let note: string | undefined;
    if (parsed === 0 || parsed + text.length <= MAX_PARSED) {
      const slot = { head: harmless(text.slice(0, start)), tail: harmless(text.slice(end)) };
      const readers = await readers_of(step.path, slot.head + MARKER + slot.tail);
      note = check_slot(step, readers, slot, { ...found, label, value: real_value(found) });
    }
    parsed += text.length;
    notes.add(note ?? unchecked(step, found));
  }
  return [...notes].filter(Boolean).slice(0, MAX_NOTES);
}

/** Gives a note, which is empty if all is well; or nothing, if there is no telling. */
function check_slot(step: FileStep, readers: Reader[], slot: Slot, tagged: TaggedText) {
  const { text, value, label, tag } = tagged;
  const outcome = arrives(readers, slot, text, value);
  if (outcome === undefined) return undefined;
  if (outcome) return '';

  const remedy = find_remedy(readers, slot, tagged);
  const failing = readers.find((reader) => arrives([reader], slot, text, value) === false);
  const shown = placeholder_for(tagged);
  if (remedy && !remedy.suited.some((reader) => reader === failing)) {
    const note =
      `No quoting of ${shown} suits every reader: ` +
      `${readers[0]?.name} gets it whole, and ${failing?.name} would not.`;
    if (failing?.is_needed || value.includes('$')) {
      notify(step.ctx, printable(`pi-child-env: in ${step.path}: ${note}`), 'warning');
    }
    return `${note} Tell the user.`;
  }

  const reader = url_reader(slot) ? "the URL's reader" : failing?.name;
  const problem = `${shown} would not arrive whole, as ${reader} would read it otherwise there`;
  if (!remedy) {
    const advice = 'Give it a setting of its own, or store it in a JSON file';
    throw new Error(`${problem}, and no quoting helps. ${advice}`);
  }

  const respelt = remedy.text === text ? undefined : step.secrets.native.respell(tag, remedy.text);
  const old_form = remedy.old_quote + shown + remedy.old_quote;
  const new_form = remedy.quote + placeholder_for({ label, tag: respelt ?? tag }) + remedy.quote;
  const why = respelt ? '. That tag is the same value, spelt for this place' : '';
  throw new Error(`${problem}. Write ${new_form} in place of ${old_form}${why}`);
}

/** The note for a secret whose arrival could not be checked, if it needs one. */
function unchecked({ secrets }: CallStep, tagged: TaggedText) {
  const { text, value, label, tag, traits } = tagged;
  if (text === value && !traits.needs_quoting) return '';
  const note =
    `${placeholder_for(tagged)} has special characters, and we could not check how this file is ` +
    'read. Test that the program gets the whole value.';
  const plain_tag = text === value ? undefined : secrets.native.respell(tag, value);
  if (!plain_tag) return note;
  const plain = placeholder_for({ label, tag: plain_tag });
  return `${note} It is escaped or encoded as it was found; ${plain} is the plain value.`;
}
