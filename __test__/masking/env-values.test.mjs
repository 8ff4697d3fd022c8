// Which values of `.env` are secrets. The inputs are bare copies, so no context rule can detect them.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { cli } from '../support/cli.mjs';
import { GIT_CONFIG, shell_in } from '../support/git.mjs';
import { binary_only, needs, scratch, write } from '../support/helpers.mjs';
import { random_source } from '../support/random.mjs';

const { fill } = random_source('env values');

/** Values in `«…»` must be masked when they appear bare, and values in `‹…›` must not. */
const TEMPLATE = fill(`MISTRAL=«{base62:32}»
STRIPE_SK="«{base62:30}»"
export SENHA='«k7Qx9Zr2Vb4mT»' # production
CONTRASEÑA=«{base62:24}»
POSTMARK=«{uuid}»
POOL=«{hex:32}»,«{hex:32}»
MAIN=«Heron47lake»
API_KEY=#{MAIN}
INNER=«Heron47brook»
OUTER=$INNER
DATABASE_URL=postgres://app:#{OUTER}@db/app
A_PASSWORD='«$Heron47pond»'
B_PASSWORD='«Heron47(pond3)»'
C_PASSWORD=«Heron48(pond4)»
D_PASSWORD=«Heron47creek»$suffix
CACHE_URL='redis://app:«$Heron49pond»@cache'
E_PASSWORD=\`«{base62:10} {base62:10} {base62:10}»\`
F_PASSWORD=\`«blue heron by the pond»\`
A_TOKEN=\\
«Heron47marsh»
B_TOKEN=#{UNSET:-«Heron47delta»}
C_TOKEN=#{MAIN:-«Heron47river»}
OTHER=#{UNSET:-«{base62:30}»}
D_TOKEN=#{UNSET}«{base62:30}»

G_PASSWORD='‹#{DB_PASSWORD2}›'
H_PASSWORD='‹$OTHER_PASSWORD2›'
E_TOKEN=\`‹gh auth token›\`
F_TOKEN=‹$(cat /run/token2)›
G_TOKEN=#{UNSET:-‹changeme›}
CLOUDFLARE_ACCOUNT_ID=‹{hex:32}›
AZURE_TENANT=‹{uuid}›
TWILIO_SID=‹AC{hex:32}›
AUTH0_CLIENT_ID=‹{base62:32}›
GIT_COMMIT=‹{hex:40}›
PRICE_PRO=‹price_{base62:24}›
VAPID_PUBLIC=‹{base64url:87}›
STRIPE_PK=‹pk_live_{base62:40}›
DEPLOYER=‹ssh-ed25519 AAAAC3{base62:60}›
TREASURY=‹0x{hex:40}›
SHARED=‹{base62:30}›
NEXT_PUBLIC_MAPS=#{SHARED}
BACKEND=‹https://{base36:20}.supabase.example›
DB=‹ep-{base36:16}.eu.neon.example›
LLM=‹claude-3-5-sonnet-20241022›
MACHINE=‹db.r6g.2xlarge›
THEME=‹DarkModeV2Beta›
DATA=‹/var/lib/{hex:32}›
`).replaceAll('#{', '${');
const ENV_TEXT = TEMPLATE.replaceAll(/[«»‹›]/g, '');
const SECRETS = TEMPLATE.match(/(?<=«).*?(?=»)/g);
const PUBLIC_VALUES = TEMPLATE.match(/(?<=‹).*?(?=›)/g);

const run_mask = (cwd, input) => cli(['mask'], {}, { cwd, input }).stdout;

for (const [name, contents] of Object.entries({
  LF: ENV_TEXT,
  'CRLF and a byte-order mark': `\uFEFF${ENV_TEXT.replaceAll('\n', '\r\n')}`,
  'UTF-16': Buffer.from(`\uFEFF${ENV_TEXT.replaceAll('\n', '\r\n')}`, 'utf16le'),
  'spaces around =': ENV_TEXT.replaceAll(/^([^=\n]+)=(?!\\)/gm, '  $1 = '),
})) {
  test(`each loader's values are masked, and ids and public keys are not: ${name}`, () => {
    const cwd = scratch({ '.env': contents });
    const lines = run_mask(cwd, SECRETS.join('\n')).split('\n');
    assert.deepEqual(
      lines.filter((line) => !/^\[secret:\w+\]$/.test(line)),
      [],
    );
    assert.deepEqual(run_mask(cwd, PUBLIC_VALUES.join('\n')).split('\n'), PUBLIC_VALUES);
  });
}

test('a value that a backslash continues is masked whole, and line by line', () => {
  const cwd = scratch({ '.env': 'DB_PASSWORD=Heron47po\\\nnd-Lane42\n' });
  assert.equal(
    run_mask(cwd, 'Heron47pond-Lane42 Heron47po\\\nnd-Lane42').replaceAll(
      '[secret:DB_PASSWORD]',
      'X',
    ),
    'X X\nX',
  );
});

test('a random value is public in a committed .env, and in a published example', {
  ...needs('git'),
  ...binary_only,
}, () => {
  const [committed, sample, ignored] = ['{base62:30}', '{base62:30}', '{base62:30}'].map(fill);
  const home = scratch({
    '.gitconfig': GIT_CONFIG,
    'project/.gitignore': '.env\n',
    'project/.env.production': `BUILD=${committed}\n`,
    'project/.env.example': `SEED=${sample}\n`,
    'project/.env': `SEED=${sample}\nMISTRAL=${ignored}\n`,
  });
  const cwd = join(home, 'project');
  shell_in(home)(`cd project; git init -q; git add -A; git commit -qm first
    git update-ref refs/remotes/origin/main HEAD`);
  assert.equal(cli(['check'], {}, { cwd }).status, 0);
  write(join(cwd, 'a.snap'), `${committed}\n${sample}\n${ignored}\n`);
  assert.match(cli(['check'], {}, { cwd }).stdout, /^a\.snap:3: MISTRAL\n\n/);
});

test('references that grow exponentially end at a limit', () => {
  const lines = Array.from(
    { length: 5000 },
    (_, index) => `K${index}_KEY=${`$K${index + 1}_KEY`.repeat(9)}`,
  );
  const secret = fill('{base62:30}');
  const cwd = scratch({ '.env': `${lines.join('\n')}\nMISTRAL=${secret}\n` });
  assert.equal(run_mask(cwd, secret), '[secret:MISTRAL]');
});
