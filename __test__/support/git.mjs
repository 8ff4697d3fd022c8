// Real repositories, each with a remote of its own.

import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { buffer } from 'node:stream/consumers';

export const GIT_CONFIG = `[user]
name = Test
email = test@example.com
[init]
defaultBranch = main
[protocol "file"]
allow = always
`;

/** Runs scripts in a home that has `GIT_CONFIG`, and gives what they print. */
export const shell_in = (home) => (script) =>
  execFileSync('sh', ['-ec', script], {
    cwd: home,
    env: { HOME: home, PATH: process.env.PATH },
    encoding: 'latin1',
    stdio: 'pipe',
  });

/** A script that makes a repository, pushes its first commit to `NAME.git`, and stays in it. */
export const new_repository = (name) => `
  git init --bare ${name}.git; git init ${name}; cd ${name}
  git add -A; git commit --allow-empty -m first
  git remote add origin "$PWD.git"; git push -u origin main
`;

/** A script that prints all that a remote has received. */
export const contents_of = (name) =>
  `git -C ${name}.git cat-file --batch-all-objects --batch; find ${name}.git -path '*/lfs/*' -type f -exec cat {} +`;

/** Whether the git on PATH can create a reftable repository, which git 2.45 introduced. */
export const supports_reftable = () =>
  String(spawnSync('git', ['clone', '-h']).output).includes('ref-format');

/**
 * Serves the repositories in `directory` over HTTP on loopback, and returns the base URL.
 * With `login`, as `USER:PASSWORD`, every request needs basic authentication.
 */
export async function start_git_server(t, directory, login) {
  const server = createServer(async (request, response) => {
    if (login && request.headers.authorization !== `Basic ${btoa(login)}`) {
      response.writeHead(401, { 'www-authenticate': 'Basic realm="test"' }).end();
      return;
    }
    const { pathname, search } = new URL(request.url, 'http://localhost');
    const env = {
      PATH: process.env.PATH,
      GIT_PROJECT_ROOT: directory,
      GIT_HTTP_EXPORT_ALL: '1',
      REMOTE_USER: 'test',
      PATH_INFO: pathname,
      QUERY_STRING: search.slice(1),
      REQUEST_METHOD: request.method,
      CONTENT_TYPE: request.headers['content-type'] ?? '',
      HTTP_CONTENT_ENCODING: request.headers['content-encoding'] ?? '',
    };
    const backend = spawn('git', ['http-backend'], { env });
    request.pipe(backend.stdin).on('error', () => {});
    const output = await buffer(backend.stdout);
    const header_end = output.indexOf('\r\n\r\n');
    const [, type = ''] = String(output.subarray(0, header_end)).match(/Content-Type: (.*)/) ?? [];
    response.setHeader('content-type', type).end(output.subarray(header_end + 4));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
