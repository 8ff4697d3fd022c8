// Real readers judge what is withheld: each command ends as in the user's own terminal, or fails.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { test } from 'node:test';
import { pi_env, pi_home, start_pi } from '../../pi/rpc.mjs';
import { root } from '../../support/helpers.mjs';
import { random_source, S } from '../../support/random.mjs';

const { fill } = random_source('fall-backs');
const OTHER = fill('{base62:30}');
const STAND_IN = 'withheld-by-pi-child-env';
const path_of = createRequire(import.meta.url).resolve;

/** What a command writes to `~/used`: in stock Pi, with the extension, and after the grant. */
async function used(t, { files, env, command, grant = [] }) {
  const home = pi_home(files);
  const PATH = `${process.env.READERS_BIN}:${pi_env(home).PATH}`;
  const results = [];
  for (const args of [[], ['-e', root]]) {
    const pi = await start_pi(t, { home, args, env: { PATH, ...env } });
    const run = async () => {
      await pi.bash(`{ ${command}; } > ~/used`);
      results.push(readFileSync(join(home, 'used'), 'utf8').trim());
    };
    await run();
    if (args.length === 0) continue;
    if (grant.length > 0) await pi.command(`/child-env allow ${grant.join(' ')}`);
    await run();
  }
  return results;
}

test("the AWS SDK's chain does not take the default profile", async (t) => {
  const id = fill('AKIA{base32:16}');
  const results = await used(t, {
    files: {
      '.aws/credentials': `[default]\naws_access_key_id = production\naws_secret_access_key = ${OTHER}\n`,
      'project/who.cjs': `require('${path_of('@aws-sdk/credential-provider-node')}').defaultProvider()().then((it) => console.log(it.accessKeyId))`,
    },
    env: { AWS_ACCESS_KEY_ID: id, AWS_SECRET_ACCESS_KEY: S, AWS_EC2_METADATA_DISABLED: 'true' },
    command: 'node who.cjs',
    grant: ['AWS_ACCESS_KEY_ID', 'AWS_SECRET_ACCESS_KEY'],
  });
  assert.deepEqual(results, [id, STAND_IN, id]);
});

for (const name of ['GH_TOKEN', 'GITHUB_TOKEN']) {
  test(`without ${name}, gh does not take the personal login`, async (t) => {
    const accounts = { [`token ${S}`]: 'read-only', [`token ${OTHER}`]: 'personal' };
    const server = createServer(({ headers }, response) => {
      response.statusCode = accounts[headers.authorization] ? 200 : 401;
      response.end(accounts[headers.authorization] ?? 'refused');
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    t.after(() => server.close());
    // gh speaks plain HTTP to this one host, and the mock is its proxy.
    const results = await used(t, {
      files: { '.config/gh/hosts.yml': `github.localhost:\n  user: me\n  oauth_token: ${OTHER}\n` },
      env: {
        [name]: S,
        GH_HOST: 'github.localhost',
        HTTP_PROXY: `http://127.0.0.1:${server.address().port}`,
        GH_NO_UPDATE_NOTIFIER: '1',
      },
      command: 'gh api user',
      grant: [name],
    });
    assert.deepEqual(results, ['read-only', 'refused', 'read-only']);
  });
}

test("dotenv-expand does not take .env's live key, and still finds the one that is the same", async (t) => {
  const results = await used(t, {
    files: {
      'project/.env': `STRIPE_SECRET_KEY=${OTHER}\nSAME_KEY=${S}x\n`,
      'project/key.cjs': `require('${path_of('dotenv-expand')}').expand(require('${path_of('dotenv')}').config({ quiet: true }));
        console.log(process.env.STRIPE_SECRET_KEY, process.env.SAME_KEY)`,
    },
    env: { STRIPE_SECRET_KEY: S, SAME_KEY: `${S}x` },
    command: 'node key.cjs',
    grant: ['STRIPE_SECRET_KEY'],
  });
  assert.deepEqual(results, [`${S} ${S}x`, `${STAND_IN} ${S}x`, `${S} ${S}x`]);
});

test('OpenTofu gets its ids, and fails without its password', async (t) => {
  const [vpc, commit] = [fill('vpc-0{hex:16}'), fill('{hex:40}')];
  const files = {
    'project/ids/main.tf': `variable "vpc_id" { default = "vpc-production" }
      variable "image_tag" { default = "latest" }
      output "target" { value = "\${var.vpc_id} \${var.image_tag}" }`,
    'project/db/main.tf': 'variable "db_password" {}\noutput "target" { value = var.db_password }',
  };
  const ids = { TF_VAR_vpc_id: vpc, TF_VAR_image_tag: commit };
  const env = { ...ids, TF_VAR_db_password: S };
  const apply = (folder) =>
    `cd ${folder}; rm -f *.tfstate; tofu apply -auto-approve -input=false >&2 && tofu output -raw target || echo failed`;
  assert.deepEqual(
    await used(t, { files, env: ids, command: apply('ids') }),
    Array(3).fill(`${vpc} ${commit}`),
  );
  const grant = ['TF_VAR_db_password'];
  assert.deepEqual(await used(t, { files, env, command: apply('db'), grant }), [S, 'failed', S]);
});
