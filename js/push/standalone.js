// Checks a push after the Pi that started the command has exited, as from a tmux server.
'use strict';

const { dirname } = require('node:path');
const { attempt } = require('../lib/attempt.js');
const { read_policy_file, resolve_config } = require('../lib/config.js');
const { contents_of } = require('../lib/files.js');
const { Masker } = require('../lib/masker.js');
const { key_path, policy_path } = require('../lib/paths.js');
const { printable } = require('../report/terminal.js');
const { find_files } = require('../sources/find-files.js');
const { SecretSources } = require('../sources/sources.js');
const { format_result, get_destination_name, is_clean, scan_push } = require('./scan.js');
const { is_scratch_push } = require('./scratch.js');

/**
 * Creates a registry that honors `never_mask`. Its tags match only under Pi's key.
 * @param {string} agent_directory
 */
function create_sources(agent_directory) {
  const key = Buffer.from(contents_of(key_path(agent_directory)).trim(), 'hex');
  const masker = new Masker({ ...(key.length === 16 && { key }), by_context: true });
  const read_config = () =>
    resolve_config(read_policy_file(policy_path(agent_directory), { optional: true }), 'bash');
  masker.native.set_never_mask(attempt(read_config)?.never_mask ?? []);
  return new SecretSources(masker, agent_directory);
}

/**
 * Returns the reason for refusing the push, or undefined to allow it.
 * @param {import('./protocol.js').PushRequest} request
 * @param {{ project: string | undefined, get_remote_commits: () => Promise<string[]> }} options
 */
async function check_without_pi(request, options) {
  // GIT_EXEC_PATH is AGENT_DIRECTORY/child-env.git/HASH.
  const sources = create_sources(dirname(dirname(process.env.GIT_EXEC_PATH ?? '')));
  // A test sets made-up secrets in its own environment.
  if (!(await is_scratch_push(request, options.project))) sources.learn_environment(process.env);
  const { path } = request.repository;
  for (const directory of new Set([path, options.project ?? path]))
    sources.watch_project(directory, find_files(directory));
  sources.learn_files();
  const [unread_source] = sources.take_problems().filter(({ place }) => place?.startsWith(path));

  const scanned = await scan_push(request, { ...options, sources });
  const result = { ...scanned, doubt: scanned.doubt ?? unread_source?.notice };
  if (is_clean(result)) return undefined;
  /** @param {string} text */
  const mask = (text) => sources.masker.mask(text);
  const destination = printable(mask(get_destination_name(request.destination)));
  const cause = 'the Pi session that started this process has ended, so it cannot ask';
  return `it would push ${format_result(result, mask)} to ${destination}, and ${cause}`;
}

module.exports = { check_without_pi };
