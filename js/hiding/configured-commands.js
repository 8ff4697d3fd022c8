// The commands that the user wrote in Pi's own configuration, to fetch a key from a vault.
// A project's configuration counts only if it is trusted, which `js/pi/shell/other-children.ts` asks Pi.
'use strict';

const { join } = require('node:path');
const { contents_of } = require('../lib/files.js');
const { list_user_mcp_files } = require('../lib/mcp-files.js');
const { home_directory } = require('../lib/paths.js');

/**
 * Pi and pi-mcp-adapter run a string that starts with `!`. `models.json` may have comments, so a
 * file is searched for that string, and not parsed.
 * @param {string} configuration the text of such a file
 * @param {string} command
 */
function has_command(configuration, command) {
  return configuration.includes(JSON.stringify(`!${command}`));
}

/**
 * These files are the user's own. Pi may read one again at any time, and so they are read each time.
 * @param {string} command
 * @param {string} agent_directory
 */
function is_in_pi_file(command, agent_directory) {
  const files = [
    ...['auth.json', 'models.json'].map((name) => join(agent_directory, name)),
    ...list_user_mcp_files(agent_directory),
  ];
  return files.some((path) => has_command(contents_of(path), command));
}

/**
 * AWS's SDK runs this when Pi logs in to Bedrock.
 * @param {string} command
 */
function is_credential_process(command) {
  const files = [
    process.env.AWS_CONFIG_FILE || join(home_directory(), '.aws/config'),
    process.env.AWS_SHARED_CREDENTIALS_FILE || join(home_directory(), '.aws/credentials'),
  ];
  const setting = /^\s*credential_process\s*=\s*(.*?)(?:\s+[#;].*)?\s*$/gm;
  const settings = files.flatMap((path) => [...contents_of(path).matchAll(setting)]);
  return settings.some(([, configured]) => configured === command);
}

/**
 * @param {string} command
 * @param {string} agent_directory
 */
function is_configured_command(command, agent_directory) {
  return is_in_pi_file(command, agent_directory) || is_credential_process(command);
}

module.exports = { has_command, is_configured_command };
