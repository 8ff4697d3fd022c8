// The files that a tool call names. A part of a file is judged by the whole, so each is learned from first.

import { contents_of } from '../../lib/files.js';
import { running_calls } from '../base/call.ts';
import { changes_files, command_in, writes_a_file } from '../base/tool-names.ts';
import { tool_path } from '../base/tool-paths.ts';
import { read_command } from '../shell-syntax/read-command.ts';
import { existing_files, files_with_secrets, has_changed, look_at } from './file-secrets.ts';
import type { CallStep } from './step.ts';

/** Finds out which files a call names, and what its command does. */
export async function read_call({ call, tool, input, ctx }: CallStep) {
  // Pi's own tools use `path`. The other names are common in extensions' tools.
  const parameter = input.path ?? input.file_path ?? input.filePath ?? input.file;
  const path = parameter ?? (tool === 'grep' ? '.' : undefined);
  if (typeof path === 'string') call.path = await tool_path(tool, path, ctx.cwd);
  const command = command_in(tool, input);
  if (command !== undefined) call.reading = await read_command(tool, command, ctx.cwd);
}

export async function learn_from_files({ secrets, ctx, call, tool, input }: CallStep) {
  if (!secrets.is_masking()) {
    // Stand-ins and the check of a push need the project's files too.
    if (command_in(tool, input) !== undefined) await secrets.update(ctx, { is_before_tool: true });
    return;
  }
  const named = existing_files([call.path ?? [], ...call.reading.files].flat());
  // A file of secrets that the model names counts, wherever it is.
  secrets.sources.watch(named);
  await secrets.update(ctx, { is_before_tool: true });

  // While another call runs, a change may be its doing, and is left for its result to tell of.
  const is_alone = running_calls(ctx).size === 1;
  const at_risk = files_with_secrets(secrets);
  // For an edit or a write, restoring looks at the named file.
  const paths = writes_a_file(tool) ? [] : named;
  if (is_alone && changes_files(tool)) paths.push(...at_risk);
  for (const path of paths.filter(has_changed)) {
    if (!is_alone && at_risk.includes(path)) {
      // This learns the file's secrets, and keeps the record of what it held before.
      secrets.find(contents_of(path));
    } else {
      look_at(secrets, path, { name: path === call.path ? String(input.path ?? path) : path });
    }
  }
}
