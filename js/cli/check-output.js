// What `check` prints: its findings on stdout, and all else on stderr.
'use strict';

const { columns, printable, warn } = require('../report/terminal.js');
const { counted, where } = require('../report/wording.js');

/** @import { Report } from '../../npm/binding' */

/**
 * @typedef {object} Result
 * @property {Pick<Report['findings'][0], 'path' | 'inside' | 'line' | 'name' | 'rule'>[]} findings
 * @property {Record<string, number>} counts
 * @property {Report['skipped']} skipped
 * @property {string[]} problems about sources of secrets that could not be read
 * @property {number} files
 * @property {number} secrets
 */

const PROGRESS_MS = 500;

const IF_FOUND =
  'take each out, and replace any that others have seen. If one is no secret, end its line with the comment pi-child-env:allow';
const IF_NONE_KNOWN =
  'run it where your secrets are, in variables or .env; or add --all to find any by its format';

/**
 * @param {{ files(): number }} check
 * @param {Promise<Report>} search
 * @returns {Promise<Report>}
 */
async function with_progress(check, search) {
  if (!process.stderr.isTTY) return search;
  /** @param {string} text */
  const show = (text) => process.stderr.write(`\r\x1b[K${text}`);
  const report = () => show(`Checking: ${counted(check.files(), 'file')} so far`);
  const timer = setInterval(report, PROGRESS_MS);
  return search.finally(() => {
    clearInterval(timer);
    show('');
  });
}

/**
 * @param {Result} result
 * @param {boolean} is_all
 */
function print_result({ findings, counts, skipped, problems, files, secrets }, is_all) {
  const lines = findings.map(({ line, name, ...place }) =>
    line > 0 ? `${where(place)}:${line}: ${name}` : `${where(place)}: ${name}, in its name`,
  );
  const totals = Object.entries(counts).map(([name, count]) => [name, counted(count, 'place')]);
  if (lines.length > 0) console.log([...lines.map(printable), '', ...columns(totals)].join('\n'));

  problems.forEach(warn);
  for (const { cause, is_unchecked, ...place } of skipped)
    warn(`${is_unchecked ? 'could not check' : 'skipped'} ${where(place)}: ${cause}`);
  const unchecked = skipped.filter(({ is_unchecked }) => is_unchecked).length + problems.length;
  const sought = `${counted(secrets, 'secret')} of yours in ${counted(files, 'file')}`;
  const found = findings.length > 0 ? counted(findings.length, 'place') : 'none';
  warn(`looked for ${sought}, and found ${found}`);
  if (findings.length > 0) warn(IF_FOUND);
  if (unchecked > 0)
    warn(`${counted(unchecked, 'file')} could not be checked. Fix the cause, or add --skip PATH`);
  if (secrets === 0 && !is_all) warn(IF_NONE_KNOWN);
}

module.exports = { print_result, with_progress };
