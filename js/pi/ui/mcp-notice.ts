// The first start with an MCP server says that it inherits no secret, and which it may miss.

import { appendFileSync } from 'node:fs';
import { join } from 'node:path';
import { getAgentDir } from '@earendil-works/pi-coding-agent';
import { hidden_env } from '../../hiding/environment.js';
import { attempt } from '../../lib/attempt.js';
import { contents_of } from '../../lib/files.js';
import { list_project_mcp_files, list_user_mcp_files } from '../../lib/mcp-files.js';
import { columns, printable } from '../../report/terminal.js';
import { some_of } from '../../report/wording.js';
import { is_news } from '../base/notify.ts';

interface Server {
  command?: string;
  args?: unknown;
  env?: unknown;
}

/** Words that many variables' names have, and that say nothing of a service. */
const GENERAL_WORDS = /^(ACCESS|API|AUTH|ENV|ID|KEY|MCP|PASSWORD|SECRET|SERVER|TOKEN|URI|URL)$/;

/** A word of a variable's name, and what a server for that service is called. */
const SERVICES: Record<string, string[]> = {
  GH: ['GITHUB'],
  DATABASE: ['POSTGRES', 'MYSQL', 'DB', 'SQL'],
  PGPASSWORD: ['POSTGRES'],
};

const words_of = (text: string) => text.toUpperCase().split(/[^A-Z]+/);

/** Whether no Pi of this user has yet told of something. If that cannot be noted, each does. */
function is_news_for_good(key: string) {
  const path = join(getAgentDir(), 'child-env.told');
  if (contents_of(path).split('\n').includes(key)) return false;
  attempt(() => appendFileSync(path, `${key}\n`));
  return is_news(`${path} ${key}`);
}

/** The servers that are started as a program. Pi itself reports a file that is broken. */
function local_servers_in(path: string) {
  const read = () => JSON.parse(contents_of(path).trim()).mcpServers;
  const servers = Object.entries<Server | null>(attempt(read) ?? {});
  return servers.filter(([, server]) => server?.command);
}

const list_identifiers = (value: unknown) => JSON.stringify(value ?? '').split(/\W+/);

/**
 * Returns the secrets that a server's `env` does not pass to it, in two groups. Its command line names
 * each of `referenced`, as in `docker run -e NAME`. Each of `likely` is named after its service.
 */
function find_missing_secrets(name: string, server: Server | null, secrets: string[]) {
  const in_env = list_identifiers(server?.env);
  const missing = secrets.filter((secret) => !in_env.includes(secret));
  const in_command_line = list_identifiers([server?.command, server?.args]);
  const referenced = missing.filter((secret) => in_command_line.includes(secret));

  const about_server = words_of(`${name} ${server?.command} ${server?.args}`);
  const is_of_service = (secret: string) =>
    words_of(secret)
      .filter((word) => word && !GENERAL_WORDS.test(word))
      .flatMap((word) => [word, ...(SERVICES[word] ?? [])])
      .some((word) => about_server.includes(word));
  // A command line that names its secrets leaves nothing to guess.
  const names_secrets = secrets.some((secret) => in_command_line.includes(secret));
  return { referenced, likely: names_secrets ? [] : missing.filter(is_of_service) };
}

const format_env_entry = (name: string) => `"${name}": "\${${name}}"`;

export function servers_notice(secrets: string[], cwd: string) {
  const hidden = hidden_env()?.names() ?? [];
  const lost = secrets.filter((name) => hidden.includes(name));
  if (lost.length === 0) return undefined;
  const files = [...list_user_mcp_files(getAgentDir()), ...list_project_mcp_files(cwd)];
  const servers = files
    .flatMap(local_servers_in)
    .map(([name, server]) => ({ name, ...find_missing_secrets(name, server, lost) }))
    .filter(({ name, referenced }) => {
      // A reference that is added later is news too, although the server is not.
      const keys = ['', ...referenced.map((secret) => ` needs ${secret}`)];
      const is_new = keys.map((key) => is_news_for_good(`MCP server ${printable(name + key)}`));
      return is_new.includes(true);
    });
  if (servers.length === 0) return undefined;

  const rows = servers.flatMap(({ name, referenced, likely }) => {
    const entries = referenced.map(format_env_entry).join(', ');
    if (entries) return [[name, `needs this in its "env": ${entries}`]];
    return likely.length > 0 ? [[name, `may need ${some_of(likely, 100)}`]] : [];
  });
  const [example = 'NAME'] = servers.flatMap(({ referenced, likely }) => [
    ...referenced,
    ...likely,
  ]);
  return [
    'pi-child-env starts MCP servers without your secrets.',
    ...columns(rows),
    `If a server needs one, name it in that server's "env", and run /reload: ${format_env_entry(printable(example))}`,
  ].join('\n');
}
