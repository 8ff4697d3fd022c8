// What the model is told after a tool's result.

import type { ToolResultEvent, ToolResultEventResult } from '@earendil-works/pi-coding-agent';
import { type Call, call_of, running_calls } from './base/call.ts';
import { strings_in } from './base/strings.ts';
import { changes_files, command_in } from './base/tool-names.ts';
import { invalidate_references } from './consent/project-references.ts';
import { describe_new_tags } from './masking/notes.ts';
import type { PolicyStep, Step } from './masking/step.ts';
import { note_losses } from './restore/last-copy.ts';
import { list_hints } from './shell/hints.ts';

const MAX_NOTES = 12;

function list_failure_hints(
  step: Step | PolicyStep,
  call: Call,
  event: ToolResultEvent,
  content: unknown,
) {
  const { toolName: tool, input } = event;
  const command = command_in(tool, input);
  if (command === undefined || !('policy' in step)) return [];
  const requested = Array.isArray(input.request_env) ? input.request_env.map(String) : [];
  const output = strings_in(content).join('\n');
  return list_hints(step, { tool, call, command, requested, output });
}

export async function with_notes(
  step: Step | PolicyStep,
  event: ToolResultEvent,
  masked?: ToolResultEventResult,
) {
  const { secrets, ctx } = step;
  const { toolCallId, toolName, parentToolCallId, isError, structuredContent } = event;
  const content = masked?.content ?? event.content;
  const call = call_of(ctx, toolCallId);
  running_calls(ctx).delete(toolCallId);
  invalidate_references(ctx, toolName, call);

  const warnings = [];
  const is_watched = changes_files(toolName) && (secrets.is_masking() || call.carried.size > 0);
  // These hooks can restore a secret to its file, so they run before losses are reported.
  for (const run_hook of call.afterwards) warnings.push(await run_hook());
  if (is_watched) warnings.push(await note_losses(step, call));

  // What a call that failed would have done is not so. What the user said still holds.
  const notes = [
    ...call.answers,
    ...(isError ? list_failure_hints(step, call, event, content) : call.notes),
  ];
  if (parentToolCallId) {
    // A script would take a note for a part of the output, so it goes with the script's own result.
    call_of(ctx, parentToolCallId).answers.push(...notes);
  } else {
    const all = [...new Set([...notes, ...describe_new_tags(step, content)])].slice(0, MAX_NOTES);
    if (all.length > 0) warnings.push(`\npi-child-env note: ${all.join(' ')}`);
  }

  const added = warnings.flatMap((text) => (text ? { type: 'text', text } : []));
  if (added.length === 0) return masked;
  return { ...(masked ?? { structuredContent }), content: [...content, ...added] } as typeof masked;
}
