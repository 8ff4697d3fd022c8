// Rewrites the strings inside a message or a tool's input.

/** Providers match on these, or have signed them. */
const VERBATIM = /^(role|type|id|toolCallId|toolName|\w*[sS]ignature)$/;

export type Change = (text: string) => string;

type Entry = [key: string, child: unknown];

const is_object = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null;

/** A copy of an object or a list; or the same one, if no entry changes. */
function map_entries<T extends object>(value: T, change: (entry: Entry) => Entry): T {
  const entries = Object.entries(value);
  const changed = entries.map(change);
  const is_as_before = ([key, child]: Entry, index: number) =>
    key === entries[index]?.[0] && Object.is(child, entries[index][1]);
  if (changed.every(is_as_before)) return value;
  if (Array.isArray(value)) return changed.map(([, child]) => child) as T;
  return Object.fromEntries(changed) as T;
}

/** A copy with each string changed, keys too. What does not change is the same object as before. */
export function map_strings<T>(value: T, change: Change, ancestors = new Set<unknown>()): T {
  if (typeof value === 'string') return change(value) as T;
  if (!is_object(value) || ArrayBuffer.isView(value) || ancestors.has(value)) return value;
  ancestors.add(value);
  const result = map_entries(value, ([key, child]) => [
    Array.isArray(value) ? key : change(key),
    map_strings(child, change, ancestors),
  ]);
  ancestors.delete(value);
  return result;
}

/** The same for a message, its content or an entry of a session, but for what a provider may refuse if changed. */
export function map_message<T>(value: T, change: Change): T {
  if (!is_object(value)) return map_strings(value, change);
  const is_signed = value.type === 'thinking' && (value.thinkingSignature || value.redacted);
  if (value.type === 'image' || is_signed) return value;
  return map_entries(value, ([key, child]) => {
    if (VERBATIM.test(key)) return [key, child];
    const has_parts = key === 'message' || (key === 'content' && Array.isArray(child));
    const map = has_parts || Array.isArray(value) ? map_message : map_strings;
    return [key, map(child, change)];
  });
}

/** Every string in a value, keys too. */
export function strings_in(value: unknown, map: typeof map_message = map_strings) {
  const strings: string[] = [];
  map(value, (text) => {
    strings.push(text);
    return text;
  });
  return strings;
}

/** Whether two messages have the same content. `isDeepStrictEqual` takes several times as long. */
export function is_same(value: unknown, other: unknown): boolean {
  if (value === other) return true;
  if (!is_object(value) || !is_object(other)) return false;
  if (Array.isArray(value)) {
    if (!Array.isArray(other) || value.length !== other.length) return false;
    return value.every((item, index) => is_same(item, other[index]));
  }
  // This runs on the whole history for each request, so it allocates no list of keys.
  let key_count = 0;
  for (const key in value) {
    if (!is_same(value[key], other[key])) return false;
    key_count++;
  }
  for (const _ in other) key_count--;
  return key_count === 0;
}
