// Secrets from an ignored configuration file and from an unusual name in `.env`, in a real Pi.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { contents_of, GIT_CONFIG, new_repository, shell_in } from '../support/git.mjs';
import { needs } from '../support/helpers.mjs';
import { random_source } from '../support/random.mjs';
import { start_wired } from './provider.mjs';
import { VERSIONS } from './rpc.mjs';
import { assert_hidden, untagged, wire_of } from './wire.mjs';

const { fill } = random_source('ignored configuration in Pi');
const [API_KEY, MISTRAL, LATER_KEY] = ['{base62:30}', '{base62:30}', '{base62:30}'].map(fill);
const LARGE_BUILD = Array.from({ length: 2100 }, (_, index) => [`project/dist/${index}.json`, '']);

for (const version of VERSIONS) {
  for (const [size, build_files] of Object.entries({ small: [], large: LARGE_BUILD })) {
    test(
      `Pi ${version}, ${size} project: a bare copy is masked, and its push is asked about`,
      needs('git'),
      async (t) => {
        const files = {
          '.gitconfig': GIT_CONFIG,
          'project/.gitignore': '.env\ndist\nappsettings.*.json\n',
          'project/.env': `MISTRAL=${MISTRAL}\n`,
          'project/appsettings.Development.json': { Stripe: { ApiKey: API_KEY } },
          ...Object.fromEntries(build_files),
        };
        const on_home = (home) => shell_in(home)(new_repository('project'));
        const { pi, home, requests } = await start_wired(t, { version, files, on_home });
        const run_shell = shell_in(home);
        run_shell(`echo ${API_KEY} > project/a.snap`);
        const output = await pi.bash('cat a.snap .env');
        assert.equal(untagged(output).trim(), '[secret:ApiKey]\nMISTRAL=[secret:MISTRAL]');

        pi.answers.push(/^No/);
        await pi.bash('git add -A && git commit -qm snapshot && git push');
        assert.equal(pi.questions().length, 1);
        assert.ok(!run_shell(contents_of('project')).includes(API_KEY));

        if (size === 'small') {
          // The file becomes a source at the first call after git starts to ignore it.
          run_shell(
            `cd project; echo 'api_key = "${LATER_KEY}"' > mise.toml; echo ${LATER_KEY} > b.snap`,
          );
          await pi.bash('true');
          run_shell('echo mise.toml >> project/.gitignore');
          assert.equal(untagged(await pi.bash('cat b.snap')).trim(), '[secret:api_key]');
        }
        assert_hidden(wire_of(requests), [API_KEY, MISTRAL, LATER_KEY]);
      },
    );
  }
}
