// How a secret is written for the model and described to the user.

import type { Description } from '../../../npm/binding.js';
import type { ShellTool } from '../base/tool-names.ts';

/** As `crates/detect/src/placeholder.rs` writes them. A tag that the model mangled counts as none. */
export const PLACEHOLDER_START = '[secret:';
export const PLACEHOLDER = /\[secret:([\w.-]{1,64})(?:#([\da-f]{8})|#\w{0,16})?\]/g;

const VARIABLE = /\bSECRET_([\da-f]{8})\b/g;

export const placeholder_for = ({ label, tag }: { label: string; tag: string }) =>
  `[secret:${label}#${tag}]`;

export const variable_for = (tag: string, shell: ShellTool) =>
  shell === 'bash' ? `"$SECRET_${tag}"` : `$env:SECRET_${tag}`;

export const placeholders_in = (text: string) =>
  [...text.matchAll(PLACEHOLDER)].map(([text, label = '', tag = '']) => ({ text, label, tag }));

/** The tag of each `SECRET_<tag>`, unless the user really has a variable of that name. */
export const variables_in = (text: string) =>
  [...text.matchAll(VARIABLE)]
    .filter(([name]) => process.env[name] === undefined)
    .map(([, tag = '']) => tag);

function describe_location({ kind, name, place }: Description['locations'][number]) {
  return {
    environment: `your environment (${name})`,
    caller: name,
    pi_file: place,
    project_file: place,
    command: `your vault (${name})`,
    typed: `what you typed (${name})`,
    output: place ? `the output of ${place}` : 'output',
    mcp_server: `the MCP server ${place}`,
    message: place || 'your message',
  }[kind];
}

export function describe_locations(secrets: Description[]) {
  const locations = new Set(secrets.flatMap(({ locations }) => locations.map(describe_location)));
  return [...locations].join(' and ') || 'output';
}
