// A provider on loopback that speaks OpenAI's chat protocol, does as it is told, and records the wire.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { root } from '../support/helpers.mjs';
import { pi_home, start_pi } from './rpc.mjs';

const text_of = ({ content }) =>
  Array.isArray(content) ? content.map((part) => part.text).join('') : (content ?? '');

/** Calls the tool that a message's `{"tool": …}` line names. Anything else gets "done". */
export function obey({ messages, tools }) {
  const last = messages
    .filter(({ role }) => role === 'user' || role === 'tool')
    .findLast((message) => !text_of(message).startsWith('Pi was restarted, and some'));
  const order = tools?.length && last.role === 'user' && text_of(last).match(/\{"tool":.*\}/)?.[0];
  return order ? JSON.parse(order) : undefined;
}

/** `decide` takes a request's body, and gives `{ tool, input }` or nothing. It may take its time. */
export async function start_provider(t, decide = obey) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const wire = await text(request);
    requests.push({ wire, authorization: request.headers.authorization, ...JSON.parse(wire) });
    const call = await decide(JSON.parse(wire));
    const id = `call_${requests.length}`;
    const delta = call
      ? {
          tool_calls: [
            {
              index: 0,
              id,
              type: 'function',
              function: { name: call.tool, arguments: JSON.stringify(call.input) },
            },
          ],
        }
      : { content: 'done' };
    const choices = [{ index: 0, delta, finish_reason: call ? 'tool_calls' : 'stop' }];
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(`data: ${JSON.stringify({ id, choices })}\n\ndata: [DONE]\n\n`);
  });
  t.after(() => server.close().closeAllConnections());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const baseUrl = `http://127.0.0.1:${server.address().port}/v1`;
  const models = (apiKey) => ({
    providers: { loop: { baseUrl, api: 'openai-completions', apiKey, models: [{ id: 'one' }] } },
  });
  return { requests, models };
}

/** A Pi with this package between `before` and `after`, on that provider, with its key from the environment. */
export async function start_wired(
  t,
  { files, policy, decide, on_home, extension = root, before = [], after = [], args = [], ...more },
) {
  const { requests, models } = await start_provider(t, decide);
  const home = pi_home({
    '.pi/agent/models.json': models('$ANTHROPIC_API_KEY'),
    ...(policy && { '.pi/agent/child-env.json': policy }),
    ...files,
  });
  on_home?.(home);
  const in_home = (file) => `${home}/${file}`;
  const extensions = [...before.map(in_home), extension, ...after.map(in_home)].flatMap((path) => [
    '-e',
    path,
  ]);
  const start = (more_args = []) =>
    start_pi(t, { home, model: 'loop/one', args: [...extensions, ...args, ...more_args], ...more });
  return { pi: await start(), home, requests, start };
}
