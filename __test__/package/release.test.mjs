import assert from 'node:assert/strict';
import { cpSync, existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { package_of, TARGETS } from '../../scripts/platforms/targets.mjs';
import { npm, output } from '../../scripts/shell.mjs';
import { copy_of_checkout } from '../support/checkout.mjs';
import { needs, node, root, scratch } from '../support/helpers.mjs';

const read = (path) => readFileSync(join(root, path), 'utf8');

test('the manifest, the loader, the workflow and the packages have the same platforms', () => {
  const { napi, version } = JSON.parse(read('package.json'));
  assert.deepEqual(napi.targets.toSorted(), TARGETS.map(({ triple }) => triple).sort());
  for (const { platform } of TARGETS) {
    const own = JSON.parse(read(`npm/${platform}/package.json`));
    assert.deepEqual([own.name, own.version], [package_of({ platform }), version]);
    assert.ok(read('npm/loader.js').includes(`require('${own.name}')`), platform);
    assert.ok(read('.github/workflows/ci.yml').includes(platform), platform);
  }
});

test('the workflow and the README have the Rust and Node versions that the manifests require', () => {
  const [, rust] = read('Cargo.toml').match(/^rust-version = "(.*)"/m);
  const { engines } = JSON.parse(read('package.json'));
  const node = engines.node.replace('>=', '');
  const workflow = read('.github/workflows/ci.yml');
  assert.ok(workflow.includes(`RUSTUP_TOOLCHAIN: ${rust}.`));
  assert.deepEqual([...new Set(workflow.match(/(?<=node-version: ).*/g))], [node]);
  for (const version of [`Rust ${rust} `, `Node ${node} `])
    assert.ok(read('README.md').includes(version), version);
  for (const { platform } of TARGETS)
    assert.deepEqual(JSON.parse(read(`npm/${platform}/package.json`)).engines, engines);
});

test('`npm version` makes one commit that has every version', needs('git', 'cargo'), () => {
  const { cwd, git } = copy_of_checkout();
  const tag = npm(['version', 'minor', '--silent'], cwd).trim();
  assert.equal(git('status', '--porcelain'), '');
  assert.equal(git('describe').trim(), tag);

  const committed = (file) => git('show', `${tag}:${file}`);
  const manifests = ['.', ...TARGETS.map(({ platform }) => `npm/${platform}`)];
  // With --locked, cargo fails if Cargo.lock lags behind.
  const metadata = output('cargo', ['metadata', '--locked', '--format-version=1'], { cwd });
  const versions = [
    ...manifests.map((folder) => JSON.parse(committed(`${folder}/package.json`)).version),
    ...JSON.parse(metadata).packages.flatMap(({ source, version }) => (source ? [] : version)),
    ...committed('README.md').match(/(?<=native@)\d[\w.-]+/g),
  ];
  assert.deepEqual([...new Set(versions)], [tag.slice(1)]);
});

test('the release command refuses without every binary', () => {
  const cwd = scratch();
  cpSync(join(root, 'scripts'), join(cwd, 'scripts'), { recursive: true });
  const { status, stderr } = node(['scripts/release.mjs'], { cwd });
  assert.equal(status, 1);
  assert.match(stderr, /Missing: .*darwin-x64\.node.*\.wasm/);
  assert.ok(!existsSync(join(cwd, 'release')));
});

test('a build without Rust says what to install', () => {
  const { status, stderr } = node(['scripts/build.mjs'], { env: { PATH: scratch() } });
  assert.equal(status, 1);
  assert.match(stderr, /cannot run cargo.*Rust 1\.100.*rustup/s);
});
