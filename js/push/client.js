// The program that `dispatch.sh` runs before a push: client.js CWD PARENT_PID MODE ARGUMENT...
//
// It asks the Pi that started the command, or checks the push itself if that Pi has exited. If the
// push may continue, it copies stdin to stdout and exits with status 0. Directories that earlier
// versions created keep calling this file, so its path and its arguments must not change.
'use strict';

const { readFileSync } = require('node:fs');
const { connect } = require('node:net');
const { attempt } = require('../lib/attempt.js');
const { printable } = require('../report/terminal.js');
const { CallerGit } = require('./caller-git.js');
const { read_git_command } = require('./command-line.js');
const { open_channel, parse_push_id } = require('./protocol.js');
const { DESCRIBE_BY_MODE } = require('./request.js');

/** @import { PushId, PushRequest, Reply } from './protocol.js' */

/** Another program may have taken the port of a Pi that has exited. */
const HANDSHAKE_TIMEOUT_MS = 2000;

const OVERRIDE =
  'If you are the user and want to push it anyway, put "env -u GIT_EXEC_PATH" before the command';

/**
 * Returns Pi's verdict, or `no_session` if Pi has exited or has no open session.
 * @param {PushId} id
 * @param {PushRequest} request
 * @param {() => Promise<string[]>} get_remote_commits
 * @returns {Promise<Reply>}
 */
async function ask_pi({ pid, port, token }, request, get_remote_commits) {
  const is_running = () => attempt(() => process.kill(pid, 0), false);
  const socket = connect(port, '127.0.0.1');
  // In another PID namespace, a running Pi is not visible but still answers.
  if (!is_running()) socket.setTimeout(HANDSHAKE_TIMEOUT_MS, () => socket.destroy());
  const channel = open_channel(socket);
  try {
    channel.send(token);
    const greeting = await channel.receive().catch(() => undefined);
    if (greeting?.type !== 'accepted') {
      if (!is_running()) return { type: 'no_session' };
      throw new Error(`Pi is running as process ${pid}, but does not answer on port ${port}`);
    }
    socket.setTimeout(0);
    channel.send(request);
    for (;;) {
      /** @type {Reply | undefined} */
      const reply = await channel.receive();
      if (!reply) return { type: 'refuse', reason: 'Pi exited before it answered. Push again' };
      if (reply.type !== 'query_remote') return reply;
      channel.send(await get_remote_commits());
    }
  } finally {
    socket.destroy();
  }
}

/**
 * Returns the reason for refusing the push, or undefined to allow it.
 * @param {string} input
 */
async function check_push(input) {
  const [cwd = '', parent_pid = '', mode = '', ...args] = process.argv.slice(2);
  const describe = DESCRIBE_BY_MODE[mode];
  if (!describe) throw new Error(`unknown mode ${mode}`);
  const git = new CallerGit(cwd);
  const request = await describe({ git, parent: read_git_command(parent_pid), args, input });
  if (!request) return undefined;

  const id = parse_push_id(process.env.PI_CHILD_ENV_PUSH_ID);
  const get_remote_commits = () => require('./remote-history.js').query_remote(git, request);
  const reply = id && (await ask_pi(id, request, get_remote_commits));
  if (reply?.type === 'allow') return undefined;
  if (reply?.type === 'refuse') return reply.reason;
  const { check_without_pi } = require('./standalone.js');
  const reason = await check_without_pi(request, { project: id?.project, get_remote_commits });
  return reason && `${reason}. ${OVERRIDE}`;
}

async function main() {
  process.exitCode = 1;
  const input = readFileSync(0);
  const reason = await check_push(String(input)).catch(
    ({ message }) => `it could not be checked for secrets: ${printable(message)}. ${OVERRIDE}`,
  );
  if (reason !== undefined) return console.error(`pi-child-env stopped this push: ${reason}.`);
  process.stdout.write(input);
  process.exitCode = 0;
}

main();
