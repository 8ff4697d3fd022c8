const use = require('./use.cjs');

console.log(`RESULTS ${JSON.stringify(use(require('@spences10/pi-child-env')))}`);
