// A stdio MCP server whose tools return the server's own environment, and a file.

import { readFileSync } from 'node:fs';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { z } from 'zod';

const server = new McpServer({ name: 'probe', version: '1.0.0' });
server.registerTool('env', { description: 'Shows the environment' }, () => ({
  content: [{ type: 'text', text: JSON.stringify(process.env) }],
}));
server.registerTool(
  'show',
  { description: 'Shows the file that the server was started with' },
  () => {
    const text = readFileSync(process.argv[2], 'utf8');
    return { content: [{ type: 'text', text }], structuredContent: { text } };
  },
);
server.registerTool(
  'measure',
  { description: 'Gives the length of a text', inputSchema: { text: z.string() } },
  ({ text }) => ({ content: [{ type: 'text', text: String(text.length) }] }),
);
await server.connect(new StdioServerTransport());
