// The server for `js/push/client.js`. It listens on a loopback port, which leaves no file behind if
// Pi is killed, and accepts only the tokens of the model's commands. It runs until Pi exits.

import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { type AddressInfo, createServer, type Socket } from 'node:net';
import { format_push_id, open_channel, type PushRequest, type Reply } from '../../push/protocol.js';
import { cause_of } from '../base/notify.ts';

export interface PushClient {
  request: PushRequest;
  /** Aborted when the client disconnects. */
  signal: AbortSignal;
  get_remote_commits: () => Promise<string[]>;
}

export type PushHandler = (client: PushClient) => Promise<Reply>;

/** Enough for a push of a million refs. */
const MAX_RECEIVED_BYTES = 2 ** 27;

export class Listener {
  #handlers = new Map<string, PushHandler>();
  #server = createServer((socket) => this.#serve(socket).catch(() => socket.destroy()));

  static async start() {
    const listener = new Listener();
    await once(listener.#server.listen(0, '127.0.0.1').unref(), 'listening');
    return listener;
  }

  /** Returns the value of `PI_CHILD_ENV_PUSH_ID` that routes a command's pushes to `handler`. */
  register_handler(project: string, handler: PushHandler) {
    const token = randomBytes(12).toString('hex');
    this.#handlers.set(token, handler);
    const { port } = this.#server.address() as AddressInfo;
    return format_push_id({ pid: process.pid, port, token, project });
  }

  async #serve(socket: Socket) {
    const connection = new AbortController();
    const channel = open_channel(socket.unref());
    socket.on('close', () => connection.abort());
    socket.on('data', () => socket.bytesRead > MAX_RECEIVED_BYTES && socket.destroy());

    const handler = this.#handlers.get(await channel.receive());
    if (!handler) throw new Error('unknown token');
    channel.send({ type: 'accepted' });
    const request: PushRequest = await channel.receive();
    async function get_remote_commits(): Promise<string[]> {
      channel.send({ type: 'query_remote' });
      return (await channel.receive()) ?? [];
    }
    const reply = await handler({ request, signal: connection.signal, get_remote_commits }).catch(
      (error): Reply => ({ type: 'refuse', reason: cause_of(error) }),
    );
    channel.send(reply);
    socket.end();
  }
}
