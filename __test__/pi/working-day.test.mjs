// A whole day's work with secrets, against an API on loopback. The model sees none of them.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { appendFileSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { needs, root, scratch } from '../support/helpers.mjs';
import { random_source } from '../support/random.mjs';
import { start_wired } from './provider.mjs';
import { VERSIONS } from './rpc.mjs';
import {
  assert_hidden,
  assert_history_only_grows,
  commit_project,
  file_in,
  placeholder_in,
  TOOLS,
  untagged,
  variable_of,
  wire_of,
} from './wire.mjs';

const { fill, text } = random_source('working day');
const JWT = fill('eyJhbGciOiJIUzI1NiJ9.eyJ{base64url:60}.{base64url:43}');
const [SESSION, PASTED, TYPED, FETCHED, OWN, REMOTE] = [1, 2, 3, 4, 5, 6].map(() =>
  text('base62', 30),
);
const AWS = text('base64', 40);
const SECRETS = [JWT.slice(21), SESSION, PASTED, TYPED, FETCHED, OWN, REMOTE, AWS];

async function start_api(t) {
  const users = { [JWT]: 'login', [TYPED]: 'typed', [FETCHED]: 'fetched', [OWN]: 'own' };
  const server = createServer(({ url, headers }, response) => {
    const user = users[headers.authorization?.replace('Bearer ', '')];
    response.end(url === '/login' ? JSON.stringify({ jwt: JWT }) : `hello ${user}\n`);
  });
  t.after(() => server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `http://127.0.0.1:${server.address().port}`;
}

const text_under = (folder) =>
  readdirSync(folder, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map(({ parentPath, name }) => readFileSync(join(parentPath, name), 'utf8'))
    .join('\n');

for (const version of VERSIONS) {
  describe(`Pi ${version}`, () => {
    test('log in, hand back, paste, type and fetch', needs('curl', 'git'), async (t) => {
      const [api, TMPDIR, vault] = [await start_api(t), scratch(), scratch({ SESSION, FETCHED })];
      const server = {
        command: 'node',
        args: [join(root, '__test__/support/session-server.mjs'), join(vault, 'SESSION')],
        exposure: 'direct',
      };
      const { pi, home, requests } = await start_wired(t, {
        version,
        env: { TMPDIR, OWN_TOKEN: OWN },
        policy: { secrets: { API_TOKEN: { command: ['cat', join(vault, 'FETCHED')] } } },
        files: {
          ...TOOLS,
          'project/.gitignore': '.env\n',
          '.pi/agent/mcp.json': { mcpServers: { one: server, two: server } },
        },
        on_home: commit_project,
      });
      // Each command also records the arguments of its shell, and is long enough to be saved to a file.
      const curl = async (token, more) => {
        const record = 'cat /proc/$$/cmdline >> $TMPDIR/arguments; seq 3000';
        return pi.bash(
          `${record}; curl -sv -H "Authorization: Bearer ${token}" ${api}/me 2>&1`,
          more,
        );
      };

      const jwt = placeholder_in(await pi.bash(`curl -s ${api}/login`), 'jwt');
      const refusal = await curl(jwt);
      assert.ok(refusal.includes(`Write "${variable_of(jwt)}" in its place`), refusal);
      assert.match(await curl(variable_of(jwt)), /Bearer \[secret:jwt#.*hello login/s);

      const token = placeholder_in(await pi.call('mcp__one__open', {}));
      assert.equal(await pi.call('mcp__one__use', { token }), 'accepted');

      await pi.say(`Here is the key for the shop, ${PASTED}. Put it in .env`);
      const pasted = placeholder_in(pi.notices().at(-1), 'pasted');
      assert.ok(requests.at(-1).wire.includes(pasted));
      await pi.call('write', { path: '.env', content: `SHOP_KEY=${pasted}\n` });
      assert.equal(file_in(home, '.env'), `SHOP_KEY=${PASTED}\n`);
      assert.equal(pi.questions().length, 0);

      pi.answers.push(TYPED);
      assert.match(await curl('$NEW_TOKEN', { request_env: ['NEW_TOKEN'] }), /hello typed/);
      assert.match(await curl('$NEW_TOKEN'), /hello typed/);
      assert.match(requests[0].wire, /are secrets: .*API_TOKEN/);
      pi.answers.push(/session/);
      assert.match(await curl('$API_TOKEN', { request_env: ['API_TOKEN'] }), /hello fetched/);
      const fetched = placeholder_in(await pi.bash('echo $API_TOKEN'));
      assert.match(await curl(variable_of(fetched)), /hello fetched/);
      assert.equal(pi.questions().length, 2);

      const own = placeholder_in(await pi.command('/child-env masked'), 'OWN_TOKEN');
      pi.answers.push(/session/, /^No/);
      for (const _ of [1, 2]) assert.match(await curl(variable_of(own)), /hello own/);
      assert.match(
        await pi.call('mcp__two__use', { token }),
        /did not allow .* the MCP server two/,
      );
      assert.deepEqual(
        pi.questions().map(({ options }) => options?.[0]),
        [undefined, 'No', 'No', 'No'],
      );
      assert.match(
        pi.questions()[2].title,
        /OWN_TOKEN#\w+\], from your environment \(OWN_TOKEN\)\ninto the model's shell/,
      );

      assert.match(text_under(TMPDIR), /\$SECRET_.*Bearer \[secret:/s);
      const stored = text_under(join(home, '.pi')) + text_under(TMPDIR);
      assert_hidden(wire_of(requests) + stored + JSON.stringify(pi.events), SECRETS);
      assert_history_only_grows(requests.slice(0, 10));
    });

    test(
      'files of credentials show no secret, and can still be edited',
      needs('git'),
      async (t) => {
        const credentials = `[default]\naws_secret_access_key = ${AWS}\nregion = eu-west-1\n`;
        const { pi, home, requests } = await start_wired(t, {
          version,
          files: { ...TOOLS, '.aws/credentials': credentials },
          on_home: commit_project,
        });
        const config = join(home, 'project/.git/config');
        appendFileSync(config, `[remote "origin"]\nurl = https://me:${REMOTE}@git.example.com/a\n`);

        const seen = await pi.bash('cat ~/.aws/credentials');
        assert.equal(untagged(seen), credentials.replace(AWS, '[secret:aws_secret_access_key]'));
        await pi.call('write', { path: '~/.aws/credentials', content: seen.replace('eu-', 'us-') });
        assert.equal(
          readFileSync(join(home, '.aws/credentials'), 'utf8'),
          credentials.replace('eu-', 'us-'),
        );

        const [url] = (await pi.bash('git remote -v')).match(/https:\S+/);
        await pi.call('edit', { path: config, edits: [{ oldText: url, newText: `${url}.git` }] });
        assert.ok(readFileSync(config, 'utf8').includes(`me:${REMOTE}@git.example.com/a.git\n`));
        assert.equal(pi.questions().length, 0);
        assert_hidden(wire_of(requests), SECRETS);
      },
    );
  });
}
