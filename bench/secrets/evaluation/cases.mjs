// Evaluation set for secret masking. The texts are real programs' output and files, gathered
// without sight of the masking rules, and model-labelled. Each leak stores its made-up credential
// as a pattern, which a seeded generator expands at load time.

import {
  checkPrimeSync,
  createECDH,
  createHash,
  createHmac,
  createPrivateKey,
  createPublicKey,
} from 'node:crypto';
import { readFileSync } from 'node:fs';

const DIGITS = '0123456789';
const LOWER = 'abcdefghijklmnopqrstuvwxyz';
const UPPER = LOWER.toUpperCase();
const BASE62 = UPPER + LOWER + DIGITS;
const ALPHABETS = {
  digits: DIGITS,
  lower: LOWER,
  letters: UPPER + LOWER,
  hex: `${DIGITS}abcdef`,
  upper_hex: `${DIGITS}ABCDEF`,
  base32: `${UPPER}234567`,
  base36: LOWER + DIGITS,
  base62: BASE62,
  base64: `${BASE62}+/`,
  base64url: `${BASE62}-_`,
  symbols: `${BASE62}!#%*+-^_~`,
  django: `${LOWER}${DIGITS}!@#$%^&*(-_=+)`,
};

/** Returns a function that yields `byte_count` bytes of a stream determined by `seed`. */
function create_byte_source(seed) {
  let counter = 0;
  return (byte_count) =>
    createHash('shake256', { outputLength: byte_count }).update(`${seed}:${counter++}`).digest();
}

function generate_string(next_bytes, alphabet, length) {
  return Array.from(
    { length },
    () => alphabet[next_bytes(4).readUInt32BE() % alphabet.length],
  ).join('');
}

function encode_integer(value) {
  const hex = value.toString(16);
  return Buffer.from(hex.length % 2 ? `0${hex}` : hex, 'hex').toString('base64url');
}

function invert_modulo(value, modulus) {
  let [remainder, next_remainder, factor, next_factor] = [modulus, value % modulus, 0n, 1n];
  while (next_remainder) {
    const quotient = remainder / next_remainder;
    [remainder, next_remainder] = [next_remainder, remainder - quotient * next_remainder];
    [factor, next_factor] = [next_factor, factor - quotient * next_factor];
  }
  return (factor + modulus) % modulus;
}

function generate_rsa_key(next_bytes) {
  const e = 65537n;
  const generate_prime = () => {
    let candidate = BigInt(`0x${next_bytes(128).toString('hex')}`) | (3n << 1022n) | 1n;
    while (candidate % e === 1n || !checkPrimeSync(candidate)) candidate += 2n;
    return candidate;
  };
  const [p, q] = [generate_prime(), generate_prime()];
  const d = invert_modulo(e, (p - 1n) * (q - 1n));
  const integers = {
    n: p * q,
    e,
    d,
    p,
    q,
    dp: d % (p - 1n),
    dq: d % (q - 1n),
    qi: invert_modulo(q, p),
  };
  const key = { kty: 'RSA' };
  for (const [name, value] of Object.entries(integers)) key[name] = encode_integer(value);
  return createPrivateKey({ key, format: 'jwk' });
}

function generate_ec_key(next_bytes) {
  const scalar = next_bytes(32);
  const curve = createECDH('prime256v1');
  curve.setPrivateKey(scalar);
  const point = curve.getPublicKey();
  const [d, x, y] = [scalar, point.subarray(1, 33), point.subarray(33)].map((bytes) =>
    bytes.toString('base64url'),
  );
  return createPrivateKey({ key: { kty: 'EC', crv: 'P-256', d, x, y }, format: 'jwk' });
}

function create_ed25519_key(key_seed) {
  const pkcs8_prefix = Buffer.from('302e020100300506032b657004220420', 'hex');
  const key = Buffer.concat([pkcs8_prefix, key_seed]);
  return createPrivateKey({ key, format: 'der', type: 'pkcs8' });
}

