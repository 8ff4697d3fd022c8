// Configuration files that git ignores are sources of secrets. Build output and caches are not.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { cli } from '../support/cli.mjs';
import { GIT_CONFIG, shell_in } from '../support/git.mjs';
import { binary_only, needs, scratch, write } from '../support/helpers.mjs';
import { random_source, S } from '../support/random.mjs';

const { fill } = random_source('ignored configuration');
const JSON_TEMPLATE = '{ "Stripe": { "ApiKey": "SECRET_VALUE" } }\n';

/** Commits a project that has `templates`, each with its own secret in place of SECRET_VALUE. */
function create_project(gitignore, templates) {
  const home = scratch({ '.gitconfig': GIT_CONFIG, 'project/.gitignore': gitignore });
  const cwd = join(home, 'project');
  const secrets = {};
  for (const [name, template] of Object.entries(templates)) {
    secrets[name] = fill('{base62:30}');
    write(join(cwd, name), template.replace('SECRET_VALUE', secrets[name]));
  }
  const run_shell = (script) => shell_in(home)(`cd project; ${script}`);
  run_shell('git init -q; git add -A; git commit -qm first');
  const run = (args, input, env) => cli(args, { HOME: home, ...env }, { cwd, input });
  /** Returns the names of the files whose secret `mask` replaces in a bare copy. */
  function list_sources() {
    const { stdout, stderr } = run(['mask'], Object.values(secrets).join('\n'));
    assert.equal(stderr, '');
    return Object.keys(secrets).filter((name) => !stdout.includes(secrets[name]));
  }
  return { cwd, secrets, run, run_shell, list_sources };
}

describe('ignored configuration files', needs('git'), () => {
  test('each is a source for mask and check', binary_only, () => {
    const templates = {
      'src/Api/appsettings.Development.json': JSON_TEMPLATE,
      'secrets.json': JSON_TEMPLATE,
      'local.settings.json': '{ "Values": { "Db": "Server=db;Password=SECRET_VALUE;" } }',
      'mise.local.toml': '[env]\nOPENAI_API_KEY = "SECRET_VALUE"\n',
      'local.properties': '\uFEFFsdk.dir=/opt/sdk\r\nMAPS_API_KEY=SECRET_VALUE\r\n',
      '.Renviron': 'CENSUS_KEY=SECRET_VALUE\n',
      '.cursor/mcp.json': '{ "mcpServers": { "a": { "args": ["--token", "SECRET_VALUE"] } } }',
      'sites/default/settings.local.php': "<?php $config['password'] = 'SECRET_VALUE';",
      'réglages/base de données.yml': 'password: SECRET_VALUE\n',
    };
    const gitignore = ['.cursor/', ...Object.keys(templates)].join('\n');
    const project = create_project(gitignore, { ...templates, 'sites/default/a.php': '' });
    assert.deepEqual(project.list_sources(), Object.keys(templates));
    assert.deepEqual([project.run(['check']).status, project.run(['check', '.']).status], [0, 0]);

    write(join(project.cwd, 'a.snap'), Object.values(project.secrets).join('\n'));
    const { findings } = JSON.parse(project.run(['check', '--json']).stdout);
    assert.deepEqual(
      findings.map(({ line }) => line),
      Object.keys(templates).map((_, index) => index + 1),
    );
  });

  test('build output, caches, large files and tracked files are not sources', () => {
    const names = [
      'dist/config.json',
      'bin/Debug/appsettings.json',
      'lib/config.json',
      '.parcel-cache/a.json',
      'tagged/a.json',
      'storage/cache/a.local.json',
      'test-results.local.json',
      'tracked.json',
      ...Array.from({ length: 70 }, (_, index) => `data/${index}.json`),
    ];
    const gitignore = 'dist\nbin\nlib/*\n.parcel-cache\ntagged\ndata\n*.local.json\n*.log\n';
    const project = create_project(gitignore, {
      ...Object.fromEntries(names.map((name) => [name, JSON_TEMPLATE])),
      'tagged/CACHEDIR.TAG': '',
      'storage/cache/.keep': '',
      'app.log': JSON_TEMPLATE,
      'large.local.json': JSON_TEMPLATE.padEnd(70_000),
      'app.local.json': JSON_TEMPLATE,
    });
    assert.deepEqual(project.list_sources(), ['app.local.json']);
  });

  test("a nested repository's own ignore rules apply", () => {
    const project = create_project('service\n', { 'service/app.json': JSON_TEMPLATE });
    project.run_shell('cd service; git init -q');
    assert.deepEqual(project.list_sources(), []);
    project.run_shell('echo app.json > service/.gitignore');
    assert.deepEqual(project.list_sources(), ['service/app.json']);
  });

  test('ordinary words, and the values of a committed example, stay visible', () => {
    const settings = 'password: Tulip-garden42\ndb: "Host=db;Password=authentication-middleware"\n';
    const project = create_project('config.yml\n', {
      'config.example.yml': settings,
      'config.yml': `${settings}smtp_password: Harbour#Lane42\n`,
    });
    const { stdout } = project.run(
      ['mask'],
      'Tulip-garden42 authentication-middleware Harbour#Lane42',
    );
    assert.equal(stdout, 'Tulip-garden42 authentication-middleware [secret:smtp_password]');
  });

  test('a comment exempts a value from check', binary_only, () => {
    const project = create_project('app.toml\n', {
      'app.toml': 'api_key = "SECRET_VALUE" # pi-child-env:allow\n',
    });
    write(join(project.cwd, 'a.snap'), project.secrets['app.toml']);
    assert.equal(project.run(['check']).status, 0);
  });

  test(
    'a copy of a secret from elsewhere is still reported, and masked in place',
    binary_only,
    () => {
      const project = create_project('*.json\n', {
        'leak.json': `{ "api_key": "${S}" }`,
        'own.json': JSON_TEMPLATE,
      });
      const run = (...args) => project.run(args, '', { API_KEY: S });
      assert.match(run('check', '.').stdout, /^\.\/leak\.json:1: API_KEY\n\n/);
      assert.match(run('mask', '--in-place', 'own.json').stderr, /may have the only copy/);
      assert.equal(run('mask', '--in-place', 'leak.json').status, 0);
      const masked = readFileSync(join(project.cwd, 'leak.json'), 'utf8');
      assert.equal(masked, '{ "api_key": "[secret:API_KEY]" }');
    },
  );
});
