// UTF-16 files, as Windows PowerShell 5 writes them, in a real Pi.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { random_source, S } from '../support/random.mjs';
import { start_wired } from './provider.mjs';
import { VERSIONS } from './rpc.mjs';
import { assert_hidden, file_in, placeholder_in, session_text, wire_of } from './wire.mjs';

const { fill } = random_source('utf16 in Pi');
const TOKENS = ['ghp_{base62:36}', 'ghp_{base62:36}', 'ghp_{base62:36}'].map(fill);
const encode = (text) => Buffer.from(`\uFEFF${text}`, 'utf16le');

for (const version of VERSIONS) {
  test(`Pi ${version}: secrets in UTF-16 are masked, and restored as UTF-8`, async (t) => {
    const files = {
      'project/.env': encode(`API_KEY=${S}\r\nDB_PASSWORD=Größe_Straße7\r\n`),
      'project/read.log': encode(`using ${TOKENS[0]}\r\npassword: Harbour#Lane42\r\n`),
      'project/a.out': encode(`using ${TOKENS[1]}\r\n`),
      'project/b.txt': encode(`using ${TOKENS[2]}\r\n`),
    };
    const { pi, home, requests } = await start_wired(t, { version, files });
    const env_text = await pi.call('read', { path: '.env' });
    assert.match(env_text, /\[secret:DB_PASSWORD#/);
    await pi.call('read', { path: 'read.log' });
    // The files are not named, so only the output shows their secrets.
    const output = await pi.bash('find . -name "*.out" | xargs cat; echo finished; echo two >&2');
    assert.match(output, /\[secret:github-token#.*finished.*two/s);
    await pi.bash('echo heading; find . -name "*.txt" | xargs cat');

    const placeholder = placeholder_in(env_text, 'API_KEY');
    assert.equal(placeholder_in(await pi.bash('echo heading; cat .env'), 'API_KEY'), placeholder);
    await pi.call('write', { path: '.env.local', content: `API_KEY=${placeholder}\n` });
    assert.equal(file_in(home, '.env.local'), `API_KEY=${S}\n`);

    const stored = (wire_of(requests) + (await session_text(pi))).replaceAll('\\u0000', '');
    assert_hidden(stored, [S, ...TOKENS, 'Harbour#Lane42', 'e_Stra']);
    assert.deepEqual(pi.notices(), []);
  });
}
