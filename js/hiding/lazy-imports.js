// Dependencies that are needed only when a child may be a Pi. A spawn cannot wait for `import()`,
// and a static import would slow every start.
'use strict';

const load_which = () => require('which');

/** @returns {typeof import('unbash', { with: { 'resolution-mode': 'import' } })} */
const load_shell_parser = () => require('unbash');

module.exports = { load_shell_parser, load_which };
