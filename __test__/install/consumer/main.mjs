import { results } from './results.mjs';

console.log(`RESULTS ${JSON.stringify(results())}`);
