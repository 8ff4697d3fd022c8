// Which `projects` entries apply in a linked git worktree.

import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { create_child_process_env, load_env_options } from '../../js/lib/index.js';
import { locate_project } from '../../js/lib/repository.js';
import { GIT_CONFIG, shell_in } from '../support/git.mjs';
import { scratch, unix_only, write } from '../support/helpers.mjs';
import { S } from '../support/random.mjs';

test("a worktree gets its repository's lists, and a forged `.git` file does not", unix_only, () => {
  const home = scratch({ '.gitconfig': GIT_CONFIG, 'shop/web/a': '' });
  shell_in(
    home,
  )(`cd shop; git init; git add -A; git commit -m first; git worktree add -d '../my tree'
    cd ..; mkdir forged; cp 'my tree/.git' forged; mkdir 'my tree/new'
    git clone --bare shop bare.git; git -C bare.git worktree add ../of-bare`);
  const path = write(join(home, 'policy.json'), {
    projects: {
      [join(home, 'shop')]: { allow: ['SHOP_TOKEN'], deny: ['REGION'] },
      [join(home, 'shop/web')]: { allow: ['WEB_TOKEN'] },
      [locate_project(join(home, 'of-bare/web')).key]: { allow: ['BARE_TOKEN'] },
    },
  });
  const source_env = { SHOP_TOKEN: S, WEB_TOKEN: S, BARE_TOKEN: S, REGION: 'eu' };
  for (const [directory, expected] of [
    ['shop', 'SHOP_TOKEN'],
    ['my tree/new', 'SHOP_TOKEN'],
    ['my tree/web', 'SHOP_TOKEN WEB_TOKEN'],
    ['of-bare', 'BARE_TOKEN REGION'],
    ['forged', 'REGION'],
  ]) {
    const options = load_env_options({ path, profile: 'bash', cwd: join(home, directory) });
    const env = create_child_process_env({ ...options, source_env });
    assert.equal(Object.keys(env).sort().join(' '), expected, directory);
  }
});
