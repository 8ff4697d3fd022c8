// What the policy file means for every child of this process.
'use strict';

const { env_files_in, with_stand_ins_for } = require('../lib/env-files.js');
const { hide_rule } = require('../lib/explain.js');
const { create_child_process_env } = require('../lib/index.js');
const { on_each_child } = require('./children.js');
const { is_configured_command } = require('./configured-commands.js');
const { hidden_env, start_hiding, stop_hiding } = require('./environment.js');
const { inherited_grants } = require('./inherited.js');

/** @import { Config } from '../lib/config.js' */

/**
 * The variables of `allow_user_commands`, unless the top level denies them.
 * @param {Config} config
 */
function only_for_user({ allow_user_commands: names, options }) {
  const deny = options.layers?.find(({ origin }) => origin === 'file')?.deny;
  const env = create_child_process_env({ extra_allowed_keys: names, policy: { deny } });
  return Object.fromEntries(Object.entries(env).filter(([name]) => names.includes(name)));
}

/**
 * The hidden variables that a command of the user's own gets.
 * @param {Config} config
 */
function names_for_user(config) {
  const gets_all = config.hide_secrets === 'except_user_commands' && !config.scrub_user_commands;
  return gets_all ? (hidden_env()?.names() ?? []) : Object.keys(only_for_user(config));
}

/**
 * @param {Config} config that of the `bash` profile
 * @param {string} agent_directory
 */
function apply_policy(config, agent_directory) {
  // This takes their variable out of the environment, before any child can inherit it.
  inherited_grants();
  if (config.hide_secrets === 'from_none') {
    stop_hiding();
  } else {
    const options = with_stand_ins_for(config.options, env_files_in(process.cwd()));
    start_hiding(hide_rule(options, { includes_shell: false }));
  }
  on_each_child('policy', (child) => {
    const { inherits, script } = child;
    if (!inherits || !script || !is_configured_command(script, agent_directory)) return false;
    child.pass(names_for_user(config));
    return true;
  });
}

module.exports = { apply_policy, names_for_user, only_for_user };
