// An earlier version to compare with: a built checkout, whose folder `RELEASED` names.

import { createRequire } from 'node:module';
import { resolve } from 'node:path';

export const RELEASED = process.env.RELEASED && resolve(process.env.RELEASED);

export const released = RELEASED && createRequire(import.meta.url)(RELEASED);
