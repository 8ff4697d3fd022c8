// Root can read any process's environment, so as root these run Pi as nobody.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, cpSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { linux_only, node, root, SECRET } from '../support/helpers.mjs';
import { package_copy, pi_home, start_pi } from './rpc.mjs';

const READ_PARENT = "tr '\\0' '\\n' < /proc/$PPID/environ";

describe('as a user other than root', linux_only, () => {
  const user = process.getuid?.() === 0 ? { uid: 65534, gid: 65534 } : undefined;
  let base = root;
  let node_path = process.execPath;
  if (user) {
    // The checkout and Node may be in directories that only root can enter.
    base = package_copy();
    node_path = join(base, 'node');
    cpSync(process.execPath, node_path, { dereference: true });
    for (const name of ['jiti', '@earendil-works/pi-coding-agent']) {
      cpSync(join(root, 'node_modules', name), join(base, 'node_modules', name), {
        recursive: true,
      });
    }
    chmodSync(base, 0o755);
  }

  for (const [policy, expected] of [
    [{ protect_process: false }, RegExp(`ANTHROPIC_API_KEY=${SECRET}`)],
    [{}, /^[^=]*permission denied[^=]*$/i],
  ]) {
    const make_home = () => {
      const home = pi_home({ '.pi/agent/child-env.json': { ...policy, mask_output: false } });
      if (user) execFileSync('chown', ['-R', `${user.uid}`, home]);
      return home;
    };
    const outcome = policy.protect_process === false ? 'can' : 'cannot';

    test(`with ${JSON.stringify(policy)}, the model's bash ${outcome} read Pi's environ`, async (t) => {
      const pi = await start_pi(t, {
        home: make_home(),
        args: ['-e', base],
        base,
        node_path,
        user,
      });
      assert.equal((await pi.bash('echo $PPID')).trim(), String(pi.pid));
      assert.match(await pi.bash(READ_PARENT), expected);
      assert.match(
        await pi.call('read', { path: '/proc/self/environ' }),
        /^Permission denied[^=]*$/,
      );
    });
  }
});

test("once protected, SIGUSR1 does not open Node's inspector", linux_only, () => {
  const code = `
    console.log(require('pi-child-env-native').protect_process_env());
    console.log(process.listenerCount('SIGUSR1'));
    const alive = setInterval(() => {}, 1000);
    process.on('SIGUSR1', () => clearInterval(alive) ?? console.log(require('node:inspector').url()));
    process.kill(process.pid, 'SIGUSR1');`;
  assert.equal(node(['--inspect-port=0', '-e', code]).stdout, 'true\n1\nundefined\n');
});
