// What docs/pi-extension.md says each shell gets, and what must work as in stock Pi.

import assert from 'node:assert/strict';
import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { root, SECRET, write } from '../support/helpers.mjs';
import { parse_env, pi_home, SESSION, start_pi, VERSIONS } from './rpc.mjs';
import { untagged } from './wire.mjs';

const PREFIX = 'export FROM_PREFIX=yes; export TIMES=x$TIMES';
const STALE = Object.fromEntries(SESSION.map((name) => [name, 'stale']));
const session_of = (env) => SESSION.map((name) => env[name]);

const SETUPS = {
  'stock Pi': { args: [], model_key: SECRET, user_key: SECRET },
  'the extension': { args: ['-e', root], user_key: SECRET },
  'the extension, hiding secrets': { args: ['-e', root], policy: { hide_secrets: true } },
  'the extension, scrubbing user commands': {
    args: ['-e', root],
    policy: { scrub_user_commands: true },
  },
};

for (const version of VERSIONS) {
  for (const [name, { args, policy = {}, model_key, user_key }] of Object.entries(SETUPS)) {
    describe(`Pi ${version}, ${name}`, () => {
      const start = (t, home, more, env) => {
        write(join(home, '.pi/agent/child-env.json'), policy);
        return start_pi(t, { home, version, args: [...args, ...more], env });
      };

      for (const is_saved of [true, false]) {
        test(`the walkthrough, in ${is_saved ? 'a saved' : 'an ephemeral'} session`, async (t) => {
          const home = pi_home({ 'project/.pi/settings.json': {} });
          const flags = ['--approve', '--thinking', 'low', ...(is_saved ? [] : ['--no-session'])];
          const pi = await start(t, home, flags, is_saved ? {} : STALE);
          assert.equal(parse_env(await pi.bash('env')).FROM_PREFIX, undefined);
          write(join(home, 'project/.pi/settings.json'), { shellCommandPrefix: PREFIX });
          await pi.reload();

          const { sessionId, sessionFile } = await pi.send('get_state');
          assert.equal(Boolean(sessionFile), is_saved);
          const env = parse_env(await pi.bash('env'));
          assert.deepEqual(
            [env.FROM_PREFIX, env.TIMES, env.AI_AGENT, env.PI_CODING_AGENT],
            ['yes', 'x', 'pi', 'true'],
          );
          assert.deepEqual(session_of(env), [sessionId, sessionFile, 'faux', 'one', 'low']);
          assert.equal(env.ANTHROPIC_API_KEY, model_key);
          assert.equal((await pi.inspect()).key, SECRET);

          await pi.send('set_model', { provider: 'faux', modelId: 'two' });
          await pi.send('set_thinking_level', { level: 'high' });
          assert.deepEqual(session_of(parse_env(await pi.bash('env'))).slice(3), ['two', 'high']);

          for (const excludeFromContext of [false, true]) {
            const own = parse_env(untagged(await pi.bang('env', { excludeFromContext })));
            const is_masked = user_key && args.length > 0 && !excludeFromContext;
            assert.deepEqual(
              [own.FROM_PREFIX, own.TIMES, own.ANTHROPIC_API_KEY],
              ['yes', 'x', is_masked ? '[secret:ANTHROPIC_API_KEY]' : user_key],
            );
            // Unscrubbed, it inherits what Pi's parent exported, as in stock Pi.
            assert.deepEqual(
              session_of(own),
              session_of(policy.scrub_user_commands || is_saved ? {} : STALE),
            );
          }

          await pi.send('new_session');
          const next = parse_env(await pi.bash('env'));
          assert.deepEqual(
            [next.PI_SESSION_ID, next.ANTHROPIC_API_KEY],
            [(await pi.send('get_state')).sessionId, model_key],
          );
        });
      }

      test("shellPath, Pi's bin, project trust, timeouts, streaming and abort", async (t) => {
        const home = pi_home({
          shell: '#!/bin/sh\nVIA_SHELL_PATH=yes exec bash "$@"\n',
          '.pi/agent/settings.json': { shellPath: '~/shell' },
          'project/.pi/settings.json': { shellCommandPrefix: 'touch ~/untrusted' },
        });
        chmodSync(join(home, 'shell'), 0o755);
        const pi = await start(t, home, ['--no-approve']);

        for (const env of [await pi.bash('env'), await pi.bang('env')].map(parse_env)) {
          assert.equal(env.VIA_SHELL_PATH, 'yes');
          assert.ok(env.PATH.startsWith(`${home}/.pi/agent/bin:`));
        }
        assert.ok(!existsSync(join(home, 'untrusted')));
        assert.match(await pi.bash('sleep 100', { timeout: 0.2 }), /timed out/);
        assert.match(await pi.bash('exit 3'), /exited with code 3/);

        const result = pi.bash('echo early; sleep 100');
        await pi.until((event) => event.partialResult?.content[0]?.text.includes('early'));
        await pi.send('abort');
        assert.match(await result, /early.*aborted/s);

        const own = pi.send('bash', { command: 'echo early; sleep 100' });
        await pi.until((event) => event.delta?.includes?.('early'));
        await pi.send('abort_bash');
        assert.equal((await own).cancelled, true);
      });
    });
  }

  test(`Pi ${version}: the tools and the prompt are stock Pi's, so a disabled bash stays off`, async (t) => {
    for (const defaultTools of [['read', 'bash'], ['read']]) {
      const home = pi_home({ '.pi/agent/settings.json': { defaultTools } });
      const [stock, ours] = await Promise.all(
        [[], ['-e', root]].map((args) => start_pi(t, { home, version, args })),
      );
      const expected = await stock.inspect();
      assert.deepEqual(expected.tools, defaultTools);
      assert.deepEqual(await ours.inspect(), expected);
      await ours.reload();
      assert.deepEqual(await ours.inspect(), expected);
    }
  });
}
