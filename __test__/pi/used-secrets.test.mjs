// The dialogs for the withheld secrets that a project's files name or a command expands.

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { COMMON_KEY_NAMES } from '../support/common-keys.mjs';
import { GIT_CONFIG, shell_in } from '../support/git.mjs';
import { root, write } from '../support/helpers.mjs';
import { random_source } from '../support/random.mjs';
import { pi_command, pi_env, pi_home, start_pi, VERSIONS } from './rpc.mjs';

const POLICY = '.pi/agent/child-env.json';
const DECLINED = '.pi/agent/child-env.declined';

const { fill } = random_source('used secrets');
const create_secrets = (names) =>
  Object.fromEntries(names.map((name) => [name, fill('{base62:32}')]));

const PROJECT_NAMES = [
  'ENCRYPTION_KEY',
  'NPM_TOKEN',
  'OPENAI_API_KEY',
  'STRIPE_SECRET_KEY',
  'TF_VAR_db_password',
];
const ENV = create_secrets([...PROJECT_NAMES, 'DEPLOY_TOKEN', 'GH_TOKEN', 'SLACK_TOKEN']);

/** Outside the project, so that it is no reference. It prints the names that have their real value. */
const create_probe = (env) =>
  Object.entries(env)
    .map(([name, value]) => `[ "$${name}" = ${value} ] && echo ${name}`)
    .concat('true')
    .join('\n');

const PROJECT = {
  'project/.gitignore': 'dist\n.env\n',
  'project/.npmrc': `//npm.example/:_authToken=\${NPM_TOKEN}\n`,
  'project/setup.sh': `echo "KEY=\${ENCRYPTION_KEY:-new}"\n`,
  'project/apps/web/pay.js': 'process.env.STRIPE_SECRET_KEY;\r\n',
  'project/test/model.test.js': "test('a', { skip: !process.env.OPENAI_API_KEY });\n",
  'project/infra/main.tf': 'variable "db_password" {\n  default = ""\n}\n',
  'project/README.md': 'Set SLACK_TOKEN.\n',
  'project/.github/workflows/ci.yml': 'env: { DEPLOY_TOKEN: x }\n',
  'project/dist/bundle.js': 'process.env.GH_TOKEN;\n',
  'project/node_modules/sdk/index.js': 'process.env.ANTHROPIC_API_KEY;\n',
};

function create_home(files = PROJECT, env = ENV) {
  const home = pi_home({ '.gitconfig': GIT_CONFIG, 'probe.sh': create_probe(env), ...files });
  shell_in(home)('cd project; git init -q; git add -A; git commit -qm first');
  return home;
}

const list_passed = async (pi, input) =>
  (await pi.bash('sh ~/probe.sh', input)).match(/^\w+$/gm) ?? [];
const read_file = (home, path) => readFileSync(join(home, path), 'utf8');

