import { create_child_process_env, load_policy } from 'pi-child-env-native';

test('follows vi.stubEnv', () => {
  vi.stubEnv('LC_STUBBED', 'yes');
  vi.stubEnv('MADE_UP_API_KEY', 'made-up');
  vi.stubEnv('HOME', undefined);
  const env = create_child_process_env();
  expect(env.LC_STUBBED).toBe('yes');
  expect(env).not.toHaveProperty('MADE_UP_API_KEY');
  expect(env).not.toHaveProperty('HOME');

  vi.unstubAllEnvs();
  expect(create_child_process_env()).not.toHaveProperty('LC_STUBBED');
});

test('looks for the policy in a stubbed home', () => {
  vi.stubEnv('PI_CODING_AGENT_DIR', undefined);
  vi.stubEnv('HOME', `${process.cwd()}/home`);
  expect(load_policy().allow).toStrictEqual(['STUBBED']);
});
