import assert from 'node:assert/strict';
import { test } from 'node:test';
import { create_child_process_env } from 'pi-child-env-native';

test('follows a replaced process.env', () => {
  process.env = { HOME: '/h', MADE_UP_API_KEY: 'made-up' };
  assert.deepEqual(create_child_process_env(), { HOME: '/h' });
});
