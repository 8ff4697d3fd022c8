// The masker's `add`, `find` and `mask_value`.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { describe, test } from 'node:test';
import { inspect } from 'node:util';
import { create_secret_masker } from 'pi-child-env-native';
import { node, root } from '../support/helpers.mjs';
import { S } from '../support/random.mjs';

const HIDDEN = '[secret:API_KEY]';
const masker = (options) => create_secret_masker({ source_env: { API_KEY: S }, ...options });

describe('a value that the caller names', () => {
  test('is masked whatever it looks like', () => {
    for (const value of ['hunter-two', '1234', 'abcde', '/var/run/x', 'two\nlines', 'åäöü'])
      assert.equal(masker({ secrets: { PIN: value } }).mask(`(${value})`), '([secret:PIN])');
  });

  test('counts from when it is added, in an open stream too', () => {
    const { add, mask, stream } = masker();
    const open = stream();
    assert.equal(mask('hunter-two'), 'hunter-two');
    add('PIN', 'hunter-two');
    open.write(`hunter-two ${btoa('hunter-two')}\n`);
    assert.match(String(open.read()), /^\[secret:PIN\] \[secret:PIN\]\w?==\n$/);
    assert.throws(() => add('PIN', 1234), { code: 'invalid_option' });
  });

  test('gets a warning if it has under four characters', async () => {
    const warned = once(process, 'warning');
    assert.equal(masker({ secrets: { PIN: 'q7x' } }).mask('q7x'), 'q7x');
    assert.match(
      (await warned)[0].message,
      /^The secret "PIN" has under four characters, so it is not masked$/,
    );
  });

  test('does not make a placeholder change when it is masked again', () => {
    const { mask } = masker({ secrets: { WORD: 'secret', PART: 'API_' } });
    assert.equal(mask(mask(`${S} secret`)), `${HIDDEN} [secret:WORD]`);
    assert.equal(mask(`[secret:${S}]`), `[[secret:WORD]:${HIDDEN}]`);
  });
});

test('find gives offsets of the string', () => {
  const text = `😀é ${S}, ${S.slice(2, 16)}`;
  assert.deepEqual(masker().find(text), [
    { name: 'API_KEY', start: 4, end: 26 },
    { name: 'API_KEY', start: 28, end: 42 },
  ]);
});

