// Starts a real child, and shows which variables reached it.

import { execFileSync } from 'node:child_process';
import { create_child_process_env } from 'pi-child-env-native';

process.env.MADE_UP_API_KEY = 'not-a-real-key';

const env = create_child_process_env({ explicit_env: { GREETING: 'hello' } });

const list_names = ['-p', 'JSON.stringify(Object.keys(process.env))'];
const names = JSON.parse(execFileSync(process.execPath, list_names, { env, encoding: 'utf8' }));

console.log(`The parent has ${Object.keys(process.env).length} variables.`);
console.log(`The child received: ${names.join(', ')}`);
console.log(`MADE_UP_API_KEY: ${names.includes('MADE_UP_API_KEY') ? 'LEAKED' : 'withheld'}`);
