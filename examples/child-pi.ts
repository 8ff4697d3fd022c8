// A child Pi gets no session variables, and makes its own. It signs in from auth.json; to give it
// a key from the environment, name that key in the policy's team-mode profile.
// Try it: pi -e examples/child-pi.ts, then /delegate Run env

import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { ExtensionAPI } from '@earendil-works/pi-coding-agent';
import { create_child_process_env, load_policy } from 'pi-child-env-native';

export default function (pi: ExtensionAPI) {
  const policy = load_policy({ profile: 'team-mode' });
  policy.presets.push('pi', 'proxy', 'certs');

  pi.registerCommand('delegate', {
    description: 'Give a task to a child Pi',
    async handler(task, ctx) {
      const env = create_child_process_env({ profile: 'team-mode', policy });
      const model = ctx.model ? ['--model', `${ctx.model.provider}/${ctx.model.id}`] : [];
      const run = promisify(execFile)('pi', ['--print', ...model], { env, cwd: ctx.cwd });
      run.child.stdin?.end(task);
      ctx.ui.notify(`The child Pi said ${(await run).stdout}`, 'info');
    },
  });
}