describe('mask_value', () => {
  const sample = (text) => {
    const value = {
      list: [1, text, null],
      [text]: new Map([[text, new Set([text])]]),
      when: new Date(0),
      bytes: Buffer.from(text),
    };
    return Object.assign(value, { self: value, same: value.list });
  };

  test('copies objects, arrays, maps, sets and circles, and changes nothing', () => {
    const value = sample(S);
    const masked = masker().mask_value(value);
    assert.deepEqual(masked, sample(HIDDEN));
    assert.ok(masked.self === masked && masked.same === masked.list && masked.list !== value.list);
    assert.deepEqual(value, sample(S));
  });

  test("keeps an error's class, and masks its message, stack, cause and fields", () => {
    const cause = Object.assign(new RangeError(S), { url: new URL(`https://a.example/${S}`) });
    const error = new AggregateError([cause, new DOMException(S)], `bad ${S}`, { cause });
    const masked = masker().mask_value(error);
    assert.ok(masked instanceof AggregateError && masked.cause instanceof RangeError);
    assert.deepEqual(
      [masked.message, masked.cause.url],
      [`bad ${HIDDEN}`, `https://a.example/${HIDDEN}`],
    );
    assert.equal(masked.stack, error.stack.replaceAll(S, HIDDEN));
    assert.ok(
      !inspect(masked, { depth: 9, showHidden: true }).includes(S) && error.message.includes(S),
    );
  });

  test('runs no getter, and sets no prototype', () => {
    const value = JSON.parse(`{ "__proto__": { "a": "${S}" } }`);
    Object.defineProperty(value, 'lazy', { enumerable: true, get: assert.fail });
    const masked = masker().mask_value(value);
    assert.equal(JSON.stringify(masked), `{"__proto__":{"a":"${HIDDEN}"},"lazy":"[Getter]"}`);
  });

  test("with by_context, a property's name gives its value away", () => {
    const { mask_value } = create_secret_masker({ source_env: {}, by_context: true });
    assert.deepEqual(mask_value({ note: S, password: S }), {
      note: '[secret:password]',
      password: '[secret:password]',
    });
  });

  test('takes any depth', () => {
    let node = masker().mask_value(Array.from({ length: 50_000 }).reduce((next) => ({ next }), S));
    while (node.next) node = node.next;
    assert.equal(node, HIDDEN);
  });

  class Login {
    #token;
    constructor(token) {
      this.#token = token;
    }
    get token() {
      return this.#token;
    }
    toJSON = () => ({ token: this.#token });
  }
  class HttpError extends Error {
    #body;
    constructor(body) {
      super('failed');
      this.#body = body;
    }
    get body() {
      return this.#body;
    }
    toString() {
      return `failed: ${this.#body}`;
    }
    [inspect.custom]() {
      return `HttpError(${this.#body})`;
    }
  }
  const of_error = ({ name, message, code }) => `${name} ${message} ${code}`;
  for (const [name, make, ...logs] of [
    ['a DOMException', (text) => new DOMException(text, 'AbortError'), of_error],
    ['toJSON', (text) => new Login(text), JSON.stringify, ({ token }) => token],
    ['private fields', (text) => new HttpError(text), String, inspect, ({ body }) => body],
    ['a function', (text) => Object.assign(() => 1, { text }), (call) => call() + call.text],
    ['a symbol', (text) => ({ [Symbol(text)]: Symbol(text) }), inspect],
    ['Headers', (text) => new Headers({ a: text, b: 'c' }), inspect, (all) => all.get('a')],
    ['URLSearchParams', (text) => new URLSearchParams({ a: text }), inspect],
    ['an inherited field', (text) => Object.create({ text }), ({ text }) => text],
    [
      'a getter',
      (text) => ({
        get text() {
          return text;
        },
      }),
      JSON.stringify,
      inspect,
    ],
  ]) {
    test(`logs ${name} as the original, less the secret`, () => {
      const masked = masker().mask_value(make(S));
      for (const log of logs) assert.equal(log(masked), log(make(HIDDEN)));
      assert.ok(!inspect(masked, { showHidden: true, getters: true, depth: 9 }).includes(S));
    });
  }

  test('keeps keys apart that get one placeholder', () => {
    const keys = [S, S.slice(1), S.slice(2)];
    const expected = [HIDDEN, `${HIDDEN} (2)`, `${HIDDEN} (3)`];
    const pairs = (names) => names.map((name, index) => [name, index]);
    for (const make of [
      (all) => Object.fromEntries(pairs(all)),
      (all) => new Map(pairs(all)),
      (all) => new Set(all),
    ])
      assert.deepEqual(masker().mask_value(make(keys)), make(expected));
  });

  test('does not throw for a value that does', () => {
    const { proxy, revoke } = Proxy.revocable({}, {});
    revoke();
    const masked = masker().mask_value([proxy, { toJSON: assert.fail }, S]);
    assert.equal(JSON.stringify(masked), `["[Unreadable]","[Unreadable]","${HIDDEN}"]`);
  });
});

test('the drop-in functions load no masker, stream or file code', () => {
  const script = `
    const before = new Set(process.moduleLoadList);
    const api = require('./');
    api.create_child_process_env();
    api.create_pi_session_env({});
    console.log(JSON.stringify([...Object.keys(require.cache), ...process.moduleLoadList.filter((name) => !before.has(name))]));`;
  const loaded = JSON.parse(node(['-e', script]).stdout).map((name) => name.replace(root, ''));
  assert.ok(loaded.some((name) => name.endsWith('loader.js')));
  // The host of the WebAssembly build brings Node's streams along.
  const is_wasm = !loaded.some((name) => name.endsWith('.node'));
  assert.deepEqual(
    loaded.filter(
      (name) =>
        !(is_wasm && name.startsWith('NativeModule')) &&
        /mask|stream|config|paths|sources|explain|js.(cli|pi|report)/.test(name),
    ),
    [],
  );
});

test('a declared secret is masked in base64 and hex, even if it reads as a sample', () => {
  const K = 'passwordX12345678';
  const { mask } = create_secret_masker({ source_env: {}, secrets: { K } });
  for (const encoding of ['base64', 'hex'])
    assert.match(mask(Buffer.from(K).toString(encoding)), /^\[secret:K\].{0,2}$/);
});

test("a wallet's words are masked, and those of a test network are not", () => {
  const words = 'ripple lunar oyster fabric gentle walnut orbit canyon velvet trophy meadow anchor';
  const of_test_network = `${'test '.repeat(11)}junk`;
  const source_env = { SEED_PHRASE: words, LOCAL_RECOVERY_WORDS: of_test_network };
  const { mask } = create_secret_masker({ source_env });
  assert.equal(mask(`${words}, ${of_test_network}`), `[secret:SEED_PHRASE], ${of_test_network}`);
});
