// `npm run build:platforms [-- PLATFORM ...]`: builds binaries into `artifacts/`. Linux can build all
// eight, and macOS and Windows their own. `napi build` is not used, as it would do no LTO for a crate
// that is also a Rust library.

import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { parseArgs } from 'node:util';
import { root, run } from '../shell.mjs';
import { binary_of, GLIBC_FLOOR, MACOS_FLOOR, TARGETS } from './targets.mjs';
import {
  build_env,
  CROSS_BUILD_ARGS,
  empty_libnode,
  install_zig,
  TARGET_DIR,
} from './toolchain.mjs';

// The default install name is the path that the library was built at.
const INSTALL_NAME = '-Clink-arg=-Wl,-install_name,@rpath/pi-child-env.node';

const FAMILIES = {
  gnu: { library: 'libpi_child_env_native.so', flags: [] },
  musl: { library: 'libpi_child_env_native.so', flags: ['-Ctarget-feature=-crt-static'] },
  darwin: { library: 'libpi_child_env_native.dylib', flags: [INSTALL_NAME] },
  windows: { library: 'pi_child_env_native.dll', flags: [] },
};

// The standard library is built from source, without its reader of backtraces. That is a tenth of
// each binary, and has nothing to read once the binary is stripped.
const BUILD_STD = ['-Zbuild-std=std,panic_unwind', '-Zbuild-std-features=panic-unwind'];

const { positionals: chosen, values } = parseArgs({
  allowPositionals: true,
  options: { features: { type: 'string', default: 'node' } },
});
const known = TARGETS.map((target) => target.platform);
if (chosen.some((platform) => !known.includes(platform))) {
  throw new Error(`The platforms are ${known.join(', ')}`);
}

const has_zig = process.platform === 'linux';

for (const target of TARGETS) {
  if (chosen.length > 0 && !chosen.includes(target.platform)) continue;
  const { library, flags } = FAMILIES[target.family];
  // Linking for MSVC needs the Windows SDK. The other DLL loads in the official node.exe all the same.
  const triple = has_zig ? target.triple.replace('msvc', 'gnullvm') : target.triple;
  const floor = target.family === 'gnu' ? `.${GLIBC_FLOOR}` : '';
  const args = [
    ...CROSS_BUILD_ARGS,
    `--features=${values.features}`,
    '--target',
    triple + floor,
    ...BUILD_STD,
  ];
  const env = {
    ...build_env(triple, flags, has_zig ? [install_zig()] : []),
    ...(has_zig && { LIBNODE_PATH: empty_libnode() }),
    MACOSX_DEPLOYMENT_TARGET: MACOS_FLOOR,
  };
  run(has_zig ? 'cargo-zigbuild' : 'cargo', ['rustc', ...args], { env });
  cpSync(join(TARGET_DIR, triple, 'release', library), join(root, binary_of(target)));
  console.log(binary_of(target));
}
