// Resident memory over a million calls.

import { create_child_process_env } from 'pi-child-env-native';
import { environment, figure, set_process_env, table } from './measure.mjs';

set_process_env(environment(80));
const [calls, sizes] = [[], []];
for (let call = 1; call <= 1_000_000; call++) {
  create_child_process_env({ extra_allowed_keys: [`NAME_${call % 1000}`] });
  if (call % 200_000 === 0) {
    calls.push(figure(call));
    sizes.push(figure(process.memoryUsage.rss() / 2 ** 20));
  }
}
table('Resident memory', ['After calls', ...calls], [['MiB', ...sizes]]);
