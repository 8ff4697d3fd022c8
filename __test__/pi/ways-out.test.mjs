// Ways in which a secret could reach the model: part of a file, a summary, a restart, an encoding.

import assert from 'node:assert/strict';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { needs, write } from '../support/helpers.mjs';
import { private_key, random_source, S } from '../support/random.mjs';
import { start_wired } from './provider.mjs';
import { VERSIONS } from './rpc.mjs';
import {
  assert_hidden,
  commit_project,
  placeholder_in,
  TOOLS,
  variable_of,
  wire_of,
} from './wire.mjs';

const { fill, text } = random_source('ways out');
const new_key = () => private_key();
const body_of = (key) => key.split('\n').slice(1, -2);

for (const version of VERSIONS) {
  describe(`Pi ${version}`, () => {
    test('no window of a private key shows a line of it', needs('git'), async (t) => {
      // Each way has a key of its own, so that none is known from another.
      const [read, tail, sed, grep, diff, piped] = Array.from({ length: 6 }, new_key);
      const files = {
        ...TOOLS,
        'project/read.txt': read,
        'project/tail.txt': tail,
        'project/sed.txt': sed,
        'project/grep.txt': grep,
        'project/server.key': diff,
        'far/piped': piped,
      };
      const { pi, home, requests } = await start_wired(t, {
        version,
        files,
        on_home: commit_project,
      });
      const count = read.split('\n').length - 1;
      const windows = (command) =>
        `for a in $(seq ${count} -1 1); do for b in $(seq $a ${count}); do ${command}; done; done | sort -u`;

      for (let offset = count; offset > 0; offset--) {
        const inputs = Array.from({ length: count - offset + 1 }, (_, index) => ({
          path: 'read.txt',
          offset,
          limit: index + 1,
        }));
        const code = `return (await Promise.all(${JSON.stringify(inputs)}.map((input) => tools.read(input)))).join()`;
        assert.match(await pi.call('codemode', { code }), /secret:private-key|END PRIVATE/);
      }
      await pi.bash(windows('tail -n +$a tail.txt | head -n $((b - a + 1))'));
      await pi.bash(windows('sed -n "$a,$b p" sed.txt'));
      await pi.bash('grep -n -v -e ----- grep.txt');
      const lines = diff.split('\n');
      write(join(home, 'project/server.key'), lines.with(12, `${lines[12]} `).join('\n'));
      assert.match(await pi.bash('git diff'), /\n \[secret:private-key#/);
      // No word of this command is the file's path, so only the footer gives the key away.
      assert.match(await pi.bash('tail -n 9 ~/far/p*'), /^(\[secret:private-key#\w+\]\n){7}/);
      const shown = [read, tail, sed, grep, diff].flatMap(body_of).concat(body_of(piped).slice(-8));
      assert_hidden(
        wire_of(requests),
        shown.filter((line) => line.length >= 12),
      );
    });

    test("a token that Pi's grep cuts, and a known secret in UTF-16", async (t) => {
      const token = fill('ghp_{base62:36}');
      const files = {
        ...TOOLS,
        'project/.env': `API_KEY=${S}\n`,
        'project/src/min.js': `needle ${'x '.repeat(230)}${token}\n`,
        'project/out.txt': Buffer.from(`key ${S}\n`, 'utf16le'),
      };
      const { pi } = await start_wired(t, { version, files });
      assert.match(
        await pi.call('grep', { pattern: 'needle' }),
        /x ghp_\[secret:github-token#\w+\]\.\.\. \[truncated\]/,
      );
      assert.match(pi.note(), /only a piece/);
      assert.match(
        (await pi.call('read', { path: 'out.txt' })).replaceAll('\0', ''),
        /^key \[secret:API_KEY#\w+\]\n$/,
      );
    });

    test("a summary's instructions", async (t) => {
      const tree = `export default (pi) => pi.registerCommand('summarise', { async handler(customInstructions, ctx) {
        const first = ctx.sessionManager.getEntries().find((entry) => entry.message?.role === 'user');
        await ctx.navigateTree(first.id, { summarize: true, customInstructions });
      } });`;
      const files = { ...TOOLS, 'tree.ts': tree, 'project/.env': `API_KEY=${S}\n` };
      const { pi, requests } = await start_wired(t, { version, files, before: ['tree.ts'] });
      await pi.bash('true');
      await pi.bash('true');
      await assert.rejects(pi.send('compact', { customInstructions: `keep ${S}` }), /cancel/i);
      const [, customInstructions] = pi
        .notices()
        .at(-1)
        .match(/instead: \/compact (keep \[secret:API_KEY#.*)/);
      await pi.send('compact', { customInstructions });
      await pi.command(`/summarise mention ${S}`);
      assert.match(requests.at(-1).wire, /mention \[secret:API_KEY#/);
      assert_hidden(wire_of(requests), [S]);
    });

    test('after a restart a bare copy is recognised, and a pasted key is asked for', async (t) => {
      const [key, pasted] = [text('base62', 30), fill('ghp_{base62:36}')];
      const { pi, home, requests, start } = await start_wired(t, {
        version,
        files: { 'project/a.yml': `api_key: ${key}\n` },
      });
      const placeholder = placeholder_in(await pi.bash('cat a.yml'));
      await pi.say(`use ${pasted}`);
      const gone = placeholder_in(pi.notices().at(-1));
      await pi.stop();
      write(join(home, 'project/a.yml'), `(${key}), again\n`);
      const resumed = await start(['--continue']);
      assert.match(
        await resumed.bash(`echo "${variable_of(placeholder)}"`),
        /A command showed it before.*may have effects/,
      );
      assert.equal(await resumed.bash('cat a.yml'), `(${placeholder}), again\n`);
      assert.match(
        await resumed.call('write', { path: '.env', content: gone }),
        /Ask the user to paste it again/,
      );
      assert_hidden(wire_of(requests), [key, pasted]);
    });

    test('we check the very file that Pi uses', async (t) => {
      const agent = 'ag\u3000ent';
      const files = {
        'project/.gitignore': '.env\n',
        'project/a b.yml': `token: ${S}\n`,
        'project/c\u2019s.yml': `token: ${S}\n`,
      };
      const { pi, home } = await start_wired(t, { version, files, on_home: commit_project });
      const content = placeholder_in(await pi.call('read', { path: 'a b.yml' }));
      const secret = placeholder_in(await pi.bash(`echo token=$(echo ${S}Aa | rev)`));
      for (const path of ['@out/x', `${agent}/x`, '~/x y', `file://${home}/u%20v`, 'n\u00a0b']) {
        pi.answers.push(/once/);
        await pi.call('write', { path, content: secret });
        const [, asked] = pi
          .questions()
          .at(-1)
          .title.match(/into the file (.*)/);
        assert.ok(existsSync(asked) && readFileSync(asked, 'utf8').length === 24, path);
        assert.match(pi.note(), /allowed this for this call only/);
      }
      // Where `edit` reaches a file by another spelling, that file is the one that holds the secret.
      for (const path of ['a\u3000b.yml', "c's.yml"])
        await pi.call('edit', {
          path,
          edits: [{ oldText: content, newText: `${content} # kept` }],
        });
      assert.equal(readFileSync(join(home, 'project/a b.yml'), 'utf8'), `token: ${S} # kept\n`);
      assert.equal(pi.questions().length, 5);
    });
  });
}
