// The two drop-in functions, beside the JavaScript baseline. Consecutive calls never have the same
// options, explicit names or metadata, so that no cache can produce the figures.

import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import * as ours from 'pi-child-env-native';
import * as plain_javascript from '../__test__/support/baseline.mjs';
import { environment, figure, measure, set_process_env, table } from './measure.mjs';

/** `BASELINE=path/to/a/built/checkout` compares with another build of this package instead. */
const baseline = process.env.BASELINE
  ? createRequire(import.meta.url)(resolve(process.env.BASELINE))
  : plain_javascript;

const PROFILES = ['hooks', 'mcp', 'lsp', 'team-mode'];
const EXTRA_ALLOWED_KEYS = [undefined, ['SHLVL'], ['EDITOR', 'PAGER']];
const EXPLICIT_NAMES = ['PROJECT_DIR', 'HOOK_EVENT', 'TOOL_NAME', 'FILE_PATH', 'SERVER_NAME'];

/** The lengths of the three lists are coprime, so these 60 inputs are all their combinations. */
const INPUTS = Array.from({ length: 60 }, (_, index) => ({
  profile: PROFILES[index % PROFILES.length],
  extra_allowed_keys: EXTRA_ALLOWED_KEYS[index % EXTRA_ALLOWED_KEYS.length],
  explicit_env: { [EXPLICIT_NAMES[index % EXPLICIT_NAMES.length]]: `value ${index}` },
  metadata: {
    session_id: `id-${index}`,
    session_file: index % 4 === 0 ? undefined : `/sessions/id-${index}.jsonl`,
    provider: `provider-${index % 3}`,
    model: `model-${index % 7}`,
    reasoning_level: index % 2 === 0 ? 'high' : undefined,
  },
}));

/** What a hook does for each child: it calls both functions. */
function call_as_hook(api, { profile, extra_allowed_keys, explicit_env, metadata }, source_env) {
  return api.create_child_process_env({
    source_env,
    profile,
    extra_allowed_keys,
    explicit_env: Object.assign(api.create_pi_session_env(metadata), explicit_env),
  });
}

function call_child_env(api, { profile, extra_allowed_keys, explicit_env }) {
  return api.create_child_process_env({ profile, extra_allowed_keys, explicit_env });
}

function call_session_env(api, { metadata }) {
  return api.create_pi_session_env(metadata);
}

/** `call(api, input)` gets the next of `INPUTS` each time. */
function measure_row(label, call) {
  const [baseline_time, our_time] = measure(
    ...[baseline, ours].map((api) => {
      let call_count = 0;
      return () => call(api, INPUTS[call_count++ % INPUTS.length]);
    }),
  );
  const ratio =
    baseline_time > our_time
      ? `${figure(baseline_time / our_time)}x faster`
      : `${figure(our_time / baseline_time)}x slower`;
  return [label, figure(baseline_time), figure(our_time), ratio];
}

const rows = [];
for (const name_count of [40, 80, 800]) {
  set_process_env(environment(name_count, { varied: true }));
  rows.push(
    measure_row(`A hook's call of both functions, ${name_count} names`, call_as_hook),
    measure_row('… `create_child_process_env` alone', call_child_env),
  );
}
const plain_object = environment(80, { varied: true });
rows.push(
  measure_row("A hook's call on a plain object, 80 names", (api, input) =>
    call_as_hook(api, input, plain_object),
  ),
  measure_row('`create_pi_session_env` alone', call_session_env),
);
table('A call, in microseconds', ['Case', 'Baseline', 'This package', 'Ratio'], rows);
