import { join } from 'node:path';
import { node, root, SECRET, scratch } from './helpers.mjs';

export const CLI = join(root, 'js/cli/main.js');

const HOME = scratch();

/** A user's environment: a key, an empty home, and these variables. */
export const user_env = (more) => ({
  PATH: process.env.PATH,
  HOME,
  // Windows looks here for the home, and Node would fill in the real one.
  ...(process.platform === 'win32' && { USERPROFILE: more?.HOME ?? HOME }),
  MADE_UP_API_KEY: SECRET,
  ...more,
});

export const cli = (args, env, options) => node([CLI, ...args], { env: user_env(env), ...options });
