// Checks what a provider is about to be sent, for secrets that came another way: resumed history,
// or another extension's prompt. Each of these steps fails open in Pi, so each withholds instead.

import type * as Pi from '@earendil-works/pi-coding-agent';
import type { TextLocation } from '../../../npm/binding.js';
import { some_of } from '../../report/wording.js';
import { is_news, notify, withheld } from '../base/notify.ts';
import { entry_of, per_session } from '../base/state.ts';
import { is_same, map_message, map_strings, strings_in } from '../base/strings.ts';
import { location_of } from './incoming.ts';
import { placeholder_section } from './prompt.ts';
import type { Step } from './step.ts';

type PromptOptions = Pi.BeforeAgentStartEvent['systemPromptOptions'];
type Message = Pi.ContextWithSystemEvent['messages'][number];

const OUR_SECTIONS = ['withheld_environment', 'secret_placeholders'];
const SYSTEM = location_of({ role: 'system' });

/** What one provider has been sent: each text of the history, and what went in its place. */
class SentTexts {
  instructions = new Map<string, string>();
  others = new Map<string, string>();
  /** How many secrets were known when those texts were last searched. */
  known = 0;
  /** The messages of the last request that needed no change, by their place. */
  unchanged: unknown[] = [];
}

const sent_by_provider = per_session('sent texts', () => new Map<string, SentTexts>());

const sent_to = ({ ctx }: Step, provider = ctx.model?.provider ?? '') =>
  entry_of(sent_by_provider(ctx), provider, () => new SentTexts());

/** What a provider has been sent is not rewritten: that takes nothing back, and spoils its cache. */
function mask_once({ secrets }: Step, sent: SentTexts, source: TextLocation) {
  const texts = source.kind === 'message' ? sent.instructions : sent.others;
  return (text: string) => entry_of(texts, text, () => secrets.mask(text, source));
}

/** Tells the user of each secret that was sent before it was known to be one. */
function tell_of_late_secrets({ secrets, ctx }: Step, sent: SentTexts) {
  if (secrets.count() === sent.known) return;
  const found = [
    ...secrets.find([...sent.instructions.values()].join('\n'), SYSTEM),
    ...secrets.find([...sent.others.values()].join('\n')),
  ];
  sent.known = secrets.count();
  const late = found
    .map(({ text }) => text.slice(0, text.indexOf(']') + 1))
    .filter((placeholder) => is_news(`late ${placeholder}`));
  if (late.length === 0) return;
  const notice =
    `pi-child-env: ${some_of(late, 200)} had been sent to the provider before it was known to be a ` +
    'secret. If it is one, replace it. /child-env masked says where each is from.';
  notify(ctx, notice, 'warning');
}

/**
 * A prompt that an extension returns replaces the sections, and passes no later hook. Pi assigns it
 * to `forceSystemPrompt`, for an extension that comes after us too, so an accessor there sees it.
 */
function guard_forced_prompt(step: Step, options: PromptOptions, sent: SentTexts) {
  let forced = options.forceSystemPrompt;
  function get() {
    if (forced === undefined) return undefined;
    const ours = OUR_SECTIONS.filter((name) => options.sections[name]);
    const missing = ours.filter((name) => !forced?.includes(`<${name}>`));
    const sections = missing.map((name) => `<${name}>\n${options.sections[name]}\n</${name}>`);
    const prompt = [forced, ...sections].join('\n\n');
    try {
      if (!step.secrets.is_masking()) return prompt;
      step.secrets.refresh();
      return mask_once(step, sent, SYSTEM)(prompt);
    } catch (error) {
      return withheld(error);
    }
  }
  function set(prompt: string | undefined) {
    forced = prompt;
  }
  const accessor = { get, set, enumerable: true, configurable: true };
  Object.defineProperty(options, 'forceSystemPrompt', accessor);
}

export async function mask_prompt(step: Step, options: PromptOptions) {
  const { secrets, ctx } = step;
  const sent = sent_to(step);
  guard_forced_prompt(step, options, sent);
  if (!secrets.is_masking()) return;

  await secrets.update(ctx);
  options.sections.secret_placeholders = placeholder_section(step);
  // Pi stores a part of the prompt anew whenever it differs from the stored one, which is masked.
  for (const part of ['contextFiles', 'customPrompt', 'appendSystemPrompt', 'sections'] as const)
    Reflect.set(options, part, map_strings(options[part], mask_once(step, sent, SYSTEM)));
}

/** The provider wrote this itself, so it goes back as it is. */
export function note_reply(step: Step, { message }: Pi.MessageEndEvent) {
  if (!step.secrets.is_masking() || message.role !== 'assistant') return;
  const { others } = sent_to(step, message.provider);
  for (const text of strings_in(message, map_message)) entry_of(others, text, () => text);
}

export async function mask_request(step: Step, { messages }: Pi.ContextWithSystemEvent) {
  const { secrets, ctx } = step;
  if (!secrets.is_masking()) return undefined;
  try {
    await secrets.update(ctx);
    const sent = sent_to(step);
    tell_of_late_secrets(step, sent);
    const masked = mask_messages(step, sent, messages);
    const is_unchanged = masked.every((message, index) => message === messages[index]);
    return is_unchanged ? undefined : { messages: masked };
  } catch (error) {
    const system = { role: 'system' as const, content: '', timestamp: Date.now() };
    const text = `${withheld(error)}. Tell the user that the conversation could not be sent.`;
    return { messages: [system, { role: 'user' as const, content: text, timestamp: Date.now() }] };
  }
}

/** A message that needs no change is the same object in the result. */
function mask_messages(step: Step, sent: SentTexts, messages: Message[]) {
  // Most of a request is the last one over again, and comparing is far quicker than copying.
  const is_old = messages.map((message, index) => is_same(message, sent.unchanged[index]));
  const mask = (message: Message, index: number) =>
    is_old[index] ? message : map_message(message, mask_once(step, sent, location_of(message)));

  const sent_before = { instructions: sent.instructions.size, others: sent.others.size };
  let masked = messages.map(mask);
  if (step.secrets.count() !== sent.known) {
    // One message gave a secret away, which may stand bare in an earlier one that is not sent yet.
    keep_first(sent.instructions, sent_before.instructions);
    keep_first(sent.others, sent_before.others);
    masked = messages.map(mask);
  }

  for (const [index, message] of messages.entries()) {
    if (!is_old[index] && masked[index] === message)
      sent.unchanged[index] = structuredClone(message);
  }
  return masked;
}

function keep_first(texts: Map<string, string>, count: number) {
  for (const text of [...texts.keys()].slice(count)) texts.delete(text);
}
