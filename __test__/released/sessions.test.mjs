// Sessions that released versions stored: one whose tags held for one run, and one with a key file.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { start_wired } from '../pi/provider.mjs';
import { VERSIONS } from '../pi/rpc.mjs';
import { file_in, placeholder_in } from '../pi/wire.mjs';
import { root, write } from '../support/helpers.mjs';
import { random_source } from '../support/random.mjs';

const { text } = random_source('released session');
const [KEY, PASSWORD] = [text('base62', 32), text('base62', 20)];
const DOT_ENV = `export API_KEY=${KEY}\nDATABASE_URL=postgres://app:${PASSWORD}@db/app\n`;
const fixture = (name) => readFileSync(join(root, '__test__/fixtures', name), 'utf8');
const STORED = fixture('session.jsonl');

for (const version of VERSIONS) {
  test(`Pi ${version}: it resumes whole, and its placeholders damage no file`, async (t) => {
    const wired = await start_wired(t, { version, files: { 'project/.env': DOT_ENV } });
    const { home, requests } = wired;
    await wired.pi.stop();
    const stored = STORED.replaceAll('/home/me', home);
    const path = write(join(home, 'session.jsonl'), stored);
    // The fixture leaves out Pi's own prompt and its list of tools, from which Pi would restore them.
    const pi = await wired.start(['--session', path, '--tools', 'bash,write']);

    const [piece] = STORED.match(/\[secret:API_KEY#\w+\]/);
    for (const placeholder of ['[secret:API_KEY]', piece]) {
      const content = `API_KEY=${placeholder}\n`;
      assert.match(await pi.call('write', { path: 'copy.txt', content }), /changed nothing/);
      assert.match(await pi.bash(`echo '${content}' > .env`), /refused/);
      assert.ok(requests[0].wire.includes(placeholder));
    }
    assert.equal(readFileSync(join(home, 'project/.env'), 'utf8'), DOT_ENV);
    assert.ok(readFileSync(path, 'utf8').startsWith(stored));
  });
}

const tagged = random_source('tagged session');
const [API_KEY, DB_PASSWORD, TOKEN, NAMED] = [
  '{base62:32}',
  '{base62:20}',
  'ghp_{base62:36}',
  '{base62:30}',
].map(tagged.fill);
const TAGGED_FILES = {
  '.pi/agent/child-env.key': fixture('child-env.key'),
  '.pi/agent/child-env.json': fixture('child-env-3.json'),
  'project/.env': `API_KEY=${API_KEY}\nDATABASE_URL=postgres://app:${DB_PASSWORD}@db/app\n`,
  'project/ci.yml': `github: ${TOKEN}\napi_token: ${NAMED}\n`,
};

for (const version of VERSIONS) {
  test(`Pi ${version}: with the key file and a format 3 policy, its tags still restore`, async (t) => {
    const wired = await start_wired(t, { version, files: TAGGED_FILES });
    await wired.pi.stop();
    const stored = fixture('session-3.jsonl').replaceAll('/home/me', wired.home);
    const path = write(join(wired.home, 'session.jsonl'), stored);
    const pi = await wired.start(['--session', path, '--tools', 'bash,write,read']);

    await pi.call('write', {
      path: 'ci.yml',
      content: `api_token: [secret:api_token#b559ad4d]\ngithub: ${TOKEN}\n`,
    });
    await pi.call('write', {
      path: '.env.local',
      content: 'A=[secret:API_KEY#38e4222a]\nB=[secret:DATABASE_URL#9fa2f4ae]\n',
    });
    assert.equal(file_in(wired.home, '.env.local'), `A=${API_KEY}\nB=${DB_PASSWORD}\n`);
    // `never_mask` has the tag of the token.
    assert.equal(
      (await pi.call('read', { path: 'ci.yml' })).split('\n', 2).join(),
      `api_token: [secret:api_token#b559ad4d],github: ${TOKEN}`,
    );
    assert.match(await pi.bash('echo "$FROM_VAULT"'), /^\[secret:FROM_VAULT#/);
    assert.ok(readFileSync(path, 'utf8').startsWith(stored));
  });
}

test('the placeholder of a value that is no secret any more still restores', async (t) => {
  const wired = await start_wired(t, { files: { 'project/.env': `MAPS_KEY=${KEY}\n` } });
  const placeholder = placeholder_in(await wired.pi.bash('cat .env'));
  await wired.pi.stop();
  // Released versions masked it under this name too, with the same tag.
  write(join(wired.home, 'project/.env'), `NEXT_PUBLIC_MAPS_KEY=${KEY}\n`);
  const pi = await wired.start(['--continue']);
  await pi.call('write', { path: '.env.local', content: `NEXT_PUBLIC_MAPS_KEY=${placeholder}\n` });
  assert.equal(file_in(wired.home, '.env.local'), `NEXT_PUBLIC_MAPS_KEY=${KEY}\n`);
});
