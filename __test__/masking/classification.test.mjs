// The masker, `mask_value`, messages and `check` agree on what is a secret.

import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { create_secret_masker, explain_child_process_env } from 'pi-child-env-native';
import { Masker } from '../../js/lib/masker.js';
import { cli } from '../support/cli.mjs';
import { root, scratch } from '../support/helpers.mjs';
import { private_key, random_source, S } from '../support/random.mjs';

const { fill, text } = random_source('standing');
const needs_check = {
  skip: !existsSync(join(root, 'npm/local.node')) && 'WebAssembly has no check',
};
const by_context = () => create_secret_masker({ source_env: {}, by_context: true });
const mask_with = (files, input) => cli(['mask'], {}, { cwd: scratch(files), input });

describe('a secret', () => {
  test('under each name that the vocabulary knows', () => {
    for (const name of ['DB_CREDENTIALS', 'DB_PW', 'LDAP_BINDPW', 'API_BEARER'])
      assert.equal(by_context().mask(`${name}=${S}`), `${name}=[secret:${name}]`);
  });

  test('in a property, as in its JSON', () => {
    const masked = by_context().mask_value({ password: 'Sommer2024!x' });
    assert.deepEqual(masked, { password: '[secret:password]' });
  });

  test('after 35,000 others', () => {
    const { mask, mask_value } = by_context();
    mask(fill('token={base62:40}\n'.repeat(35_000)));
    assert.equal(mask(`token=${S}`), 'token=[secret:token]');
    assert.deepEqual(mask_value({ token: `${S}x` }), { token: '[secret:token]' });
  });

  test('as a shell reads it from .env, and in the path of an address', () => {
    const key = text('hex', 32);
    const files = {
      '.env': `PASSWORD=ab\\&cd9Xq\nRPC_URL=https://mainnet.node.example/v3/${key}\n`,
    };
    assert.equal(mask_with(files, `ab&cd9Xq ${key}`).stdout, '[secret:PASSWORD] [secret:RPC_URL]');
  });

  test('in a Latin-1 .env, which gets a notice', () => {
    const files = { '.env': Buffer.from(`API_KEY=${S}\nPASSWORD=caf\xe9-au-lait-9\n`, 'latin1') };
    const { stdout, stderr } = mask_with(files, S);
    assert.equal(stdout, '[secret:API_KEY]');
    assert.match(stderr, /\.env may not be masked.*UTF-8/);
  });
});

describe('no secret', () => {
  const SETTINGS = fill(`NEXT_PUBLIC_MAPS_KEY={base62:32}
VITE_GOOGLE_CLIENT_ID={base62:32}
RECAPTCHA_SITE_KEY=6L{base62:38}
SENTRY_DSN=https://{hex:32}@o1.ingest.sentry.io/2
VAPID_PUBLIC_KEY={base64url:87}
MAILER_DSN=null://null
MAIL_DSN=smtp://localhost:1025
SECRET=please-replace-me
JWT_SECRET=test-secret-for-ci
DOTENV_PUBLIC_KEY=03{hex:64}
API_TOKEN=encrypted:{base64:120}
DB_PASSWORD=ENC[AES256_GCM,data:{base64:24},iv:{base64:43}=,tag:{base64:22}==,type:str]
STRIPE_SECRET_ID=prod/stripe/key-2
AZURE_KEY_VAULT=kv-shop-01
POSTGRES_USER=web2shop
POSTGRES_PASSWORD=web2shop
`);

  const cwd = scratch({ '.env': SETTINGS, 'copy.txt': SETTINGS });

  test('is masked', () => {
    assert.equal(cli(['mask', 'copy.txt'], {}, { cwd }).stdout, SETTINGS);
  });

  test('is a finding', needs_check, () => {
    const { status, stdout } = cli(['check', '--all', 'copy.txt'], {}, { cwd });
    assert.equal(status, 0, stdout);
  });

  test('is what a terminal calls its session', () => {
    const source_env = {
      TERM_SESSION_ID: text('uuid'),
      ATUIN_SESSION: text('hex', 32),
      LSCOLORS: 'Gxfxcxdxbxegedabagacad',
    };
    assert.deepEqual(explain_child_process_env({ source_env }).secrets, []);
  });

  test('is the header that two encoded keys share', needs_check, () => {
    const [own, other] = [private_key(), private_key()].map(btoa);
    const cwd = scratch({ '.env': `SIGNING_KEY=${own}\n`, own, other });
    assert.deepEqual(
      ['own', 'other'].map((name) => cli(['check', name], {}, { cwd }).status),
      [1, 0],
    );
  });
});

test('a message has a secret only if it hands one over', () => {
  const sent = (message) => {
    const masker = new Masker({ by_context: true });
    masker.native.learn_message(message);
    return masker.mask(message);
  };
  assert.match(sent('use Tulip-garden42 as the password'), /^use \[secret:\w+\] as the/);
  for (const message of [
    'drop the foreign key fk_rails_3f2a9c81d0 first',
    `it fails with KeyError: '${text('uuid')}'`,
    'the password is base64-encoded',
    `its primary key is ${text('uuid')}`,
  ])
    assert.equal(sent(message), message);
});
