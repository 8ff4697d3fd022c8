// `child-env.key`: the random key of the tags, which keeps a placeholder the same after a restart.

import { randomBytes } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { decode_text, read_small_file } from '../../lib/files.js';

const KEY_BYTES = 16;

/** If the key cannot be kept, this gives one for this process, and a notice. */
export function load_key(path: string): { key: Buffer; notice?: string } {
  let step = 'made';
  try {
    if (!existsSync(path)) create(path);
    step = 'read';
    const digits = decode_text(read_small_file(path)).trim();
    if (/^[\da-f]{32}$/.test(digits)) return { key: Buffer.from(digits, 'hex') };
    throw new Error('it does not hold 32 hex digits');
  } catch (error) {
    const { message, code } = error as NodeJS.ErrnoException;
    const remedy = step === 'made' ? 'make its folder writable' : 'restore it or delete it';
    const notice =
      `${path} cannot be ${step} (${code ?? message}). Secrets are still masked, but after a restart ` +
      `the model must read them again, as their placeholders will change. To end that, ${remedy}.`;
    return { key: randomBytes(KEY_BYTES), notice };
  }
}

/** A link never replaces a file, and shows only a whole one. So of two Pis, both get the first key. */
function create(path: string) {
  mkdirSync(dirname(path), { recursive: true });
  const draft = `${path}.${randomBytes(4).toString('hex')}`;
  try {
    const digits = randomBytes(KEY_BYTES).toString('hex');
    writeFileSync(draft, `${digits}\n`, { mode: 0o600, flag: 'wx', flush: true });
    linkSync(draft, path);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  } finally {
    rmSync(draft, { force: true });
  }
}
