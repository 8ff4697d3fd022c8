// The secrets that `mask`, `run --mask` and `check` know.
'use strict';

const { resolve } = require('node:path');
const { real_path } = require('../lib/files.js');
const { Masker } = require('../lib/masker.js');
const { default_agent_directory } = require('../lib/paths.js');
const { warn } = require('../report/terminal.js');
const { conceal } = require('../report/values.js');
const { find_files } = require('../sources/find-files.js');
const { SecretSources } = require('../sources/sources.js');

/**
 * Learns from the environment, from Pi's files and from the project's.
 * @param {{ secret?: string[] }} flags
 * @param {{ project?: string, env?: NodeJS.ProcessEnv, outputs?: string[] }} from `env` is a command's,
 *   beside our own. `outputs` are about to be overwritten, and so do not count as configuration files.
 */
function learn_secrets({ secret = [] }, { project = process.cwd(), env = {}, outputs = [] } = {}) {
  const sources = new SecretSources(new Masker({ by_context: true }), default_agent_directory());
  for (const name of names_in(secret)) {
    const value = process.env[name];
    if (value && sources.masker.learn('caller', name, value)) continue;
    // CI leaves a secret empty for a fork's pull request, which must still run.
    const cause = value ? 'it has under four characters' : 'no such variable is set';
    warn(conceal(`--secret ${name} does nothing, as ${cause}`, [name]));
  }
  sources.learn_environment(process.env);
  sources.learn_environment(env);
  const { config_files = [], ...found } = find_files(project);
  const real_outputs = new Set(outputs.map((path) => real_path(resolve(path))));
  sources.watch_project(project, {
    ...found,
    config_files: config_files.filter((path) => !real_outputs.has(real_path(path))),
  });
  sources.learn_files();
  return sources;
}

/**
 * A repeated flag's comma-separated lists.
 * @param {string[]} lists
 */
const names_in = (lists) => lists.flatMap((list) => list.split(',').map((name) => name.trim()));

module.exports = { learn_secrets, names_in };
