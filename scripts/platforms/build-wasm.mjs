// `npm run build:wasm`: builds what `npm/wasm.js` loads.

import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { brotliCompressSync } from 'node:zlib';
import { buildSync } from 'esbuild';
import { root, run } from '../shell.mjs';
import { build_env, CROSS_BUILD_ARGS, TARGET_DIR } from './toolchain.mjs';

const TARGET = 'wasm32-unknown-unknown';
const LINK = ['--import-undefined', '--export-table'].map((flag) => `-Clink-arg=${flag}`);

// Everyone downloads this and few run it, so it is built for size. A panic traps, which
// JavaScript sees as an error.
const PROFILE = ['profile.release.opt-level="z"', 'profile.release.panic="abort"'];
const flags = [
  '--target',
  TARGET,
  '-Zbuild-std=std,panic_abort',
  ...PROFILE.flatMap((line) => ['--config', line]),
];
run('cargo', ['rustc', ...CROSS_BUILD_ARGS, ...flags], { env: build_env(TARGET, LINK) });

// As dependencies, these two would add 0.4 MiB to every download.
const licence = readFileSync(join(root, 'node_modules/@emnapi/core/LICENSE'), 'utf8');
// TextDecoder would change a lone surrogate, and drop a leading U+FEFF.
const decoder = `class ExactDecoder {
  constructor(encoding) { this.decode = (bytes) => Buffer.from(bytes).toString(encoding); }
}`;
buildSync({
  stdin: {
    contents: `export { instantiateNapiModuleSync } from '@emnapi/core';
               export { getDefaultContext } from '@emnapi/runtime';`,
    resolveDir: root,
  },
  banner: {
    js: `/* @emnapi/core, @emnapi/runtime and @emnapi/wasi-threads\n\n${licence}*/\n${decoder}`,
  },
  define: { TextDecoder: 'ExactDecoder' },
  bundle: true,
  minify: true,
  platform: 'node',
  target: 'node26',
  mainFields: ['module', 'main'],
  outfile: join(root, 'npm/wasm/emnapi.js'),
});
// Brotli makes it a fifth smaller than the tarball's gzip would.
const wasm = readFileSync(join(TARGET_DIR, TARGET, 'release/pi_child_env_native.wasm'));
writeFileSync(join(root, 'npm/wasm/pi-child-env.wasm.br'), brotliCompressSync(wasm));
