// The model's `bash` and `powershell`: Pi's own, with the environment changed and the output masked.

import * as Pi from '@earendil-works/pi-coding-agent';
import { call_of } from '../base/call.ts';
import { import_once } from '../base/once.ts';
import type { ShellTool } from '../base/tool-names.ts';
import type { PolicyStep } from '../masking/step.ts';
import { child_env, masked, shell_settings } from './operations.ts';
import type { Exec } from './pipes.ts';

const import_command_env = import_once(() => import('./command-env.ts'));

const REQUEST_ENV = {
  type: 'array',
  items: { type: 'string' },
  description:
    'Names of withheld environment variables that this command needs. The user is asked, and can ' +
    'type the value of one that is not set.',
};

/** Each command runs through a definition that is made for it, so that no setting goes stale. */
export function model_shell(parts: Omit<PolicyStep, 'ctx'>, name: ShellTool, cwd: string) {
  const { pi } = parts;

  function define(options?: Pi.BashToolOptions) {
    if (name === 'powershell') return Pi.createPowerShellToolDefinition(cwd, options);
    return Pi.createBashToolDefinition(cwd, { ...shell_settings(pi), ...options });
  }

  function local_operations() {
    if (name === 'powershell') return Pi.createLocalPowerShellOperations();
    return Pi.createLocalBashOperations(shell_settings(pi));
  }

  const stock = define();
  const properties = { ...stock.parameters.properties, request_env: REQUEST_ENV };
  const tool: typeof stock = {
    ...stock,
    parameters: { ...stock.parameters, properties },
    // Otherwise registering it would turn it on for a user who has turned it off.
    defaultActive: false,
    async execute(id, input, signal, on_update, ctx) {
      const { command } = input;
      const step = { ...parts, ctx, call: call_of(ctx, id), tool: name, input, command, signal };
      const { finalize_env, options_for_command } = await import_command_env();
      const { options, declined } = await options_for_command(step);

      const exec: Exec = (command, cwd, settings) => {
        if (declined.length > 0) {
          const note = `pi-child-env: the user chose to run this without ${declined.join(', ')}.\n`;
          settings.onData(Buffer.from(note));
        }
        // Pi gives a copy of its environment, with its `bin` directory on PATH.
        const env = child_env({ ...options, source_env: settings.env ?? process.env });
        finalize_env(step, env);
        return masked(step, local_operations().exec, name)(command, cwd, { ...settings, env });
      };
      return define({ operations: { exec } }).execute(id, input, signal, on_update, ctx);
    },
  };
  return tool;
}
