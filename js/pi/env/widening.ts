// Notices when the policy file has come to let more secrets through. The model's shell can write to it.

import type { Edit } from '../../../npm/binding.js';
import type { Config, PolicyFile } from '../../lib/config.js';
import { catalog, resolve_config } from '../../lib/config.js';
import { explain_child_process_env } from '../../lib/index.js';
import { printable } from '../../report/terminal.js';
import { could_be_value } from '../../report/values.js';
import { fetchable, is_passed } from '../../report/wording.js';
import { per_process } from '../base/state.ts';

const PROTECTIONS = ['mask_output', 'scrub_user_commands', 'protect_process'] as const;
/** From least to most. */
const HIDING = ['from_none', 'except_user_commands', 'from_all'];

/** Each policy file as it was last read, by its path. */
const last_read = per_process('policy files', () => new Map<string, PolicyFile>());

/** `own_edit` is what the user has just asked for, which is no news to them. */
export function widening_notice(file: PolicyFile, cwd: string, own_edit?: Edit) {
  const before = last_read().get(file.path);
  last_read().set(file.path, file);
  if (!before || before.text === file.text) return undefined;

  const for_profiles = catalog().profiles.flatMap((profile) =>
    wider_grants(
      resolve_config(before, profile, cwd),
      resolve_config(file, profile, cwd),
      own_edit,
    ),
  );
  const was = resolve_config(before, undefined);
  const now = resolve_config(file, undefined);
  const lines = new Set([...for_profiles, ...weaker_settings(was, now, own_edit)]);
  if (lines.size === 0) return undefined;
  return [
    `${printable(file.path)} has changed, and lets more secrets through:`,
    ...[...lines].map((line) => `  ${printable(line)}`),
    'If you did not make this change, undo it.',
  ].join('\n');
}

/** The items that only the second list has. */
const added = (was: string[], now: string[]) => now.filter((item) => !was.includes(item));

const shown = (item: string) => (could_be_value(item) ? 'an item that could be a value' : item);

/** The secrets that one profile gets now, and the denials that it has lost. */
function wider_grants(was: Config, now: Config, own_edit?: Edit) {
  const lines = [];
  const granted = now.profile === 'bash' && own_edit?.kind === 'allow' ? own_edit.names : [];
  const with_own_edit = { ...was, options: { ...was.options, policy: { allow: granted } } };
  const news = added([...secrets_passed(with_own_edit), ...granted], secrets_passed(now));
  if (news.length > 0) lines.push(`${now.profile} now gets ${news.join(', ')}`);
  for (const item of added(denials(now), denials(was))) {
    lines.push(`${shown(item)} is no longer denied`);
  }
  return lines;
}

/** The settings for all profiles that protect less now. */
function weaker_settings(was: Config, now: Config, own_edit?: Edit) {
  const lines = [];
  if (HIDING.indexOf(now.hide_secrets) < HIDING.indexOf(was.hide_secrets)) {
    const for_whom = now.hide_secrets === 'from_none' ? '' : ' for your !';
    lines.push(`hide_secrets is now off${for_whom}`);
  }
  for (const name of PROTECTIONS) {
    if (was[name] && !now[name]) lines.push(`${name} is now off`);
  }
  for (const name of added(was.allow_user_commands, now.allow_user_commands)) {
    lines.push(`your ! now gets ${shown(name)}`);
  }
  const known_commands = was.secrets.map((entry) => JSON.stringify(entry));
  for (const { name, command } of now.secrets) {
    if (known_commands.includes(JSON.stringify({ name, command }))) continue;
    lines.push(`${name} is now fetched by running ${command.map(shown).join(' ')}`);
  }
  const unmasked = own_edit?.kind === 'never_mask' ? [own_edit.tag] : [];
  for (const item of added([...was.never_mask, ...unmasked], now.never_mask)) {
    lines.push(`${shown(item)} is no longer masked`);
  }
  return lines;
}

const denials = ({ options }: Config) => options.layers?.flatMap(({ deny = [] }) => deny) ?? [];

function secrets_passed(config: Config) {
  const { variables, secrets, opaque } = explain_child_process_env(config.options);
  const is_secret = new Set([...secrets, ...opaque]);
  const allowed = config.options.layers?.flatMap(({ allow = [] }) => allow) ?? [];
  const fetched = config.profile === 'bash' ? [...fetchable(config).keys()] : [];
  const passed = variables.filter(is_passed).filter(({ name }) => is_secret.has(name));
  return [...passed.map(({ name }) => name), ...fetched.filter((name) => allowed.includes(name))];
}
