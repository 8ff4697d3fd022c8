// Where the repair of a file of secrets applies, and where it must not. `e2e/withholding.test.mjs` has whole jobs.

import assert from 'node:assert/strict';
import { chmodSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { needs, root, write } from '../support/helpers.mjs';
import { random_source, S } from '../support/random.mjs';
import { pi_home, start_pi, VERSIONS } from './rpc.mjs';

const FILE_KEY = random_source('secret-files').text('base62', 30);
const COMMIT = 'git -c user.name=me -c user.email=me@a.example commit -qm settings';

for (const version of VERSIONS) {
  describe(`Pi ${version}`, () => {
    async function start_with_key(t, files) {
      const home = pi_home({ 'project/setup.sh': 'echo "API_KEY=$API_KEY" > .env\n', ...files });
      const pi = await start_pi(t, { version, home, args: ['-e', root], env: { API_KEY: S } });
      const path = join(home, 'project/.env');
      return { pi, home, path, read_env_file: () => readFileSync(path, 'utf8') };
    }

    test("a file gets back its own key, and never the environment's", async (t) => {
      const { pi, path, read_env_file } = await start_with_key(t, {
        'project/.env': `API_KEY=${FILE_KEY}\n`,
      });
      chmodSync(path, 0o600);
      const output = await pi.bash('sh setup.sh; exit 3');
      assert.equal(read_env_file(), `API_KEY=${FILE_KEY}\n`);
      assert.equal(statSync(path).mode & 0o777, 0o600);
      assert.match(output, /API_KEY, so the previous one is restored/);
      assert.doesNotMatch(output, /last known copy/);
      assert.equal(pi.notices().length, 1);

      const encode_file = (value) => Buffer.from(`\uFEFFAPI_KEY=${value}\r\n`, 'utf16le');
      write(path, encode_file(S));
      write(`${path}-blank.bin`, encode_file(''));
      await pi.bash('cp .env-blank.bin .env');
      assert.deepEqual(readFileSync(path), encode_file(S));
    });

    test('a command that has the secret, and a file tool, can empty its value', async (t) => {
      const { pi, path, read_env_file } = await start_with_key(t, {
        'project/.env': `API_KEY=${S}\n`,
      });
      await pi.call('write', { path: '.env', content: 'API_KEY=\n' });
      assert.equal(read_env_file(), 'API_KEY=\n');

      write(path, `API_KEY=${S}\n`);
      pi.answers.push(/once/);
      await pi.bash('echo API_KEY= > .env', { request_env: ['API_KEY'] });
      assert.equal(read_env_file(), 'API_KEY=\n');
    });

    test(
      'no secret is written through a new link, or over committed text',
      needs('git'),
      async (t) => {
        const files = { 'project/.env': 'API_KEY=\n', 'project/template': 'API_KEY=\nPORT=1\n' };
        const { pi, home, path, read_env_file } = await start_with_key(t, files);
        await pi.bash(`git init -q && git add .env && ${COMMIT}`);
        write(path, `API_KEY=${S}\n`);
        await pi.bash('git checkout .env');
        assert.equal(read_env_file(), 'API_KEY=\n');

        write(path, `API_KEY=${S}\n`);
        await pi.bash('ln -sf template .env');
        assert.equal(
          readFileSync(join(home, 'project/template'), 'utf8'),
          files['project/template'],
        );
      },
    );

    test('a stand-in that a background job wrote is repaired after the next command', async (t) => {
      const { pi, path, read_env_file } = await start_with_key(t, {
        'project/.env': `API_KEY=${FILE_KEY}\n`,
      });
      await pi.bash('touch started');
      write(path, 'API_KEY=withheld-by-pi-child-env\n');
      await pi.bash('touch ended');
      assert.equal(read_env_file(), `API_KEY=${FILE_KEY}\n`);
    });
  });
}
