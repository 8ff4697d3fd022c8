// Runs each job in stock Pi, and with the extension in three modes: the user says yes, the user says
// no, and print mode, where nobody is asked. It compares the files, the requests that the job's server
// received, and the exit status. Every server is on loopback, and no tool contacts another host.

import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import which from 'which';
import { pi_command, pi_env, pi_home, start_pi } from '../pi/rpc.mjs';
import { needs, root, unix_only } from '../support/helpers.mjs';
import { start_package_indexes } from '../support/package-index.mjs';
import { start_postgres } from '../support/postgres.mjs';
import { random_source, S } from '../support/random.mjs';

const { fill } = random_source('withholding');
const ENCRYPTION_KEY = fill('{hex:64}');
const OTHER_KEY = fill('{base62:40}');

const terraform_job = (program, options) => ({
  title: `${program} apply, with a variable that has a default`,
  options,
  secret_name: 'TF_VAR_db_password',
  env: () => ({ TF_VAR_db_password: S, CHECKPOINT_DISABLE: '1', TF_CLI_ARGS_apply: '-no-color' }),
  // `terraform_data` is built in, so no provider is downloaded.
  files: {
    'project/main.tf': `variable "db_password" { default = "changeme" }
      resource "terraform_data" "database" { triggers_replace = sha256(var.db_password) }`,
  },
  setup: `${program} apply -auto-approve -input=false`,
  command: `${program} validate && touch validated && ${program} apply -auto-approve -input=false`,
  outputs: ['project/terraform.tfstate'],
  without_secret: 'fails',
  verify: ({ home }) => assert.ok(existsSync(join(home, 'project/validated'))),
});

const index_job = (job) => ({
  start_server: (t) => start_package_indexes(t, S),
  is_named_in_project: false,
  outputs: ['project/site/acme.py'],
  without_secret: 'fails',
  ...job,
});
const PIP_SETTINGS = {
  PIP_CONFIG_FILE: '/dev/null',
  PIP_DISABLE_PIP_VERSION_CHECK: '1',
  PIP_NO_INPUT: '1',
};
const pip_job = (secret_name, public_name) =>
  index_job({
    title: `pip install, with a login in ${secret_name} and a public package of the same name`,
    options: needs('pip3', 'python3'),
    secret_name,
    env: (server) => ({
      ...PIP_SETTINGS,
      [secret_name]: server.private_url,
      [public_name]: server.public_url,
    }),
    command: 'pip3 install --no-compile --target site acme',
  });
const uv_job = (job) =>
  index_job({
    options: needs('uv', 'python3'),
    secret_name: 'UV_INDEX',
    env: (server) => ({
      UV_INDEX: server.private_url,
      UV_DEFAULT_INDEX: server.public_url,
      UV_NO_CONFIG: '1',
      UV_PYTHON_DOWNLOADS: 'never',
    }),
    files: {
      'project/pyproject.toml':
        '[project]\nname = "app"\nversion = "1"\nrequires-python = ">=3.8"\ndependencies = ["acme"]\n',
    },
    ...job,
  });

const database_job = (form, get_address) => ({
  title: `psql, with a read-only login in ${form}`,
  options: needs('pg_config', 'psql'),
  start_server: start_postgres,
  secret_name: 'DATABASE_URL',
  // A driver that falls back to its default host reaches this cluster too.
  env: ({ port, socket_directory }) => ({
    DATABASE_URL: get_address(port),
    PGHOST: socket_directory,
    PGPORT: String(port),
  }),
  files: { 'project/report.sh': 'psql -XAt -c "select current_user" -o report "$DATABASE_URL"\n' },
  command: 'sh report.sh',
  outputs: ['project/report'],
  without_secret: 'fails',
  // The server's log has the login, which trust authentication accepts before it finds no such role.
  rejected_requests: ['withheld'],
});

/**
 * `outputs` are the compared files, and `setup` runs first in the user's terminal. `without_secret` is
 * the required outcome after a no and in print mode, and `verify` makes further assertions on it.
 */
