// The public functions. `index.d.ts` documents them.
'use strict';

const addon = require('../../npm/loader.js');
const { create_child_process_env, create_pi_session_env } = require('./child-env.js');
const { object } = require('./options.js');

/** @type {typeof import('../../index.js').create_pi_session_env_from_context} */
function create_pi_session_env_from_context(context) {
  const { sessionManager, model, thinkingLevel } = object(context, 'context');
  object(sessionManager, 'context.sessionManager');
  return create_pi_session_env({
    session_id: sessionManager.getSessionId(),
    session_file: sessionManager.getSessionFile(),
    provider: model?.provider,
    model: model?.id,
    reasoning_level: thinkingLevel,
  });
}

// The rest is required when it is called, so that the drop-in does not wait for it at import.

/** @type {typeof import('../../index.js').explain_child_process_env} */
function explain_child_process_env(options) {
  return require('./explain.js').explain(options);
}

/** @type {typeof import('../../index.js').load_policy} */
function load_policy(options) {
  return require('./config.js').load_config(options, ['path', 'profile']).policy;
}

/** @type {typeof import('../../index.js').load_env_options} */
function load_env_options(options) {
  return require('./config.js').load_config(options, ['path', 'profile', 'cwd']).options;
}

/** @type {typeof import('../../index.js').create_secret_masker} */
function create_secret_masker(options) {
  return require('./masker.js').create_secret_masker(options);
}

/** @type {typeof import('../../index.js').protect_process_env} */
function protect_process_env() {
  // A Worker gets no signals, so it cannot add the listener below.
  if (!addon.protect_process() || !require('node:worker_threads').isMainThread) return false;
  // Without a listener, SIGUSR1 opens Node's inspector, through which anyone can read process.env.
  if (process.listenerCount('SIGUSR1') === 0) process.on('SIGUSR1', () => {});
  return true;
}

module.exports = {
  create_child_process_env,
  create_pi_session_env,
  create_pi_session_env_from_context,
  create_secret_masker,
  explain_child_process_env,
  load_env_options,
  load_policy,
  protect_process_env,
};
