// `npm run release`: checks the binaries in `artifacts/`, and lays out what is published in `release/`.

import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { write_notices } from './notices.mjs';
import { inspect } from './platforms/inspect.mjs';
import { binary_of, TARGETS } from './platforms/targets.mjs';
import { install_readobj, LOCAL_PATHS } from './platforms/toolchain.mjs';
import { npm, root } from './shell.mjs';
import { stage } from './stage.mjs';

const needed = [...TARGETS.map(binary_of), 'npm/wasm/pi-child-env.wasm.br'];
const missing = needed.filter((file) => !existsSync(join(root, file)));
if (missing.length > 0) {
  console.error(
    `Missing: ${missing.join(', ')}. Run \`npm run build:platforms\` and \`npm run build:wasm\`.`,
  );
  process.exit(1);
}

for (const target of TARGETS) {
  const summary = inspect(
    join(root, binary_of(target)),
    target,
    install_readobj(),
    Object.values(LOCAL_PATHS),
  );
  console.log(`${target.platform}: ${summary}`);
}
write_notices();
const release = join(root, 'release');
rmSync(release, { recursive: true, force: true });
for (const folder of stage(join(root, 'artifacts'), release))
  npm(['pack', '--silent', '--pack-destination', release], folder);
