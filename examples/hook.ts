// A trusted, short-lived hook gets all five session variables, made anew for each run.
// Try it: pi -e examples/hook.ts, then send any message.

import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import type { ExtensionAPI } from '@earendil-works/pi-coding-agent';
import {
  create_child_process_env,
  create_pi_session_env_from_context,
  load_policy,
} from 'pi-child-env-native';

const HOOK = 'Object.keys(process.env).join(" ") + " for " + process.env.PI_MODEL';

export default function (pi: ExtensionAPI) {
  const policy = load_policy({ profile: 'hooks' });

  pi.on('agent_end', async (_, ctx) => {
    const explicit_env = create_pi_session_env_from_context(ctx);
    const env = create_child_process_env({ profile: 'hooks', policy, explicit_env });
    const { stdout } = await promisify(execFile)('node', ['-p', HOOK], { env });
    ctx.ui.notify(`The hook saw ${stdout.trim()}`, 'info');
  });
}
