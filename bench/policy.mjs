// What a policy costs, and how that grows with its input.

import { execFileSync } from 'node:child_process';
import { create_child_process_env, explain_child_process_env } from 'pi-child-env-native';
import { PRESETS } from '../__test__/support/samples.mjs';
import { start_hiding, stop_hiding } from '../js/hiding/environment.js';
import { hide_rule } from '../js/lib/explain.js';
import { environment, figure, measure, set_process_env, table } from './measure.mjs';

const typical = { ...environment(75), HTTPS_PROXY: 'http://proxy.example:8080', TZ: 'UTC' };
Object.assign(typical, {
  CARGO_HOME: '/c',
  npm_config_fund: 'false',
  PIP_INDEX_URL: 'https://a.example',
});
set_process_env(typical);

const policy = { presets: PRESETS };
const by_name = { presets: PRESETS.filter((preset) => preset !== 'settings') };

const [spawn, ...calls] = measure(
  () => execFileSync('/usr/bin/true', { env: typical }),
  () => create_child_process_env({ policy: by_name }),
  () => create_child_process_env({ policy }),
  () => explain_child_process_env({ policy }),
);

const real = process.env;
start_hiding(hide_rule({}, { includes_shell: false }));
const view = process.env;
const [copy, hidden_copy] = measure(
  () => ({ ...real }),
  () => ({ ...view }),
);
stop_hiding();

table(
  `On 80 variables, where a spawn takes ${figure(spawn)} microseconds`,
  ['Case', 'Microseconds', 'Share of a spawn'],
  [
    ['All presets but `settings`', calls[0]],
    ['All presets', calls[1]],
    ['Explaining that', calls[2]],
    ['What `hide_secrets` adds to a copy of `process.env`', hidden_copy - copy],
  ].map(([label, time]) => [label, figure(time), `${figure((100 * time) / spawn)}%`]),
);

function growth(label, size, source_of, allow = ['*']) {
  const calls = [size, 10 * size]
    .map(source_of)
    .map(
      (source_env) => () => create_child_process_env({ source_env, policy: { ...policy, allow } }),
    );
  const [small, large] = measure(...calls);
  return [label, figure(small), figure(large), `${figure(large / small)}x`];
}

const value_of = (unit) => (length) => ({ A: unit.repeat(length / unit.length) });
table(
  'Ten times the input, in microseconds',
  ['Case', 'Once', 'Ten times', 'Ratio'],
  [
    growth('800 variables, all under `settings`', 800, environment, []),
    growth('A value of 100,000 characters: paths', 1e5, value_of('/usr/local/bin:/opt/'), []),
    growth('The same: words', 1e5, value_of('some-plain_words/'), []),
    growth('The same: near misses, `a://b/@c=%41 `', 1e5, value_of('a://b/@c=%41 ')),
    growth(
      '`*a*a*a*a*b` on a name of 10,000 `a`',
      1e4,
      (length) => ({ ['a'.repeat(length)]: '' }),
      ['*a*a*a*a*b'],
    ),
  ],
);
