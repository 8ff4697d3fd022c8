// A session with placeholders can be resumed in a Pi that does not load this extension.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { S } from '../support/random.mjs';
import { start_wired } from './provider.mjs';
import { start_pi, VERSIONS } from './rpc.mjs';

const SECTION = '<secret_placeholders>';

/** Returns whether a request's system prompt has our section, and how many results warn of its absence. */
function inspect_request({ messages }) {
  const count_mentions = (roles) =>
    messages.filter((it) => roles.includes(it.role) && JSON.stringify(it).includes(SECTION)).length;
  return {
    has_section: count_mentions(['system', 'developer']) > 0,
    warning_count: count_mentions(['tool']),
  };
}

for (const version of VERSIONS) {
  test(`Pi ${version}: the history says once how to tell that the extension is absent`, async (t) => {
    const files = { 'project/.env': `API_KEY=${S}\n`, 'project/notes': 'plain' };
    const { pi, home, requests, start } = await start_wired(t, { version, files });
    await pi.call('read', { path: 'notes' });
    assert.deepEqual(inspect_request(requests.at(-1)), { has_section: true, warning_count: 0 });
    await pi.call('read', { path: '.env' });
    await pi.stop();

    const resumed = await start(['--continue']);
    await resumed.call('read', { path: '.env' });
    assert.deepEqual(inspect_request(requests.at(-1)), { has_section: true, warning_count: 1 });
    await resumed.stop();

    const args = ['--no-extensions', '--continue'];
    const stock = await start_pi(t, { version, home, model: 'loop/one', args });
    await stock.say('Add a line to .env');
    assert.deepEqual(inspect_request(requests.at(-1)), { has_section: false, warning_count: 1 });
    assert.match(requests.at(-1).wire, /write no placeholder, and read a file again/);
  });
}
