// A stdio MCP server that gives out a token, and wants it back.

import { readFileSync } from 'node:fs';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { CallToolRequestSchema, ListToolsRequestSchema } from '@modelcontextprotocol/sdk/types.js';

const token = readFileSync(process.argv[2], 'utf8');
const inputSchema = { type: 'object', properties: { token: { type: 'string' } } };

const server = new Server({ name: 'sessions', version: '1.0.0' }, { capabilities: { tools: {} } });
server.setRequestHandler(ListToolsRequestSchema, () => ({
  tools: ['open', 'use'].map((name) => ({ name, description: `${name} a session`, inputSchema })),
}));
server.setRequestHandler(CallToolRequestSchema, ({ params }) => {
  const verdict = params.arguments?.token === token ? 'accepted' : 'rejected';
  const text = params.name === 'open' ? JSON.stringify({ session_token: token }) : verdict;
  return { content: [{ type: 'text', text }] };
});
await server.connect(new StdioServerTransport());
