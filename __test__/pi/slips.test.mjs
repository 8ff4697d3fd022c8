// The model's slips wipe no key, and each step says what it did.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { needs, write } from '../support/helpers.mjs';
import { random_source, S } from '../support/random.mjs';
import { start_wired } from './provider.mjs';
import { VERSIONS } from './rpc.mjs';
import { commit_project, file_in, placeholder_in, TOOLS, tag_of } from './wire.mjs';

const { fill, text } = random_source('slips');
const DOT_ENV = `API_KEY=${S}\nSECRET_KEY=${text('base62', 30)}\n`;
const FILES = { ...TOOLS, 'project/.env': DOT_ENV, 'project/.gitignore': '.env\n' };

for (const version of VERSIONS) {
  describe(`Pi ${version}`, () => {
    test('a misspelt variable or placeholder is refused, and a right one runs', async (t) => {
      const config = `api_key: ${text('base62', 30)}\n`;
      const { pi, home } = await start_wired(t, {
        version,
        files: { ...FILES, 'project/a.yml': config },
      });
      const tag = tag_of(placeholder_in(await pi.bash('cat .env a.yml')));
      for (const rest of ['API_KEY', 'tag', tag.slice(0, 6), `${tag.toUpperCase()}X`, `${tag}_x`])
        assert.match(
          await pi.bash(`echo "API_KEY=$SECRET_${rest}" > .env`),
          /not run, as SECRET_\w+ is not set/,
          rest,
        );
      for (const command of [
        `cat > .env <<EOF\nA=\\$SECRET_${tag}\nEOF`,
        `bash <<'EOF'\necho '$SECRET_${tag}' > .env\nEOF`,
        `sudo sh -c 'echo $SECRET_${tag}' > .env`,
        `cat > run.sh <<'EOF'\necho $SECRET_${tag}\nEOF`,
      ])
        assert.match(await pi.bash(command), /would not expand/, command);
      for (const wrong of [
        '[secret:api_key]',
        `[secret:key#${tag.slice(1)}]`,
        `<secret:API_KEY#${tag}>`,
        `$SECRET_${tag.slice(0, 5)}`,
      ])
        assert.match(
          await pi.call('write', { path: 'a.yml', content: `api_key: ${wrong}\n` }),
          /changed nothing/,
          wrong,
        );
      assert.deepEqual([file_in(home, '.env'), file_in(home, 'a.yml')], [DOT_ENV, config]);

      for (const command of [
        `bash -euo pipefail -c 'echo "$SECRET_${tag}"'`,
        `bash -c "echo \\$SECRET_${tag}"`,
        `bash <<'EOF'\necho "$SECRET_${tag}"\nEOF`,
        `node <<'EOF'\nconsole.log(process.env.SECRET_${tag})\nEOF`,
        `: $'it\\'s'; echo "$SECRET_${tag}"`,
      ])
        assert.equal(await pi.bash(command), `[secret:API_KEY#${tag}]\n`, command);
      assert.match(await pi.bash('source .env; echo "$SECRET_KEY"'), /^\[secret:SECRET_KEY#/);
    });

    test(
      'the shell is told of a last copy, but not where git or a new value has it',
      needs('git'),
      async (t) => {
        const files = {
          ...FILES,
          'project/fixture.js': `check('${fill('ghp_{base62:36}')}');\n`,
          // With this, a plain `git grep --untracked` fails.
          '.gitconfig': '[submodule]\nrecurse = true\n',
        };
        const { pi, home } = await start_wired(t, { version, files, on_home: commit_project });
        write(join(home, 'project/new.js'), `pay('${fill('sk_live_{base62:40}')}');\n`);
        for (const command of [
          'cat fixture.js new.js',
          'rm fixture.js',
          'mkdir lib; mv new.js lib/',
          `perl -pi -e "s/^SECRET_KEY=.*/SECRET_KEY=$(head -c 20 /dev/urandom | od -An -tx1 | tr -d ' \\n')/" .env`,
        ])
          assert.doesNotMatch(await pi.bash(command), /last known copy/, command);
        assert.ok(!pi.notices().join().includes('taken out'));

        const key = placeholder_in(
          await pi.bash('perl -pi -e "s/^API_KEY=.*/API_KEY=$NOT_SET/" .e*; false'),
          'API_KEY',
        );
        assert.match(pi.notices().at(-1), /API_KEY#\w+\] was taken out of .*\.env/);
        await pi.call('edit', {
          path: '.env',
          edits: [{ oldText: 'API_KEY=\n', newText: `API_KEY=${key}\n` }],
        });
        assert.ok(file_in(home, '.env').startsWith(`API_KEY=${S}\n`));
      },
    );

    test('a placeholder says once what it is, and covers an encoded word', async (t) => {
      const claims = Buffer.from('{"sub":"me","exp":1800000000}').toString('base64url');
      const files = {
        ...FILES,
        'project/jwt': fill(`eyJhbGciOiJIUzI1NiJ9.${claims}.{base64url:43}`),
        'project/pk.env': `PAY_KEY=${fill('sk_test_{base62:30}')}\n`,
      };
      const { pi, home } = await start_wired(t, { version, files });
      const note_after = async (command) =>
        (await pi.bash(command)) && pi.note()?.replace(/^\[secret:.*?\] /, '');
      assert.equal(await note_after('head -1 .env'), undefined);
      assert.match(
        await pi.bash('printf JWT_SECRET=; cut -c9-19 .env | head -1'),
        /^JWT_SECRET=\[secret:/,
      );
      assert.match(pi.note(), /is only a piece of a secret/);
      assert.match(await note_after('head -c 24 .env'), /^is only a piece of a secret/);
      assert.equal(await note_after('head -c 24 .env'), undefined);
      assert.equal(
        await note_after('cat jwt'),
        'has the format jwt; it expires at 2027-01-15T08:00Z.',
      );
      const basic = await pi.bash('source .env; printf "user:$API_KEY" | base64');
      assert.match(pi.note(), /\] is base64 that holds a secret/);
      await pi.call('write', { path: '.env.local', content: basic });
      assert.equal(file_in(home, '.env.local'), `${btoa(`user:${S}`)}\n`);

      const code = `return JSON.stringify(await tools.read({ path: 'pk.env' }))`;
      const content = placeholder_in(await pi.call('codemode', { code }));
      assert.doesNotMatch(
        JSON.stringify(
          pi.events.findLast(
            (event) => event.type === 'tool_execution_end' && event.parentToolCallId,
          ),
        ),
        /note:/,
      );
      assert.match(pi.note(), /test stripe-key/);
      await pi.call('write', { path: '.env.test', content });
      assert.deepEqual([file_in(home, '.env.test').slice(0, 8), pi.questions()], ['sk_test_', []]);
    });

    test('a fork keeps grants, and ! can have a secret alone', async (t) => {
      const env = { GH_TOKEN: S, OTHER_TOKEN: `${S}x` };
      const { pi, home, start } = await start_wired(t, { version, env });
      pi.answers.push(/session/);
      await pi.bash('true', { request_env: ['GH_TOKEN'] });
      assert.equal(pi.note(), 'The user allowed GH_TOKEN for the session.');
      await pi.send('clone');
      assert.match(await pi.bash('echo "$GH_TOKEN"'), /^\[secret:GH_TOKEN#/);
      assert.deepEqual((await start()).notices(), []);

      const mine = () => pi.bang('echo "$GH_TOKEN/$OTHER_TOKEN"', { excludeFromContext: true });
      assert.equal(await mine(), `${S}/${S}x\n`);
      write(join(home, '.pi/agent/child-env.json'), {
        hide_secrets: true,
        allow_user_commands: ['OTHER_TOKEN'],
      });
      await pi.reload();
      assert.deepEqual(
        [await mine(), await pi.bash('echo "-$OTHER_TOKEN"')],
        [`withheld-by-pi-child-env/${S}x\n`, '-\n'],
      );
    });
  });
}

test('a chosen password is masked in place, and moves like any other', async (t) => {
  const files = {
    ...TOOLS,
    'project/compose.yml': 'DB_PASSWORD: Harbour#Lane42\nport: 1\n',
    'project/notes': 'Harbour#Lane42\n',
    'project/db/password.txt': 'Otter-Slide-6\n',
  };
  const { pi, home, requests } = await start_wired(t, { files });
  const password = placeholder_in(await pi.call('read', { path: 'compose.yml' }));
  assert.match(
    await pi.command('/child-env masked'),
    /DB_PASSWORD#.*doubtful; rule setting; weak, so masked only in place/,
  );
  await pi.call('write', { path: 'compose.yml', content: `port: 2\nDB_PASSWORD: ${password}\n` });
  await pi.call('write', { path: '.env', content: `PW='${password}'\n` });
  assert.deepEqual(
    [file_in(home, 'compose.yml'), file_in(home, '.env')],
    ['port: 2\nDB_PASSWORD: Harbour#Lane42\n', "PW='Harbour#Lane42'\n"],
  );
  assert.match(
    await pi.bash('cat notes db/pass*'),
    /^\[secret:DB_PASSWORD#\w+\]\n\[secret:password.txt#\w+\]\n$/,
  );

  await pi.say('the db password is Tulip-garden42');
  assert.match(requests.at(-1).wire, /password is \[secret:/);
  pi.answers.push('postgres');
  await pi.command('/child-env set PGPASSWORD');
  assert.match(pi.notices().at(-2), /PGPASSWORD is passed, and not masked/);
  assert.equal(await pi.bash('echo "$PGPASSWORD"ql'), 'postgresql\n');
});
