// What a shell command does, as far as that can be told before it runs.

import { import_once } from '../base/once.ts';

const import_parser = import_once(() => import('./parse.ts'));

export async function read_command(tool: string, command: string, cwd: string) {
  const { parse_command } = await import_parser();
  if (tool !== 'powershell') return parse_command(command, cwd);
  // PowerShell is read as bash, with its own escape and its way of naming a variable.
  const as_bash = command.replaceAll('\\', '/').replaceAll('`', '\\');
  return parse_command(as_bash.replace(/(?<=\$\{?)env:/gi, ''), cwd);
}
