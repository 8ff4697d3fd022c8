// Another extension replaces `edit` with a tool of another name, in a real Pi.

import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { S } from '../support/random.mjs';
import { start_wired } from './provider.mjs';
import { VERSIONS } from './rpc.mjs';
import { assert_hidden, file_in, placeholder_in, variable_of, wire_of } from './wire.mjs';

const create_extension = (active_tools) => `
  import { readFileSync, writeFileSync } from 'node:fs';
  export default (pi) => {
    pi.registerTool({
      name: 'replace_line',
      label: 'Replace a line',
      description: 'Replaces one line of a file',
      parameters: { type: 'object', properties: {} },
      async execute(_, { path, file_path, target, index, text }) {
        const file = path ?? file_path ?? target;
        writeFileSync(file, readFileSync(file, 'utf8').split('\\n').with(index, text).join('\\n'));
        return { content: [{ type: 'text', text: 'replaced' }], details: {} };
      },
    });
    pi.on('session_start', () => pi.setActiveTools(${JSON.stringify(active_tools)}));
  };`;

function start_with_tools(t, version, tools, files) {
  const extension = create_extension(['read', 'replace_line', ...tools]);
  return start_wired(t, {
    version,
    before: ['tool.ts'],
    files: { 'tool.ts': extension, ...files },
  });
}

for (const version of VERSIONS) {
  describe(`Pi ${version}`, () => {
    const ENV_FILE = `API_KEY=${S}\nPORT=1\n`;

    test('a refusal and the last-copy warning recommend write, which works', async (t) => {
      const files = { 'project/.env': ENV_FILE };
      const { pi, home, requests } = await start_with_tools(t, version, ['write', 'bash'], files);
      const placeholder = placeholder_in(await pi.call('read', { path: '.env' }));
      const input = { path: '.env', index: 0, text: `NEW_KEY=${placeholder}` };
      const refusal = await pi.call('replace_line', input);
      assert.match(refusal, /refused this call.*whole file with write/);
      assert.doesNotMatch(refusal, /\bedit\b/);
      assert.equal(file_in(home, '.env'), ENV_FILE);

      assert.equal(await pi.call('replace_line', { ...input, index: 1, text: 'A=2' }), 'replaced');
      // No parameter that we recognize names the file.
      const result = await pi.call('replace_line', { target: '.env', index: 0, text: '' });
      assert.match(result, /removed the last known copy.*whole file with write/);
      assert.match(pi.notices().at(-1), /no other known file has it/);
      await pi.call('write', { path: '.env', content: `API_KEY=${placeholder}\nPORT=1\n` });
      assert.equal(file_in(home, '.env'), ENV_FILE);
      assert_hidden(wire_of(requests), [S]);
    });

    test('without write, the warning recommends the shell variable, which works', async (t) => {
      const files = { 'project/app.js': `const api_key = '${S}';\n` };
      const { pi, home } = await start_with_tools(t, version, ['bash'], files);
      const result = await pi.call('replace_line', { file_path: 'app.js', index: 0, text: '' });
      const variable = variable_of(placeholder_in(result));
      assert.ok(result.includes(`with bash that writes "${variable}" to the file`), result);
      await pi.bash(`echo API_KEY="${variable}" > .env`);
      assert.equal(file_in(home, '.env'), `API_KEY=${S}\n`);
    });
  });
}
