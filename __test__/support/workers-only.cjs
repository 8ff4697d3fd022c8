// Loads the package at the given path in Workers that exit, and never on the main thread.
const { once } = require('node:events');
const { isMainThread, Worker, workerData } = require('node:worker_threads');

async function main() {
  const codes = new Set();
  const run = () => once(new Worker(__filename, { workerData: process.argv[2] }), 'exit');
  for (let round = 0; round < 4; round++) {
    for (const [code] of await Promise.all([run(), run()])) codes.add(code);
  }
  console.log(`exit codes: ${[...codes]}`);
}

if (isMainThread) main();
else require(workerData).create_child_process_env();
