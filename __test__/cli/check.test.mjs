// `pi-child-env check`.

import assert from 'node:assert/strict';
import { execFileSync, spawnSync } from 'node:child_process';
import { chmodSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { CLI, cli, user_env } from '../support/cli.mjs';
import { GIT_CONFIG, new_repository, shell_in } from '../support/git.mjs';
import { needs, root, scratch, write } from '../support/helpers.mjs';
import { private_key, random_source, S } from '../support/random.mjs';

const { fill } = random_source('check');
const [OWN, FOREIGN] = [fill('{base62:30}'), fill('ghp_{base62:36}')];

function check(cwd, ...args) {
  const result = cli(['check', ...args], { API_KEY: S }, { cwd });
  for (const secret of [S, OWN, FOREIGN])
    assert.ok(!(result.stdout + result.stderr).includes(secret.slice(4, 16)));
  return { ...result, places: result.stdout.split('\n\n')[0].split('\n').filter(Boolean) };
}

function repository(files) {
  const cwd = scratch({ '.gitignore': '.env\ndist\n', '.env': `DB_PASSWORD=${OWN}\n`, ...files });
  const identity = ['-c', 'user.name=Test', '-c', 'user.email=test@example.com'];
  const git = (...args) =>
    spawnSync('git', [...identity, ...args], {
      cwd,
      encoding: 'utf8',
      env: user_env({ API_KEY: S }),
    });
  git('init');
  return { cwd, git };
}

test('finds a secret cut, encoded and in a name, and counts each', () => {
  // Windows allows no control character in a file name.
  const [character, escaped] = process.platform === 'win32' ? ['', ''] : ['\x1b', '\\u001b'];
  const cwd = scratch({
    'a.snap': `x\n${S} ${S}\n\nBasic ${btoa(`me:${S}`)}`,
    'b.bin': Buffer.from(`\0\n${S.slice(3, 17)}`),
    'c.txt': Buffer.from(`\n${S}`, 'utf16le'),
    [`d${character}-${S}`]: '',
    clean: FOREIGN,
  });
  const { status, stdout, places } = check(cwd, '.');
  assert.deepEqual(places, [
    './a.snap:2: API_KEY',
    './a.snap:4: API_KEY',
    './b.bin:2: API_KEY',
    './c.txt:2: API_KEY',
    `./d${escaped}-[secret:API_KEY]: API_KEY, in its name`,
  ]);
  assert.deepEqual([status, stdout.split('\n\n')[1]], [1, '  API_KEY  5 places\n']);
  assert.deepEqual(JSON.parse(check(cwd, '--json', 'b.bin').stdout).findings, [
    { path: 'b.bin', inside: [], line: 2, name: 'API_KEY', rule: 'source' },
  ]);
  assert.deepEqual(check(cwd, '--all', '--except', 'API_KEY', '.').places, [
    './clean:1: github-token',
  ]);
  assert.equal(check(cwd, '--except', 'API_KEY', '.').status, 0);
});

test('what it cannot read is named, and is never clean', () => {
  const deep = Array.from({ length: 7 }).reduce((bytes) => gzipSync(bytes), 'text');
  const zeros = gzipSync(Buffer.alloc(2 ** 24));
  const cwd = scratch({
    'deep.gz': deep,
    'cut.gz': gzipSync('some text').subarray(0, 14),
    'bomb.gz': Buffer.concat(Array(65).fill(zeros)),
    'cut.xz': Buffer.from('fd377a585a00', 'hex'),
    'a.7z': Buffer.from('377abcaf271c', 'hex'),
  });
  for (const [name, cause] of [
    ['deep.gz', /limit of 6 archives/],
    ['cut.gz', /could not check cut.gz/],
    ['bomb.gz', /limit of 1 GiB/],
    ['cut.xz', /could not check cut.xz/],
    ['a.7z', /packed with 7z/],
    ['none', /could not check none/],
  ]) {
    const { status, stderr } = check(cwd, name);
    assert.equal(status, 2, name);
    assert.match(stderr, cause);
  }
  assert.equal(check(cwd, '--skip', 'a.7z', 'a.7z').status, 0);
  write(join(cwd, '.env'), Buffer.from(`A_KEY=${OWN}`, 'utf16le'));
  write(join(cwd, 'clean'), '');
  assert.deepEqual(
    [[], ['--skip', '.env']].map((flags) => check(cwd, ...flags, 'clean').status),
    [2, 0],
  );
  assert.match(check(cwd).stderr, /no git repository.*check \./);
});

test('reads a gzip in a tar in a gzip', needs('tar'), () => {
  const cwd = scratch({ 'log.gz': gzipSync(`\n${S}`) });
  execFileSync('tar', ['czf', 'all.tgz', 'log.gz'], { cwd });
  assert.deepEqual(check(cwd, 'all.tgz').places, ['all.tgz!log.gz:2: API_KEY']);
});

describe('in a repository', needs('git'), () => {
  test('reads what git would commit, from any folder; and a path whole', () => {
    const { cwd, git } = repository({ 'dist/app.js': S, 'src/old.js': OWN, 'gone.js': S });
    git('add', '-A');
    rmSync(join(cwd, 'gone.js'));
    write(join(cwd, 'new é.js'), S);
    symlinkSync('../.env', join(cwd, 'src/link'));
    assert.deepEqual(check(join(cwd, 'src')).places, [
      '../gone.js:1: API_KEY',
      '../new é.js:1: API_KEY',
      'old.js:1: DB_PASSWORD',
    ]);
    assert.deepEqual(check(cwd, 'dist').places, ['dist/app.js:1: API_KEY']);
  });

  test('a file of secrets is a finding only if git would take it', () => {
    const { cwd } = repository();
    assert.deepEqual([check(cwd).status, check(cwd, '.').status], [0, 0]);
    assert.match(check(cwd, '.env').stderr, /skipped \.env: it is a file of secrets/);
    write(join(cwd, '.env.example'), `DB_PASSWORD=${OWN}\n`);
    assert.deepEqual(check(cwd).places, ['.env.example:1: DB_PASSWORD']);
    write(join(cwd, '.gitignore'), '.env.example');
    for (const args of [[], ['.env']])
      assert.deepEqual(check(cwd, ...args).places, ['.env:1: DB_PASSWORD']);
  });

  test('--staged reads the index, and not the files', () => {
    const { cwd, git } = repository({ 'a b.js': `\n${S}` });
    git('add', '-A');
    write(join(cwd, 'a b.js'), 'clean');
    write(join(cwd, 'other.js'), S);
    assert.deepEqual(check(cwd, '--staged').places, ['a b.js:2: API_KEY']);
  });

  test("the manual's pre-commit hook stops commit -a", () => {
    const { cwd, git } = repository({ 'a.js': 'clean' });
    const [hook] = readFileSync(join(root, 'docs/recipes.md'), 'utf8').match(/#!\/bin\/sh\n[^`]*/);
    chmodSync(write(join(cwd, '.git/hooks/pre-commit'), hook), 0o755);
    write(join(cwd, 'package.json'), {});
    write(join(cwd, 'node_modules/.bin/.keep'), '');
    symlinkSync(CLI, join(cwd, 'node_modules/.bin/pi-child-env'));
    git('add', 'a.js');
    assert.equal(git('commit', '-m', 'clean').status, 0);
    write(join(cwd, 'a.js'), OWN);
    const { status, stderr } = git('commit', '-am', 'leak');
    assert.equal(status, 1);
    assert.match(stderr, /a\.js:1: DB_PASSWORD/);

    // A linked worktree has no node_modules of its own.
    const linked = join(scratch(), 'linked');
    git('worktree', 'add', linked);
    write(join(linked, 'a.js'), 'still clean');
    assert.equal(git('-C', linked, 'commit', '-am', 'clean').status, 0);
    write(join(linked, 'a.js'), OWN);
    assert.match(git('-C', linked, 'commit', '-am', 'leak').stderr, /a\.js:1: DB_PASSWORD/);
  });
});

test("says which keys Pi's old sessions hold, as the manual does", () => {
  const session = JSON.stringify({ type: 'message', text: `KEY="${OWN}"\n` });
  const HOME = scratch({
    '.pi/agent/auth.json': { anthropic: { type: 'api_key', key: OWN } },
    '.pi/agent/sessions/project/1.jsonl': `{}\n${session}\n`,
  });
  const { status, stdout } = cli(
    ['check', join(HOME, '.pi/agent/sessions')],
    { HOME },
    { cwd: scratch() },
  );
  assert.equal(status, 1);
  assert.match(stdout, /1\.jsonl:2: anthropic/);
});

test('a token with the same claims is not yours', () => {
  const start = `eyJhbGciOiJIUzI1NiJ9.${Buffer.from('{"iss":"app","ref":"qzjxkvbw"}').toString('base64url')}.`;
  const [mine, other] = [0, 1].map(() => start + fill('{base64url:43}'));
  const { stdout } = cli(
    ['check', '.'],
    { SERVICE_TOKEN: mine },
    { cwd: scratch({ mine, other }) },
  );
  assert.match(stdout, /^\.\/mine:1: SERVICE_TOKEN\n\n/);
});

describe('clean is true', needs('git', 'git-lfs', 'tar', 'python3'), () => {
  const KEY = private_key();
  const IGNORED = { 'app/.gitignore': '.env\n*.key\n', 'app/.env': `DB_PASSWORD=${OWN}\n` };
  const zip = (script) =>
    `python3 -c "import zipfile; z = zipfile.ZipFile('a.zip', 'w'); ${script}; z.close()"`;
  const SAMPLES = `MAILER_DSN=smtp://localhost:1025\nSECRET=please-replace-me\nNEXT_PUBLIC_MAP_KEY=${fill('{base62:32}')}`;

  // What happens in a repository, the flags, and the status. `$KEY` is a file with a private key.
  for (const [name, script, flags, expected] of [
    ['a new private key', 'cp $KEY a.pem', [], 1],
    ['a committed key of a test', 'cp $KEY a.pem; git add -A; git commit -m a', [], 0],
    ['the same with --all', 'cp $KEY id_rsa; git add -A; git commit -m a', ['--all'], 1],
    ['a copy of an ignored key', 'cp $KEY server.key; cp $KEY a.snap', [], 1],
    ['a staged file that was cleaned', `echo ${OWN} > a; git add a; echo > a`, [], 1],
    ['a staged .env that is gone', 'git add -f .env; rm .env', ['--staged'], 1],
    ['a staged vendor/.env', 'mkdir vendor; mv .env vendor; git add -f vendor', ['--staged'], 1],
    ['a worktree', `git worktree add ../w; cd ../w; echo ${OWN} > a; git add a`, ['--staged'], 1],
    [
      'a submodule',
      `git submodule add ~/app.git s; cd s; echo ${OWN} > a; git add a`,
      ['--staged'],
      1,
    ],
    ['a submodule, from its parent', `git submodule add ~/app.git s; echo ${OWN} > s/a`, [], 1],
    ['LFS', `git lfs install; git lfs track a; echo ${OWN} > a; git add a`, ['--staged'], 1],
    [
      'text after an LFS pointer',
      `git lfs install; git lfs track a; echo a > a; git add a; (git show :a; echo ${OWN}) > b; git add b`,
      ['--staged'],
      1,
    ],
    ['a committed copy as an example', 'cp .env .env.example; git add -A; git commit -m a', [], 1],
    ['joined tars', 'tar cf ~/1 .gitignore; tar cf ~/2 .env; cat ~/1 ~/2 > a.tar', [], 1],
    ['a pax header', `tar cf a.tar --format=pax --pax-option comment=${OWN} .gitignore`, [], 1],
    ["a zip's comment", zip(`z.writestr('a', 'a'); z.comment = b'${OWN}'`), [], 1],
    ["a zip's repeated name", zip(`z.writestr('a', '${OWN}' * 9, 8); z.writestr('a', 'a')`), [], 2],
    ['an exempt value', `echo "${OWN} # pi-child-env:allow" > a`, [], 0],
    [
      'another value of its name',
      `echo "API_KEY=${OWN} # pi-child-env:allow" > .env; echo ${S} > a`,
      [],
      1,
    ],
    ['a harmless .env', `echo "${SAMPLES}" > .env; git add -f .env`, [], 0],
    [
      'files that only look like ones of secrets',
      "echo '{}' > .secrets.baseline; printf '\\205\\0' > .env.gpg",
      [],
      0,
    ],
  ]) {
    test(`${name}: ${expected}`, () => {
      const home = scratch({ '.gitconfig': GIT_CONFIG, key: KEY, ...IGNORED });
      const printed = shell_in(home)(`KEY=~/key; ${new_repository('app')} ${script}; pwd`);
      const { status, stdout, stderr, places } = check(printed.trim().split('\n').at(-1), ...flags);
      assert.equal(status, expected, stdout + stderr);
      if (expected === 1) assert.equal(places.length, 1, stdout);
    });
  }
});
