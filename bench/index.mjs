// `npm run bench`: each benchmark in a process of its own, printed as Markdown.

import { execFileSync } from 'node:child_process';
import { cpus } from 'node:os';
import { fileURLToPath } from 'node:url';

console.log(`Node ${process.version}, ${process.platform} ${process.arch}, ${cpus()[0].model}`);
for (const name of [
  'drop-in',
  'policy',
  'start',
  'pi-start',
  'memory',
  'mask',
  'mask-growth',
  'mask-stream',
  'check',
  'pi-calls',
  'project-search',
]) {
  const file = fileURLToPath(new URL(`${name}.mjs`, import.meta.url));
  execFileSync(process.execPath, [file], { stdio: 'inherit' });
}
