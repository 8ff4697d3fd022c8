// The last resort: the same Rust as WebAssembly, through emnapi. It reaches no file and starts no
// program. napi-rs's WASI target is not used, as Node's WASI warns at each start and has no drives.
'use strict';

const { readFileSync } = require('node:fs');
const { join } = require('node:path');
const { brotliDecompressSync } = require('node:zlib');

/** The two functions have no use for it. */
const files = () => require('./wasm-files.js');

/**
 * @param {string} why_no_binary the cause and the remedy, for what only a binary can do
 * @returns {typeof import('./binding')}
 */
function load(why_no_binary) {
  const bytes = brotliDecompressSync(readFileSync(join(__dirname, 'wasm/pi-child-env.wasm.br')));
  // No bundler is to take this along, as none would take the file above.
  const emnapi = require(join(__dirname, 'wasm/emnapi.js'));
  const addon = emnapi.instantiateNapiModuleSync(bytes, {
    context: emnapi.getDefaultContext(),
    /** @param {Record<string, object>} imports */
    overwriteImports(imports) {
      return { ...imports, env: { ...imports.env, ...imports.napi, ...imports.emnapi } };
    },
    /** @param {{ instance: { exports: Record<string, () => void> } }} loaded */
    beforeInit({ instance }) {
      for (const [name, register] of Object.entries(instance.exports)) {
        if (name.startsWith('__napi_register__')) register();
      }
    },
  }).napiModule.exports;

  class RequiresBinary {
    constructor() {
      throw new Error(
        `the search of files and commits needs this package's binary. ${why_no_binary}`,
      );
    }
  }

  return {
    ...addon,
    edit_policy: (...args) => files().edit_policy(addon, ...args),
    find_files: (...args) => files().find_files(addon, ...args),
    find_files_later: async (...args) => files().find_files(addon, ...args),
    Check: RequiresBinary,
    ReferenceIndex: RequiresBinary,
  };
}

module.exports = { load };
