// Moving secrets between files, in a real Pi: no key is lost, and no file is damaged.

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { promisify } from 'node:util';
import { root, write } from '../support/helpers.mjs';
import { random_source } from '../support/random.mjs';
import { start_provider, start_wired } from './provider.mjs';
import { PI, pi_env, pi_home, start_pi, VERSIONS } from './rpc.mjs';
import {
  assert_hidden,
  assert_history_only_grows,
  commit_project,
  file_in,
  placeholder_in,
  session_text,
  TOOLS,
  tag_of,
  wire_of,
} from './wire.mjs';

const { fill, text } = random_source('moving');
const [LIVE, FIXTURE] = [fill('sk_live_{base62:40}'), fill('ghp_{base62:36}')];
const [KEY, NEW_KEY] = [text('base62', 32), text('base62', 32)];
const PAY = `const stripe = Stripe('${LIVE}');\n`;
const COMMITTED = {
  ...TOOLS,
  'project/.gitignore': '.env\n',
  'project/all.test.js': `check('${FIXTURE}');\n`,
};
const edit = (path, oldText, newText) => ({ path, edits: [{ oldText, newText }] });

/** Runs Pi in print mode. Each step gets the text of the tool results so far, and gives a call. */
async function in_print_mode(t, version, files, steps) {
  const { models, requests } = await start_provider(t, ({ messages }) => {
    const results = messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
    return steps[results.length]?.(results.join('\n'));
  });
  const home = pi_home({ ...COMMITTED, '.pi/agent/models.json': models('$ANTHROPIC_API_KEY') });
  commit_project(home);
  for (const [name, content] of Object.entries(files)) write(join(home, 'project', name), content);
  const args = [join(root, PI[version]), '--model', 'loop/one', '-e', root, '-p', 'go'];
  const running = promisify(execFile)(process.execPath, args, {
    cwd: join(home, 'project'),
    env: pi_env(home),
  });
  running.child.stdin.end();
  return { ...(await running), home, requests };
}

const read = (path) => () => ({ tool: 'read', input: { path } });
const take_out = (seen) => ({
  tool: 'edit',
  input: edit('pay.js', `'${placeholder_in(seen, 'stripe-key')}'`, 'process.env.PAY_KEY'),
});
const store = (path, label) => (seen) => ({
  tool: 'write',
  input: { path, content: `PAY_KEY=${placeholder_in(seen, label)}\n` },
});

