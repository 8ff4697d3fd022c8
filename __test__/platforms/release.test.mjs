// Rehearses the first release of CONTRIBUTING.md, from `npm version` to an install, against a real
// registry on loopback. The binaries are those of `npm run build:platforms`.

import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, readdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { cache, output, version } from '../../scripts/shell.mjs';
import { assert_main_job, succeed, tool } from '../install/support.mjs';
import { copy_of_checkout } from '../support/checkout.mjs';
import { eventually, root, scratch } from '../support/helpers.mjs';

async function free_port() {
  const server = createServer().listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/** Anyone may publish our packages there. It takes all others from the usual registry. */
async function start_registry(t) {
  const open = { access: '$all', publish: '$all' };
  const cwd = scratch({
    'config.yaml': {
      storage: './storage',
      uplinks: { usual: { url: output('npm', ['config', 'get', 'registry']).trim() } },
      packages: {
        'pi-child-env-native': open,
        '@pi-child-env-native/*': open,
        '**': { access: '$all', proxy: 'usual' },
      },
    },
  });
  const address = `127.0.0.1:${await free_port()}`;
  const server = spawn(tool('verdaccio'), ['--config', 'config.yaml', '--listen', address], {
    cwd,
  });
  t.after(() => server.kill());
  let log = '';
  server.stdout.on('data', (data) => {
    log += data;
  });
  await eventually(() => log.includes(address));
  return address;
}

test('the first release is published, and installs', async (t) => {
  const address = await start_registry(t);
  const home = scratch({ '.npmrc': `//${address}/:_authToken=made-up\n` });
  const variables = [
    `npm_config_registry=http://${address}/`,
    `npm_config_userconfig=${join(home, '.npmrc')}`,
    `XDG_CACHE_HOME=${join(cache, '..')}`,
  ];
  const npm = (cwd, ...args) => succeed(cwd, 'env', ...variables, 'npm', ...args);

  const { cwd, git } = copy_of_checkout();
  await npm(cwd, 'version', version(), '--allow-same-version');
  assert.equal(git('describe', '--dirty').trim(), `v${version()}`);

  // The workflow does this part.
  symlinkSync(join(root, 'node_modules'), join(cwd, 'node_modules'));
  for (const built of ['artifacts', 'npm/wasm'])
    cpSync(join(root, built), join(cwd, built), { recursive: true });
  await npm(cwd, 'run', 'release');

  const published = await npm(cwd, 'run', 'release:publish');
  assert.equal(published.match(/^\+ /gm).length, 9);
  const again = await npm(cwd, 'run', 'release:publish');
  assert.equal(again.match(/is published already/g).length, 9);

  const project = scratch({ 'package.json': {} });
  await npm(project, 'install', 'pi-child-env-native');
  await assert_main_job(project);
  const scope = join(project, 'node_modules/@pi-child-env-native');
  assert.deepEqual(readdirSync(scope), ['binding-linux-x64-gnu']);
  const printed = await succeed(project, 'node_modules/.bin/pi-child-env', '--version');
  assert.match(printed, /loaded @pi-child-env-native\/binding-linux-x64-gnu/);
});
