// Counts the dialogs that a real Pi shows in each application, with a typical developer's keys set.

import { join } from 'node:path';
import { pi_home, start_pi } from '../__test__/pi/rpc.mjs';
import { TYPICAL_KEY_NAMES } from '../__test__/support/common-keys.mjs';
import { GIT_CONFIG, shell_in } from '../__test__/support/git.mjs';
import { root } from '../__test__/support/helpers.mjs';
import { random_source } from '../__test__/support/random.mjs';
import { npm } from '../scripts/shell.mjs';
import { PACKAGES } from './application-packages.mjs';
import { table } from './measure.mjs';

const { fill } = random_source('application dialogs');
const env = Object.fromEntries(TYPICAL_KEY_NAMES.map((name) => [name, fill('{base62:32}')]));

const rows = [];
for (const name of PACKAGES) {
  const home = pi_home({ '.gitconfig': GIT_CONFIG });
  const tarball = join(home, npm(['pack', '--silent', name], home).trim());
  shell_in(home)(`tar -xzf ${tarball}; cd package; git init -q`);
  const options = { home, cwd: 'package', env, args: ['-e', root], manual_consent: true };
  const pi = await start_pi({ after() {} }, options);
  pi.answers.push(/^No$/, /^No$/);
  await pi.bash('node --version');
  await pi.bash('node --version');
  await pi.stop();
  const references = pi.questions().flatMap(({ title }) => title.match(/(?<=^ {2}).*/gm));
  rows.push([name, pi.questions().length, references.join('; ')]);
}
table('Two commands in each application', ['Package', 'Dialogs', 'Secrets'], rows);
