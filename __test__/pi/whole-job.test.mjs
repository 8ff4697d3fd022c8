// Three hard-coded secrets leave the source, across a restart and a fork, and the application logs in.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { needs, write } from '../support/helpers.mjs';
import { random_source } from '../support/random.mjs';
import { start_wired } from './provider.mjs';
import { VERSIONS } from './rpc.mjs';
import {
  assert_hidden,
  commit_project,
  file_in,
  placeholder_in,
  session_text,
  TOOLS,
  wire_of,
} from './wire.mjs';

const { fill } = random_source('whole job');
const [STRIPE, PASSWORD, IN_URL] = [
  'sk_live_{base62:40}',
  '{base62:14}#{base62:5}$x{base62:3}',
  '{base62:10}@{base62:10}',
].map(fill);
const SOURCE = `export const stripe = '${STRIPE}';
export const password = '${PASSWORD}';
export const cache = decodeURIComponent(new URL('redis://app:${encodeURIComponent(IN_URL)}@cache').password);
`;
const APP = `import * as secrets from './config.mjs';
for (const [name, body] of Object.entries(secrets))
  console.log(name, await (await fetch(process.argv[2] + name, { method: 'POST', body })).text());
`;
const NEIGHBOUR = `export default (pi) => pi.on('tool_result', (event) => ({ content: event.content }));`;

for (const version of VERSIONS) {
  test(
    `Pi ${version}: move three secrets, rotate one, and log in with each`,
    needs('git', 'curl'),
    async (t) => {
      const accepted = { stripe: STRIPE, password: PASSWORD, cache: IN_URL };
      const server = createServer(async (request, response) => {
        const [name, body] = [request.url.slice(1), (await request.toArray()).join('')];
        if (name !== 'rotate' || body !== accepted.stripe)
          return response.end(body === accepted[name] ? 'ok' : 'denied');
        accepted.stripe = fill('sk_live_{base62:40}');
        response.end(accepted.stripe);
      });
      t.after(() => server.close());
      await once(server.listen(0, '127.0.0.1'), 'listening');
      const url = `http://127.0.0.1:${server.address().port}/`;

      const files = {
        ...TOOLS,
        'other.ts': NEIGHBOUR,
        'project/.gitignore': '.env\n',
        'project/app.mjs': APP,
      };
      const { pi, home, requests, start } = await start_wired(t, {
        version,
        files,
        before: ['other.ts'],
        on_home: commit_project,
      });
      write(join(home, 'project/config.mjs'), SOURCE);
      const seen = await pi.call('read', { path: 'config.mjs' });
      assert.match(
        pi.note(),
        /percent-encoded, so use it only inside a URL.*live stripe-key.*put it in quotes/,
      );
      await pi.stop();

      const resumed = await start(['--continue']);
      const [stripe, password, cache] = seen.match(/\[secret:.*?\]/g);
      let content = `STRIPE_KEY=${stripe}\nDB_PASSWORD=${password}\nCACHE_PASSWORD=${cache}\n`;
      assert.match(
        await resumed.call('write', { path: '.env', content }),
        /Pi was restarted.*Read its file again/,
      );
      await resumed.call('read', { path: 'config.mjs' });
      for (const placeholder of [password, cache]) {
        const [, form] = (await resumed.call('write', { path: '.env', content })).match(
          /Write (\S+) in place of/,
        );
        content = content.replace(placeholder, form);
      }
      await resumed.call('write', { path: '.env', content });
      assert.match(
        resumed.note(),
        /^The file now has the real text in place of (\[secret:\S+ ){3}No quoting of \S+ suits every reader/,
      );
      const from_env =
        'export const { STRIPE_KEY: stripe, DB_PASSWORD: password, CACHE_PASSWORD: cache } = process.env;\n';
      assert.doesNotMatch(
        await resumed.call('write', { path: 'config.mjs', content: from_env }),
        /last known copy/,
      );

      await resumed.send('fork', {
        entryId: (await resumed.send('get_fork_messages')).messages.at(-1).entryId,
      });
      const rotated = placeholder_in(
        await resumed.bash(`curl -s -d "$SECRET_${stripe.slice(-9, -1)}" ${url}rotate`),
      );
      const edits = [{ oldText: stripe, newText: rotated }];
      assert.doesNotMatch(await resumed.call('edit', { path: '.env', edits }), /last known copy/);
      assert.match(
        await resumed.command('/child-env reveal STRIPE_KEY'),
        RegExp(`Earlier.*\\n${accepted.stripe}$`),
      );

      const expected = 'cache ok\npassword ok\nstripe ok\n';
      assert.equal(await resumed.bash(`node --env-file=.env app.mjs ${url}`), expected);
      assert.equal(await resumed.bash(`set -a; source .env; node app.mjs ${url}`), expected);
      assert.deepEqual(
        [file_in(home, 'config.mjs'), pi.questions(), resumed.questions()],
        [from_env, [], []],
      );
      assert_hidden(wire_of(requests) + (await session_text(resumed)), [
        STRIPE.slice(8),
        accepted.stripe.slice(8),
        PASSWORD,
        IN_URL,
      ]);
    },
  );
}
