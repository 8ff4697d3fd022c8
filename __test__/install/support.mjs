import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { output } from '../../scripts/shell.mjs';
import { root, scratch, write } from '../support/helpers.mjs';

export const ORIGINAL = '@spences10/pi-child-env';

export const tool = (name) => join(root, '__test__/install/node_modules/.bin', name);

export const BUN = join(root, '__test__/install/node_modules/@oven/bun-linux-x64/bin/bun');

/** Both Yarns name their command `yarn`. */
export const YARN_1 = join(root, '__test__/install/node_modules/yarn/bin/yarn.js');
export const YARN_4 = join(root, '__test__/install/node_modules/@yarnpkg/cli-dist/bin/yarn.js');

/** A user's environment: without what `npm run` adds, or what tells Node that it is a subtest. */
const is_ours = /^(npm_(?!config_(registry|cache)$)|NODE_TEST_CONTEXT$)/;
const env = Object.fromEntries(Object.entries(process.env).filter(([name]) => !is_ours.test(name)));
// Our tarballs change while their version stays, so no cache may outlive a run.
for (const name of ['npm_config_cache', 'XDG_CACHE_HOME', 'XDG_DATA_HOME', 'BUN_INSTALL_CACHE_DIR'])
  env[name] = scratch();
// Under CI, package managers refuse to change a lock file.
delete env.CI;
delete env.GITHUB_ACTIONS;

/** Runs a program, asserts that it succeeds, and gives all that it printed. */
export function succeed(cwd, program, ...args) {
  return new Promise((resolve, reject) => {
    execFile(program, args, { cwd, env }, (error, stdout, stderr) =>
      error ? reject(new Error(`${error.message}\n${stdout}`)) : resolve(stdout + stderr),
    );
  });
}

/** The tarball of a plain ES module that has the original's name, rules and types. */
export async function pack_original() {
  const folder = scratch({
    'package.json': { name: ORIGINAL, version: '0.1.10', type: 'module', exports: './index.js' },
    'index.js': readFileSync(join(root, '__test__/support/baseline.mjs')),
    'index.d.ts': readFileSync(join(root, '__test__/install/original/index.d.ts')),
  });
  return join(folder, (await succeed(folder, 'npm', 'pack', '--silent')).trim());
}

/** Runs the README's example in a project, importing the package under the given name. */
export async function assert_main_job(cwd, name = 'pi-child-env-native', runtime = 'node') {
  const example = readFileSync(join(root, 'examples/withhold-a-key.mjs'), 'utf8');
  write(join(cwd, 'job.mjs'), example.replace('pi-child-env-native', name));
  assert.match(await succeed(cwd, runtime, 'job.mjs'), /received: .*PATH.*\n.*withheld/);
}

/** A registry on loopback that serves these tarballs, and sends other requests to the usual one. */
export async function serve_registry(tarballs) {
  const upstream = output('npm', ['config', 'get', 'registry']).trim().replace(/\/$/, '');
  const routes = new Map();
  const server = createServer((request, response) => {
    const body = routes.get(decodeURIComponent(request.url));
    if (!body) response.writeHead(302, { location: upstream + request.url });
    response.end(body);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const url = `http://127.0.0.1:${server.address().port}`;

  for (const tarball of tarballs) {
    const manifest = JSON.parse(output('tar', ['-xzOf', tarball, 'package/package.json']));
    const { name, version } = manifest;
    const [path, bytes] = [
      `/${name}/-/${name.split('/').at(-1)}-${version}.tgz`,
      readFileSync(tarball),
    ];
    const integrity = `sha512-${createHash('sha512').update(bytes).digest('base64')}`;
    const versions = { [version]: { ...manifest, dist: { tarball: url + path, integrity } } };
    const time = { [version]: '2026-01-01T00:00:00Z' }; // pnpm waits for a release to age
    routes.set(path, bytes);
    routes.set(
      `/${name}`,
      JSON.stringify({ name, versions, time, 'dist-tags': { latest: version } }),
    );
  }
  return url;
}
