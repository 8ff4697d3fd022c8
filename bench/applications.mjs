// Plain `check` on real applications and templates from npm, each committed whole as a clone would
// have it. Then a made-up secret is planted in each way that `check` must find.

import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { cli } from '../__test__/support/cli.mjs';
import { GIT_CONFIG, shell_in } from '../__test__/support/git.mjs';
import { scratch } from '../__test__/support/helpers.mjs';
import { private_key, random_source } from '../__test__/support/random.mjs';
import { npm } from '../scripts/shell.mjs';
import { PACKAGES } from './application-packages.mjs';
import { table } from './measure.mjs';

const { fill } = random_source('applications');
const [OF_ENVIRONMENT, OWN, TOKEN] = ['{base62:30}', '{base62:30}', 'ghp_{base62:36}'].map(fill);
const IGNORE = 'mkdir hidden; echo "*" > hidden/.gitignore';

/** Each leaves its secret in a file whose name has `planted` in it. */
const PLANTS = [
  ['environment', `echo ${OF_ENVIRONMENT} > planted.js`],
  ['ignored .env', `${IGNORE}; echo DB_PASSWORD=${OWN} > hidden/.env; echo ${OWN} > planted.js`],
  [
    'ignored key',
    `${IGNORE}; cp ~/key hidden/server.key; cp ~/key planted.snap; git add -A; git commit -qm a`,
  ],
  ['only staged', `echo ${OF_ENVIRONMENT} > planted.js; git add -A; echo > planted.js`],
  ['archive', `echo ${OF_ENVIRONMENT} | gzip > planted.gz`],
  ['new .env', `mkdir planted; echo API_KEY=${OWN} > planted/.env; git add -f planted`],
  [
    '.npmrc',
    `mkdir planted; echo //npm.example/:_authToken=${OWN} > planted/.npmrc; git add -f planted`,
  ],
  ['tfvars', `echo 'db_password = "${OWN}"' > planted.tfvars`],
  ['private key', 'cp ~/key planted.txt'],
  ['format', `echo ${TOKEN} > planted.js`, '--all'],
  ['name', `echo 'api_token: ${OWN}' > planted.js`, '--all'],
];

const key = private_key();
const rows = PACKAGES.map((name) => {
  const home = scratch({ '.gitconfig': GIT_CONFIG, key });
  const [sh, cwd] = [shell_in(home), join(home, 'package')];
  sh(`tar -xzf ${npm(['pack', '--silent', name], home).trim()}; cd package; git init -q
      git add -f .; git commit -qm all; git update-ref refs/remotes/origin/main HEAD`);
  const check = (...flags) =>
    cli(['check', '--json', ...flags], { API_KEY: OF_ENVIRONMENT }, { cwd, maxBuffer: 2 ** 28 });

  const { status, stdout } = check();
  if (status !== 0) console.log(name, stdout);
  const missed = PLANTS.filter(([, script, ...flags]) => {
    sh(`cd package; ${script}`);
    const { findings } = JSON.parse(check(...flags).stdout);
    sh('cd package; git reset -q --hard origin/main; git clean -qfdx');
    return !findings.some(({ path }) => path.includes('planted'));
  });
  const own = readdirSync(cwd, { recursive: true }).filter((path) =>
    /(^|\/)\.env(\.(local|development|production|test|defaults))*$/.test(path),
  );
  if (status !== 0 || missed.length > 0) process.exitCode = 1;
  return [name, own.length, status, missed.map(([way]) => way).join(', ') || 'none'];
});
table(
  `Each with ${PLANTS.length} planted secrets`,
  ['Package', '`.env` files', 'Status', 'Missed'],
  rows,
);
