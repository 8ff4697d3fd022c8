// The entry for `import`. It has no `await`, so that `require` can load a module that imports it.

export {
  create_child_process_env,
  create_pi_session_env,
  create_pi_session_env_from_context,
  create_secret_masker,
  explain_child_process_env,
  load_env_options,
  load_policy,
  protect_process_env,
} from './index.js';
