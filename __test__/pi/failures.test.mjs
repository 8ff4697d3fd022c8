// The extension fails closed.

import assert from 'node:assert/strict';
import { existsSync, readdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { describe, test } from 'node:test';
import { root, write } from '../support/helpers.mjs';
import { S } from '../support/random.mjs';
import { package_copy, pi_home, start_pi, VERSIONS, with_altered_pi } from './rpc.mjs';

const rival = (when) => `
  import { createBashToolDefinition } from '@earendil-works/pi-coding-agent';
  export default function (pi) {
    const register = () => pi.registerTool(createBashToolDefinition(process.cwd()));
    ${when === 'load' ? 'register()' : `pi.on('${when}', register)`};
  }`;

async function assert_refused(pi, home, message) {
  assert.match(await pi.bash('touch ~/ran'), message);
  assert.ok(!existsSync(join(home, 'ran')));
  assert.match(await pi.command('/child-env'), message);
}

async function assert_scrubbed(pi) {
  const output = await pi.bash('env');
  assert.ok(output.includes('PI_MODEL=one') && !output.includes('API_KEY'), output);
}

for (const version of VERSIONS) {
  describe(`Pi ${version} refuses the model's command`, () => {
    test('when the addon does not load', async (t) => {
      const [home, copy] = [pi_home(), package_copy()];
      for (const file of readdirSync(join(copy, 'npm'))) {
        if (file.endsWith('.node')) write(join(copy, 'npm', file), 'damaged');
      }
      const pi = await start_pi(t, { home, version, args: ['-e', copy] });
      const message = /cannot load its binary.*local\.node was not used.*install it again/s;
      await assert_refused(pi, home, message);
      assert.match(await pi.call('read', { path: '.keep' }), /and every other tool/);
      await pi.reload();
      await assert_refused(pi, home, message);

      package_copy(copy);
      await pi.reload();
      await assert_scrubbed(pi);
    });

    test('when a file that only tool calls need is damaged, and messages stay masked', async (t) => {
      const [home, copy] = [pi_home({ 'project/.env': `API_KEY=${S}\n` }), package_copy()];
      write(join(copy, 'js/pi/restore/mistakes.ts'), 'damaged {');
      const pi = await start_pi(t, { home, version, args: ['-e', copy] });
      const message = /refuses every tool.*mistakes\.ts.*install the package again/s;
      assert.match(await pi.bash('touch ~/ran'), message);
      assert.ok(!existsSync(join(home, 'ran')));
      assert.match(await pi.call('read', { path: '.env' }), message);
      await pi.say(`The key is ${S}`);
      assert.match(pi.notices().at(-1), /masked \[secret:API_KEY#/);
    });

    test('when Pi is too old, which shows in its lacking getSettings', async (t) => {
      const old_pi = with_altered_pi('getSettings: undefined');
      const home = pi_home({ '.pi/agent/extensions/old.ts': old_pi });
      const pi = await start_pi(t, { home, version });
      const message = /every other tool.*needs Pi 0\.99\.1 or later/;
      await assert_refused(pi, home, message);
      assert.match(await pi.bang('env'), message);
    });

    for (const [when, members] of Object.entries({
      'the start of the turn was missed': `on: (name, handler) => name === 'turn_start' || pi.on(name, handler)`,
      'our tool did not replace the stock one': 'registerTool() {}',
    })) {
      test(`when ${when}`, async (t) => {
        const home = pi_home({ '.pi/agent/extensions/ours.ts': with_altered_pi(members) });
        const pi = await start_pi(t, { home, version });
        assert.match(await pi.bash('touch ~/ran'), /refused this command.*Try again/);
        assert.ok(!existsSync(join(home, 'ran')));
      });
    }

    test('while the policy file is broken, at start or after /reload', async (t) => {
      const home = pi_home();
      const save = (content) => write(join(home, '.pi/agent/child-env.json'), content);
      save('{ "deny": [');
      const pi = await start_pi(t, { home, version, args: ['-e', root] });
      const broken = /child-env.json: not valid JSON.*line 1.*fix that and run \/reload/s;
      assert.match(pi.notices()[0], broken);
      await assert_refused(pi, home, broken);
      assert.match(await pi.bang('env'), broken);
      const repair = { path: '~/.pi/agent/child-env.json', content: '{"allow": ["GH_TOKEN"]}' };
      assert.match(await pi.call('write', repair), /only the user may/);

      save({});
      await pi.reload();
      save({ presets: ['proxi'] });
      await assert_scrubbed(pi);
      await pi.reload();
      await assert_refused(pi, home, /unknown preset "proxi"/);
    });

    const NOT_HIDING = { '.pi/agent/child-env.json': { hide_secrets: false } };
    const owned = /rival.ts provides that tool.*disable one of the two/;

    for (const when of ['load', 'session_start', 'turn_start']) {
      test(`when another extension takes bash at ${when}`, async (t) => {
        const home = pi_home({ ...NOT_HIDING, 'rival.ts': rival(when) });
        const pi = await start_pi(t, {
          home,
          version,
          args: ['-e', join(home, 'rival.ts'), '-e', root],
        });
        await assert_refused(pi, home, owned);
        await pi.reload();
        await assert_refused(pi, home, owned);
      });
    }

    test('while an extension that came with /reload has bash', async (t) => {
      const home = pi_home(NOT_HIDING);
      const pi = await start_pi(t, { home, version, args: ['-e', root] });
      await assert_scrubbed(pi);
      const file = write(join(home, '.pi/agent/extensions/rival.ts'), rival('load'));
      assert.match(await pi.reload(), owned);
      await assert_refused(pi, home, owned);
      rmSync(file);
      await pi.reload();
      await assert_scrubbed(pi);
    });
  });
}