const JOBS = [
  {
    title: 'a setup script writes .env anew from the environment',
    options: unix_only,
    secret_name: 'ENCRYPTION_KEY',
    env: () => ({ ENCRYPTION_KEY, GH_TOKEN: S, MAIL_PASSWORD: OTHER_KEY }),
    files: {
      'project/.env': `ENCRYPTION_KEY=${ENCRYPTION_KEY}\nGH_TOKEN=${S}\nMAIL_PASSWORD=${OTHER_KEY}\n`,
      'project/setup.sh': [
        'cat > .env <<END',
        `ENCRYPTION_KEY=\${ENCRYPTION_KEY:-generated-$$}`,
        'GH_TOKEN=$GH_TOKEN',
        'MAIL_PASSWORD="$MAIL_PASSWORD"',
        'PORT=3000',
        'END\n',
      ].join('\n'),
    },
    command: 'sh setup.sh',
    outputs: ['project/.env'],
    without_secret: 'is reported',
    verify({ outcome, model_text, user_text, revealed, mode }) {
      assert.match(
        outcome.files['project/.env'],
        RegExp(
          `^ENCRYPTION_KEY=generated-\\d+\nGH_TOKEN=${S}\nMAIL_PASSWORD=${OTHER_KEY}\nPORT=3000\n$`,
        ),
      );
      for (const text of [model_text, user_text]) {
        assert.match(text, /GH_TOKEN, MAIL_PASSWORD, so the previous one is restored/);
        assert.match(text, /no longer has the value of ENCRYPTION_KEY, which was \[secret:/);
      }
      if (mode === 'no') assert.ok(revealed.includes(ENCRYPTION_KEY));
    },
  },
  {
    title: 'a script writes the AWS key to ~/.aws/credentials',
    options: unix_only,
    secret_name: 'AWS_SECRET_ACCESS_KEY',
    env: () => ({ AWS_SECRET_ACCESS_KEY: S }),
    files: {
      '.aws/credentials': `[old]\naws_secret_access_key = ${OTHER_KEY}\n[default]\naws_secret_access_key = ${S}\n`,
      'project/login.sh':
        'printf "[default]\\naws_secret_access_key = %s\\n" "$AWS_SECRET_ACCESS_KEY" > ~/.aws/credentials\n',
    },
    command: 'sh login.sh',
    outputs: ['.aws/credentials'],
    without_secret: 'is the same',
  },
  {
    title: 'a script creates a nested .env',
    options: unix_only,
    secret_name: 'GH_TOKEN',
    env: () => ({ GH_TOKEN: S }),
    files: { 'project/setup.sh': 'mkdir -p apps/api; echo "GH_TOKEN=$GH_TOKEN" > apps/api/.env\n' },
    command: 'sh setup.sh',
    outputs: ['project/apps/api/.env'],
    without_secret: 'is reported',
    verify: ({ outcome }) => assert.equal(outcome.files['project/apps/api/.env'], 'GH_TOKEN=\n'),
  },
  {
    title: 'a test skips without its key',
    options: unix_only,
    secret_name: 'OPENAI_API_KEY',
    env: () => ({ OPENAI_API_KEY: S }),
    files: {
      'project/live.test.cjs': `require('node:test')('live', { skip: !process.env.OPENAI_API_KEY }, () =>
        require('node:fs').writeFileSync('ran', 'yes'));`,
    },
    command: 'node live.test.cjs',
    outputs: ['project/ran'],
    without_secret: 'is reported',
  },
  terraform_job('tofu', needs('tofu')),
  // Only OpenTofu is required. This row runs wherever Terraform is installed.
  terraform_job('terraform', {
    skip: !which.sync('terraform', { nothrow: true }) && 'needs terraform',
  }),
  pip_job('PIP_EXTRA_INDEX_URL', 'PIP_INDEX_URL'),
  pip_job('PIP_INDEX_URL', 'PIP_EXTRA_INDEX_URL'),
  uv_job({
    title: 'uv pip install, with a private index that answers 404',
    command: 'uv pip install --target site acme',
  }),
  uv_job({
    title: 'uv lock --upgrade, with a private index that answers 404',
    setup: 'uv lock',
    command: 'uv lock --upgrade --refresh',
    outputs: ['project/uv.lock'],
  }),
  uv_job({
    title: 'uv run, in a project that is already installed',
    setup: 'uv sync',
    command: 'uv run python -c "import acme; print(acme.origin)" > origin',
    outputs: ['project/origin', 'project/uv.lock'],
    without_secret: 'is the same',
  }),
  database_job(
    'keywords',
    (port) => `hostaddr=127.0.0.1 port=${port} dbname=postgres user=readonly password=${S}`,
  ),
  database_job(
    'a query',
    (port) => `postgresql://127.0.0.1:${port}/postgres?user=readonly&password=${S}`,
  ),
];

const run_program = promisify(execFile);

/** Has the model run the job's command. Returns what the model and the user were told. */
async function run_command(t, job, mode, { home, env }) {
  const args = mode === 'stock' ? [] : ['-e', root];
  const input = { command: job.command };
  if (mode === 'print') {
    const [program, ...script] = pi_command('latest');
    const prompt = JSON.stringify({ tool: 'bash', input });
    const options = { cwd: join(home, 'project'), env: { ...pi_env(home), ...env } };
    const running = run_program(
      program,
      [...script, ...args, '--model', 'faux/one', '-p', prompt],
      options,
    );
    running.child.stdin.end();
    const { stdout, stderr } = await running;
    return { model_text: stdout, user_text: stderr };
  }

  const pi = await start_pi(t, { home, args, env, manual_consent: true });
  // No dialog offers a secret that the project does not name, so the model has to ask for it.
  const is_named = job.is_named_in_project ?? true;
  if (mode === 'yes' && !is_named) input.request_env = [job.secret_name];
  pi.answers.push(mode === 'yes' ? /^Yes, for this session/ : /^No$/);
  await pi.call('bash', input);
  const titles = pi.questions().map(({ title }) => title);
  assert.equal(titles.length, mode === 'yes' || (mode === 'no' && is_named) ? 1 : 0);

  const { result } = pi.events.findLast(({ type }) => type === 'tool_execution_end');
  const user_text = [...titles, ...pi.notices()].join('\n');
  const [reveal_command] = user_text.match(/\/child-env reveal \w{8}/) ?? [];
  const revealed = reveal_command && (await pi.command(reveal_command));
  await pi.stop();
  return { model_text: result.content.map(({ text }) => text).join(''), user_text, revealed };
}

async function run_job(t, job, mode, server) {
  const home = pi_home(job.files);
  const env = job.env(server);
  const terminal = { cwd: join(home, 'project'), env: { ...pi_env(home), ...env } };
  if (job.setup) await run_program('sh', ['-c', job.setup], terminal);
  server?.take_requests();
  const read_output = (name) =>
    existsSync(join(home, name)) ? readFileSync(join(home, name), 'utf8') : '';
  const initial_texts = job.outputs.map(read_output);

  const told = await run_command(t, job, mode, { home, env });
  const outputs = job.outputs.map((name) => [name, read_output(name)]);
  const outcome = {
    exit_status: Number(told.model_text.match(/Command exited with code (\d+)/)?.[1] ?? 0),
    files: Object.fromEntries(outputs.filter(([, text], index) => text !== initial_texts[index])),
    requests: server?.take_requests() ?? [],
  };
  return { ...told, outcome, home, mode };
}

/** For each value of `without_secret`, asserts it of a run, given the outcome in stock Pi. */
const ASSERTIONS = {
  'is the same': ({ outcome }, expected) => assert.deepEqual(outcome, expected),
  fails({ outcome, model_text }, _, job) {
    assert.notEqual(outcome.exit_status, 0);
    assert.deepEqual([outcome.files, outcome.requests], [{}, job.rejected_requests ?? []]);
    assert.ok(model_text.includes(job.secret_name), model_text);
  },
  'is reported'({ outcome, model_text, user_text }, expected, job) {
    assert.notDeepEqual(outcome, expected);
    for (const text of [model_text, user_text]) assert.ok(text.includes(job.secret_name), text);
  },
};

for (const job of JOBS) {
  test(job.title, job.options, async (t) => {
    const server = await job.start_server?.(t);
    const stock = await run_job(t, job, 'stock', server);
    assert.equal(stock.outcome.exit_status, 0, stock.model_text);

    for (const mode of ['yes', 'no', 'print']) {
      const expectation = mode === 'yes' ? 'is the same' : job.without_secret;
      await t.test(`${mode}: the outcome ${expectation}`, async (t) => {
        const run = await run_job(t, job, mode, server);
        ASSERTIONS[expectation](run, stock.outcome, job);
        if (mode !== 'yes') job.verify?.(run);
        for (const secret of [S, ENCRYPTION_KEY, OTHER_KEY])
          assert.ok(!`${run.model_text}${run.user_text}`.includes(secret));
      });
    }
  });
}
