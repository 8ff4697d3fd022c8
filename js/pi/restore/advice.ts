// Tells the model how to write a secret to a file, using only the tools that are active. Another
// extension may have replaced `edit` or `write` with a tool that cannot take a placeholder.

import { writes_a_file } from '../base/tool-names.ts';
import { variable_for } from '../masking/placeholders.ts';
import type { Step } from '../masking/step.ts';

/** Returns an imperative clause that completes "To put it in a file, …". */
export function format_write_advice({ pi, ownership }: Step, tag: string) {
  const active_tools = pi.getActiveTools();
  const file_tools = active_tools.filter(writes_a_file).sort();
  if (file_tools.includes('edit')) return `use the placeholder with ${file_tools.join(' or ')}`;
  if (file_tools.includes('write'))
    return 'write the whole file with write, which takes placeholders';
  for (const tool of active_tools) {
    if (ownership?.is_our_shell(tool))
      return `run a command with ${tool} that writes ${variable_for(tag, tool)} to the file`;
  }
  return 'ask the user, since no active tool can write a secret';
}