/** Returns an unencrypted Ed25519 key in the binary openssh-key-v1 format. */
function generate_openssh_key(next_bytes) {
  const encode_fields = (...fields) =>
    Buffer.concat(
      fields.flatMap((field) => {
        const length = Buffer.alloc(4);
        length.writeUInt32BE(field.length);
        return [length, Buffer.from(field)];
      }),
    );
  const key_seed = next_bytes(32);
  const public_key = createPublicKey(create_ed25519_key(key_seed))
    .export({ format: 'der', type: 'spki' })
    .subarray(-32);
  const check_value = next_bytes(4);
  const key_pair = Buffer.concat([key_seed, public_key]);
  const section = Buffer.concat([
    check_value,
    check_value,
    encode_fields('ssh-ed25519', public_key, key_pair, 'dev@laptop'),
  ]);
  const padding = Buffer.from([1, 2, 3, 4, 5, 6, 7].slice(0, -section.length & 7));
  return Buffer.concat([
    Buffer.from('openssh-key-v1\0'),
    encode_fields('none', 'none', ''),
    Buffer.from([0, 0, 0, 1]),
    encode_fields(encode_fields('ssh-ed25519', public_key), Buffer.concat([section, padding])),
  ]);
}

function wrap_base64(bytes, width) {
  return bytes.toString('base64').match(new RegExp(`.{1,${width}}`, 'g'));
}

function export_key_lines(key, type) {
  return wrap_base64(key.export({ format: 'der', type }), 64);
}

// Each entry returns the base64 lines between a key's BEGIN and END markers.
const KEY_FORMATS = {
  // Only the first 8 lines, as `head` prints them, since a whole key exceeds the excerpt size.
  rsa_head: (next_bytes) => export_key_lines(generate_rsa_key(next_bytes), 'pkcs1').slice(0, 8),
  ec_sec1: (next_bytes) => export_key_lines(generate_ec_key(next_bytes), 'sec1'),
  ec_pkcs8: (next_bytes) => export_key_lines(generate_ec_key(next_bytes), 'pkcs8'),
  ed25519: (next_bytes) => export_key_lines(create_ed25519_key(next_bytes(32)), 'pkcs8'),
  openssh: (next_bytes) => wrap_base64(generate_openssh_key(next_bytes), 70),
};

const GENERATORS = {
  uuid: (next_bytes) =>
    next_bytes(15)
      .toString('hex')
      .replace(/(.{8})(.{4})(.{3})(.{3})(.{12})/, '$1-$2-4$3-a$4-$5'),
  base64_bytes: (next_bytes, byte_count) => next_bytes(Number(byte_count)).toString('base64'),
  // Base64 of `user:password`, as in HTTP Basic authentication.
  basic: (next_bytes, user) =>
    Buffer.from(`${user}:${generate_string(next_bytes, BASE62, 15)}`).toString('base64'),
  jwt: (next_bytes) => {
    const claims = { sub: generate_string(next_bytes, DIGITS, 6), role: 'admin', exp: 1893456000 };
    const content = [{ alg: 'HS256', typ: 'JWT' }, claims]
      .map((part) => Buffer.from(JSON.stringify(part)).toString('base64url'))
      .join('.');
    return `${content}.${createHmac('sha256', next_bytes(32)).update(content).digest('base64url')}`;
  },
  key: (next_bytes, format) => KEY_FORMATS[format](next_bytes).join('\n'),
  escaped_key: (next_bytes, format) => KEY_FORMATS[format](next_bytes).join('\\n'),
};

/** Expands each `{generator}` or `{generator:argument}` in `pattern`, determined by `seed`. */
export function expand_pattern(pattern, seed) {
  const next_bytes = create_byte_source(seed);
  return pattern.replace(/\{(\w+)(?::([\w-]+))?\}/g, (_, name, argument) => {
    if (name in ALPHABETS) return generate_string(next_bytes, ALPHABETS[name], Number(argument));
    if (name in GENERATORS) return GENERATORS[name](next_bytes, argument);
    throw new Error(`unknown generator "${name}" in pattern "${pattern}"`);
  });
}

function read_records(file_name) {
  const content = readFileSync(new URL(file_name, import.meta.url), 'utf8');
  return content
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));
}

/** Returns [{program, command, text, secret}], where `text` contains `secret`. */
export function load_leaks() {
  return read_records('leaks.jsonl').map(({ program, command, text, secret: pattern }) => {
    const secret = expand_pattern(pattern, `${program}:${command}`);
    // Key markers are stored as {{BEGIN}} so that repository scanners do not report the file.
    const expanded_text = text
      .replaceAll('{{BEGIN}}', '-----BEGIN')
      .replaceAll('{{secret}}', () => secret);
    return { program, command, text: expanded_text, secret };
  });
}

/** Returns [{program, command, text}], where `text` contains no credential. */
export function load_harmless_texts() {
  return read_records('harmless.jsonl');
}
