// Creates the directory that `GIT_EXEC_PATH` names for the model's commands.
//
// To push, git starts `git pack-objects` and passes it the commits that the remote lacks. It looks
// for that program in this directory first, however it was started itself: by its full path, in a
// login shell, by a script or with `--no-verify`. Every program here is `js/push/dispatch.sh`.
//
// The directory is never deleted, since background processes and `git maintenance` keep its path.

import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { delimiter, dirname, join, resolve } from 'node:path';
import { getAgentDir } from '@earendil-works/pi-coding-agent';
import which from 'which';
import { ENTRY } from '../../hiding/inherited.js';
import { attempt } from '../../lib/attempt.js';
import { revision_of, stats_of } from '../../lib/files.js';
import { git_lines } from '../../sources/git.js';
import { quote_for_shell } from '../base/quote.ts';
import { per_process } from '../base/state.ts';

const CLIENT = join(dirname(ENTRY), '../push/client.js');
const DISPATCHER = join(dirname(CLIENT), 'dispatch.sh');

/**
 * The commands that some release or distribution of git ships as a separate program. A command may
 * run another git than Pi's, and that git finds only the helpers that this directory lists.
 */
const KNOWN_HELPERS =
  `add--interactive archimport bisect citool credential-cache credential-libsecret
  credential-netrc credential-osxkeychain credential-store cvsexportcommit cvsimport cvsserver daemon
  difftool--helper filter-branch gui http-backend http-fetch http-push imap-send instaweb
  merge-octopus merge-one-file merge-resolve mergetool p4 quiltimport rebase receive-pack remote-ftp
  remote-ftps remote-http remote-https request-pull send-email shell show-index stash submodule
  subtree svn upload-archive upload-pack web--browse`
    .split(/\s+/)
    .map((command) => `git-${command}`);

/** Shell libraries, which scripts source and do not execute. */
const KNOWN_LIBRARIES = ['git-mergetool--lib', 'git-sh-i18n', 'git-sh-setup'];

interface Layout {
  path: string;
  /** File contents by relative path. */
  files: Record<string, string>;
  /** Symbolic link targets by relative path. */
  links: Record<string, string>;
  entry_count: number;
  /** The directory's revision when its entries were last counted and found complete. */
  complete_revision?: string | undefined;
}

const cache = per_process('git exec directory', () => ({
  layout: undefined as Promise<Layout> | undefined,
}));

const is_exec_directory = (path: string) => path.includes('/child-env.git/');

/** Returns the user's own `GIT_EXEC_PATH`. A child Pi inherits ours in its place. */
export function get_user_exec_path() {
  const path = process.env.GIT_EXEC_PATH;
  return path && !is_exec_directory(path) ? path : undefined;
}

const create_library_stub = (name: string) =>
  `. "\${PI_CHILD_ENV_GIT_EXEC_PATH:-$(unset GIT_EXEC_PATH; git --exec-path)}/${name}"\n`;

async function create_layout(): Promise<Layout> {
  const exec_path = get_user_exec_path() ?? (await git_lines('/', ['--exec-path']))[0] ?? '';
  const settings = { runtime: process.execPath, client: CLIENT, default_exec_path: exec_path };
  const files: Layout['files'] = {
    git: fs.readFileSync(DISPATCHER, 'utf8'),
    '.settings': Object.entries(settings)
      .map(([name, value]) => `child_env_${name}=${quote_for_shell(value)}\n`)
      .join(''),
  };
  const links: Layout['links'] = { 'lfs/git-lfs': '../git' };
  const installed = attempt(() => fs.readdirSync(exec_path), []).filter((name) =>
    /^(?!git$|lfs$)\w[\w.-]*$/.test(name),
  );
  for (const name of new Set([...installed, ...KNOWN_HELPERS, ...KNOWN_LIBRARIES])) {
    const stats = installed.includes(name) ? stats_of(join(exec_path, name)) : undefined;
    const is_library = KNOWN_LIBRARIES.includes(name) || (stats && (stats.mode & 0o111) === 0);
    if (stats?.isDirectory()) links[name] = join(exec_path, name);
    else if (is_library) files[name] = create_library_stub(name);
    else links[name] = 'git';
  }
  // Another git, runtime or version of this package gets its own directory.
  const hash = createHash('sha256').update(JSON.stringify([files, links]));
  const path = join(getAgentDir(), 'child-env.git', hash.digest('hex').slice(0, 12));
  return { path, files, links, entry_count: Object.keys({ ...files, ...links }).length };
}

function is_complete(layout: Layout) {
  const { path, entry_count } = layout;
  if (!fs.existsSync(join(path, 'lfs/git-lfs'))) return false;
  const revision = revision_of(path);
  if (revision === layout.complete_revision) return true;
  if (attempt(() => fs.readdirSync(path), []).length < entry_count) return false;
  layout.complete_revision = revision;
  return true;
}

/** Creates the directory atomically. If two processes race, the first rename wins. */
function write_directory(layout: Layout) {
  fs.mkdirSync(dirname(layout.path), { recursive: true });
  const temporary = fs.mkdtempSync(`${layout.path}.`);
  try {
    fs.mkdirSync(join(temporary, 'lfs'));
    for (const [name, text] of Object.entries(layout.files))
      fs.writeFileSync(join(temporary, name), text, { mode: name === 'git' ? 0o755 : 0o644 });
    for (const [name, target] of Object.entries(layout.links))
      fs.symlinkSync(target, join(temporary, name));
    const is_damaged = fs.existsSync(layout.path) && !is_complete(layout);
    if (is_damaged) fs.rmSync(layout.path, { recursive: true, force: true });
    fs.renameSync(temporary, layout.path);
  } catch (error) {
    fs.rmSync(temporary, { recursive: true, force: true });
    if (!is_complete(layout)) throw error;
  }
}

/** Returns the directory after creating or repairing it, or undefined if git cannot use it now. */
export async function ensure_exec_directory() {
  if (process.platform === 'win32' || !fs.existsSync(CLIENT)) return undefined;
  try {
    cache().layout ??= create_layout();
    const layout = await (cache().layout as Promise<Layout>);
    // git splits PATH at the delimiter.
    if (layout.path.includes(delimiter)) return undefined;
    if (!is_complete(layout)) write_directory(layout);
    // On a `noexec` mount, git would skip the dispatcher.
    fs.accessSync(join(layout.path, 'git'), fs.constants.X_OK);
    return layout.path;
  } catch {
    cache().layout = undefined;
    return undefined;
  }
}

let last_lfs_lookup: { path: string; program: string | null } | undefined;

/** A failed lookup is always repeated, since git-lfs may have been installed since. */
function find_lfs_program(path: string) {
  const cached = last_lfs_lookup?.path === path && last_lfs_lookup.program;
  if (cached && fs.existsSync(cached)) return cached;
  last_lfs_lookup = { path, program: which.sync('git-lfs', { path, nothrow: true }) };
  return last_lfs_lookup.program;
}

/**
 * Returns `path` with the wrapper of git-lfs inserted before the directory that contains git-lfs.
 * A `git-lfs push` that git does not start would otherwise not see `GIT_EXEC_PATH`.
 */
export function insert_lfs_wrapper(path: string, exec_directory: string) {
  const entries = path.split(delimiter).filter((entry) => !is_exec_directory(entry));
  const program = find_lfs_program(entries.join(delimiter));
  if (!program) return path;
  const directory = resolve(dirname(program));
  const index = entries.findIndex((entry) => resolve(entry) === directory);
  return entries.toSpliced(Math.max(index, 0), 0, join(exec_directory, 'lfs')).join(delimiter);
}
