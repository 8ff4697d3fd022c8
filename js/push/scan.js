// Scans what a push sends for the secrets that its destination lacks.
'use strict';

const { as_error } = require('../lib/errors.js');
const { printable } = require('../report/terminal.js');
const { some_of, where } = require('../report/wording.js');
const { git_lines } = require('../sources/git.js');
const { GitSearch } = require('../sources/git-search.js');
const { filter_own_secrets, is_scratch_push } = require('./scratch.js');

/** @import { Finding, Report } from '../../npm/binding' */
/** @import { Repository } from '../sources/git.js' */
/** @import { PushRequest } from './protocol.js' */
/** @typedef {InstanceType<typeof import('../sources/sources.js').SecretSources>} Sources */
/**
 * @typedef {object} ScanResult
 * @property {Finding[]} findings
 * @property {string | undefined} [doubt] why the scan may have missed a secret
 */

/**
 * Runs `search`. A failure or an unread object becomes the result's `doubt`.
 * @param {{ sources: Sources, signal?: AbortSignal | undefined }} options
 * @param {(git_search: InstanceType<typeof GitSearch>) => Promise<Report>} search
 * @returns {Promise<ScanResult>}
 */
async function run_scan({ sources, signal }, search) {
  const git_search = new GitSearch(sources, 'push');
  signal?.addEventListener('abort', git_search.stop);
  try {
    const { findings, skipped } = await search(git_search);
    const [first] = skipped;
    return { findings, doubt: first && `${where(first)}: ${first.cause}` };
  } catch (error) {
    return { findings: [], doubt: as_error(error).message };
  } finally {
    signal?.removeEventListener('abort', git_search.stop);
  }
}

/** @param {ScanResult} result */
const is_clean = ({ findings, doubt }) => findings.length === 0 && !doubt;

/**
 * @param {Repository} repository
 * @param {string} remote
 */
const list_tracking_commits = (repository, remote) =>
  git_lines(repository, ['for-each-ref', '--format=%(objectname)', `refs/remotes/${remote}/`]);

/**
 * @param {PushRequest} request
 * @param {object} options
 * @param {Sources} options.sources
 * @param {string | undefined} options.project the working directory of the Pi session
 * @param {() => Promise<string[]>} options.get_remote_commits see `remote-history.js`
 * @param {AbortSignal | undefined} [options.signal]
 * @returns {Promise<ScanResult>}
 */
async function scan_push(request, options) {
  const { repository, destination, sent, advertised, lfs_files } = request;
  const { sources, project = '' } = options;
  const is_scratch = await is_scratch_push(request, options.project);

  /** @param {string[]} remote_commits */
  const scan_excluding = (remote_commits) =>
    run_scan(options, async (search) => {
      const known = [...advertised, ...remote_commits];
      const published = { this_remote: known, any_remote: [...known, '--remotes'] };
      const revisions = [...sent, ...known.map((id) => `^${id}`)];
      const report = lfs_files
        ? await search.scan_lfs_files(repository, lfs_files, published)
        : await search.commits(repository, revisions, published, { learn: !is_scratch });
      if (!is_scratch) return report;
      const findings = await filter_own_secrets(report.findings, sources.masker.native, project);
      return { findings, skipped: [] };
    });

  const result = await scan_excluding([]);
  if (is_clean(result) || !destination?.remote || !destination.url) return result;

  // The remote is contacted again only if its tracking refs suggest that the result would change.
  const tracked = await list_tracking_commits(repository, destination.remote);
  if (tracked.every((id) => advertised.includes(id))) return result;
  const expected = await scan_excluding(tracked);
  const is_unchanged =
    expected.findings.length === result.findings.length && expected.doubt === result.doubt;
  return is_unchanged ? result : scan_excluding(await options.get_remote_commits());
}

/**
 * Returns a list such as "API_KEY in app.yml".
 * @param {Finding[]} findings
 * @param {(text: string) => string} mask
 */
function format_findings(findings, mask) {
  const distinct = new Set(findings.map((finding) => `${finding.name} in ${where(finding)}`));
  const masked = [...distinct].map((text) => mask(text).slice(0, 200));
  return printable(some_of(masked, 400));
}

/**
 * Describes a result that is not clean.
 * @param {ScanResult} result
 * @param {(text: string) => string} mask
 */
function format_result({ findings, doubt }, mask) {
  if (findings.length > 0) return format_findings(findings, mask);
  return printable(mask(`what could not be checked for secrets (${doubt})`));
}

/** @param {PushRequest['destination']} destination */
const get_destination_name = (destination) => destination?.name ?? 'a remote';

module.exports = {
  format_findings,
  format_result,
  get_destination_name,
  is_clean,
  list_tracking_commits,
  run_scan,
  scan_push,
};
