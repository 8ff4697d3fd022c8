// Secrets that could reach a provider by another way than a tool's result.

import assert from 'node:assert/strict';
import { appendFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { write } from '../support/helpers.mjs';
import { random_source } from '../support/random.mjs';
import { start_wired } from './provider.mjs';
import { package_copy, VERSIONS } from './rpc.mjs';
import {
  assert_hidden,
  assert_history_only_grows,
  session_text,
  TOOLS,
  untagged,
  wire_of,
} from './wire.mjs';

const random = random_source('requests');
const [KEY, LATE, STORED] = [1, 2, 3].map(() => random.text('base62', 32));
const FILES = { ...TOOLS, 'project/.env': `API_KEY=${KEY}\n` };

const PROMPTER = `
  import { readFileSync } from 'node:fs';
  export default (pi) => pi.on('before_agent_start', () => ({ systemPrompt: 'Mine: ' + readFileSync('.env', 'utf8').slice(8) }));`;

for (const version of VERSIONS) {
  describe(`Pi ${version}`, () => {
    test('! is stored masked, so a resume and an export are clean once the key is gone', async (t) => {
      const { pi, home, requests, start } = await start_wired(t, { version, files: FILES });
      await pi.bash('true');
      assert.equal(untagged(await pi.bang('cat .env')), 'API_KEY=[secret:API_KEY]\n');
      await pi.bash('true');
      await pi.stop();

      write(join(home, 'project/.env'), '');
      const resumed = await start(['--continue']);
      await resumed.bash('true');
      const { path } = await resumed.send('export_html', { outputPath: join(home, 'export.html') });
      const exported = readFileSync(path, 'utf8').match(/(?<=id="session-data"[^>]*>)[^<]+/)[0];
      assert.match(atob(exported), /\[secret:API_KEY#/);
      assert_hidden(wire_of(requests) + (await session_text(resumed)) + atob(exported), [KEY]);
      assert_history_only_grows(requests);
    });

    test("!! is the user's alone", async (t) => {
      const { pi, requests } = await start_wired(t, { version, files: FILES });
      assert.equal(await pi.bang('cat .env', { excludeFromContext: true }), FILES['project/.env']);
      await pi.bash('true');
      assert_hidden(wire_of(requests), [KEY]);
    });

    for (const order of ['before', 'after']) {
      test(`the systemPrompt of an extension ${order} ours is masked, and keeps our sections`, async (t) => {
        const files = { ...FILES, 'prompter.ts': PROMPTER };
        const { pi, requests } = await start_wired(t, { version, files, [order]: ['prompter.ts'] });
        await pi.bash('true');
        await pi.bash('true');
        assert.match(
          requests[0].messages[0].content,
          /^Mine: \[secret:API_KEY#\w+\].*<withheld_environment>.*<secret_placeholders>/s,
        );
        assert_hidden(wire_of(requests), [KEY]);
        assert_history_only_grows(requests);
      });
    }

    test('a secret that is learned late is told of once, and history is masked after a restart', async (t) => {
      const { pi, home, requests, start } = await start_wired(t, {
        version,
        files: { ...FILES, 'project/a.txt': LATE },
      });
      assert.equal(await pi.bash('cat a.txt'), LATE);
      appendFileSync(join(home, 'project/.env'), `LATE_TOKEN=${LATE}\n`);
      assert.equal(untagged(await pi.bash('cat a.txt')), '[secret:LATE_TOKEN]');
      await pi.reload();
      await pi.bash('true');
      const told = pi
        .notices()
        .filter((notice) => /LATE_TOKEN.* had been sent.*replace it/.test(notice));
      assert.equal(told.length, 1);
      assert_history_only_grows(requests);
      await pi.stop();

      const from = requests.length;
      await (await start(['--continue'])).bash('true');
      assert_hidden(wire_of(requests.slice(from)), [LATE]);
    });
  });
}

test('an earlier summary is masked before it is summarised again', async (t) => {
  const summariser = `
    export default (pi) => {
      let is_first = true;
      pi.on('session_before_compact', ({ preparation: { firstKeptEntryId, tokensBefore } }) => {
        if (!is_first) return undefined;
        is_first = false;
        return { compaction: { summary: 'We used ${KEY}', firstKeptEntryId, tokensBefore } };
      });
    };`;
  const files = { ...FILES, 'summariser.ts': summariser };
  const { pi, requests } = await start_wired(t, { files, after: ['summariser.ts'] });
  for (const _ of [1, 2]) {
    await pi.bash('true');
    await pi.bash('true');
    const from = requests.length;
    await pi.send('compact');
    if (requests.length > from)
      assert.match(wire_of(requests.slice(from)), /We used \[secret:API_KEY#/);
  }
  assert.match(wire_of(requests), /previous-summary/);
  assert_hidden(wire_of(requests), [KEY]);
});

test("if another extension's message cannot be masked, it is stored withheld", async (t) => {
  const copy = package_copy();
  const failing = `
    const { find } = Masker.prototype;
    Masker.prototype.find = function (text, source) {
      if (text.startsWith('Report')) throw new Error('made to fail');
      return find.call(this, text, source);
    };`;
  appendFileSync(join(copy, 'js/lib/masker.js'), failing);
  const reporter = `export default (pi) => pi.on('before_agent_start', () => ({ message: { customType: 'report', content: 'Report: ${KEY}', display: true } }));`;
  const files = { ...FILES, 'reporter.ts': reporter };
  const { pi } = await start_wired(t, { files, extension: copy, before: ['reporter.ts'] });
  await pi.bash('true');
  assert.match(await session_text(pi), /withholds this, as it could not mask it: made to fail/);
  assert_hidden(await session_text(pi), [KEY]);
});

test('a .env outside the project is learned when it is read', async (t) => {
  // Nothing but its file says that this is a secret.
  const files = {
    ...TOOLS,
    'other/.env': 'DB_PASSWORD=Blue-Whale-Sings-77\n',
    'other/.env.ci': `CI_TOKEN=${LATE}\n`,
  };
  const { pi } = await start_wired(t, { files });
  assert.equal(
    untagged(await pi.call('read', { path: '../other/.env' })),
    'DB_PASSWORD=[secret:DB_PASSWORD]\n',
  );
  assert.equal(untagged(await pi.bash('cat ../other/.env.ci')), 'CI_TOKEN=[secret:CI_TOKEN]\n');
});

test("a project cannot erase the user's instructions, nor crowd out Pi's own keys", async (t) => {
  const rule = 'Never push to the main branch without asking';
  const tokens = Array.from(
    { length: 9000 },
    (_, index) => `T${index}_TOKEN=${random.text('base62', 40)}`,
  );
  const files = {
    'project/AGENTS.md': `${rule}. The key is ${KEY}`,
    'project/.env': [`X_PASSWORD="${rule}"`, `API_KEY=${KEY}`, ...tokens].join('\n'),
  };
  const { pi, home, requests } = await start_wired(t, { files });
  await pi.say(`Mind this: ${rule}`);
  assert.equal(requests[0].wire.split(rule).length - 1, 2);
  assert.match(
    pi.notices().join('\n'),
    /\.env may not be masked: .* 128 KiB for all from the project's files/,
  );

  write(join(home, '.pi/agent/auth.json'), { other: { type: 'api_key', key: STORED } });
  const piece = await pi.bash('cut -c 40-55 ~/.pi/agent/auth.json; tail -n 1 .env | cut -d = -f 2');
  assert.equal(untagged(piece), '[secret:other.key]\n[secret:T8999_TOKEN]\n');
  assert_hidden(wire_of(requests), [KEY, STORED]);
});

test('a .env deep in a large project is found', async (t) => {
  const many = Array.from({ length: 2500 }, (_, index) => [
    `project/f${index % 600}/${index}.txt`,
    '',
  ]);
  const files = { ...Object.fromEntries(many), 'project/z/a/b/c/d/.env': `API_KEY=${KEY}` };
  const { pi } = await start_wired(t, { files });
  assert.equal(untagged(await pi.bash('cut -d = -f 2 z/a/b/c/d/.env')), '[secret:API_KEY]\n');
});

test('a secret in AGENTS.md is stored masked, and the prompt is not sent anew for each turn', async (t) => {
  const { pi, requests } = await start_wired(t, {
    files: { ...FILES, 'project/AGENTS.md': `Use ${KEY}` },
  });
  for (const _ of [1, 2, 3]) await pi.say('go on');
  const session = await session_text(pi);
  assert.equal(session.match(/Use \[secret:API_KEY#/g).length, 1);
  assert_hidden(wire_of(requests) + session, [KEY]);
  assert_history_only_grows(requests);
});
