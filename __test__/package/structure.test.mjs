// What stands in one place in Rust, and must agree with it elsewhere; and that JavaScript's imports form no circle.

import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { test } from 'node:test';
import { catalog } from '../../js/lib/config.js';
import { root } from '../support/helpers.mjs';

const read = (path) => readFileSync(join(root, path), 'utf8');
const files_in = (folder, ending) =>
  readdirSync(join(root, folder), { recursive: true })
    .filter((file) => ending.test(file))
    .map((file) => join(folder, file).replaceAll('\\', '/'));

test('the schema has every profile, and the manual each of its fields', () => {
  const schema = JSON.parse(read('child-env.schema.json'));
  assert.deepEqual(Object.keys(schema.properties.profiles.properties), catalog().profiles);
  for (const name of Object.keys(schema.properties))
    assert.ok(read('docs/policy.md').includes(`\`${name}\``), name);
});

function assert_no_cycle(files, imports_of) {
  const checked = new Set();
  const visit = (file, path) => {
    assert.ok(!path.includes(file), [...path, file].join(' -> '));
    if (checked.has(file)) return;
    for (const next of imports_of(file)) if (files.includes(next)) visit(next, [...path, file]);
    checked.add(file);
  };
  for (const file of files) visit(file, []);
}

const IMPORT = /(?:require\(|^import [^;]*?from |(?:await|=>?) import\()'(\.[^']*)'/gm;

function imports_of(file) {
  const paths = [...read(file).matchAll(IMPORT)].map(([, path]) => join(root, dirname(file), path));
  return paths.map((path) => relative(root, path).replaceAll('\\', '/'));
}

test('no module imports itself through others, not even for a type', () => {
  assert_no_cycle(files_in('js', /(?<!\.d)\.[jt]s$/), imports_of);
});

test('the folders of the JavaScript import one way', () => {
  const files = files_in('js', /(?<!\.d)\.[jt]s$/);
  const folders = [...new Set(files.map(dirname))];
  assert.ok(folders.includes('js/pi/masking'));
  assert_no_cycle(folders, (folder) => {
    const imported = files.filter((file) => dirname(file) === folder).flatMap(imports_of);
    return imported.map(dirname).filter((other) => other !== folder);
  });
});

test('the modules of detect import one way, but for the token that asks the guards', () => {
  const files = files_in('crates/detect/src', /\.rs$/).filter(
    (file) => !/tests|lib\.rs/.test(file),
  );
  const module_of = (file) => file.split('/')[3].replace('.rs', '');
  const modules = [...new Set(files.map(module_of))].filter((name) => name !== 'testing');
  assert.ok(modules.includes('formats'));
  assert_no_cycle(modules, (module) => {
    const code = files.filter((file) => module_of(file) === module).map(read);
    const paths = code
      .join('')
      .replace('use crate::variables::secret_parts;', '')
      .match(/crate::[^;]*/g);
    return modules.filter(
      (other) =>
        other !== module &&
        paths?.some((path) => RegExp(`(^crate::|[{,]\\s*)${other}\\b`).test(path)),
    );
  });
});
