// `npm run release:publish`: publishes the tarballs in `release/`. It skips those that the registry
// has already, so a run that failed halfway can be repeated.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { package_of, TARGETS, tarball_of } from './platforms/targets.mjs';
import { npm, root, version } from './shell.mjs';

// The main package is last, so that nobody installs it before its binaries exist.
const names = [...TARGETS.map(package_of), 'pi-child-env-native'];
const release = join(root, 'release');

const missing = names.map(tarball_of).filter((file) => !existsSync(join(release, file)));
if (missing.length > 0) {
  console.error(`release/ lacks ${missing.join(', ')}. See "Releasing" in CONTRIBUTING.md.`);
  process.exit(1);
}

/** @param {string} name */
function is_published(name) {
  try {
    return npm(['view', '--silent', `${name}@${version()}`, 'version'], release) !== '';
  } catch {
    return false; // If the cause is not a missing package, `npm publish` will name it.
  }
}

const tag = version().includes('-') ? 'next' : 'latest';
for (const name of names) {
  if (is_published(name)) {
    console.log(`${name}@${version()} is published already`);
    continue;
  }
  // npm asks for a one-time password only on a terminal.
  const args = ['publish', `./${tarball_of(name)}`, '--access=public', `--tag=${tag}`];
  npm(args, release, { stdio: 'inherit' });
}
