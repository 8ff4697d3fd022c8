// Calls the package at `process.argv[2]` while a Worker mutates the same environment. Reading the C
// `environ` without Node's lock would crash here, as `setenv` reallocates that array.

const assert = require('node:assert/strict');
const { SHARE_ENV, Worker, isMainThread, workerData } = require('node:worker_threads');

const MIN_ROUND_COUNT = 200;
const MIN_CALL_COUNT = 5000;
const VARIABLE_COUNT = 100;

function mutate_environment(round_counter) {
  const names = Array.from({ length: VARIABLE_COUNT }, (_, index) => `LC_WORKER_${index}`);
  while (true) {
    for (const name of names) process.env[name] = 'from the worker';
    for (const name of names) delete process.env[name];
    Atomics.add(round_counter, 0, 1);
  }
}

async function call_beside_worker() {
  const { create_child_process_env } = require(process.argv[2]);
  const round_counter = new Int32Array(new SharedArrayBuffer(4));
  const worker = new Worker(__filename, { env: SHARE_ENV, workerData: round_counter });
  let call_count = 0;
  while (call_count++ < MIN_CALL_COUNT || Atomics.load(round_counter, 0) < MIN_ROUND_COUNT) {
    const env = create_child_process_env(call_count % 10 === 0 ? { policy: {} } : {});
    assert.equal(env.PATH, process.env.PATH);
    assert.ok([undefined, 'from the worker'].includes(env.LC_WORKER_0));
  }
  await worker.terminate();
  console.log('completed');
}

if (isMainThread) call_beside_worker();
else mutate_environment(workerData);
