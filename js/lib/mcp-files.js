// The files in which Pi and pi-mcp-adapter configure MCP servers. This needs no addon.
'use strict';

const { join } = require('node:path');
const { home_directory } = require('./paths.js');

/** Only pi-mcp-adapter reads these. */
const ADAPTER_HOME_FILES = ['.config/mcp/mcp.json', '.agents/mcp.json', '.agents/mcp/mcp.json'];
const ADAPTER_PROJECT_FILES = ['.mcp.json', '.pi/mcp-adapter.json'];

/** @param {string} agent_directory */
function list_user_mcp_files(agent_directory) {
  return [
    ...['mcp.json', 'mcp-adapter.json'].map((name) => join(agent_directory, name)),
    ...ADAPTER_HOME_FILES.map((name) => join(home_directory(), name)),
  ];
}

/** @param {string} cwd */
function list_project_mcp_files(cwd, { includes_adapter = true } = {}) {
  const names = ['.pi/mcp.json', ...(includes_adapter ? ADAPTER_PROJECT_FILES : [])];
  return names.map((name) => join(cwd, name));
}

module.exports = { list_project_mcp_files, list_user_mcp_files };
