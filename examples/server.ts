// A long-lived MCP or language server gets no session variables: it would outlive their truth.
// Try it: pi -e examples/server.ts

import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import type { ExtensionAPI } from '@earendil-works/pi-coding-agent';
import { create_child_process_env, load_policy } from 'pi-child-env-native';

const SERVER = 'console.log(Object.keys(process.env).join(" ")); process.stdin.resume()';

export default function (pi: ExtensionAPI) {
  const policy = load_policy({ profile: 'lsp' });
  let server: ChildProcess | undefined;

  pi.on('session_start', async (_, ctx) => {
    const env = create_child_process_env({ profile: 'lsp', policy });
    const started = spawn('node', ['-e', SERVER], { env });
    server = started;
    await once(started, 'spawn');
    ctx.ui.notify(`The server saw ${await once(started.stdout, 'data')}`, 'info');
  });
  pi.on('session_shutdown', () => {
    server?.kill();
  });
}
