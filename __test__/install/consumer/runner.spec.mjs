// For Vitest and Jest, with their globals.

import { create_child_process_env } from '@spences10/pi-child-env';
import { results } from './results.mjs';

test('the results', () => {
  expect(create_child_process_env({ source_env: { HOME: '/h' } })).toStrictEqual({ HOME: '/h' });
  console.log(`RESULTS ${JSON.stringify(results())}`);
});
