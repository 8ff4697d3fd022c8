// The messages between `client.js` and Pi, and the variable that connects the two.
//
// Each message is one line of JSON. The client sends its token, and Pi replies `accepted`. The client
// then sends a `PushRequest`. Pi may send `query_remote`, and ends with a verdict.
'use strict';

const { createInterface } = require('node:readline');

/**
 * @typedef {object} PushRequest
 * @property {PushRepository} repository
 * @property {Destination | undefined} destination undefined if it is not certain
 * @property {string[]} sent ids of the commits and tags that git packs
 * @property {string[]} advertised ids that the remote advertised, and that exist locally
 * @property {LfsFile[] | undefined} lfs_files set for an LFS upload, which sends no git objects
 */
/** @typedef {import('../sources/git.js').RepositoryLocation & { common_directory: string }} PushRepository */
/**
 * @typedef {object} Destination
 * @property {string} name the remote's name, or else its URL without credentials
 * @property {string | undefined} remote the configured remote that pushes there, if any
 * @property {string | undefined} url undefined if the remote has several push URLs
 * @property {boolean} is_local whether every push URL is a local path
 */
/** @typedef {{ path: string, file: string }} LfsFile `path` is in the repository, `file` on disk */
/**
 * @typedef {{ type: 'accepted' | 'allow' | 'query_remote' | 'no_session' }
 *   | { type: 'refuse', reason: string }} Reply
 */
/** @typedef {{ pid: number, port: number, token: string, project: string }} PushId */

/**
 * Returns the value of `PI_CHILD_ENV_PUSH_ID`.
 * @param {PushId} id
 */
const format_push_id = ({ pid, port, token, project }) =>
  [pid, port, token, encodeURIComponent(project)].join(':');

/**
 * @param {string} [text]
 * @returns {PushId | undefined}
 */
function parse_push_id(text = '') {
  const [, pid, port, token = '', project = ''] = text.match(/^(\d+):(\d+):(\w+):(.*)$/) ?? [];
  if (!token) return undefined;
  return { pid: Number(pid), port: Number(port), token, project: decodeURIComponent(project) };
}

/**
 * Wraps a socket. `receive` resolves to undefined once the socket is closed.
 * @param {import('node:net').Socket} socket
 */
function open_channel(socket) {
  const reader = createInterface({ input: socket });
  const lines = reader[Symbol.asyncIterator]();
  reader.on('error', () => {});
  socket.on('error', () => {}).on('close', () => reader.close());
  return {
    /** @param {unknown} message */
    send: (message) => void socket.write(`${JSON.stringify(message)}\n`),
    async receive() {
      const line = await lines.next().catch(() => undefined);
      return line?.value === undefined ? undefined : JSON.parse(line.value);
    },
  };
}

module.exports = { format_push_id, open_channel, parse_push_id };
