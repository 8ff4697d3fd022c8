// `node --require` runs this in a program that embeds Pi and is given every key, such as the runner
// of a background subagent. It hides them before that program can start any child.
'use strict';

const { isMainThread } = require('node:worker_threads');
const { hide_all_but_path_and_home } = require('./children.js');

function hide() {
  const { load_config } = require('../lib/config.js');
  const { protect_process_env } = require('../lib/index.js');
  const { default_agent_directory } = require('../lib/paths.js');
  const config = load_config({ profile: 'bash' }, ['profile']);
  require('./policy.js').apply_policy(config, default_agent_directory());
  if (config.protect_process) protect_process_env();
}

try {
  // A Worker inherits the flag, and an environment without secrets.
  if (isMainThread) hide();
} catch {
  // The extension names the cause when it loads.
  hide_all_but_path_and_home();
}
