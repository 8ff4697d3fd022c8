// `check` judges what git would store, so that it can be a hook.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { cli } from '../support/cli.mjs';
import { GIT_CONFIG, new_repository, shell_in } from '../support/git.mjs';
import { needs, scratch } from '../support/helpers.mjs';
import { private_key, random_source, S } from '../support/random.mjs';

const { fill } = random_source('hook');
const IGNORED_ENV = { '.gitignore': '.env\n', '.env': `API_KEY=${S}\n` };

/** A pushed repository with these files, after a script has run in it. */
function project(files, script = '') {
  const in_project = Object.entries(files).map(([name, text]) => [`project/${name}`, text]);
  const HOME = scratch({ '.gitconfig': GIT_CONFIG, ...Object.fromEntries(in_project) });
  const sh = shell_in(HOME);
  sh(`${new_repository('project')} ${script}`);
  const check = (args, folder = 'project') =>
    cli(['check', ...args], { HOME }, { cwd: join(HOME, folder) });
  /** The exit codes of `check` and of `check --staged`. */
  const codes = (folder) => [[], ['--staged']].map((args) => check(args, folder).status);
  return { check, codes, sh };
}

describe('check', needs('git'), () => {
  test('reads a .env whose comment is not UTF-8, and refuses one whose secret is not', () => {
    const with_env = (text) => ({ ...IGNORED_ENV, '.env': Buffer.from(text, 'latin1') });
    const { codes, sh } = project(with_env(`# caf\xe9\nAPI_KEY=${S} # \xfc\n`));
    assert.deepEqual(codes(), [0, 0]);
    sh(`cd project; echo ${S} > a; git add a`);
    assert.deepEqual(codes(), [1, 1]);
    const { status, stderr } = project(with_env(`API_KEY=${S}\xe9\n`)).check([]);
    assert.equal(status, 2);
    assert.match(stderr, /one of its secrets is not UTF-8/);
  });

  test('judges what a clean filter makes of a file', () => {
    const filtered = (command) =>
      project(
        IGNORED_ENV,
        `git config filter.f.clean '${command}'; echo '*.env filter=f' > .gitattributes; cp .env prod.env`,
      );
    const encrypted = filtered('tr a-zA-Z0-9_= b-zaB-ZA1-90.. | gzip -n');
    assert.deepEqual(encrypted.codes(), [0, 0]);
    encrypted.sh('cd project; git add -A');
    assert.deepEqual(encrypted.codes(), [0, 0]);
    assert.deepEqual(filtered('sed s/API/OTHER/').codes(), [1, 0]);
  });

  test('--staged passes a change that adds no secret', () => {
    const files = { 'test/a.pem': private_key(), '.env.test': `API_KEY=${S}\nPORT=1\n` };
    const { check, sh } = project(
      files,
      'git mv test/a.pem test/b.pem; echo MODE=2 >> .env.test; git add -A',
    );
    assert.equal(check(['--staged']).status, 0);
    sh('cd project; cp .env.test notes; git add -A');
    assert.match(check(['--staged']).stdout, /^notes:1: API_KEY/);
  });

  test('passes a sparse partial clone, and a file that git does not read', () => {
    const { codes, sh } = project({
      ...IGNORED_ENV,
      'config.yml': 'key: x\n',
      'far/key.pem': private_key(),
      'near.pem': private_key(),
    });
    sh(`git -C project.git config uploadpack.allowFilter true
        git clone --filter=blob:none --sparse "file://$HOME/project.git" sparse; cp project/.env sparse
        cd project; git update-index --skip-worktree config.yml; echo "key: ${S}" > config.yml`);
    assert.deepEqual(
      [codes('sparse'), codes()],
      [
        [0, 0],
        [0, 0],
      ],
    );
    sh('cd sparse; git mv near.pem moved.pem');
    assert.equal(codes('sparse')[1], 0);
  });

  for (const name of ['env-example', '.env.tpl', '.env.defaults', '.env.local.demo']) {
    test(`takes a pushed ${name} for an example`, () => {
      const files = { '.gitignore': '.env\n', [name]: `API_KEY=${S}\n` };
      assert.deepEqual(project(files, `cp ${name} .env`).codes(), [0, 0]);
    });
  }

  test('takes a .env.demo that is not pushed for a file of secrets', () => {
    const files = { '.gitignore': '.env.demo\n', '.env.demo': `API_KEY=${S}\n` };
    assert.deepEqual(project(files, `echo ${S} > a`).codes(), [1, 0]);
  });

  test('passes values that are public or fixed', () => {
    const firebase = fill('{"apiKey":"AIza{base62:35}","appId":"1:123456789012:web:{hex:22}"}');
    const emulator = [
      'Eby8vdM02xNOcqFlqUwJPLlmEtlCDXJ1OUzFT50uSRZ6IFsuFq2UVErCz4I6tq',
      'K1SZFPTOtr',
      'KBHBeksoGMGw==',
    ].join('/');
    const fixed = 'apiVersion: v1\nkind: Config\npreferences: {}\ncurrent-context: kind-local\n';
    const kubeconfig = `${fixed}users:\n- user:\n    token: ${S}\n`;
    const { check } = project({
      '.gitignore': '.env\n',
      '.env': `VITE_FIREBASE_CONFIG='${firebase}'\nKUBE_CREDENTIALS="${kubeconfig}"\nKUBE_SECRET=${btoa(kubeconfig)}
        STORAGE=AccountName=devstoreaccount1;AccountKey=${emulator};\nSTORAGE_KEY=${emulator}\n`,
      '.env.test': 'SESSION_SECRET=only-for-local-runs-change-before-release\n',
      'app.js': `${firebase} ${emulator}`,
      'cluster.yml': fixed,
    });
    const { status, stdout } = check([]);
    assert.deepEqual([stdout, status], ['', 0]);
  });

  test('finds a new file of secrets in a folder that is not searched', () => {
    const { check } = project({ a: 'a' }, `mkdir vendor; echo API_KEY=${S} > vendor/.env.local`);
    assert.match(check([]).stdout, /^vendor\/\.env\.local:1: API_KEY/);
  });

  test('finds a committed secret that only the working tree has lost', () => {
    const { codes } = project({ ...IGNORED_ENV, 'app.yml': S }, 'echo clean > app.yml');
    assert.deepEqual(codes(), [1, 0]);
  });

  test('is not clean if a staged file of secrets cannot be read', () => {
    const { check } = project({ a: 'a' }, 'echo just words > .env.prod; git add -A; rm .env.prod');
    const { status, stderr } = check(['--staged']);
    assert.equal(status, 2);
    assert.match(stderr, /could not check \.env\.prod: it has no NAME=value line/);
  });
});
