import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { consumer_of, pack_local } from '../support/consumer.mjs';
import { root, write } from '../support/helpers.mjs';
import { assert_main_job, succeed, tool } from './support.mjs';

const [tarball, linux_x64] = pack_local();
const cwd = consumer_of([tarball, linux_x64], ['install/runners']);
const runners = join(cwd, 'install/runners');
write(join(runners, 'home/.pi/agent/child-env.json'), { allow: ['STUBBED'] });

test('the tarball works when installed with --ignore-scripts', () => assert_main_job(cwd));

test('its command is on the path of npx', async () => {
  assert.match(await succeed(cwd, 'npx', '--no', 'pi-child-env', 'explain'), /PATH +baseline/);
});

test('it has nothing to run at install, and does not bring Pi', () => {
  const manifest = JSON.parse(
    readFileSync(join(cwd, 'node_modules/pi-child-env-native/package.json')),
  );
  assert.equal(manifest.scripts, undefined);
  assert.deepEqual(Object.values(manifest.optionalDependencies), Array(8).fill(manifest.version));
  assert.ok(!readdirSync(join(cwd, 'node_modules')).includes('@earendil-works'));
});

test('it has the notices of the crates that it links, and of no tool', () => {
  const notices = readFileSync(
    join(cwd, 'node_modules/pi-child-env-native/npm/NOTICES.txt'),
    'utf8',
  );
  const sections = notices.split(/^== /m).slice(1);
  const names = sections.map((section) => section.split(' ')[0]);
  for (const name of ['napi', 'serde_json', 'aho-corasick', 'libc', 'winapi-util'])
    assert.ok(names.includes(name), name);
  assert.ok(!names.includes('syn') && !names.includes('tempfile'));
  for (const section of sections) assert.match(section, /permission/i);
});

test('no link in its docs is dead', () => {
  const installed = join(cwd, 'node_modules/pi-child-env-native');
  const anchors_in = (page) =>
    readFileSync(page, 'utf8')
      .match(/(?<=^#+ ).*/gm)
      .map((heading) =>
        heading
          .toLowerCase()
          .replace(/[^\w -]/g, '')
          .replaceAll(' ', '-'),
      );
  const pages = readdirSync(installed, { recursive: true }).filter((file) => file.endsWith('.md'));
  const links = pages.flatMap((page) => {
    const path = join(installed, page);
    const targets = readFileSync(path, 'utf8').match(/(?<=\]\()(?!https:)[^)]+/g) ?? [];
    return targets.map((target) => [path, ...target.split('#')]);
  });
  assert.ok(links.length > 20);
  const dead = links.filter(([page, file, anchor]) => {
    const path = file ? join(dirname(page), file) : page;
    return !existsSync(path) || (anchor && !anchors_in(path).includes(anchor));
  });
  assert.deepEqual(dead, []);
});

test('publint is clean', async () => {
  assert.match(await succeed(cwd, tool('publint'), 'run', '--strict', tarball), /All good/);
});

test('are-the-types-wrong is clean', async () => {
  assert.match(await succeed(cwd, tool('attw'), tarball), /No problems found/);
});

for (const pool of ['threads', 'forks', 'vmThreads', 'vmForks']) {
  test(`a test passes under Vitest, in ${pool}`, async () => {
    const args = ['run', '--globals', '--no-color', `--pool=${pool}`, 'vitest.spec'];
    assert.match(await succeed(runners, tool('vitest'), ...args), /2 passed/);
  });
}

test('the hermetic example passes under Vitest and node:test', async () => {
  const example = join(cwd, 'node_modules/pi-child-env-native/examples/hermetic.test.mjs');
  write(join(cwd, 'hermetic.test.mjs'), readFileSync(example));
  // The project is to use the Vitest that runs it.
  symlinkSync(join(root, '__test__/install/node_modules/vitest'), join(cwd, 'node_modules/vitest'));
  assert.match(await succeed(cwd, tool('vitest'), 'run', '--no-color', 'hermetic'), /1 passed/);
  assert.match(await succeed(cwd, 'node', '--test', 'hermetic.test.mjs'), /pass 1/);
});

test('a test passes under Jest', async () => {
  assert.match(await succeed(cwd, tool('jest'), '--no-color', 'jest.spec'), /4 passed/);
});

test('a test passes under node:test', async () => {
  assert.match(await succeed(runners, 'node', '--test', 'node.spec.mjs'), /pass 1/);
});
