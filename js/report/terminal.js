// Text on a terminal.
'use strict';

const { attempt } = require('../lib/attempt.js');

/**
 * Escapes what could move the cursor, hide text or reorder it. The escapes are valid in JSON.
 * @param {string} text
 */
function printable(text) {
  /** @param {string} unit */
  const code = (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (found) => found.replace(/./gs, code));
}

/** @param {unknown} value */
function print_json(value) {
  console.log(JSON.stringify(value, null, 2).split('\n').map(printable).join('\n'));
}

/**
 * A line on stderr. `console` would make a pipe non-blocking, for the command that inherits it too.
 * @param {string} message
 */
function warn(message) {
  // It fails if nobody is reading.
  attempt(() => require('node:fs').writeSync(2, `pi-child-env: ${printable(message)}\n`));
}

/**
 * The error for arguments that are wrong.
 * @param {string} problem
 */
const usage = (problem) => new Error(`${problem}. See pi-child-env --help`);

/** One long name should not push every reason off the screen. */
const MAX_COLUMN = 40;

/**
 * Indented lines whose cells are escaped and aligned.
 * @param {string[][]} rows
 */
function columns(rows) {
  const escaped = rows.map((row) => row.map(printable));
  /** @type {number[]} */
  const widths = [];
  for (const row of escaped) {
    for (const [index, { length }] of row.entries())
      widths[index] = Math.min(Math.max(widths[index] ?? 0, length), MAX_COLUMN);
  }
  return escaped.map((row) => {
    const padded = row.map((cell, index) => cell.padEnd(widths[index] ?? 0));
    return `  ${padded.join('  ')}`.trimEnd();
  });
}

const STYLES = { bold: 1, dim: 2, yellow: 33 };

/** @typedef {(style: keyof typeof STYLES, text: string) => string} Paint */

/** @type {Paint} */
const plain = (_, text) => text;

/**
 * @param {NodeJS.WriteStream} stream
 * @returns {Paint}
 */
function paint_for(stream) {
  if (!stream.isTTY || process.env.NO_COLOR || process.env.TERM === 'dumb') return plain;
  return (style, text) => `\x1b[${STYLES[style]}m${text}\x1b[0m`;
}

module.exports = { columns, paint_for, plain, print_json, printable, usage, warn };
