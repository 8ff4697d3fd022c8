// Does the job of docs/walkthrough.md on real Pi, and compares each output with the page.

import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { contents_of, GIT_CONFIG, new_repository, shell_in } from '../support/git.mjs';
import { needs, root } from '../support/helpers.mjs';
import { random_source } from '../support/random.mjs';
import { start_wired } from './provider.mjs';
import { assert_hidden, placeholder_in, wire_of } from './wire.mjs';

const { fill } = random_source('manual');
const STRIPE_KEY = fill('sk_live_{base62:32}');
const GH_TOKEN = fill('ghp_{base62:36}');

const FILES = {
  '.gitconfig': GIT_CONFIG,
  'project/.gitignore': '.env\n',
};

function outputs_of(page) {
  const text = readFileSync(join(root, page), 'utf8');
  return [...text.matchAll(/^```text\n(.*?)\n```$/gms)].map(([, block]) => block);
}

/** Tags, commits and folders differ in each run. */
function as_in_manual(text, home) {
  return text
    .trimEnd()
    .replaceAll(home, '/home/me')
    .replace(/#[\da-f]{8}\]/g, '#3fa9c2d1]')
    .replace(/(?<![#\w])[\da-f]{7,40}\b/g, 'c0ffee1');
}

const screen_of = ({ title, options }) =>
  [title.trimEnd(), '', ...options.map((it, index) => `${index ? ' ' : '→'} ${it}`)].join('\n');

test('the walkthrough shows what Pi really shows', needs('git'), async (t) => {
  const { pi, home, requests, start } = await start_wired(t, {
    files: FILES,
    env: { GH_TOKEN },
    manual_consent: true,
    on_home: (home) => shell_in(home)(new_repository('project')),
  });
  const sh = shell_in(home);
  sh(`echo "export const stripe_key = '${STRIPE_KEY}';" > project/config.mjs`);
  const shown = [];

  shown.push(await pi.call('read', { path: 'config.mjs' }));
  const placeholder = placeholder_in(shown[0]);
  shown.push(pi.note());

  await pi.call('write', { path: '.env', content: `STRIPE_KEY=${placeholder}\n` });
  shown.push(pi.note());

  pi.answers.push(/No/);
  await pi.bash('git add -A && git commit -qm "Add payments" && git push -q');
  shown.push(screen_of(pi.questions().at(-1)));
  assert.ok(!sh(contents_of('project')).includes(STRIPE_KEY));

  const edit = { oldText: `'${placeholder}'`, newText: 'process.env.STRIPE_KEY' };
  await pi.call('edit', { path: 'config.mjs', edits: [edit] });
  await pi.bash('git commit -qa --amend --no-edit && git push -q');
  assert.match(sh(contents_of('project')), /process\.env\.STRIPE_KEY/);

  pi.answers.push(/No/);
  const stand_in = await pi.bash('echo "$GH_TOKEN"');
  shown.push(screen_of(pi.questions().at(-1)), stand_in);
  pi.answers.push(/once/);
  const output = await pi.bash('echo "$GH_TOKEN"', { request_env: ['GH_TOKEN'] });
  shown.push(screen_of(pi.questions().at(-1)), output);

  await pi.stop();
  const resumed = await start(['--continue']);
  shown.push(await resumed.command('/child-env masked'));

  assert.deepEqual(
    shown.map((text) => as_in_manual(text, home)),
    outputs_of('docs/walkthrough.md'),
  );
  const print_key = `import('./config.mjs').then((it) => console.log(it.stripe_key))`;
  assert.equal(
    sh(`cd project; '${process.execPath}' --env-file=.env -e "${print_key}"`).trim(),
    STRIPE_KEY,
  );
  assert_hidden(wire_of(requests) + sh(contents_of('project')), [STRIPE_KEY, GH_TOKEN]);
});
