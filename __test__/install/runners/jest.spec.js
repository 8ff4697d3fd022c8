const api = require('pi-child-env-native');

test("reads the sandbox's process.env", () => {
  process.env.LC_SANDBOX = 'yes';
  delete process.env.HOME;
  expect(api.create_child_process_env().LC_SANDBOX).toBe('yes');
  expect(api.create_child_process_env()).not.toHaveProperty('HOME');
});

test("results are the sandbox's own objects", () => {
  jest.replaceProperty(process, 'env', { HOME: '/h', MADE_UP_API_KEY: 'made-up' });
  expect(api.create_child_process_env()).toStrictEqual({ HOME: '/h' });
  expect(api.create_pi_session_env({ model: 'm' })).toStrictEqual({ PI_MODEL: 'm' });
});

test("errors are the sandbox's own TypeError", () => {
  const source_env = { MY_PI_CHILD_ENV_ALLOWLIST: 1 };
  expect(() => api.create_child_process_env({ source_env })).toThrow(TypeError);
});

test('looks for the policy in a stubbed home', () => {
  jest.replaceProperty(process, 'env', { HOME: `${__dirname}/home` });
  expect(api.load_policy().allow).toStrictEqual(['STUBBED']);
});
