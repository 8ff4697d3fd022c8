// Just enough of Pi for many quick calls: its real file tools under our hooks, with nobody to ask.

import assert from 'node:assert/strict';
import * as agent from '@earendil-works/pi-coding-agent';
import { createJiti } from 'jiti';

const jiti = createJiti(import.meta.url, {
  virtualModules: { '@earendil-works/pi-coding-agent': agent },
});
const { install } = await jiti.import('../../js/pi/install.ts');

/** As a restart does. */
export const forget_all = () => delete globalThis[Symbol.for('pi-child-env-native.state')];

/** Gives a function that makes a call. With `says_yes`, there is a user, who allows everything. */
export function load(cwd, { says_yes = false } = {}) {
  const handlers = new Map();
  const on = (name, handler) => {
    assert.ok(!handlers.has(name), `${name} is registered twice`);
    handlers.set(name, handler);
  };
  install({ on });
  const sessionManager = { getSessionId: () => 'one', getSessionFile() {}, getEntries: () => [] };
  const ui = { select: async (_, answers) => answers[1], notify() {} };
  const ctx = { cwd, hasUI: says_yes, ui, sessionManager };
  const tools = {
    read: agent.createReadTool(cwd),
    edit: agent.createEditTool(cwd),
    write: agent.createWriteTool(cwd),
  };

  return async function call(toolName, input) {
    const event = { toolName, toolCallId: 'call', input: structuredClone(input) };
    const verdict = await handlers.get('tool_call')(event, ctx);
    if (verdict?.block) return { refusal: verdict.reason };
    Object.assign(event, await tools[toolName].execute('call', event.input));
    const [{ text }, ...notes] = (await handlers.get('tool_result')(event, ctx)).content;
    return { text, notes: notes.map(({ text }) => text).join('') };
  };
}
