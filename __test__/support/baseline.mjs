// The rules of the original's release 0.1.10 in straightforward JavaScript: the oracle of the
// differential tests, and the baseline of the benchmark. It validates nothing, like the original.

export const BASELINE = [
  'CI',
  'COLORTERM',
  'FORCE_COLOR',
  'HOME',
  'LANG',
  'LOGNAME',
  'NO_COLOR',
  'PATH',
  'PI_CODING_AGENT_DIR',
  'SHELL',
  'TEMP',
  'TERM',
  'TMP',
  'TMPDIR',
  'USER',
];

const PROFILE_LISTS = new Map([
  ['mcp', 'MY_PI_MCP_ENV_ALLOWLIST'],
  ['lsp', 'MY_PI_LSP_ENV_ALLOWLIST'],
  ['hooks', 'MY_PI_HOOKS_ENV_ALLOWLIST'],
  ['team-mode', 'MY_PI_TEAM_MODE_ENV_ALLOWLIST'],
]);

export function create_child_process_env(options = {}) {
  const source = options.source_env ?? process.env;
  const allowed = new Set(BASELINE);
  const allow_each = (items) => {
    for (const item of items) if (item.trim()) allowed.add(item.trim());
  };

  for (const name of Object.keys(source)) if (name.startsWith('LC_')) allowed.add(name);
  allow_each(options.extra_allowed_keys ?? []);
  const lists = ['MY_PI_CHILD_ENV_ALLOWLIST'];
  if (PROFILE_LISTS.has(options.profile)) lists.push(PROFILE_LISTS.get(options.profile));
  for (const list of options.extra_allowlist_env_keys ?? []) {
    if (typeof list === 'string') lists.push(list);
  }
  for (const list of lists) {
    const items = source[list];
    if (items) allow_each(items.split(','));
  }

  const env = {};
  for (const name of allowed) {
    const value = source[name];
    if (typeof value === 'string') env[name] = value;
  }
  for (const [name, value] of Object.entries(options.explicit_env ?? {})) {
    if (typeof value === 'string') env[name] = value;
  }
  return env;
}

export function create_pi_session_env(metadata) {
  const entries = [
    ['PI_SESSION_ID', metadata.session_id],
    ['PI_SESSION_FILE', metadata.session_file],
    ['PI_PROVIDER', metadata.provider],
    ['PI_MODEL', metadata.model],
    ['PI_REASONING_LEVEL', metadata.reasoning_level],
  ];
  return Object.fromEntries(entries.filter(([, value]) => typeof value === 'string' && value));
}
