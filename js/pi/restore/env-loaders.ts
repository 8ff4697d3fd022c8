// Which programs read a project's `.env`. No quoting of a `$` suits them all.

import { existsSync, readdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Loader } from '../../../npm/binding.js';
import { contents_of } from '../../lib/files.js';
import { repository_of } from '../../sources/git.js';

/** Each loader's name in a message. */
export const LOADERS: Record<Loader, string> = {
  dotenv_expand: 'dotenv-expand, as in Next.js',
  vite: 'Vite',
  bun: 'Bun',
  node: "Node's --env-file",
  dotenv: 'dotenv',
  python: 'python-dotenv',
  php: 'phpdotenv, as in Laravel',
  compose: 'Compose',
  shell: "a shell's source",
};

/** The packages that bring a loader along. */
const PACKAGES: [Loader, RegExp][] = [
  ['dotenv_expand', /"(next|dotenv-expand|dotenv-cli|react-scripts|expo|@vue\/cli-service)"\s*:/],
  ['vite', /"(vite|astro|@sveltejs\/kit)"\s*:/],
  ['bun', /"(@types\/bun|bun-types)"\s*:|"bun@/],
];

export const COMPOSE_FILE = /^(docker-)?compose(\.[\w-]+)*\.ya?ml$/;

/** The files that show one. */
const FILES: [Loader, RegExp][] = [
  ['bun', /^(bun\.lockb?|bunfig\.toml)$/],
  ['python', /^(pyproject\.toml|requirements.*\.txt|Pipfile|manage\.py|setup\.py)$/],
  ['compose', COMPOSE_FILE],
];

export const expands = (loader: Loader) => ['dotenv_expand', 'vite', 'bun'].includes(loader);

/** Goes by the nearest folder, up to the repository's root, that shows any. The application's own come first. */
export function loaders_of(path: string): Loader[] {
  const folder = dirname(path);
  const loaders = loaders_in(folder);
  const is_top = (repository_of(folder) ?? folder) === folder;
  return loaders.length > 0 || is_top ? loaders : loaders_of(folder);
}

function loaders_in(folder: string) {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  const manifest = contents_of(join(folder, 'package.json'));
  const found = [
    ...PACKAGES.filter(([, pattern]) => pattern.test(manifest)),
    ...FILES.filter(([, pattern]) => names.some((name) => pattern.test(name))),
  ].map(([loader]) => loader);
  const is_plain_node = /"dotenv"\s*:|--env-file/.test(manifest) || (manifest && found.length > 0);
  if (is_plain_node && !found.some(expands)) found.unshift('node', 'dotenv');
  // Such a project's `package.json` only builds its assets.
  const composer = contents_of(join(folder, 'composer.json'));
  if (/"(laravel\/framework|vlucas\/phpdotenv)"\s*:/.test(composer.replaceAll('\\', '')))
    found.unshift('php');
  return [...new Set(found)];
}
