// What the tests of secrets in a real Pi share.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { shows } from '../support/leaks.mjs';

export const TOOLS = {
  '.pi/agent/settings.json': {
    defaultTools: ['bash', 'read', 'grep', 'edit', 'write', 'codemode'],
    compaction: { keepRecentTokens: 1 },
  },
};

/** The first placeholder in a text, or the first with this label. */
export function placeholder_in(text, label = '[\\w.-]+') {
  const [placeholder] = text.match(RegExp(`\\[secret:${label}#[\\da-f]{8}\\]`)) ?? [];
  assert.ok(placeholder, `no placeholder in: ${text}`);
  return placeholder;
}

export const tag_of = (placeholder) => placeholder.slice(-9, -1);
export const variable_of = (placeholder) => `$SECRET_${tag_of(placeholder)}`;
export const untagged = (text) => text.replace(/#[\da-f]{8}\]/g, ']');

export const wire_of = (requests) => requests.map(({ wire }) => wire).join('\n');
export const session_text = async (pi) =>
  readFileSync((await pi.send('get_state')).sessionFile, 'utf8');
export const file_in = (home, name) => readFileSync(join(home, 'project', name), 'utf8');

export function assert_hidden(text, secrets) {
  assert.deepEqual(
    secrets.filter((secret) => shows(text, secret)),
    [],
  );
}

/** A provider's cache works only if each request starts with the history of the one before. */
export function assert_history_only_grows(requests) {
  const histories = requests.map(({ messages }) => JSON.stringify(messages).slice(0, -1));
  for (const [index, history] of histories.slice(1).entries())
    assert.equal(
      history.slice(0, histories[index].length),
      histories[index],
      `request ${index + 1}`,
    );
}

/** Makes the project a repository, and commits all that is not ignored. */
export function commit_project(home) {
  const script =
    'git init -q . && git add -A && git -c user.name=me -c user.email=me@example.com commit -qm start';
  execFileSync('sh', ['-c', script], {
    cwd: join(home, 'project'),
    env: { PATH: process.env.PATH, HOME: home },
  });
}
