// Secrets that are typed or fetched, secrets in the shell, and what the user can see and unmask.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { cli } from '../support/cli.mjs';
import { eventually, needs, root, scratch, write } from '../support/helpers.mjs';
import { random_source } from '../support/random.mjs';
import { pi_home, start_pi } from './rpc.mjs';
import {
  assert_hidden,
  file_in,
  placeholder_in,
  TOOLS,
  tag_of,
  untagged,
  variable_of,
} from './wire.mjs';

const { text } = random_source('handing over');
const [KEY, OTHER, PROD] = [1, 2, 3].map(() => text('base62', 30));
const POLICY = '.pi/agent/child-env.json';
const sh = (script) => ({ command: ['sh', '-c', script] });

async function start(t, policy, { files, env } = {}) {
  const home = pi_home({ ...TOOLS, [POLICY]: policy, ...files });
  return { home, pi: await start_pi(t, { home, args: ['-e', root], env }) };
}

describe('a vault command', () => {
  test('runs only for its exact name, once until a reload, in the home folder, until the name is revoked', async (t) => {
    const secrets = {
      GH_TOKEN: sh('echo "$PWD $OWN_KEY" >> runs; cat vault; echo'),
      APP_MODE: sh('touch wrong'),
    };
    const policy = {
      secrets,
      profiles: { bash: { allow: ['APP_*', 'GH_*'], presets: ['settings'] } },
    };
    const { pi, home } = await start(t, policy, { files: { vault: KEY }, env: { OWN_KEY: 'own' } });
    assert.equal(await pi.bash('echo "-$GH_TOKEN-$APP_MODE-"'), '---\n');
    assert.match(await pi.command('/child-env'), /Fetched if allowed +GH_TOKEN, APP_MODE/);
    assert.match(await pi.command('/child-env GH_TOKEN'), /withheld.*Pi fetches it with sh/s);
    assert.match(
      cli(['explain', '--profile', 'bash'], { HOME: home }).stdout,
      /Fetched by Pi.*\n +GH_TOKEN +by sh/,
    );
    assert.match(cli(['explain', 'GH_TOKEN'], { HOME: home }).stdout, /not set. Pi fetches it/);
    assert.ok(!existsSync(join(home, 'runs')));

    await pi.command('/child-env allow GH_TOKEN');
    const call = { tool: 'bash', input: { command: 'printf %s "$GH_TOKEN" >> got' } };
    await pi.say(JSON.stringify([call, call, call]));
    await pi.reload();
    await pi.bash(call.input.command);
    assert.deepEqual(
      [file_in(home, 'got'), readFileSync(join(home, 'runs'), 'utf8')],
      [KEY.repeat(4), `${home} own\n`.repeat(2)],
    );

    await pi.command('/child-env revoke GH_TOKEN');
    assert.equal(await pi.bash('echo "-$GH_TOKEN-"'), '--\n');
    write(join(home, 'vault'), OTHER);
    pi.answers.push(/once/);
    await pi.bash('printf %s "$GH_TOKEN" > got', { request_env: ['GH_TOKEN'] });
    assert.match(pi.questions()[0].title, /GH_TOKEN \(a secret, fetched by sh\)/);
    assert.deepEqual([file_in(home, 'got'), existsSync(join(home, 'wrong'))], [OTHER, false]);
  });

  test('is not run for a variable that is set', async (t) => {
    const policy = { secrets: { GH_TOKEN: sh('exit 1') }, allow: ['GH_TOKEN'] };
    const { pi, home } = await start(t, policy, { env: { GH_TOKEN: KEY } });
    await pi.bash('printf %s "$GH_TOKEN" > got');
    assert.equal(file_in(home, 'got'), KEY);
  });

  test('that goes wrong runs nothing, and its error names the cause and no output', async (t) => {
    const cases = {
      MISSING: [{ command: ['no-such-vault'] }, /no-such-vault was not found on PATH/],
      FAILS: [sh('cat vault; cat vault >&2; exit 3'), /sh exited with 3/],
      EMPTY: [sh('echo'), /printed nothing/],
      FLOOD: [sh('yes "$(cat vault)"'), /more than the limit of 64 KiB/],
      BINARY: [sh('cat vault; printf "\\0"'), /other than UTF-8 text/],
    };
    const secrets = Object.fromEntries(
      Object.entries(cases).map(([name, [source]]) => [name, source]),
    );
    const { pi, home } = await start(t, { secrets }, { files: { vault: KEY } });
    for (const [name, [, cause]] of Object.entries(cases)) {
      pi.answers.push(/once/);
      const result = await pi.bash('touch ran', { request_env: [name] });
      assert.match(result, RegExp(`not run, as ${name} could not be fetched: .*${cause.source}`));
    }
    assert.ok(!existsSync(join(home, 'project/ran')));
    assert_hidden(JSON.stringify(pi.events), [KEY]);
  });

  test('that hangs is stopped by Esc, with all that it started', async (t) => {
    const policy = {
      secrets: { SLOW: sh('sleep 600 & echo $! > pid.new; mv pid.new pid; wait') },
      allow: ['SLOW'],
    };
    const { pi, home } = await start(t, policy);
    const result = pi.bash('touch ran');
    await eventually(() => existsSync(join(home, 'pid')));
    await pi.send('abort');
    assert.match(await result, /aborted/);
    const stat = `/proc/${readFileSync(join(home, 'pid'), 'utf8').trim()}/stat`;
    await eventually(() => !existsSync(stat) || / Z /.test(readFileSync(stat, 'utf8')));
    assert.ok(!existsSync(join(home, 'project/ran')));
  });

  test(
    'works with pass and GnuPG, unlocked; and says so when it is locked',
    needs('pass', 'gpg'),
    async (t) => {
      const vault = scratch();
      const env = { GNUPGHOME: vault, PASSWORD_STORE_DIR: join(vault, 'store') };
      const run = (script, input) =>
        execFileSync('sh', ['-c', script], {
          env: { PATH: process.env.PATH, HOME: vault, ...env },
          input,
          stdio: 'pipe',
        });
      t.after(() => run('gpgconf --kill all'));
      const gpg = 'gpg --batch --pinentry-mode loopback --passphrase made-up';
      run(
        `${gpg} --quick-gen-key me@example.com future-default default; pass init me@example.com; pass insert -e api`,
        `${KEY}\n`,
      );
      run('gpgconf --kill gpg-agent');

      const policy = {
        secrets: { API_TOKEN: { command: ['pass', 'show', 'api'] } },
        allow: ['API_TOKEN'],
      };
      const { pi, home } = await start(t, policy, { env });
      const command = 'printf %s "$API_TOKEN" > got';
      assert.match(
        await pi.bash(command),
        /API_TOKEN could not be fetched: pass exited with \d+.*unlock the vault/,
      );
      run(`${gpg} --decrypt "$PASSWORD_STORE_DIR/api.gpg"`);
      await pi.bash(command);
      assert.equal(file_in(home, 'got'), KEY);
    },
  );
});

