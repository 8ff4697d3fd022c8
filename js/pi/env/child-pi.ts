// A child that is itself a Pi, or that starts one. It always loads this extension. If it is known to
// be the running Pi, it hides its own keys, and so may have them all. Otherwise it gets only the key
// of its provider.

import type { ExtensionContext } from '@earendil-works/pi-coding-agent';
import type { Child } from '../../hiding/children.js';
import { hidden_env } from '../../hiding/environment.js';
import { ENTRY, hand_down, PRELOAD } from '../../hiding/inherited.js';
import { grants_for_subagent, grants_of } from './grants.ts';
import { find_pi_command, find_shell_script, type PiCommand } from './pi-command.ts';
import { is_pi_file, is_pi_package, is_runtime } from './pi-program.ts';
import { rewrite_pi_commands } from './pi-script.ts';

/** Pi names the variable that a provider's key is from, but for these. */
const UNNAMED_KEYS: Record<string, RegExp> = { 'amazon-bedrock': /^AWS_/ };

/** Whether a runtime runs this very program again, or a script that is pointed at Pi's package. */
function embeds_pi({ words, env }: Child) {
  if (!is_runtime(words[0] ?? '') || words.some(is_pi_file)) return false;
  if (words.includes(process.argv[1] ?? '')) return true;
  const is_added = (name: string) => env[name] !== process.env[name];
  return Object.keys(env).some((name) => is_added(name) && is_pi_package(env[name] ?? ''));
}

/** The hidden variables with which these providers log in. */
export function keys_of_providers(ctx: ExtensionContext, providers: string[]) {
  const hidden = hidden_env()?.names() ?? [];
  return providers.flatMap((provider) => {
    const { source, label = '' } = ctx.modelRegistry.getProviderAuthStatus(provider);
    if (source !== 'environment') return [];
    const named = label.split(/[\s,]+/);
    return hidden.filter((name) => named.includes(name) || UNNAMED_KEYS[provider]?.test(name));
  });
}

function providers_for(ctx: ExtensionContext, args: string[]) {
  const named = args.filter((_, index) =>
    ['--provider', '--model'].includes(args[index - 1] ?? ''),
  );
  return [ctx.model?.provider ?? '', ...named.map((word) => word.replace(/\/.*/, ''))];
}

/** Returns the variables that a child Pi gets in addition to the settings. */
function get_pi_variables(
  ctx: ExtensionContext,
  { is_identified, args }: Omit<PiCommand, 'index'>,
) {
  const all_names = hidden_env()?.names() ?? [];
  const names = is_identified ? all_names : keys_of_providers(ctx, providers_for(ctx, args));
  const variables = Object.fromEntries(names.map((name) => [name, process.env[name]]));
  if (is_identified) {
    const { folder, allow, deny, typed, fetched } = grants_for_subagent() ?? grants_of(ctx);
    const values = [...fetched, ...typed];
    hand_down(variables, { folder, allow: [...allow], deny: [...deny], values });
  }
  return variables;
}

/** Says whether the child is or starts a Pi. One whose starter chose its environment gets nothing more. */
export function prepare_child_pi(ctx: ExtensionContext, child: Child) {
  const script_index = child.script === child.words[0] ? 0 : find_shell_script(child.words);
  if (script_index !== undefined) return prepare_shell(ctx, child, script_index);

  const command = find_pi_command(child.words, child.env);
  if (command) child.insert(command.index + 1, ['-e', ENTRY]);
  else if (embeds_pi(child)) child.insert(1, ['--require', PRELOAD]);
  else return false;

  if (child.inherits) {
    const variables = get_pi_variables(ctx, command ?? { is_identified: true, args: [] });
    for (const [name, value] of Object.entries(variables)) child.env[name] ??= value;
  }
  return true;
}

/** The model's own shell has a chosen environment, so its commands are never rewritten. */
function prepare_shell(ctx: ExtensionContext, child: Child, script_index: number) {
  const is_cmd_exe = script_index === 0 && process.platform === 'win32';
  if (!child.inherits || is_cmd_exe) return false;
  return rewrite_pi_commands(child, script_index, (command) => get_pi_variables(ctx, command));
}
