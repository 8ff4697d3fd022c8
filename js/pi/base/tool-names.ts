// Which of Pi's tools run a command, and which change files.

export const SHELL_TOOLS = ['bash', 'powershell'] as const;

export type ShellTool = (typeof SHELL_TOOLS)[number];

export const is_shell = (tool: string): tool is ShellTool => SHELL_TOOLS.some((it) => it === tool);

export const writes_a_file = (tool: string) => tool === 'edit' || tool === 'write';

/** A codemode script acts only through nested calls, each of which passes the hooks itself. */
const READ_ONLY_TOOLS = ['read', 'grep', 'find', 'ls', 'codemode'];

/** A tool of another extension or of an MCP server declares no effects, so it may change any file. */
export const changes_files = (tool: string) => !READ_ONLY_TOOLS.includes(tool);

/** The shell command in a call: that of a shell, or of another extension's tool that runs one. */
export function command_in(tool: string, input: Record<string, unknown>) {
  const is_command = typeof input.command === 'string' && !tool.startsWith('mcp');
  return is_command ? String(input.command) : undefined;
}
