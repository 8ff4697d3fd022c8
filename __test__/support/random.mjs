// Made-up secrets: random text from a seed, so that none stands in the source and a run repeats.

import { createHash, generateKeyPairSync } from 'node:crypto';

const [UPPER, DIGITS] = ['ABCDEFGHIJKLMNOPQRSTUVWXYZ', '0123456789'];
const LOWER = UPPER.toLowerCase();

export const ALPHABETS = {
  hex: `${DIGITS}abcdef`,
  base32: `${UPPER}234567`,
  base36: DIGITS + LOWER,
  base62: DIGITS + UPPER + LOWER,
  base64: `${DIGITS}${UPPER}${LOWER}+/`,
  base64url: `${DIGITS}${UPPER}${LOWER}-_`,
  letters: LOWER,
};

export function random_source(seed) {
  let draws = 0;
  const bytes = (length) =>
    createHash('shake256', { outputLength: length }).update(`${seed} ${draws++}`).digest();
  const below = (limit) => bytes(4).readUInt32BE() % limit;
  function text(alphabet, length) {
    if (alphabet === 'uuid') return [8, 4, 4, 4, 12].map((digits) => text('hex', digits)).join('-');
    // The base64 of so many letters and digits.
    if (alphabet === 'encoded') return btoa(text('base62', length));
    const [characters, pairs] = [ALPHABETS[alphabet], bytes(2 * length)];
    return Array.from(
      { length },
      (_, index) => characters[pairs.readUInt16BE(2 * index) % characters.length],
    ).join('');
  }
  /** Fills in `{uuid}`, `{hex:32}` and the like. */
  const fill = (template) =>
    template.replace(/\{(uuid|hex|encoded|base\w+)(?::(\d+))?\}/g, (_, alphabet, length) =>
      text(alphabet, Number(length)),
    );
  return { below, bytes, fill, text };
}

/** Twenty-two random letters and digits. */
export const S = random_source('S').text('base62', 22);

/** A new private key, as PEM. */
export const private_key = (kind = 'rsa', options = { modulusLength: 2048 }) =>
  generateKeyPairSync(kind, {
    ...options,
    privateKeyEncoding: { type: 'pkcs8', format: 'pem' },
    publicKeyEncoding: { type: 'spki', format: 'pem' },
  }).privateKey;
