// A child gets one secret, and neither of its streams can show it. The secret is named once.
// Try it: DEPLOY_TOKEN=made-up-token pi -e examples/masked-child.ts, and then /deploy

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import type { ExtensionAPI } from '@earendil-works/pi-coding-agent';
import { create_child_process_env, create_secret_masker } from 'pi-child-env-native';

const CARELESS = 'console.log("using", process.env.TOKEN); console.error("bad", process.env.TOKEN)';

export default function (pi: ExtensionAPI) {
  pi.registerCommand('deploy', {
    async handler(_, ctx) {
      const secrets = { TOKEN: process.env.DEPLOY_TOKEN };
      const env = create_child_process_env({ explicit_env: secrets });
      const masker = create_secret_masker({ source_env: {}, secrets });

      const child = spawn('node', ['-e', CARELESS], { env });
      // Each stream needs one of its own, or a chunk of one could split a secret in the other.
      const [stdout, stderr] = await Promise.all([
        text(child.stdout.pipe(masker.stream())),
        text(child.stderr.pipe(masker.stream())),
        once(child, 'close'),
      ]);
      ctx.ui.notify(stdout + stderr, 'info');
    },
  });
}
