// The pinned cross tools, installed when first needed. That takes Linux, micromamba and python3.

import { existsSync, writeFileSync } from 'node:fs';
import { homedir, machine } from 'node:os';
import { delimiter, join } from 'node:path';
import { ADDON, cache, cached, conda, output, root, run } from '../shell.mjs';

/** The latest Rust on conda-forge. See `install_rust_with_source`. */
const CONDA_RUST = '1.96.0';
const LLVM = '22.1.2';
const ZIG = '0.17.1';
const ZIGBUILD = '0.25.1';

export const TARGET_DIR = join(cache, 'target');

/** No binary may hold one of these. */
export const LOCAL_PATHS = {
  root,
  cache,
  cargo: process.env.CARGO_HOME || join(homedir(), '.cargo'),
};

/**
 * `-Zbuild-std` needs the `rust-src` component. If the default toolchain lacks it on Linux, this
 * installs conda-forge's Rust, which is older than `rust-version` in `Cargo.toml`.
 * @returns {string[]} the directories to prepend to `PATH`
 */
function install_rust_with_source() {
  const sysroot = output('rustc', ['--print', 'sysroot']).trim();
  const has_source = existsSync(join(sysroot, 'lib/rustlib/src/rust/library'));
  if (has_source || process.platform !== 'linux') return [];
  // Build scripts run on the host, and need its standard library.
  const components = ['rust', 'rust-src', `rust-std-${machine()}-unknown-linux-gnu`];
  const packages = components.map((component) => `${component}=${CONDA_RUST}`);
  return [conda(`rust-${CONDA_RUST}`, ['--no-deps', ...packages])];
}

/** Arguments of `cargo rustc` for a build with `build_env`, whose Rust may be `CONDA_RUST`. */
export const CROSS_BUILD_ARGS = ['--quiet', '--ignore-rust-version', ...ADDON];

/**
 * The environment for a build with the standard library from source.
 * @param {string} triple
 * @param {string[]} rust_flags
 * @param {string[]} [directories] prepended to `PATH`
 * @returns {NodeJS.ProcessEnv}
 */
export function build_env(triple, rust_flags, directories = []) {
  const remaps = Object.entries(LOCAL_PATHS).map(
    ([to, from]) => `--remap-path-prefix=${from}=${to}`,
  );
  // Unlike RUSTFLAGS, this variable adds to the flags of `.cargo/config.toml`.
  const variable = `CARGO_TARGET_${triple.toUpperCase().replaceAll('-', '_')}_RUSTFLAGS`;
  const tools = [...install_rust_with_source(), ...directories];
  return {
    ...process.env,
    ...(tools.length > 0 && { PATH: [...tools, process.env.PATH].join(delimiter) }),
    CARGO_TARGET_DIR: TARGET_DIR,
    [variable]: [...remaps, ...rust_flags].join(' '),
    RUSTC_BOOTSTRAP: '1', // for -Zbuild-std
  };
}

export const install_readobj = () =>
  join(conda(`llvm-${LLVM}`, [`llvm-tools=${LLVM}`]), 'llvm-readobj');

/** The folder that has cargo-zigbuild, and a Python with zig. */
export function install_zig() {
  const zig = cached(`zig-${ZIG}-${ZIGBUILD}`, (folder) => {
    run('python3', ['-m', 'venv', folder]);
    const packages = [`ziglang==${ZIG}`, `cargo-zigbuild==${ZIGBUILD}`];
    run(join(folder, 'bin', 'pip'), ['install', '--quiet', ...packages]);
  });
  return join(zig, 'bin');
}

/** napi-build insists on linking libnode for Windows, though N-API is looked up at run time. */
export const empty_libnode = () =>
  cached('empty-libnode', (folder) => {
    writeFileSync(join(folder, 'libnode.dll'), '');
    writeFileSync(join(folder, 'libnode.a'), '!<arch>\n');
  });
