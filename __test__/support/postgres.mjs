// A temporary PostgreSQL cluster on loopback.

import assert from 'node:assert/strict';
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { chownSync, openSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { userInfo } from 'node:os';
import { join } from 'node:path';
import { scratch, write } from './helpers.mjs';

/** PostgreSQL refuses to run as root. */
const NOBODY = { uid: 65_534, gid: 65_534 };

async function find_free_port() {
  const server = createServer();
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const { port } = server.address();
  await once(server.close(), 'close');
  return port;
}

/**
 * Starts a cluster with trust authentication, as a developer's often has. Its superuser has the name
 * of the operating system's user, and the role `readonly` can log in too.
 */
export async function start_postgres(t) {
  const bin_directory = execFileSync('pg_config', ['--bindir'], { encoding: 'utf8' }).trim();
  const directory = scratch();
  const owner = process.getuid() === 0 ? NOBODY : {};
  if (owner.uid) chownSync(directory, owner.uid, owner.gid);
  const options = { ...owner, cwd: directory, env: { LC_ALL: 'C' } };
  const run = (program, args, input) =>
    execFileSync(join(bin_directory, program), args, { ...options, input, stdio: 'pipe' });

  run('initdb', ['-D', 'data', '--auth=trust', '--no-sync', `--username=${userInfo().username}`]);
  run('postgres', ['--single', '-D', 'data', 'postgres'], 'create role readonly login\n');
  const port = await find_free_port();
  const settings = {
    port,
    listen_addresses: '127.0.0.1',
    unix_socket_directories: directory,
    log_connections: 'on',
  };
  const args = Object.entries(settings).map(([name, value]) => `--${name}=${value}`);
  const log_path = write(join(directory, 'log'), '');
  const stdio = ['ignore', 'ignore', openSync(log_path, 'a')];
  const server = spawn(join(bin_directory, 'postgres'), ['-D', 'data', ...args], {
    ...options,
    stdio,
  });
  const closed = once(server, 'close');
  t.after(() => server.kill('SIGINT') && closed);
  const read_log = () => readFileSync(log_path, 'utf8');
  await t.waitFor(() => assert.match(read_log(), /ready to accept/), { timeout: 60_000 });

  let read_length = 0;
  /** Returns the user of each connection that was authorized since the last call. */
  function take_requests() {
    const text = read_log().slice(read_length);
    read_length += text.length;
    return text.match(/(?<=connection authorized: user=)\S+/g) ?? [];
  }
  return { port, socket_directory: directory, take_requests };
}
