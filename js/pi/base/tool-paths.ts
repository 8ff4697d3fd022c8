// Which file a tool's `path` means, by whatever link or spelling.

import { lstat } from 'node:fs/promises';
import { createEditTool, createReadTool, createWriteTool } from '@earendil-works/pi-coding-agent';
import { real_path } from '../../lib/files.js';

/**
 * The real path of the file that a tool would use. Versions of Pi read a path differently, and
 * export no function for it. So this runs Pi's own tool, with operations that only note the path.
 */
export async function tool_path(tool: string, path: string, cwd: string) {
  let reached: string | undefined;
  const stop = async (file: string) => {
    reached = file;
    throw new Error('only the path is wanted');
  };
  const access = async (file: string) => {
    await lstat(file);
  };
  const operations = { access, mkdir: async () => {}, readFile: stop, writeFile: stop };
  const input = { path, content: '', edits: [{ oldText: 'a', newText: 'b' }] };
  // The other tools try several spellings of a file that is missing, and `write` takes the first.
  const own_tools = tool === 'write' ? [] : [tool === 'edit' ? createEditTool : createReadTool];
  for (const create of [...own_tools, createWriteTool]) {
    const noting_tool = create(cwd, { operations });
    await noting_tool.execute('', input).catch(() => {});
    if (reached) break;
  }
  return reached && real_path(reached);
}