for (const version of VERSIONS) {
  describe(`Pi ${version}`, () => {
    const start = (t, home, { args = [], ...options } = {}) =>
      start_pi(t, {
        version,
        home,
        args: ['-e', root, ...args],
        env: ENV,
        manual_consent: true,
        ...options,
      });

    test('five secrets need one dialog, and none after a restart or in a worktree', async (t) => {
      const home = create_home();
      const pi = await start(t, home, { cwd: 'project/apps/web' });
      for (const command of ['ls -R .. | head', 'git status && git log -1', 'grep -rn KEY ../..'])
        await pi.bash(command);
      await pi.call('read', { path: 'pay.js' });
      assert.deepEqual(pi.questions(), []);

      pi.answers.push(/always in this project/);
      assert.deepEqual(await list_passed(pi), PROJECT_NAMES);
      const [{ title, options }] = pi.questions();
      assert.deepEqual(title.split('\n'), [
        "This project uses secrets that the model's commands do not get:",
        '  ENCRYPTION_KEY, in setup.sh',
        '  NPM_TOKEN, in .npmrc',
        '  OPENAI_API_KEY, in test/model.test.js',
        '  STRIPE_SECRET_KEY, in apps/web/pay.js',
        '  TF_VAR_db_password, in infra/main.tf',
        'Pass them to every command that the model runs here?',
      ]);
      assert.deepEqual(options, [
        'No',
        'Yes, for this session',
        'Yes, always in this project',
        'Choose some',
      ]);

      await pi.call('write', { path: 'refund.js', content: 'process.env.STRIPE_SECRET_KEY;' });
      await pi.bash('node refund.js && sh ../../setup.sh');
      await pi.bash('test -n "$OPENAI_API_KEY"');
      await pi.bash('git add -A && git commit -qm refund && git worktree add -q ~/feature');
      await pi.reload();
      await pi.send('new_session');
      assert.deepEqual(await list_passed(pi, { request_env: ['NPM_TOKEN'] }), PROJECT_NAMES);
      assert.equal(pi.questions().length, 1);
      assert.equal(pi.note(), undefined);
      assert.equal(shell_in(home)('git -C project status --short'), '');

      for (const cwd of ['project', 'feature/infra']) {
        const restarted = await start(t, home, { cwd });
        assert.deepEqual(await list_passed(restarted), PROJECT_NAMES);
        assert.deepEqual(restarted.questions(), []);
      }
    });

    test('a no is saved for the repository, the model is told, and request_env still asks', async (t) => {
      const home = create_home();
      shell_in(home)('git -C project worktree add -q ../feature');
      const pi = await start(t, home, { cwd: 'feature' });
      pi.answers.push(/^No$/);
      assert.deepEqual(await list_passed(pi), []);
      assert.match(pi.note(), RegExp(`^This command ran without ${PROJECT_NAMES.join(', ')}, `));
      assert.ok(!existsSync(join(home, POLICY)));

      const restarted = await start(t, home);
      assert.equal(await restarted.bash('echo "[$OPENAI_API_KEY]"'), '[]\n');
      assert.match(restarted.note(), /^This command ran without OPENAI_API_KEY, which/);
      await restarted.bash('ls');
      assert.deepEqual([restarted.note(), restarted.questions()], [undefined, []]);

      restarted.answers.push(/once/);
      assert.deepEqual(await list_passed(restarted, { request_env: ['NPM_TOKEN'] }), ['NPM_TOKEN']);
      assert.match(restarted.note(), /ran without ENCRYPTION_KEY, OPENAI_API_KEY, /);
    });

    test('"Choose some" asks for each secret, and a revoked one is not asked about again', async (t) => {
      const home = create_home();
      const pi = await start(t, home);
      pi.answers.push(/Choose/, /session/, /^No$/, /project/, /dismiss/);
      assert.deepEqual(await list_passed(pi), ['ENCRYPTION_KEY', 'OPENAI_API_KEY']);
      assert.equal(pi.questions()[1].title, 'Pass ENCRYPTION_KEY, in setup.sh?');

      shell_in(home)('git -C project worktree add -q ../feature');
      const restarted = await start(t, home, { cwd: 'feature' });
      assert.match(await restarted.command('/child-env revoke OPENAI_API_KEY'), /no longer gets/);
      restarted.answers.push(/^No$/);
      assert.deepEqual(await list_passed(restarted), []);
      assert.deepEqual(restarted.questions()[0].title.match(/(?<=^ {2})\w+/gm), [
        'ENCRYPTION_KEY',
        'STRIPE_SECRET_KEY',
        'TF_VAR_db_password',
      ]);
    });

    test('a project that names no secret gets no dialog until a file names one', async (t) => {
      const home = create_home({ 'project/.gitignore': 'dist\n', [POLICY]: { deny: ['GH_*'] } });
      const pi = await start(t, home);
      await pi.bash('mkdir dist');
      write(join(home, 'project/dist/bundle.js'), 'process.env.SLACK_TOKEN');
      write(join(home, 'project/release.sh'), 'echo $GH_TOKEN $UNSET_TOKEN');
      assert.deepEqual([await list_passed(pi), pi.questions(), pi.note()], [[], [], undefined]);

      write(join(home, 'project/deploy.sh'), 'echo $DEPLOY_TOKEN');
      pi.answers.push(/session/);
      assert.deepEqual(await list_passed(pi), ['DEPLOY_TOKEN']);
    });

    test('in a large project, a file that a tool wrote is searched before the next command', async (t) => {
      const files = Array.from({ length: 600 }, (_, index) => [`project/src/${index}.js`, '']);
      const pi = await start(t, create_home(Object.fromEntries(files)));
      assert.deepEqual(await list_passed(pi), []);
      await pi.call('write', { path: 'src/1.js', content: 'process.env.DEPLOY_TOKEN' });
      pi.answers.push(/session/);
      assert.deepEqual(await list_passed(pi), ['DEPLOY_TOKEN']);
    });

    test('a secret that the command expands is asked about, and after a no the command runs', async (t) => {
      const home = create_home({ 'other/.keep': '' });
      const pi = await start(t, home);
      const command = `echo "\${#SLACK_TOKEN}"`;
      pi.answers.push(/once/, /^No$/);
      assert.deepEqual([await pi.bash(command), await pi.bash(command)], ['32\n', '0\n']);
      assert.match(pi.questions()[0].title, /expands:\n {2}SLACK_TOKEN \(a secret\)\n/);
      assert.equal(await pi.bash(command), '0\n');
      assert.equal(pi.note(), 'This command ran without SLACK_TOKEN.');
      await pi.bash(`DEPLOY_TOKEN=test; echo "$DEPLOY_TOKEN" '$NPM_TOKEN'`);
      assert.equal(pi.questions().length, 2);

      pi.answers.push(/everywhere/);
      await pi.bash('true', { request_env: ['GH_TOKEN'] });
      assert.deepEqual(await list_passed(await start(t, home, { cwd: 'other' })), ['GH_TOKEN']);
    });

    test('a repository that lists every key gets none without a yes, and no dialog if untrusted', async (t) => {
      const env = create_secrets(COMMON_KEY_NAMES);
      const listing = `${Object.keys(env).join('=\n')}=\n`;
      const home = create_home(
        { 'project/.env.example': listing, 'project/.pi/settings.json': {} },
        env,
      );

      const untrusted = await start(t, home, { env });
      assert.deepEqual(await list_passed(untrusted), []);
      assert.equal(await untrusted.bash('echo "[$OPENAI_API_KEY]"'), '[]\n');
      assert.deepEqual(untrusted.questions(), []);
      assert.match(untrusted.notices().at(-1), /run without .*does not trust this project/);

      const trusted = await start(t, home, { env, args: ['--approve'] });
      // The first option is the one that Enter selects.
      trusted.answers.push(/./);
      assert.deepEqual([await list_passed(trusted), await list_passed(trusted)], [[], []]);
      const [{ title }, ...others] = trusted.questions();
      assert.deepEqual([title.match(/(?<=^ {2})\w+/gm), others], [Object.keys(env).sort(), []]);
    });

    test('in print mode, the model and the user are told what a successful command lacked', () => {
      const home = create_home();
      const [program, ...script] = pi_command(version);
      const prompt = JSON.stringify({ tool: 'bash', input: { command: 'sh setup.sh' } });
      const args = [...script, '--model', 'faux/one', '-e', root, '--print', prompt];
      const { stdout, stderr } = spawnSync(program, args, {
        cwd: join(home, 'project'),
        env: { ...pi_env(home), ...ENV },
        encoding: 'utf8',
        input: '',
      });
      const names = PROJECT_NAMES.join(', ');
      assert.match(
        stdout,
        RegExp(`^KEY=new\n\npi-child-env note: This command ran without ${names},`),
      );
      assert.match(stderr, RegExp(`run without ${names}, as there is no user to ask`));
      assert.ok(!existsSync(join(home, DECLINED)));
    });
  });
}

