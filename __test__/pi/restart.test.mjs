import assert from 'node:assert/strict';
import { test } from 'node:test';
import { random_source, S } from '../support/random.mjs';
import { start_wired } from './provider.mjs';
import { placeholder_in } from './wire.mjs';

test('after a restart the model is told which placeholders have expired, before it uses one', async (t) => {
  const { pi, requests, start } = await start_wired(t, {
    files: { 'project/.env': `API_KEY=${S}\n` },
  });
  await pi.say(`use ${random_source('restart').fill('ghp_{base62:36}')}`);
  const pasted = placeholder_in(requests.at(-1).wire, 'github-token');
  const stored = placeholder_in(await pi.bash('cat .env'));
  const about_expired = () =>
    requests
      .at(-1)
      .wire.match(/Pi was restarted[^"]*/g)
      ?.join();
  assert.equal(about_expired(), undefined);

  await pi.stop();
  const again = await start(['--continue']);
  await again.say('go on');
  const told = about_expired();
  assert.ok(
    told.includes(`paste one again before you use it: ${pasted}.`) && !told.includes(stored),
  );
  await again.say('and on');
  assert.equal(about_expired(), told);
});
