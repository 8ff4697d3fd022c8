// A Pi extension for tests: a provider that does as it is told, and a command that reloads.

import { fauxAssistantMessage, fauxProvider, fauxToolCall } from '@earendil-works/pi-ai';

const text_of = ({ content }) =>
  typeof content === 'string' ? content : content.map((part) => part.text).join('');

const is_note_of_restart = (message) =>
  message.role === 'user' && text_of(message).startsWith('Pi was restarted');

/** A prompt is `{ tool, input }` as JSON, or a list of them. The answer is what that tool returned. */
function respond({ messages }) {
  const last = messages
    .filter(({ role }) => role === 'user' || role === 'toolResult')
    .findLast((message) => !is_note_of_restart(message));
  if (last.role === 'toolResult') return fauxAssistantMessage(text_of(last));
  const calls = [JSON.parse(text_of(last))]
    .flat()
    .map(({ tool, input }) => fauxToolCall(tool, input));
  return fauxAssistantMessage(calls, { stopReason: 'toolUse' });
}

export default function (pi) {
  const faux = fauxProvider({ models: ['one', 'two'].map((id) => ({ id, reasoning: true })) });
  faux.setResponses(new Array(200).fill(respond));
  pi.registerProvider(faux.provider);

  pi.registerCommand('do-reload', { handler: (_, ctx) => ctx.reload() });
  pi.registerCommand('do-tree', {
    async handler(_, ctx) {
      const first = ctx.sessionManager.getEntries().find((entry) => entry.message?.role === 'user');
      await ctx.navigateTree(first.id, { summarize: true });
    },
  });
  pi.registerCommand('inspect', {
    async handler(_, ctx) {
      const tools = pi.getActiveTools();
      const state = { key: process.env.ANTHROPIC_API_KEY, tools, prompt: ctx.getSystemPrompt() };
      ctx.ui.notify(JSON.stringify(state), 'info');
    },
  });
}