const start = (t, home, options) =>
  start_pi(t, { home, args: ['-e', root], env: ENV, manual_consent: true, ...options });

test('a stored child-env.declined applies, whatever an editor did to it', async (t) => {
  const stored = read_file(root, '__test__/fixtures/child-env.declined');
  const home = create_home();
  const records = stored.replaceAll('/home/me/shop', join(home, 'project'));
  const edited = `\ufeff${records.replaceAll('\n', '\r\n')}null\r\n{"project":`;
  write(join(home, DECLINED), edited);
  const pi = await start(t, home);
  pi.answers.push(/^No$/);
  await list_passed(pi);
  const names = ['ENCRYPTION_KEY', 'NPM_TOKEN', 'OPENAI_API_KEY'];
  assert.deepEqual(pi.questions()[0].title.match(/(?<=^ {2})\w+/gm), names);
  const added = names.map((name) => JSON.stringify({ project: join(home, 'project'), name }));
  assert.equal(read_file(home, DECLINED), `${edited}\n${added.join('\n')}\n`);
});

test('a grant that cannot be saved lasts for the session, and an abort runs nothing', async (t) => {
  const home = create_home({ ...PROJECT, [POLICY]: {} });
  chmodSync(join(home, POLICY), 0o444);
  const pi = await start(t, home);
  const aborted = pi.bash('touch ~/ran');
  await pi.until(({ method }) => method === 'select');
  await pi.send('abort');
  assert.match(await aborted, /aborted/);
  assert.ok(!existsSync(join(home, 'ran')));

  pi.answers.push(/project/);
  assert.deepEqual([await list_passed(pi), await list_passed(pi)], [PROJECT_NAMES, PROJECT_NAMES]);
  assert.match(pi.notices().at(-1), /only for this session.*read-only/);
});

