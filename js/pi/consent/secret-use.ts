// Whether a secret may go somewhere. Rust's table decides; this gathers its facts, and asks the user.

import type { Destination, Permission, TaggedText } from '../../../npm/binding.js';
import { printable } from '../../report/terminal.js';
import { per_session } from '../base/state.ts';
import { describe_locations, placeholder_for } from '../masking/placeholders.ts';
import type { CallStep } from '../masking/step.ts';
import { dismiss, NOT_A_SECRET } from './not-a-secret.ts';
import { ANSWERS, format_question, in_turn, LASTS, select } from './questions.ts';

const MAX_SHOWN = 30;
const GO_ON = 'Go on without it, or tell the user what you need';

/** Each is a tag, and a place where the user has let that secret go for the session. */
export const allowed_moves = per_session('allowed moves', () => new Set<string>());

/** Where a call would take secrets. */
export interface Use {
  /** Such as "the file /app/.env". A grant for the session is for this. */
  place: string;
  /** More lines for the question, such as the command. */
  details?: string[];
  to: (tagged: TaggedText) => Destination | Promise<Destination>;
  /** What would work, if nobody can be asked. */
  advice: string;
}

type Refusal = Exclude<Permission, { kind: 'yes' | 'ask' }>;

const is_dismissed = ({ secrets }: TaggedText) =>
  secrets.length > 0 && secrets.every(({ classification }) => classification === 'no secret');

/** Throws what the model is to read, unless every one of the secrets may go. */
export async function permit(step: CallStep, tagged_texts: TaggedText[], use: Use) {
  const { secrets, ctx, call } = step;
  const to_ask: TaggedText[] = [];
  for (const tagged of tagged_texts) {
    const to = await use.to(tagged);
    // Explaining takes time, and a file gets its own secret back whatever is denied.
    const denied = to.kind === 'holder' ? [] : denied_variables(step, tagged);
    const facts = { to, denied, can_ask: ctx.hasUI, is_policy_broken: !secrets.policy };
    const permission = secrets.permission(tagged.tag, facts);
    if (permission.kind === 'yes') continue;
    if (permission.kind !== 'ask') throw new Error(refusal(permission, tagged, use));
    if (!is_dismissed(tagged)) to_ask.push(tagged);
  }
  if (to_ask.length > 0) await in_turn(step, () => ask(step, to_ask, use));
  for (const { tag } of tagged_texts) {
    secrets.native.mark_placed(tag);
    call.carried.add(tag);
  }
}

function refusal(permission: Refusal, tagged: TaggedText, { place, advice }: Use) {
  const shown = placeholder_for(tagged);
  switch (permission.kind) {
    case 'denied': {
      const denial = `the user's policy denies ${printable(permission.name)}`;
      return `${denial}, which ${shown} comes from, and that cannot be overruled. ${GO_ON}`;
    }
    case 'policy_broken':
      return `${shown} cannot be moved until the user has fixed the policy file and run /reload`;
    case 'never':
      return `${shown} cannot go to ${place}. ${advice}`;
    case 'nobody_to_ask':
      return `there is no user here to allow ${shown} to go to ${place}. ${advice}`;
  }
}

/** Throws, unless the user lets them go or has done so. */
async function ask(step: CallStep, tagged_texts: TaggedText[], { place, details = [] }: Use) {
  const grants = allowed_moves(step.ctx);
  const open = tagged_texts.filter(({ tag }) => !grants.has(`${tag} ${place}`));
  if (open.length === 0) return;
  const shown = open.slice(0, MAX_SHOWN);
  const described = shown.map(
    (tagged) => `  ${placeholder_for(tagged)}, from ${describe_locations(tagged.secrets)}`,
  );
  if (open.length > MAX_SHOWN) described.push(`  and ${open.length - MAX_SHOWN} more`);
  const lines = ['The model wants to put', ...described, `into ${place}`, ...details];
  const in_short = `Let the secret${open.length > 1 ? 's' : ''} above go to ${place}?`;
  const question = format_question(step, lines.map(printable), printable(in_short));
  const answer = await select(step, question, [...Object.values(ANSWERS), NOT_A_SECRET]);

  const values = new Map(open.map((tagged) => [tagged.id, placeholder_for(tagged)]));
  if (answer === NOT_A_SECRET && (await dismiss(step, values))) {
    step.call.answers.push('The user says that this is no secret.');
    return;
  }
  if (answer !== ANSWERS.once && answer !== ANSWERS.session) {
    const refused = `the user did not allow ${shown.map(placeholder_for).join(', ')}`;
    throw new Error(`${refused} to go to ${place}. Do not try another way. ${GO_ON}`);
  }
  step.call.answers.push(`The user allowed this ${LASTS[answer]}.`);
  if (answer !== ANSWERS.session) return;
  for (const { tag } of open) grants.add(`${tag} ${place}`);
}

function denied_variables({ secrets: { policy }, ctx }: CallStep, { label, secrets }: TaggedText) {
  const names = [label, ...secrets.flatMap(({ names }) => names)];
  return (policy?.explain(ctx, { as_if_set: names }).variables ?? [])
    .filter(({ reason }) => reason === 'denied')
    .map(({ name }) => ({ name, value: process.env[name] ?? '' }));
}
