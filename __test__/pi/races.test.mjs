// No order of events lets a command run with the key. The command writes what it got to a file.

import assert from 'node:assert/strict';
import { existsSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually, write } from '../support/helpers.mjs';
import { random_source } from '../support/random.mjs';
import { start_wired } from './provider.mjs';
import { text_of, VERSIONS } from './rpc.mjs';

/** An earlier extension that, in each of these events, waits for as long as a file of that name is there. */
const GATES = `
  import { existsSync, writeFileSync } from 'node:fs';
  export default function (pi) {
    for (const event of ['session_start', 'session_shutdown', 'turn_start']) {
      pi.on(event, async () => {
        const gate = process.env.HOME + '/' + event;
        if (event === 'session_start' && existsSync(process.env.HOME + '/trigger')) {
          pi.sendMessage({ customType: 'go', content: 'go', display: false }, { triggerTurn: true });
        }
        if (existsSync(gate)) writeFileSync(gate + '.reached', '');
        while (existsSync(gate)) await new Promise((resolve) => setTimeout(resolve, 5));
      });
    }
  }`;

const RECORD = { tool: 'bash', input: { command: 'env >> ~/seen; echo ran' } };

/** Runs the command, and tries again for as long as it is refused. */
const persist = ({ messages }) =>
  messages.findLast(({ role }) => role !== 'system').content === 'ran\n' || messages.length > 200
    ? undefined
    : RECORD;

/** Hiding keeps the key from any shell. Only ours lacks this variable too. */
const env = { SSH_AUTH_SOCK: '/agent' };

function assert_scrubbed(home) {
  const seen = readFileSync(join(home, 'seen'), 'utf8');
  assert.match(seen, /PI_MODEL=one/);
  assert.doesNotMatch(seen, /API_KEY|SSH_AUTH_SOCK/);
}

for (const version of VERSIONS) {
  describe(`Pi ${version}`, () => {
    const start = (t, decide, files) =>
      start_wired(t, {
        version,
        env,
        decide,
        before: ['gates.ts'],
        files: { 'gates.ts': GATES, ...files },
      });

    test('a turn that an earlier extension starts, before ours has started', async (t) => {
      let home;
      // The request is made while the gate is shut, and answered once every extension has started.
      const decide = async (body) => {
        await eventually(() => home && existsSync(join(home, 'session_start.reached')));
        rmSync(join(home, 'session_start'), { force: true });
        await eventually(() => started);
        return persist(body);
      };
      let started = false;
      const on_home = (path) => {
        home = path;
      };
      const { pi } = await start_wired(t, {
        version,
        env,
        decide,
        on_home,
        before: ['gates.ts'],
        files: { 'gates.ts': GATES, trigger: '', session_start: '' },
      });
      started = true;
      await pi.until(({ type }) => type === 'agent_settled', 0);
      assert_scrubbed(home);
    });

    test('a prompt that arrives during /reload, and is answered in the middle of it and after', async (t) => {
      const at = (name) => join(home, name);
      const steps = [
        async () => {
          rmSync(at('session_shutdown'));
          await eventually(() => existsSync(at('session_start.reached')));
        },
        async () => {
          rmSync(at('session_start'));
          await reloaded;
        },
      ];
      const { pi, home } = await start(t, async (body) => {
        await steps.shift()?.();
        return persist(body);
      });
      for (const gate of ['session_shutdown', 'session_start']) write(at(gate), '');
      const reloaded = pi.reload();
      await eventually(() => existsSync(at('session_shutdown.reached')));
      await pi.send('prompt', { message: 'go' });
      await pi.until(({ type }) => type === 'agent_settled', 0);

      const results = pi.events
        .filter(({ type }) => type === 'tool_execution_end')
        .map(({ result }) => text_of(result));
      assert.equal(results.length, 2);
      assert.match(results[0], /Try again/);
      assert_scrubbed(home);
    });

    test('a turn that starts before /reload, asks in the middle of it, and is answered after', async (t) => {
      const at = (name) => join(home, name);
      const { pi, home } = await start(t, async (body) => {
        rmSync(at('session_start'), { force: true });
        await reloaded;
        return persist(body);
      });
      for (const gate of ['turn_start', 'session_shutdown', 'session_start']) write(at(gate), '');
      const reloaded = pi.reload();
      await eventually(() => existsSync(at('session_shutdown.reached')));
      await pi.send('prompt', { message: 'go' });
      await eventually(() => existsSync(at('turn_start.reached')));
      rmSync(at('session_shutdown'));
      await eventually(() => existsSync(at('session_start.reached')));
      rmSync(at('turn_start'));
      await pi.until(({ type }) => type === 'agent_settled', 0);

      assert_scrubbed(home);
      const first = pi.events.find(({ type }) => type === 'tool_execution_end');
      assert.match(text_of(first.result), /Try again/);
    });

    test('seeded timings of start, reload, new session and prompt', async (t) => {
      const { below } = random_source(`timings ${version}`);
      const { pi, home } = await start(
        t,
        async (body) => {
          await sleep(below(150));
          return persist(body);
        },
        { trigger: '' },
      );
      // Pi refuses some of these at some moments, which is fine.
      const attempt = (type, fields) => pi.send(type, fields).catch(() => {});

      for (let round = 0; round < Number(process.env.RACE_ROUNDS ?? 12); round++) {
        if (below(2)) write(join(home, 'trigger'), '');
        else rmSync(join(home, 'trigger'), { force: true });
        const gates = ['session_shutdown', 'session_start'].map((name) =>
          write(join(home, name), ''),
        );
        await Promise.all([
          sleep(below(100)).then(() => rmSync(gates[0])),
          sleep(below(400)).then(() => rmSync(gates[1])),
          below(3) ? attempt('prompt', { message: '/do-reload' }) : attempt('new_session'),
          sleep(below(200)).then(() => attempt('prompt', { message: 'go' })),
        ]);
        while ((await pi.send('get_state')).isStreaming) await sleep(20);
      }
      assert_scrubbed(home);
    });
  });
}
