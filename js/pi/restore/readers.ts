// What the program that reads a file would get of a secret in it.

import { basename } from 'node:path';
import type { Loader } from '../../../npm/binding.js';
import addon from '../../../npm/loader.js';
import { attempt } from '../../lib/attempt.js';
import { import_once } from '../base/once.ts';
import { COMPOSE_FILE, LOADERS, loaders_of } from './env-loaders.ts';

/** A place in a file: all that stands before it and after it. */
export interface Slot {
  head: string;
  tail: string;
}

export interface Reader {
  name: string;
  /** Whether the project is known to use it. Any other only should get the value. */
  is_needed: boolean;
  /** Whether a value without quotes would be code. */
  needs_quotes?: boolean;
  /** `null` if the text breaks the syntax, and `undefined` if there is no telling. */
  read(slot: Slot, text: string): string | null | undefined;
}

/** Stands in a slot while the file is parsed, to show where the slot ends up. */
export const MARKER = 'xq7marker7qx';

export const line_of = ({ head }: Slot) => head.slice(head.lastIndexOf('\n') + 1).slice(-500);

/** Parses a file with a marker in the slot and with the text, and compares the two. */
function parser(name: string, parse: (file: string) => unknown): Reader {
  /** A parser's error quotes the secret, so it goes nowhere. */
  function as_json({ head, tail }: Slot, text: string) {
    const file = (head + text + tail).replace(/^\ufeff/, '');
    return attempt(() => JSON.stringify(parse(file)));
  }

  function read(slot: Slot, text: string) {
    const [before, after, ...more] = as_json(slot, MARKER)?.split(MARKER) ?? [];
    if (before === undefined || after === undefined || more.length > 0) return undefined;
    const real = as_json(slot, text);
    if (!real?.startsWith(before) || !real.endsWith(after)) return null;
    const escaped = real.slice(before.length, real.length - after.length);
    return attempt((): string => JSON.parse(`"${escaped}"`), null);
  }
  return { name, is_needed: true, read };
}

function env_reader(loader: Loader, is_needed: boolean): Reader {
  const whole = parser(LOADERS[loader], (rest) => addon.dotenv_value(loader, rest));
  function read(slot: Slot, text: string) {
    const head = line_of(slot).match(/^[^=#]*=(.*)/)?.[1];
    if (head === undefined) return undefined;
    if (head.trimStart().startsWith('`') && ['python', 'php', 'compose', 'shell'].includes(loader))
      return null; // To these it is no quote.
    // A variable elsewhere in the value is the file's own business.
    const plain = (part: string) => part.replace(/\$\{\w+\}/g, 'x');
    return whole.read({ head: plain(head), tail: plain(slot.tail) }, text);
  }
  return { name: whole.name, is_needed, read };
}

/** Where the project shows no loader, Node's and dotenv are taken to be its own. */
function env_readers(path: string) {
  const known = loaders_of(path);
  const needed: Loader[] = known.length > 0 ? known : ['node', 'dotenv'];
  const others: Loader[] = known.length > 0 ? ['shell'] : ['shell', 'dotenv_expand'];
  return [...needed, ...others].map((loader) => env_reader(loader, needed.includes(loader)));
}

/** Compose takes `$$` for a `$` in any string of its file, and any other `$` for a variable. */
const interpolated = (file: string) =>
  file.replace(/\$\$?/g, (found) => (found === '$$' ? '$' : ''));

const yaml = import_once(() => import('yaml'));

async function yaml_readers(is_compose: boolean) {
  const { parseAllDocuments } = await yaml();
  function parse(file: string) {
    const documents = parseAllDocuments(file, { logLevel: 'silent' });
    for (const { errors } of documents) if (errors[0]) throw errors[0];
    return documents.map((document) => document.toJS());
  }
  if (is_compose) return [parser('Compose', (file) => parse(interpolated(file)))];
  return [parser('YAML', parse)];
}

/** The first reader must get the value, and the others do where some quoting suits them too. */
export async function readers_of(path: string, contents: string): Promise<Reader[]> {
  const by_quotes = (name: string, is_shell: boolean): Reader => ({
    name,
    is_needed: true,
    needs_quotes: !is_shell,
    read: (slot, text) => addon.unquoted(is_shell, line_of(slot), text),
  });
  const name = basename(path);
  const kind = addon.file_kind(path);
  if (/\.(sh|bash|envrc)$/.test(name)) return [by_quotes('the shell', true)];
  if (/\.([cm]?[jt]sx?|py|jsonc)$/.test(name)) return [by_quotes('a string in this code', false)];
  if (/\.ya?ml$/.test(name)) return yaml_readers(COMPOSE_FILE.test(name)).catch(() => []);
  if (name.endsWith('.json')) return [parser('JSON', JSON.parse)];
  if (kind === 'env' || kind === 'example') return env_readers(path);
  if (contents.trim() !== MARKER) return [];
  return [{ name: 'the file', is_needed: true, read: (_, text) => text }];
}

/** What a URL's reader makes of a value, if the slot is in the login or the query of one. */
export function url_reader(slot: Slot) {
  const [, url] = line_of(slot).match(/:\/\/([^\s'"`]*)$/) ?? [];
  if (url === undefined) return undefined;
  const is_login = !/[/?#]/.test(url) && /^[^\s'"`/]*@/.test(slot.tail);
  if (!is_login && !/\?(.*&)?[^&=]*=$/.test(url)) return undefined;
  return (text: string) => {
    const url = URL.parse(is_login ? `http://u:${text}@h` : `http://h?q=${text}`);
    if (url?.host !== 'h') return null;
    return is_login
      ? attempt(() => decodeURIComponent(url.password), null)
      : url.searchParams.get('q');
  };
}
