// Uses both functions, and gives all that a caller can see of their results.

module.exports = ({ create_child_process_env, create_pi_session_env }) => {
  process.env.MADE_UP_API_KEY = 'made-up';
  process.env.LC_ADDED = 'added';
  const { LC_ADDED, MADE_UP_API_KEY, PATH } = create_child_process_env();

  const session = create_pi_session_env({ model: 'm', reasoning_level: 'off' });
  const env = create_child_process_env({
    profile: 'mcp',
    source_env: { A: '1', B: '2', C: '3', HOME: '/h', MY_PI_MCP_ENV_ALLOWLIST: ' B ,' },
    extra_allowed_keys: ['A'],
    explicit_env: { ...session, HOME: undefined },
  });
  return {
    inherited: { LC_ADDED, has_key: MADE_UP_API_KEY !== undefined, has_path: PATH !== undefined },
    entries: Object.entries(env),
    are_plain: [env, session].map((result) => Object.getPrototypeOf(result) === Object.prototype),
  };
};
