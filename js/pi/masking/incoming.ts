// Masks text once, before Pi stores it.
// Pi goes on with the unmasked text if one of these steps throws, so each withholds instead.

import { join } from 'node:path';
import type { MessageEndEvent, ToolResultEvent } from '@earendil-works/pi-coding-agent';
import type { TextLocation } from '../../../npm/binding.js';
import { attempt } from '../../lib/attempt.js';
import { some_of } from '../../report/wording.js';
import { call_of } from '../base/call.ts';
import { cause_of, notify, withheld } from '../base/notify.ts';
import { map_message, map_strings, strings_in } from '../base/strings.ts';
import { existing_files, has_changed, look_at } from './file-secrets.ts';
import { placeholders_in } from './placeholders.ts';
import type { Step } from './step.ts';

const withheld_content = (error: unknown) => [{ type: 'text' as const, text: withheld(error) }];

/**
 * The MCP server that a call goes to, if it goes to one. pi-mcp-adapter does not always say which
 * server has a tool, and the tool's name then stands for its server.
 */
export function mcp_server_of({ pi }: Step, tool_name: string, input: Record<string, unknown>) {
  if (tool_name === 'mcp') {
    return typeof input.tool === 'string' ? String(input.server ?? input.tool) : undefined;
  }
  if (!tool_name.startsWith('mcp__')) return undefined;
  const tool = pi.getAllTools().find(({ name }) => name === tool_name);
  return tool?.namespace?.name.replace(/^mcp__/, '');
}

/** What kind of text a message of the conversation is. */
export function location_of(message: { role?: string; toolName?: string }): TextLocation {
  if (message.role === 'user') return { kind: 'message', place: '' };
  if (message.role === 'system') return { kind: 'message', place: 'the system prompt' };
  return { kind: 'output', place: message.toolName ?? '' };
}

/** Masks what the user wrote, and tells them what was taken for a secret. */
async function mask_users<T>({ secrets, ctx }: Step, message: T) {
  await secrets.update(ctx);
  for (const text of strings_in(message, map_message)) secrets.native.learn_message(text);
  const masked = map_message(message, (text) => secrets.mask(text, location_of({ role: 'user' })));
  const before = placeholders_of(message);
  const added = [...placeholders_of(masked)].filter((text) => !before.has(text));
  if (added.length > 0) {
    const notice =
      `pi-child-env masked ${some_of(added, 200)} in your message. The model can use a secret ` +
      'without seeing it, but only until Pi exits, unless you have it stored in a file such as ' +
      '.env. /child-env masked lists them, and /child-env unmask NAME says that one is no secret.';
    notify(ctx, notice, 'info');
  }
  return masked;
}

function placeholders_of(message: unknown) {
  const placeholders = strings_in(message, map_message).flatMap(placeholders_in);
  return new Set(placeholders.map(({ text }) => text));
}

export async function mask_input(step: Step, text: string) {
  if (!step.secrets.is_masking()) return undefined;
  try {
    const masked = await mask_users(step, text);
    return masked === text ? undefined : ({ action: 'transform', text: masked } as const);
  } catch (error) {
    const cause = `as it could not mask it: ${cause_of(error)}`;
    notify(step.ctx, `pi-child-env did not send your message, ${cause}`, 'error');
    return { action: 'handled' } as const;
  }
}

/** The name of the file before a line that Pi's `grep` has cut. */
const FILE_OF_CUT_LINE = /^.{1,500}?(?=[:-]\d+[:-] .*\[truncated\]$)/gm;

/** Pi's `grep` cuts a long line, perhaps inside a secret. */
function learn_from_cut_lines({ secrets, ctx }: Step, event: ToolResultEvent) {
  // A context throws during a reload. The result is then masked by what is known.
  const folder = attempt(() => call_of(ctx, event.toolCallId).path);
  const files = new Set(strings_in(event.content).join('\n').match(FILE_OF_CUT_LINE));
  const paths = folder ? existing_files([...files].map((file) => join(folder, file))) : [];
  for (const path of paths.filter(has_changed)) look_at(secrets, path);
}

export function mask_result(step: Step, event: ToolResultEvent) {
  const { secrets } = step;
  const { toolName, input, content, details, structuredContent } = event;
  if (!secrets.is_masking()) return undefined;
  try {
    const server = mcp_server_of(step, toolName, input);
    const place = typeof input.path === 'string' ? `${toolName} ${input.path}` : toolName;
    const from: TextLocation = { kind: server ? 'mcp_server' : 'output', place: server ?? place };
    secrets.refresh();
    if (toolName === 'grep') learn_from_cut_lines(step, event);
    const mask = (text: string) => secrets.mask(text, from);
    // As JSON, a field's name stands before its value, and can show that to be a secret.
    if (server && structuredContent !== undefined) mask(JSON.stringify(structuredContent));
    const masked = { content: map_message(content, mask), details: map_strings(details, mask) };
    if (structuredContent === undefined) return masked;
    return { ...masked, structuredContent: map_strings(structuredContent, mask) };
  } catch (error) {
    return { content: withheld_content(error), details: {}, isError: true };
  }
}

/**
 * A template expands after `input`, a refused call has no `tool_result`, a later extension may
 * have added to one, and another extension may report on a process in a message of its own.
 */
export async function mask_message(step: Step, { message }: MessageEndEvent) {
  const { secrets, ctx } = step;
  if (!secrets.is_masking()) return undefined;
  try {
    let masked = message;
    if (message.role === 'user') {
      masked = await mask_users(step, message);
    } else if (message.role !== 'assistant') {
      secrets.refresh();
      masked = map_message(message, (text) => secrets.mask(text, location_of(message)));
    }
    secrets.note_message(masked, ctx);
    return masked === message ? undefined : { message: masked };
  } catch (error) {
    // The request's check deals with the system prompt, and the model's own words are no secret.
    if (message.role === 'assistant' || message.role === 'system') return undefined;
    return { message: { ...message, content: withheld_content(error), details: {} } };
  }
}