test('a value with quotes, $(…), spaces and line breaks arrives whole, and runs nothing', async (t) => {
  const value = `${KEY} "a" 'b' $(touch ran) \`touch ran\`; touch ran\n\\n;`;
  const { pi, home } = await start(
    t,
    { secrets: { FETCHED: { command: ['cat', 'vault'] } }, allow: ['FETCHED'] },
    { files: { vault: value } },
  );
  pi.answers.push(value);
  assert.match(await pi.command('/child-env set TYPED'), /shell gets TYPED for this session/);
  const whole = placeholder_in(await pi.bash('echo "$TYPED"'));
  await pi.bash(`printf '%s|' "$TYPED" "$FETCHED" "${variable_of(whole)}" > got`);
  assert.equal(file_in(home, 'got'), `${value}|${value}|${value}|`);
  assert.ok(!existsSync(join(home, 'project/ran')));
  assert.doesNotMatch(await pi.bang('env', { excludeFromContext: true }), /TYPED|FETCHED/);

  await pi.send('new_session');
  assert.equal(await pi.bash('echo "-$TYPED-"'), '--\n');
  assert.match(await pi.command(`/child-env set A=${KEY}`), /^set takes only a variable's name/);
});

test('a denied name is not given by its name, its tag, a piece or an encoding', async (t) => {
  const PLAIN = 'plain-Words-4711';
  const policy = { deny: ['PROD_*'], secrets: { PROD_VAULT: sh('touch wrong') } };
  const forms = [
    PROD,
    PROD.slice(3, 20),
    btoa(PROD),
    `Authorization: Basic ${btoa(`me:${PROD}`)}`,
    `x://me:${PLAIN}@h`,
  ];
  const files = { 'project/leak.txt': forms.join('\n') };
  const { pi, home } = await start(t, policy, {
    files,
    env: { PROD_KEY: PROD, PROD_WORDS: PLAIN },
  });
  for (const name of ['PROD_KEY', 'PROD_VAULT', 'PROD_UNSET'])
    assert.match(await pi.bash('touch got', { request_env: [name] }), /policy denies/);
  assert.match(await pi.command('/child-env set PROD_NEW'), /denied by PROD_\*/);

  const seen = await pi.bash('cat leak.txt');
  for (const line of seen.split('\n')) {
    const placeholder = placeholder_in(line);
    assert.match(
      await pi.bash(`echo "${variable_of(placeholder)}" > got`),
      /policy denies PROD_/,
      line,
    );
    assert.match(
      await pi.call('write', { path: '.env', content: placeholder }),
      /policy denies PROD_/,
    );
  }
  await pi.call('write', { path: 'leak.txt', content: `${seen}\n` });
  assert.equal(file_in(home, 'leak.txt'), `${forms.join('\n')}\n`);
  assert.ok(!['project/got', 'project/.env', 'wrong'].some((name) => existsSync(join(home, name))));
  assert.equal(pi.questions().length, 0);
});

test('a SECRET_ variable that would not expand is refused, and any other arrives', async (t) => {
  const { pi, home } = await start(t, {}, { files: { 'project/.env': `API_KEY=${KEY}\n` } });
  const name = variable_of(placeholder_in(await pi.bash('cat .env'))).slice(1);
  for (const [command, cause] of [
    ['echo "A=$SECRET_0123abcd" > .env', /no known secret has that tag/],
    [`cat > .env <<'EOF'\nA=$${name}\nEOF`, /quoted here-document/],
    [`cat > .env <<-"END"\nA=\${${name}}\nEND`, /quoted here-document/],
    [`sed -i 's/=.*/=$${name}/' .env`, /single quotes/],
    [`echo "A=\\$${name}" > .env`, /is escaped/],
  ]) {
    assert.match(await pi.bash(command), cause);
  }
  assert.equal(file_in(home, '.env'), `API_KEY=${KEY}\n`);

  for (const command of [
    `cat > got <<EOF\n'$${name}'\nEOF`,
    `cat <<'EOF'\nit's\nEOF\n# it's\necho "'$${name}'" > got`,
    `echo "$(echo "'$${name}'")" > got`,
    `sh -c 'echo "$${name}"' > got`,
    `node -p 'process.env.${name}' > got`,
  ]) {
    write(join(home, 'project/got'), '');
    await pi.bash(command);
    assert.equal(file_in(home, 'got').replaceAll("'", ''), `${KEY}\n`, command);
  }
  assert.equal(await pi.bash('env | grep -c ^SECRET_ || true'), '0\n');
});

test("another extension's bash gets no SECRET_ variable, and the model is told what works", async (t) => {
  const rival = `
    import { createBashToolDefinition } from '@earendil-works/pi-coding-agent';
    export default (pi) => pi.registerTool(createBashToolDefinition(process.cwd()));`;
  const files = { '.pi/agent/extensions/rival.ts': rival, 'project/.env': `API_KEY=${KEY}\n` };
  const { pi, home } = await start(t, { hide_secrets: true }, { files });
  const key = placeholder_in(await pi.bash('cat .env'));
  for (const command of [`echo ${key} > .env`, `echo ${variable_of(key)} > .env`])
    assert.match(await pi.bash(command), /another extension provides.*with edit or write/);
  pi.answers.push(OTHER);
  await pi.command('/child-env set A_TOKEN');
  await pi.bash('printf %s "$A_TOKEN" > typed');
  assert.equal(file_in(home, 'typed'), OTHER);
  assert.equal(file_in(home, '.env'), `API_KEY=${KEY}\n`);
});

test('the user can list, reveal and unmask, and --always keeps the rest of the file', async (t) => {
  const policy = { secrets: { A: sh('true') }, never_mask: ['THIRD_KEY'] };
  const files = {
    'project/.env': `API_KEY=${KEY}\nTHIRD_KEY=${PROD}\n`,
    'project/web/.env': `API_KEY=${OTHER}\n`,
  };
  const { pi, home } = await start(t, policy, { files });
  const show = async (pi) => untagged(await pi.bash('cat .env web/.env'));
  const tag = tag_of(placeholder_in(await pi.bash('cat web/.env')));
  assert.equal(
    await show(pi),
    `API_KEY=[secret:API_KEY]\nTHIRD_KEY=${PROD}\nAPI_KEY=[secret:API_KEY]\n`,
  );

  const listed = await pi.command('/child-env masked');
  assert.match(listed, RegExp(`API_KEY#${tag}\\] from .*web/.env; yours; rule source`));
  const choices = await pi.command('/child-env unmask API_KEY');
  assert.match(choices, /fits several secrets:\n.*\n.*\nGive the tag/);
  assert_hidden(listed + choices, [KEY, OTHER, PROD]);
  assert.match(await pi.command('/child-env reveal NOTHING'), /No known secret/);
  assert.ok((await pi.command(`/child-env reveal API_KEY#${tag}`)).endsWith(OTHER));

  await pi.command(`/child-env unmask ${tag}`);
  assert.match(await show(pi), RegExp(`=\\[secret:API_KEY\\]\n.*\nAPI_KEY=${OTHER}`));
  await pi.send('new_session');
  assert_hidden(await show(pi), [OTHER]);
  await pi.command(`/child-env unmask ${tag} --always`);
  assert.deepEqual(JSON.parse(readFileSync(join(home, POLICY))), {
    ...policy,
    never_mask: ['THIRD_KEY', tag],
  });
  assert.match(await show(await start_pi(t, { home, args: ['-e', root] })), RegExp(OTHER));
  assert.equal(pi.questions().length, 0);
});

test('a new vault command, an unmasked name and a lost deny are told to the user', async (t) => {
  const { pi, home } = await start(t, { deny: ['PROD_*'] });
  write(join(home, POLICY), {
    secrets: { A: { command: ['vault', 'get'] } },
    never_mask: ['API_KEY'],
  });
  assert.match(
    await pi.reload(),
    /PROD_\* is no longer denied\n +A is now fetched by running vault get\n +API_KEY is no longer masked/,
  );
});

test('of three names the user can give one, and the question says what an agent opens', async (t) => {
  const env = { A_KEY: KEY, B_KEY: OTHER, SSH_AUTH_SOCK: '/tmp/made-up.sock' };
  const { pi } = await start(t, {}, { env });
  pi.answers.push(/only some/, /^No/, /once/, /^No/);
  const result = await pi.bash('echo "-$A_KEY-$B_KEY-$SSH_AUTH_SOCK-"', {
    request_env: Object.keys(env),
  });
  assert.equal(
    untagged(result),
    'pi-child-env: the user chose to run this without A_KEY, SSH_AUTH_SOCK.\n--[secret:B_KEY]--\n',
  );
  assert.match(pi.questions()[0].title, /SSH_AUTH_SOCK \(gives use of your ssh keys/);
  assert.match(await pi.command('/child-env help'), /unmask NAME \[--always\] +say that/);
});
