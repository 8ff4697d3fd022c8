import { cpSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { output } from '../../scripts/shell.mjs';
import { root, scratch } from './helpers.mjs';

/** A repository of its own, whose one commit has the files of the working tree. */
export function copy_of_checkout() {
  const cwd = scratch();
  const files = output('git', ['ls-files', '-z', '--cached', '--others', '--exclude-standard']);
  for (const file of files.split('\0')) {
    if (file && existsSync(join(root, file))) cpSync(join(root, file), join(cwd, file));
  }
  const git = (...args) => output('git', args, { cwd });
  git('init', '--quiet');
  git('config', 'user.name', 'Test');
  git('config', 'user.email', 'test@example.com');
  git('config', 'commit.gpgSign', 'false');
  git('config', 'tag.gpgSign', 'false');
  git('add', '--all');
  git('commit', '--quiet', '--message=Copy');
  return { cwd, git };
}
