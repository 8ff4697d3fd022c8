// `check`: says where the user's own secrets are, and never shows one.
'use strict';

const { realpathSync } = require('node:fs');
const { dirname, join, relative, resolve, sep } = require('node:path');
const { real_path } = require('../lib/files.js');
const { print_json, usage } = require('../report/terminal.js');
const { git_bytes, repository_of } = require('../sources/git.js');
const { GitSearch } = require('../sources/git-search.js');
const { print_result, with_progress } = require('./check-output.js');
const { learn_secrets, names_in } = require('./learning.js');

/** @import { Finding, Report } from '../../npm/binding' */
/** @import { Flags } from './main.js' */
/** @import { Sources } from './masking.js' */

/**
 * Whether a path is a file of secrets that git would not commit. A secret belongs there.
 * @param {string} path
 * @param {Sources} sources
 */
async function is_private_source(path, sources) {
  if (!sources.is_source(path)) return false;
  const real = realpathSync(path);
  if (!repository_of(dirname(real))) return true;
  const args = ['ls-files', '--cached', '--others', '--exclude-standard', `:(literal)${real}`];
  const listed = await git_bytes(dirname(real), args).catch(() => undefined);
  return listed?.length === 0;
}

/**
 * @param {InstanceType<typeof GitSearch>} search
 * @param {string[]} paths
 * @param {Sources} sources
 * @param {Flags} flags
 * @returns {Promise<Report>}
 */
async function check_paths(search, paths, sources, flags) {
  const report = await search.check.paths(paths);
  // With no commit to compare with, no key is known to be new.
  let findings = report.findings.filter(({ passes_if_in }) => passes_if_in === 'nothing');
  if (!flags.all) {
    // An ignored configuration file is where such a secret belongs.
    const config_locations = sources.get_config_locations();
    findings = findings.filter(
      ({ id, path }) => !config_locations.get(id)?.includes(real_path(resolve(path))),
    );
  }
  for (const path of new Set(findings.map(({ path }) => path))) {
    if (!(await is_private_source(path, sources))) continue;
    const has_key = findings.some((found) => found.path === path && found.is_private_key);
    if (flags.all && has_key) continue;
    findings = findings.filter((found) => found.path !== path);
    const cause = 'it is a file of secrets that git would not commit';
    report.skipped.push({ path, inside: [], cause, is_unchecked: false });
  }
  return { ...report, findings };
}

/**
 * The ids of the secrets that `--except` names, or that a comment exempts.
 * @param {Sources} sources
 * @param {Finding[]} findings
 * @param {Flags} flags
 */
function exempt_ids({ masker }, findings, flags) {
  const excepted = names_in(flags.except ?? []);
  const known = excepted.length > 0 ? masker.native.list() : [];
  const exempt = [
    ...known.filter(({ names }) => names.some((name) => excepted.includes(name))),
    ...findings.filter(({ is_exempt, name }) => is_exempt || excepted.includes(name)),
  ];
  return new Set(exempt.map(({ id }) => id));
}

/**
 * A file's name may hold a secret too.
 * @param {Sources} sources
 * @param {{ path: string, inside: string[] }} entry
 */
function masked_path({ masker }, { path, inside }) {
  return { path: masker.mask(path), inside: inside.map((name) => masker.mask(name)) };
}

/**
 * The findings as they are printed: each once, and in the order of their paths.
 * @param {Sources} sources
 * @param {Finding[]} findings
 */
function for_printing(sources, findings) {
  // A URL and its password are two secrets under one name, and a file may be in the index too.
  const distinct = new Map();
  for (const finding of findings) {
    const { line, name, rule } = finding;
    const shown = { ...masked_path(sources, finding), line, name };
    distinct.set(JSON.stringify(shown), { ...shown, rule });
  }
  return [...distinct.values()].sort(by_path);
}

/**
 * The order is the same in every locale.
 * @param {{ path: string }} a
 * @param {{ path: string }} b
 */
function by_path(a, b) {
  if (a.path === b.path) return 0;
  return a.path < b.path ? -1 : 1;
}

/** @param {{ name: string }[]} findings */
function count_by_name(findings) {
  /** @type {Record<string, number>} */
  const counts = Object.create(null);
  for (const { name } of findings) counts[name] = (counts[name] ?? 0) + 1;
  return counts;
}

/**
 * @param {Flags} flags
 * @param {string[]} paths
 */
async function check(flags, paths) {
  if (flags.staged && paths.length > 0) throw usage('--staged takes no path');
  const repository = paths.length === 0 ? repository_of(process.cwd()) : undefined;
  if (paths.length === 0 && !repository)
    throw new Error('This is no git repository. To check this folder, run: pi-child-env check .');

  const sources = learn_secrets(flags, { project: repository ?? process.cwd() });
  const search = new GitSearch(sources, flags.all ? 'check_all' : 'check');
  const searching = repository
    ? search.pending(repository, flags.staged ? undefined : '--cached')
    : check_paths(search, paths, sources, flags);
  const report = await with_progress(search, searching);
  if (repository) {
    // git's paths start at the repository's root.
    for (const entry of [...report.findings, ...report.skipped])
      entry.path = relative('', join(repository, entry.path));
  }

  const to_skip = (flags.skip ?? []).map((path) => resolve(path) + sep);
  /** @param {string} path */
  const is_wanted = (path) => !to_skip.some((start) => (resolve(path) + sep).startsWith(start));
  const problems = sources.take_problems().filter(({ place }) => !place || is_wanted(place));
  const skipped = report.skipped.filter(({ path }) => is_wanted(path));
  const exempt = exempt_ids(sources, report.findings, flags);
  const counted = report.findings.filter(({ id, path }) => !exempt.has(id) && is_wanted(path));
  const findings = for_printing(sources, counted);

  if (findings.length > 0) process.exitCode = 1;
  else if (problems.length > 0 || skipped.some((it) => it.is_unchecked)) process.exitCode = 2;

  const result = {
    findings,
    counts: count_by_name(findings),
    skipped: skipped.map((entry) => ({ ...entry, ...masked_path(sources, entry) })),
    problems: problems.map(({ notice }) => notice),
    files: search.files(),
    secrets: new Set(search.check.names()).size,
  };
  if (flags.json) print_json(result);
  else print_result(result, !!flags.all);
}

module.exports = { check };
