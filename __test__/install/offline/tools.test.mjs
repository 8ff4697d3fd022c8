// Real tools in real Pi give the same result with the extension as without.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { parse_env, pi_env, pi_home, start_pi } from '../../pi/rpc.mjs';
import { root, scratch, write } from '../../support/helpers.mjs';
import { S } from '../../support/random.mjs';

const { TOOLS_BIN } = process.env;
const path_for = (home) => `${pi_env(home).PATH}:${TOOLS_BIN}`;

/** What a command prints in stock Pi, with the extension, and with the extension's presets off. */
async function outputs(t, home, env, command) {
  const results = [];
  for (const [args, policy] of [
    [[], {}],
    [['-e', root], {}],
    [['-e', root], { default_presets: false }],
  ]) {
    write(join(home, '.pi/agent/child-env.json'), policy);
    const pi = await start_pi(t, { home, args, env: { PATH: path_for(home), ...env } });
    results.push((await pi.bash(command)).trim());
  }
  return results;
}

async function assert_same(t, home, env, command, expected) {
  const [stock, ours, without_presets] = await outputs(t, home, env, command);
  assert.match(stock, expected);
  assert.equal(ours, stock);
  assert.notEqual(without_presets, stock);
}

test("kubectl's context", (t) => {
  const config = (name) => ({ apiVersion: 'v1', kind: 'Config', 'current-context': name });
  const home = pi_home({ '.kube/config': config('production'), '.kube/test': config('test') });
  return assert_same(
    t,
    home,
    { KUBECONFIG: join(home, '.kube/test') },
    'kubectl config current-context',
    /^test$/,
  );
});

test('the aws profile', (t) => {
  const home = pi_home({
    '.aws/config': '[default]\nregion = us-east-1\n[profile staging]\nregion = eu-west-1\n',
  });
  const command = 'AWS_EC2_METADATA_DISABLED=true aws configure get region';
  return assert_same(
    t,
    home,
    { AWS_PROFILE: 'staging', AWS_EC2_METADATA_DISABLED: 'true' },
    command,
    /^eu-west-1$/,
  );
});

test('make, with CFLAGS and pkg-config', (t) => {
  const home = pi_home({
    'pc/own.pc': 'Name: own\nDescription: own\nVersion: 1\nCflags: -DFROM_PKG=2\n',
    'project/Makefile': 'CPPFLAGS += $(shell pkg-config --cflags own)\n',
    'project/main.c':
      'int printf(const char *, ...); int main() { printf("%d %d", FROM_FLAGS, FROM_PKG); }',
  });
  const env = { CC: 'gcc', CFLAGS: '-DFROM_FLAGS=1', PKG_CONFIG_PATH: join(home, 'pc') };
  return assert_same(t, home, env, 'make -B main && ./main', /^gcc -DFROM_FLAGS=1 .*\n1 2$/);
});

test('two stacked conda environments, and deactivating them', (t) => {
  const home = pi_home({ 'one/conda-meta/history': '', 'two/conda-meta/history': '' });
  const hook = `. ${TOOLS_BIN}/../etc/profile.d/conda.sh`;
  const script = `${hook}; conda activate ~/one; conda activate --stack ~/two; env`;
  const activated = parse_env(
    String(
      execFileSync('bash', ['-c', script], {
        env: { HOME: home, PATH: path_for(home), SHLVL: '1' },
      }),
    ),
  );
  const show = 'echo "$CONDA_SHLVL" $(basename "$CONDA_PREFIX")';
  const command = `${hook}; ${show}; conda deactivate; ${show}; conda deactivate; ${show}`;
  return assert_same(t, home, activated, command, /^2 two\n1 one\n0$/);
});

test("Bundler's Gemfile and gems", (t) => {
  const home = pi_home({ 'project/Gemfile': '', 'project/Gemfile.next': '' });
  const env = { BUNDLE_GEMFILE: 'Gemfile.next', GEM_HOME: join(home, 'gems') };
  return assert_same(
    t,
    home,
    env,
    "bundle exec ruby -e 'puts Bundler.default_gemfile, Gem.dir'",
    /Gemfile\.next\n.*\/gems$/,
  );
});

/** An index with one package, whose module says where it is from. */
async function start_index(t, origin, authorization) {
  const cwd = scratch({
    'inhouse.py': `origin = "${origin}"`,
    'inhouse-1.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: inhouse\nVersion: 1.0\n',
    'inhouse-1.0.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    'inhouse-1.0.dist-info/RECORD': '',
  });
  const wheel = 'inhouse-1.0-py3-none-any.whl';
  execFileSync(
    join(TOOLS_BIN, 'python'),
    ['-m', 'zipfile', '-c', wheel, 'inhouse.py', 'inhouse-1.0.dist-info'],
    { cwd },
  );
  const server = createServer((request, response) => {
    if (authorization && request.headers.authorization !== authorization)
      return response.writeHead(401).end();
    if (request.url.endsWith('.whl')) return response.end(readFileSync(join(cwd, wheel)));
    response
      .writeHead(200, { 'content-type': 'text/html' })
      .end(`<a href="/${wheel}">${wheel}</a>`);
  });
  t.after(() => server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return `127.0.0.1:${server.address().port}/simple`;
}

for (const [name, install] of [
  ['PIP_INDEX_URL', 'python -m pip install --no-input --no-cache-dir'],
  ['UV_INDEX', `uv pip install --no-cache --python ${TOOLS_BIN}/python`],
]) {
  test(`with a password in ${name}, the install fails and takes no impostor`, async (t) => {
    const own = await start_index(t, 'private', `Basic ${btoa(`me:${S}`)}`);
    const other = await start_index(t, 'impostor');
    const home = pi_home({
      '.config/pip/pip.conf': `[global]\nindex-url = http://${other}\n`,
      '.config/uv/uv.toml': `index-url = "http://${other}"\n`,
    });
    const command = `rm -rf site; ${TOOLS_BIN}/${install} -q --target site inhouse && cat site/inhouse.py`;
    const [stock, ours, dropped] = await outputs(
      t,
      home,
      { [name]: `http://me:${S}@${own}` },
      command,
    );
    assert.match(stock, /origin = "private"/);
    assert.match(ours, RegExp(`${name}.withheld-by-pi-child-env`));
    assert.doesNotMatch(ours, /origin/);
    assert.match(dropped, /origin = "impostor"/);
  });
}
