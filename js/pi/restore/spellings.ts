// Finds the quotes and the escapes with which a file's readers get a value whole.

import type { TaggedText } from '../../../npm/binding.js';
import { type Reader, type Slot, url_reader } from './readers.ts';

/** The most usual first. The empty one is no quotes. */
const QUOTES = ["'", '"', '', '`'];

/** Whether every one of these readers gets the value, or nothing if the first cannot tell. */
export function arrives(readers: Reader[], slot: Slot, text: string, value: string) {
  const from_url = url_reader(slot) ?? ((read: string) => read);
  const readings = readers.map((reader) => reader.read(slot, text));
  if (readings[0] === undefined) return undefined;
  return readings.every(
    (read) => read === undefined || (read !== null && from_url(read) === value),
  );
}

/** `encodeURIComponent` leaves a few symbols that a shell or a quoted string would take for its own. */
function percent_encoded(value: string) {
  const as_code = (symbol: string) => `%${symbol.charCodeAt(0).toString(16).toUpperCase()}`;
  return encodeURIComponent(value.toWellFormed()).replace(/[!'()*~]/g, as_code);
}

/** The ways to write a value, the plainest first. */
function spellings({ text, value }: TaggedText) {
  const in_json = JSON.stringify(value).slice(1, -1);
  const in_any_string_of_code = in_json.replace(/['`$]/g, '\\$&');
  const in_expanded_dotenv = value.replaceAll('$', '\\$');
  const in_compose = value.replaceAll('$', () => '$$');
  const in_compose_quotes = in_compose.replaceAll("'", "''");
  const in_yaml_quotes = value.replaceAll("'", "''");
  const in_shell_quotes = value.replaceAll("'", "'\\''");
  return new Set([
    text,
    value,
    percent_encoded(value),
    in_json,
    in_any_string_of_code,
    in_expanded_dotenv,
    in_compose,
    in_compose_quotes,
    in_yaml_quotes,
    in_shell_quotes,
  ]);
}

/** The quote that stands right around a slot, if one does, and the slot without it. */
function without_quotes({ head, tail }: Slot) {
  const quote = QUOTES.find((it) => it && head.endsWith(it) && tail.startsWith(it)) ?? '';
  return { quote, head: head.slice(0, head.length - quote.length), tail: tail.slice(quote.length) };
}

/** The quotes to try, the present ones first. They can change only around a whole value. */
function possible_quotes(slot: Slot, [reader]: Reader[]) {
  const { quote, head, tail } = without_quotes(slot);
  if (quote) return new Set([quote, ...QUOTES.filter((it) => it || !reader?.needs_quotes)]);
  const follows_name = /[=:-]\s*$/.test(head.slice(-80));
  const ends_line = /^\s*?(\n|#|$)/.test(tail);
  return new Set(follows_name && ends_line && !url_reader(slot) ? ['', ...QUOTES] : ['']);
}

function remedy_for_all(readers: Reader[], slot: Slot, tagged: TaggedText) {
  const { quote: old_quote, head, tail } = without_quotes(slot);
  const quotes = possible_quotes(slot, readers);
  for (const text of spellings(tagged)) {
    for (const quote of quotes) {
      const quoted = { head: head + quote, tail: quote + tail };
      if (arrives(readers, quoted, text, tagged.value)) return { text, quote, old_quote };
    }
  }
  return undefined;
}

/** Quotes and a spelling that suit as many readers as one form can, from the first on. */
export function find_remedy(readers: Reader[], slot: Slot, tagged: TaggedText) {
  for (let count = readers.length; count > 0; count--) {
    const suited = readers.slice(0, count);
    const remedy = remedy_for_all(suited, slot, tagged);
    if (remedy) return { ...remedy, suited };
  }
  return undefined;
}
