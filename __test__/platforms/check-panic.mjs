// A panic is an error, and the host goes on. It takes a binary that was built with `test-panic`.

import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';

const addon = createRequire(import.meta.url)(resolve(process.argv[2]));
assert.throws(addon.panic, /as a test asked/);
assert.equal(addon.file_kind('.env'), 'env');
console.log('panic passed');
