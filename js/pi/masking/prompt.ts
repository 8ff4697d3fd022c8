// What the model is told of placeholders. The system prompt never changes with the secrets, so that
// the provider's cache keeps working. What a restart changed is said in a message.

import { some_of } from '../../report/wording.js';
import { per_session } from '../base/state.ts';
import { SHELL_TOOLS } from '../base/tool-names.ts';
import { placeholder_for } from './placeholders.ts';
import { met_tags } from './secrets.ts';
import type { Step } from './step.ts';

const ABOUT_PLACEHOLDERS = [
  '[secret:NAME#tag] is a placeholder. It stands for a secret that you can use but not see, and one tag always means one value.',
  "To use it, copy it unchanged into edit, write or an MCP tool's arguments. The real text then takes its place, and the user may be asked first.",
  'No other tool takes a placeholder.',
  'You may test or transform a secret, but do not print it. In your replies, write the placeholder as it is.',
  'If you need a new random secret, have a shell command generate it and write it straight to its file, so that you never see it.',
  'A secret that the user pasted is forgotten when Pi exits. If it will be needed later, write its placeholder to a file such as .env.',
].join(' ');

const IN_OUR_SHELL =
  'A shell command takes no placeholder. Write "$SECRET_tag" there, with the eight-digit tag in place of the word tag. In PowerShell, write $env:SECRET_tag.';
const IN_ANOTHER_SHELL =
  'Your shell cannot be given a placeholder, so have the command read the secret from its file.';

/** What to do about a placeholder that stands for nothing, by where the model met it. */
const REMEDIES = {
  message: 'The user pasted these, so ask the user to paste one again before you use it',
  file: 'These came from files, so read the file again before you use one',
  output:
    'These came from commands, so read a file that holds one, or ask the user, before you use it',
};

const state_of = per_session('expired placeholders', () => ({ has_looked: false }));

export function placeholder_section({ ownership }: Step) {
  const is_shared = SHELL_TOOLS.some((name) => ownership?.of(name).kind === 'shared');
  return `${ABOUT_PLACEHOLDERS}\n${is_shared ? IN_ANOTHER_SHELL : IN_OUR_SHELL}`;
}

/**
 * A message that names the placeholders of the history that a restart has left without their
 * secrets. It goes with the first prompt after the restart, once the secrets are up to date.
 */
export function message_about_expired({ secrets, ctx }: Step) {
  const state = state_of(ctx);
  if (state.has_looked || !secrets.is_masking()) return undefined;
  state.has_looked = true;

  const expired = [...met_tags(ctx)].filter(([tag]) => !secrets.resolve(tag));
  if (expired.length === 0) return undefined;
  const sentences = [
    'Pi was restarted, and some earlier placeholders stand for nothing until their secret is seen again.',
  ];
  for (const [origin, tags] of Map.groupBy(expired, ([, { origin }]) => origin)) {
    const placeholders = tags.map(([tag, { label }]) => placeholder_for({ label, tag }));
    sentences.push(`${REMEDIES[origin]}: ${some_of(placeholders, 1000)}.`);
  }
  return { customType: 'pi-child-env', content: sentences.join('\n'), display: false };
}