for (const version of VERSIONS) {
  describe(`Pi ${version}`, () => {
    test('a key moves to .env and back, a test is split, and all is right after a restart', async (t) => {
      const { pi, home, requests, start } = await start_wired(t, {
        version,
        files: COMMITTED,
        on_home: commit_project,
      });
      write(join(home, 'project/pay.js'), PAY);

      const key = placeholder_in(await pi.call('read', { path: 'pay.js' }));
      const removal = edit('pay.js', `'${key}'`, 'process.env.PAY_KEY');
      assert.match(
        await pi.call('edit', removal),
        /removed the last known copy of \[secret:stripe-key#/,
      );
      assert.match(
        pi.notices().at(-1),
        RegExp(`taken out of .*pay.js.*/child-env reveal ${tag_of(key)}`),
      );
      assert.ok((await pi.command(`/child-env reveal ${tag_of(key)}`)).endsWith(`\n${LIVE}`));

      await pi.reload();
      await pi.call('edit', edit('pay.js', 'process.env.PAY_KEY', `'${key}'`));
      assert.equal(file_in(home, 'pay.js'), PAY);
      await pi.call('write', { path: '.env', content: `PAY_KEY=${key}\n` });
      assert.doesNotMatch(await pi.call('edit', removal), /last known copy/);

      const fixture = await pi.call('read', { path: 'all.test.js' });
      await pi.call('write', { path: 'test/one.test.js', content: fixture });
      const session = await session_text(pi);
      assert.equal(pi.questions().length, 0);
      await pi.stop();

      const resumed = await start(['--continue']);
      assert.equal(tag_of(placeholder_in(await resumed.bash('cat .env'))), tag_of(key));
      await resumed.call('write', { path: '.env', content: `# payments\nPAY_KEY=${key}\n` });
      assert.deepEqual(
        ['.env', 'pay.js', 'test/one.test.js'].map((name) => file_in(home, name)),
        [
          `# payments\nPAY_KEY=${LIVE}\n`,
          'const stripe = Stripe(process.env.PAY_KEY);\n',
          `check('${FIXTURE}');\n`,
        ],
      );
      assert_hidden(wire_of(requests) + session, [LIVE, FIXTURE]);
      assert_history_only_grows(requests);
    });

    test('so does it in print mode, where any other file is refused', async (t) => {
      const { home, requests, stderr } = await in_print_mode(t, version, { 'pay.js': PAY }, [
        read('pay.js'),
        take_out,
        store('notes.txt', 'stripe-key'),
        store('.env', 'stripe-key'),
        read('all.test.js'),
        store('one.test.js', 'github-token'),
      ]);
      assert.deepEqual(
        [file_in(home, '.env'), file_in(home, 'one.test.js'), stderr],
        [`PAY_KEY=${LIVE}\n`, `PAY_KEY=${FIXTURE}\n`, ''],
      );
      assert.ok(!existsSync(join(home, 'project/notes.txt')));
      assert.match(requests.at(-1).wire, /there is no user here to allow .* once git ignores that/);
      assert_hidden(wire_of(requests), [LIVE, FIXTURE]);
    });

    test('in print mode, stderr says that a key is in no file', async (t) => {
      const { stderr } = await in_print_mode(t, version, { 'pay.js': PAY }, [
        read('pay.js'),
        take_out,
      ]);
      assert.match(stderr, /\[secret:stripe-key#\w+\] was taken out of .*pay.js.*from its issuer/);
      assert_hidden(stderr, [LIVE]);
    });

    test('after a new key and a restart, the old placeholder is refused', async (t) => {
      const { pi, home, start } = await start_wired(t, {
        version,
        files: { 'project/.env': `API_KEY=${KEY}\n` },
      });
      const old = await pi.call('read', { path: '.env' });
      await pi.stop();
      write(join(home, 'project/.env'), `API_KEY=${NEW_KEY}\n`);
      const resumed = await start(['--continue']);
      assert.match(
        await resumed.call('write', { path: '.env', content: old }),
        /changed nothing.*Read its file again/,
      );
      assert.equal(file_in(home, '.env'), `API_KEY=${NEW_KEY}\n`);
    });

    test('a codemode script edits a line that has a placeholder', async (t) => {
      const { pi, home, requests } = await start_wired(t, {
        version,
        files: { ...TOOLS, 'project/.env': `API_KEY=${KEY}\n` },
      });
      const line = (await pi.call('read', { path: '.env' })).trim();
      await pi.call('codemode', {
        code: `return tools.edit(${JSON.stringify(edit('.env', line, `export ${line}`))})`,
      });
      assert.equal(file_in(home, '.env'), `export API_KEY=${KEY}\n`);
      assert_hidden(wire_of(requests) + (await session_text(pi)), [KEY]);
    });
  });
}

const start_in = (t, home, env) => start_pi(t, { home, args: ['-e', root], env });

test('a .env that git would commit, one behind a link, and one of another project need a yes', async (t) => {
  const home = pi_home({ ...COMMITTED, 'project/public.txt': '', 'other/.keep': '' });
  commit_project(home);
  write(join(home, 'project/pay.js'), PAY);
  symlinkSync('public.txt', join(home, 'project/.env'));
  const pi = await start_in(t, home);
  const content = placeholder_in(await pi.call('read', { path: 'pay.js' }));
  for (const path of ['.env.local', '.env', '../other/.env']) {
    pi.answers.push(/^No/);
    assert.match(
      await pi.call('write', { path, content }),
      /changed nothing: the user did not allow/,
    );
  }
  assert.match(
    pi.questions()[1].title,
    /stripe-key#\w+\], from the output of read pay.js\ninto the file .*public.txt$/,
  );
  assert.equal(file_in(home, 'public.txt'), '');

  pi.answers.push(/session/);
  for (const path of ['.env.local', './.env.local']) await pi.call('write', { path, content });
  assert.deepEqual([file_in(home, '.env.local'), pi.questions().length], [LIVE, 4]);
});

test('a placeholder in a path, or in a tool that is no file, is refused', async (t) => {
  const home = pi_home({ ...TOOLS, 'project/.env': `API_KEY=${KEY}\n` });
  const pi = await start_in(t, home);
  const key = placeholder_in(await pi.bash('cat .env'));
  assert.match(await pi.call('write', { path: `${key}.txt`, content: '' }), /never put in a path/);
  assert.match(await pi.call('grep', { pattern: key }), /cannot go to grep/);
  assert.match(
    await pi.call('write', { path: '.env', content: `A=$SECRET_${tag_of(key)}` }),
    /would stay as text/,
  );
  assert.deepEqual(readdirSync(join(home, 'project')).sort(), ['.env', '.keep']);
  assert.equal(file_in(home, '.env'), `API_KEY=${KEY}\n`);
});

for (const mask_output of [true, false]) {
  test(`what only looks like a placeholder is plain text, with masking ${mask_output ? 'on' : 'off'}`, async (t) => {
    const home = pi_home({
      ...TOOLS,
      '.pi/agent/child-env.json': { mask_output },
      'project/.env': 'AWS_SECRET_ACCESS_KEY=AWS_SECRET_ACCESS_KEY\n',
      'project/manual.md': 'It shows [secret:A#0123abcd].\n',
    });
    const pi = await start_in(t, home);
    const content = 'buf[secret:end]; {[secret:string]: number}; env.AWS_SECRET_ACCESS_KEY\n';
    await pi.call('write', { path: 'a.ts', content });
    assert.equal(await pi.call('read', { path: 'a.ts' }), content);
    assert.equal(await pi.bash("grep -cF 'buf[secret:end]' a.ts"), '1\n');
    await pi.call('write', { path: 'manual.md', content: 'Now [secret:A#0123abcd].\n' });
    assert.equal(file_in(home, 'manual.md'), 'Now [secret:A#0123abcd].\n');
  });
}

test('a token that the model made up is no secret from it, after a restart too', async (t) => {
  const content = `GH_TOKEN=${FIXTURE}\nURL=postgres://app:devpass99x@db/app\n`;
  const decide = ({ messages }) => {
    const last = JSON.stringify(messages.at(-1));
    if (last.includes('make one up')) return { tool: 'write', input: { path: '.env', content } };
    return last.includes('read it back') ? { tool: 'read', input: { path: '.env' } } : undefined;
  };
  const { pi, requests, start } = await start_wired(t, { decide });
  await pi.say('make one up');
  assert.equal(await pi.say('read it back'), content);
  await pi.stop();
  assert.equal(await (await start(['--continue'])).say('read it back'), content);
  assert_history_only_grows(requests);
});

describe('the key file', () => {
  const key_file = (home) => join(home, '.pi/agent/child-env.key');
  const FILES = { '.pi/agent/child-env.json': {}, 'project/.env': `API_KEY=${KEY}\n` };

  test('is made once by several Pis, is private, masked, and not for the model to change', async (t) => {
    const home = pi_home(FILES);
    const pis = await Promise.all([1, 2, 3].map(() => start_in(t, home)));
    const seen = await Promise.all(pis.map((pi) => pi.bash('cat .env')));
    assert.equal(new Set(seen).size, 1);
    assert.equal(statSync(key_file(home)).mode & 0o777, 0o600);
    assert.match(await pis[0].bash(`cat ${key_file(home)}`), /^\[secret:child-env.key#\w+\]\n$/);
    assert.match(
      await pis[0].call('write', { path: key_file(home), content: '' }),
      /refuses to change its key file/,
    );
    assert.notEqual(await (await start_in(t, pi_home(FILES))).bash('cat .env'), seen[0]);
  });

  for (const [kind, damage, cause] of [
    [
      'damaged',
      (path) => write(path, 'half a ke'),
      /cannot be read \(it does not hold 32 hex digits\)/,
    ],
    ['a folder', (path) => mkdirSync(path), /cannot be read/],
    ['a link to nowhere', (path) => symlinkSync('nowhere/key', path), /cannot be read \(ENOENT\)/],
  ]) {
    test(`that is ${kind} gives one notice, stops nothing, and is left as it is`, async (t) => {
      const home = pi_home(FILES);
      damage(key_file(home));
      const pi = await start_in(t, home);
      const seen = await pi.bash('cat .env');
      await pi.reload();
      await pi.call('write', { path: '.env', content: `export ${seen}` });
      assert.equal(file_in(home, '.env'), `export API_KEY=${KEY}\n`);
      assert.equal(pi.notices().length, 1);
      assert.match(pi.notices()[0], cause);
      if (kind === 'damaged') assert.equal(readFileSync(key_file(home), 'utf8'), 'half a ke');
    });
  }
});
