// A private and a public Python package index on loopback. Both have a package named `acme`.

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { scratch } from './helpers.mjs';

function build_wheel(version, origin) {
  const metadata = `acme-${version}.dist-info`;
  const cwd = scratch({
    'acme.py': `origin = "${origin}"\n`,
    [`${metadata}/METADATA`]: `Metadata-Version: 2.1\nName: acme\nVersion: ${version}\n`,
    [`${metadata}/WHEEL`]: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
    [`${metadata}/RECORD`]: '',
  });
  const name = `acme-${version}-py3-none-any.whl`;
  execFileSync('python3', ['-m', 'zipfile', '-c', name, 'acme.py', metadata], { cwd });
  return { name, bytes: readFileSync(join(cwd, name)) };
}

/** The private index answers a wrong password with 404, and a request without a login with 401. */
export async function start_package_indexes(t, password) {
  const wheels = { private: build_wheel('2.0', 'private'), public: build_wheel('1.0', 'public') };
  const downloads = new Set();
  const server = createServer(({ url, headers: { authorization } }, response) => {
    const origin = url.startsWith('/private/') ? 'private' : 'public';
    const { name, bytes } = wheels[origin];
    if (origin === 'private' && authorization !== `Basic ${btoa(`me:${password}`)}`)
      return response.writeHead(authorization ? 404 : 401).end();
    if (!url.endsWith('.whl'))
      return response
        .writeHead(200, { 'content-type': 'text/html' })
        .end(`<a href="${name}">${name}</a>`);
    downloads.add(url);
    response.writeHead(200, { 'content-length': bytes.length }).end(bytes);
  });
  t.after(() => server.close().closeAllConnections());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const host = `127.0.0.1:${server.address().port}`;

  /** Returns the path of each wheel that was requested since the last call. */
  function take_requests() {
    const paths = [...downloads].sort();
    downloads.clear();
    return paths;
  }
  return {
    private_url: `http://me:${password}@${host}/private`,
    public_url: `http://${host}/public`,
    take_requests,
  };
}