test("another extension's shell gets what the user allows in either dialog", async (t) => {
  const extension = `
    import { createBashToolDefinition } from '@earendil-works/pi-coding-agent';
    export default (pi) => pi.registerTool(createBashToolDefinition(process.cwd()));`;
  const pi = await start(
    t,
    create_home({ ...PROJECT, '.pi/agent/extensions/shell.ts': extension }),
  );
  pi.answers.push(/session/, /once/, /^No$/);
  assert.deepEqual(await list_passed(pi), PROJECT_NAMES);
  const command = 'printf %s "$SLACK_TOKEN" | wc -c';
  assert.deepEqual([await pi.bash(command), await pi.bash(command)].map(Number), [32, 0]);
  assert.match(pi.note(), /ran without SLACK_TOKEN/);
});

test('the home directory is no project, even as a repository', async (t) => {
  const home = pi_home({
    'probe.sh': create_probe(ENV),
    'notes/sync.sh': 'echo $SLACK_TOKEN',
  });
  shell_in(home)('git init -q');
  const in_home = await start(t, home, { cwd: '.' });
  assert.deepEqual([await list_passed(in_home), in_home.questions()], [[], []]);

  const pi = await start(t, home, { cwd: 'notes' });
  pi.answers.push(/project/);
  assert.deepEqual(await list_passed(pi), ['SLACK_TOKEN']);
  assert.deepEqual(Object.keys(JSON.parse(read_file(home, POLICY)).projects), [
    join(home, 'notes'),
  ]);
});

test('after a failure, a note names only the credentials that something points to', async (t) => {
  const failures = {
    npm: 'npm error code E404',
    aws: 'InvalidClientTokenId',
    gh: 'HTTP 401: Bad credentials',
    curl: '401 Unauthorized',
    make: 'error: unexpected token',
    deploy: 'DEPLOY_TOKEN is not set',
  };
  const home = create_home({ '.npmrc': `//npm.example/:_authToken=\${ACME_REGISTRY_TOKEN}\n` });
  for (const [program, message] of Object.entries(failures))
    chmodSync(write(join(home, 'bin', program), `#!/bin/sh\necho ${message}; exit 1`), 0o755);
  const secrets = {
    ...ENV,
    ...create_secrets(['ACME_REGISTRY_TOKEN', 'AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY']),
  };
  const pi = await start(t, home, { env: { ...secrets, PATH: `${home}/bin:${process.env.PATH}` } });
  for (const [command, expected] of [
    ['npm view @acme/private', 'ACME_REGISTRY_TOKEN NPM_TOKEN'],
    ['timeout 9 aws s3 ls', 'AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY'],
    ['gh pr list', 'GH_TOKEN'],
    ['curl https://api.stripe.com/v1/charges', 'STRIPE_SECRET_KEY'],
    ['deploy', 'DEPLOY_TOKEN'],
    ['make', ''],
  ]) {
    await pi.bash(command);
    const named = Object.keys(secrets).filter((name) => pi.note()?.includes(name));
    assert.equal(named.sort().join(' '), expected, command);
  }
});
