// A push to a local path from a repository other than the project's is taken for a test's. Only the
// user's own secrets count in it.
'use strict';

const { existsSync } = require('node:fs');
const { basename, dirname, join, relative, resolve, sep } = require('node:path');
const { real_path } = require('../lib/files.js');
const { git_lines, repository_of } = require('../sources/git.js');

/** @import { Finding, Location } from '../../npm/binding' */
/** @import { PushRequest } from './protocol.js' */

const TEST_DIRECTORY = /(^|\/)_*(tests?|specs?|fixtures?|testdata|e2e)_*\//i;

/**
 * @param {string} path
 * @param {string} directory
 */
const is_inside = (path, directory) => join(path, sep).startsWith(join(directory, sep));

/** @param {string} directory */
async function get_common_directory(directory) {
  const repository = repository_of(directory);
  if (!repository) return undefined;
  const [path = '.git'] = await git_lines(repository, ['rev-parse', '--git-common-dir']);
  return real_path(resolve(repository, path));
}

/**
 * Whether a repository is that of `project`, or one of its worktrees or submodules. If `project` is
 * in no repository, every repository below it counts.
 * @param {string} common_directory
 * @param {string} project
 */
async function is_project_repository(common_directory, project) {
  return is_inside(common_directory, (await get_common_directory(project)) ?? real_path(project));
}

/**
 * @param {PushRequest} request
 * @param {string | undefined} project the working directory of the Pi session
 */
async function is_scratch_push({ repository, destination }, project) {
  if (!destination?.is_local || project === undefined) return false;
  return !(await is_project_repository(repository.common_directory, project));
}

/**
 * Whether a secret's source is a fixture: a file that another repository tracks, or that the
 * project tracks in a test directory.
 * @param {Location} location
 * @param {string} project
 */
async function is_fixture({ kind, place: path }, project) {
  if (kind === 'output') return true;
  if (kind !== 'project_file') return false;
  const directory = dirname(path);
  // An earlier test run has deleted its scratch repository.
  if (!existsSync(directory)) return true;
  const tracked = await git_lines(directory, ['ls-files', '--', `:(literal)${basename(path)}`]);
  if (tracked.length === 0) return false;
  if (TEST_DIRECTORY.test(relative(project, path))) return true;
  return !(await is_project_repository((await get_common_directory(directory)) ?? '', project));
}

/**
 * Returns the findings of secrets that have a source other than a fixture.
 * @param {Finding[]} findings
 * @param {import('../../npm/binding').Masker} registry
 * @param {string} project
 */
async function filter_own_secrets(findings, registry, project) {
  const own = findings.filter(({ passes_if_in }) => passes_if_in === 'this_remote');
  const ids = new Set(own.map(({ id }) => id));
  const secrets = ids.size > 0 ? registry.list().filter(({ id }) => ids.has(id)) : [];
  const fixture_ids = new Set();
  for (const [id, descriptions] of Map.groupBy(secrets, ({ id }) => id)) {
    const locations = descriptions.flatMap(({ locations }) => locations);
    const results = await Promise.all(locations.map((location) => is_fixture(location, project)));
    if (results.every(Boolean)) fixture_ids.add(id);
  }
  return own.filter(({ id }) => !fixture_ids.has(id));
}

module.exports = { filter_own_secrets, is_scratch_push };
