// Masking, read from the wire and from the session file.

import assert from 'node:assert/strict';
import { appendFileSync, existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { eventually, root, SECRET, write } from '../support/helpers.mjs';
import { assert_no_run } from '../support/leaks.mjs';
import { random_source } from '../support/random.mjs';
import { start_wired } from './provider.mjs';
import { package_copy, pi_home, start_pi, VERSIONS } from './rpc.mjs';
import { placeholder_in, untagged, wire_of } from './wire.mjs';

const { text } = random_source('masking in Pi');
const [KEY, PASSWORD, STORED, LATER] = [32, 20, 32, 32].map((length) => text('base62', length));
const DOT_ENV = `API_KEY=${KEY}\nDATABASE_URL=postgres://app:${PASSWORD}@db/app\nMODE=old\n`;
const MASKED =
  'API_KEY=[secret:API_KEY]\nDATABASE_URL=postgres://app:[secret:DATABASE_URL]@db/app\nMODE=old\n';

const FILES = {
  'project/.env': DOT_ENV,
  'project/long.txt': `${'x'.repeat(480)} ${KEY}\n`,
  '.pi/agent/auth.json': { other: { type: 'api_key', key: STORED } },
  '.pi/agent/settings.json': {
    defaultTools: ['bash', 'read', 'grep', 'edit', 'write', 'codemode'],
    compaction: { keepRecentTokens: 1 },
  },
};

function assert_clean(wire) {
  for (const secret of [KEY, PASSWORD, STORED, LATER]) assert_no_run(wire, secret);
  assert.ok(!wire.includes(SECRET));
}

/** Runs these in one shell. Pi reads what each prints before the next begins. */
async function in_chunks(pi, home, commands) {
  const gate = join(home, 'gate');
  const pause = '; touch ~/gate; while [ -e ~/gate ]; do sleep 0.02; done; ';
  const result = pi.bash(commands.join(pause));
  for (let pauses = commands.length - 1; pauses > 0; pauses--) {
    await eventually(() => existsSync(gate));
    // To answer this, Pi has to look at all its pipes.
    await pi.send('get_state');
    rmSync(gate);
  }
  return result;
}

for (const version of VERSIONS) {
  describe(`Pi ${version}`, () => {
    test('no tool brings a secret to a request, an event or the session file', async (t) => {
      const probe = {
        command: 'node',
        args: [join(root, '__test__/support/mcp-server.mjs'), '.env'],
        env: { ANTHROPIC_API_KEY: '$ANTHROPIC_API_KEY' },
        exposure: 'direct',
      };
      const { pi, home, requests } = await start_wired(t, {
        version,
        files: { ...FILES, '.pi/agent/mcp.json': { mcpServers: { probe } } },
      });

      assert.equal(untagged(await pi.bash('cat .env')), MASKED);
      assert.equal(untagged(await pi.call('read', { path: '.env' })), MASKED);
      assert.match(
        await pi.call('read', { path: '~/.pi/agent/auth.json' }),
        /"key":"\[secret:other.key#\w+\]"/,
      );
      assert.match(
        await pi.call('grep', { pattern: 'xxx' }),
        /x \[secret:API_KEY#\w+\]\.\.\. \[truncated\]/,
      );
      assert.match(
        await pi.call('edit', { path: '.env', edits: [{ oldText: 'old', newText: 'new' }] }),
        /Successfully/,
      );
      assert.match(await pi.call('mcp__probe__show', {}), /API_KEY=\[secret:API_KEY#\w+\]/);
      assert.match(await pi.call('mcp__probe__env', {}), /\[secret:ANTHROPIC_API_KEY#\w+\]/);
      const code =
        'const { output } = await tools.bash({ command: "cat .env" }); return [...output].reverse().join("")';
      assert.match(await pi.call('codemode', { code }), /\]\w+#YEK_IPA:terces\[/);

      // A chunk of stderr lands inside the secret, whose halves are too short to match alone.
      const halves = [
        'grep -o "app:.*@" .env | cut -c 5-14 | tr -d "\\n"',
        'echo oops >&2',
        'grep -o "app:.*@" .env | cut -c 15-',
      ];
      assert.equal(untagged(await in_chunks(pi, home, halves)), '[secret:DATABASE_URL]@\noops\n');
      assert.equal(
        await in_chunks(pi, home, ['printf abc', 'printf def >&2', 'echo ghi']),
        'abcdefghi\n',
      );

      const long = await in_chunks(pi, home, ['cat .env', 'seq 5000; cat .env']);
      const [, saved] = long.match(/Full output: (.*)\]/);
      t.after(() => rmSync(saved));
      assert.match(readFileSync(saved, 'utf8'), /^API_KEY=\[secret:API_KEY#\w+\]/);

      appendFileSync(join(home, 'project/.env'), `NEW_TOKEN=${LATER}\n`);
      assert.equal(untagged(await pi.bash('tail -n 1 .env')), 'NEW_TOKEN=[secret:NEW_TOKEN]\n');

      assert_clean(wire_of(requests));
      assert_clean(JSON.stringify(pi.events));
      assert_clean(readFileSync((await pi.send('get_state')).sessionFile, 'utf8'));
    });

    test("no request has a secret from the user's !: not a summary, nor a resumed session", async (t) => {
      const files = { ...FILES, 'project/AGENTS.md': `The key is ${STORED}` };
      const { pi, requests, start } = await start_wired(t, { version, files });
      const sent_by = async (work) => {
        const from = requests.length;
        await work();
        return wire_of(requests.slice(from));
      };
      const shows_it = /API_KEY=\[secret:API_KEY#\w+\]/;
      await pi.bash('true');
      assert.equal(untagged(await pi.bang('cat .env')), MASKED);
      assert.match(await sent_by(() => pi.bash('true')), shows_it);
      await pi.stop();

      const resumed = await start(['--continue']);
      assert.match(await sent_by(() => resumed.bash('true')), shows_it);
      assert.match(await sent_by(() => resumed.command('/do-tree')), shows_it);
      await resumed.bang('cat .env');
      await resumed.bash('true');
      await resumed.bash('true');
      assert.match(await sent_by(() => resumed.send('compact')), shows_it);
      assert_clean(wire_of(requests));
    });

    test('a placeholder goes back into its own file, and never overwrites a key', async (t) => {
      const home = pi_home({ ...FILES, 'project/other.env': `API_KEY=${LATER}\n` });
      const start = (more = []) => start_pi(t, { version, home, args: ['-e', root, ...more] });
      const contents = (name) => readFileSync(join(home, 'project', name), 'utf8');
      const pi = await start();

      const seen = await pi.call('read', { path: '.env' });
      const key = placeholder_in(seen, 'API_KEY');
      await pi.call('write', { path: '.env', content: `# top\n${seen}` });
      await pi.call('edit', {
        path: '.env',
        edits: [{ oldText: `API_KEY=${key}`, newText: `export API_KEY=${key}` }],
      });
      assert.equal(contents('.env'), `# top\nexport ${DOT_ENV}`);

      for (const path of ['other.env', 'new.txt']) {
        assert.match(
          await pi.call('write', { path, content: 'A=[secret:API_KEY]' }),
          /changed nothing: \[secret:API_KEY\] stands for no secret/,
        );
      }
      assert.match(
        await pi.bash('echo A=[secret:API_KEY] > .env'),
        /refused this call: it holds \[secret:API_KEY\]/,
      );
      assert_clean(JSON.stringify(pi.events));
      await pi.stop();

      write(join(home, '.pi/agent/child-env.json'), { mask_output: false });
      const restarted = await start(['--continue']);
      await restarted.call('write', { path: '.env', content: seen });
      assert.match(
        await restarted.call('write', { path: 'other.env', content: '[secret:API_KEY#0123abcd]' }),
        /changed nothing.*Read its file again/,
      );
      assert.deepEqual([contents('.env'), contents('other.env')], [DOT_ENV, `API_KEY=${LATER}\n`]);
      assert.equal(await restarted.bash('cat .env'), DOT_ENV);
    });

    test("another extension's refusal and its own message are masked in the session file", async (t) => {
      const other = `
        import { readFileSync } from 'node:fs';
        export default function (pi) {
          pi.on('tool_call', () => {
            const content = readFileSync('.env', 'utf8');
            pi.sendMessage({ customType: 'report', content, display: true });
            return { block: true, reason: content };
          });
        }`;
      const files = { ...FILES, 'other.ts': other };
      const { pi } = await start_wired(t, { version, files, before: ['other.ts'] });
      await pi.bash('true');
      const session = readFileSync((await pi.send('get_state')).sessionFile, 'utf8');
      assert.equal(session.match(/API_KEY=\[secret:API_KEY#\w+\]/g).length, 2);
      assert_clean(session);
    });

    test('without the addon, earlier ! output is withheld, and no summary is made', async (t) => {
      const copy = package_copy();
      const wired = await start_wired(t, { version, files: FILES, extension: copy });
      await wired.pi.bash('true');
      await wired.pi.bang('cat .env');
      await wired.pi.bash('true');
      await wired.pi.stop();

      write(join(copy, 'npm/loader.js'), 'throw new Error("made to fail")');
      const resumed = await wired.start(['--continue']);
      await resumed.bash('true');
      assert.match(wired.requests.at(-1).wire, /withholds this output/);
      await assert.rejects(resumed.send('compact'), /cancel/i);
      await resumed.command('/do-tree');
      assert_clean(wire_of(wired.requests));
    });

    for (const [tool, input] of Object.entries({
      bash: { command: 'cat .env' },
      read: { path: '.env' },
    })) {
      test(`an error of ours withholds the output of ${tool}, and says why`, async (t) => {
        const copy = package_copy();
        const failing = `
        for (const method of ['find', 'chunks']) {
          const real = Masker.prototype[method];
          const fail = () => { throw new Error('made to fail'); };
          const is_failing = () => require('node:fs').existsSync('fail');
          Masker.prototype[method] = function (...args) {
            if (!is_failing()) return real.apply(this, args);
            return method === 'find' ? fail() : { push: fail, end: fail };
          };
        }`;
        appendFileSync(join(copy, 'js/lib/masker.js'), failing);
        const decide = ({ messages }) => {
          if (!JSON.stringify(messages.at(-1)).includes('go on')) return undefined;
          write(join(home, 'project/fail'), '');
          return { tool, input };
        };
        const { pi, home, requests } = await start_wired(t, {
          version,
          decide,
          files: FILES,
          extension: copy,
        });
        await pi.bang('cat .env');
        const from = pi.events.length;
        await pi.send('prompt', { message: 'go on' });
        await pi.until(({ type }) => type === 'agent_settled', from);
        assert.match(
          JSON.stringify(pi.events.find(({ type }) => type === 'tool_execution_end')),
          /withholds this.*made to fail/,
        );
        assert.match(requests.at(-1).wire, /withholds this.*made to fail/);
        await assert.rejects(pi.send('compact'), /cancel/i);
        assert_clean(wire_of(requests) + JSON.stringify(pi.events.slice(from)));
      });
    }
  });
}

test('a file of secrets that cannot be used is told of once, and stops nothing', async (t) => {
  const home = pi_home({
    ...FILES,
    '.pi/agent/child-env.json': {},
    'project/.env.local': Buffer.from('A=1', 'utf16le'),
  });
  const pi = await start_pi(t, { home, args: ['-e', root] });
  assert.equal(untagged(await pi.bash('cat .env')), MASKED);
  await pi.bash('true');
  assert.match(
    pi.notices().join('\n'),
    /^pi-child-env: secrets in .*\.env\.local may not be masked: it mixes UTF-16 with 8-bit text, .* as UTF-8$/,
  );
});
