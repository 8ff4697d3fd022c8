// Compares a file of secrets before and after a command that lacked some secrets, and computes its
// repaired text. This does no I/O, and works on any line-oriented format: `.env`, INI, YAML, TOML,
// indented JSON, `.netrc`, or a file that holds one value.

/** What a command did not get, and what it got instead. */
export interface Withholding {
  /** The names of the withheld variables, in upper case. */
  names: Set<string>;
  values: string[];
  stand_ins: string[];
}

/** The value of an assignment, with its quotes; or a whole line that is no assignment. */
export interface Entry {
  key: string | undefined;
  text: string;
  start: number;
}

const SECTION = /^\s*\[.*\]\s*$/;
/** `export KEY=`, `key = `, `//registry/:key=`, `key: ` or `"key":`. */
const KEY =
  /[ \t]*(?:export[ \t]+|- )?(?:"([^"\n]+)"[ \t]*[=:]|((?:\/\/\S+?:)?[\w.-]+)(?:[ \t]*=|:(?!\S)))[ \t]*/;
/** A quoted value can span lines, as a private key does. */
const VALUE = /"(?:[^"\\]|\\[\s\S])*"(?![\w"'])|'[^']*'(?![\w"'])|.*/;
const ENTRY = new RegExp(`^\uFEFF?(?:${KEY.source})?(${VALUE.source})`, 'gm');

const unquote = (text: string) => text.trim().replace(/^(["'])(.*)\1$/s, '$2');

const includes_any = (text: string, substrings: string[]) =>
  substrings.some((substring) => text.includes(substring));

function remove_all(text: string, substrings: string[]) {
  const longest_first = substrings.toSorted((a, b) => b.length - a.length);
  return longest_first.reduce((rest, substring) => rest.replaceAll(substring, ''), text);
}

/**
 * Returns the entries of `text` by an ID that a rewrite of the file preserves: the section, the key
 * or else the line without its secrets, and the count of earlier entries that have both the same.
 */
function parse_entries(text: string, strip_secrets: (text: string) => string) {
  const entries = new Map<string, Entry>();
  if (strip_secrets(text).trim() === '') return entries.set('', { key: undefined, text, start: 0 });

  const counts = new Map<string, number>();
  let section = '';
  for (const match of text.matchAll(ENTRY)) {
    const [whole, quoted_key, bare_key, value = ''] = match;
    if (SECTION.test(whole)) section = whole.trim();
    const key = quoted_key ?? bare_key;
    const label = key ?? strip_secrets(value).trim();
    if (whole.trim() === '') continue;
    const slot = `${section}\n${label}`;
    const count = counts.get(slot) ?? 0;
    counts.set(slot, count + 1);
    const start = match.index + whole.length - value.length;
    entries.set(`${slot}\n${count}`, { key, text: value, start });
  }
  return entries;
}

/**
 * Returns the repaired `text`, with the entries that differ:
 * - `restored`, of `new_text`: each had a stand-in or an empty value, and has its previous value again.
 * - `cleared`, of `new_text`: each had a stand-in and no previous value, and has lost the stand-in.
 * - `protected_entries`, of `old_text`: each held a withheld secret.
 * - `lost`: those of `protected_entries` whose secret `text` no longer has.
 */
export function repair_text(old_text: string, new_text: string, withholding: Withholding) {
  const { names, values, stand_ins } = withholding;
  const strip_secrets = (text: string) => remove_all(text, [...values, ...stand_ins]);
  const old_entries = parse_entries(old_text, strip_secrets);
  const new_entries = parse_entries(new_text, strip_secrets);
  const is_real_value = ({ text }: Entry) => unquote(text) !== '' && !includes_any(text, stand_ins);
  const is_withheld = (entry: Entry) =>
    is_real_value(entry) &&
    (includes_any(entry.text, values) || names.has(entry.key?.toUpperCase() ?? ''));

  const restored: Entry[] = [];
  const cleared: Entry[] = [];
  let text = '';
  let copied_length = 0;
  function replace_entry(log: Entry[], entry: Entry, replacement: string) {
    text += new_text.slice(copied_length, entry.start) + replacement;
    copied_length = entry.start + entry.text.length;
    log.push(entry);
  }

  for (const [id, entry] of new_entries) {
    const previous = old_entries.get(id);
    if (includes_any(entry.text, stand_ins)) {
      if (previous && is_real_value(previous)) replace_entry(restored, entry, previous.text);
      else replace_entry(cleared, entry, remove_all(entry.text, stand_ins));
    } else if (
      previous &&
      is_withheld(previous) &&
      unquote(previous.text) !== unquote(entry.text)
    ) {
      // An unset variable expands to nothing, as the whole value or inside one, such as a URL.
      const is_emptied = ['', unquote(strip_secrets(previous.text))].includes(unquote(entry.text));
      // YAML needs a space between the colon and the value.
      const separator = new_text[entry.start - 1] === ':' ? ' ' : '';
      if (is_emptied) replace_entry(restored, entry, separator + previous.text);
    }
  }
  text += new_text.slice(copied_length);

  const protected_entries = [...old_entries.values()].filter(is_withheld);
  const lost = protected_entries.filter((entry) => {
    const held_values = values.filter((value) => entry.text.includes(value));
    const secrets = held_values.length > 0 ? held_values : [unquote(entry.text)];
    return !secrets.every((secret) => text.includes(secret));
  });
  return { text, restored, cleared, protected_entries, lost };
}
