require('./main.mjs');
