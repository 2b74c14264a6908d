import { execFileSync } from 'node:child_process';
import dns from 'node:dns/promises';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { syncBuiltinESMExports } from 'node:module';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { type Files, makeProject } from './project.ts';

function tarball(files: Files, name: string) {
  return execFileSync('tar', ['-czf', '-', '-C', join(makeProject(files, { name }), '..'), name]);
}

function zip(files: Files) {
  const folder = makeProject(files);
  const script = 'import sys, zipfile\nwith zipfile.ZipFile("../a.zip", "w") as z: [z.write(n) for n in sys.argv[1:]]';
  execFileSync('python3', ['-c', script, ...Object.keys(files)], { cwd: folder });
  return readFileSync(join(folder, '../a.zip'));
}

const manifest = { name: 'hi', version: '1.0.0' };
const wheel = 'hi-1.0-py3-none-any.whl';

/** A package named `hi`, as each kind of registry serves it. */
const pages: Record<string, (origin: string) => string | Buffer> = {
  '/hi': (origin) =>
    JSON.stringify({
      name: 'hi',
      'dist-tags': { latest: '1.0.0' },
      versions: { '1.0.0': { ...manifest, dist: { tarball: `${origin}/hi/-/hi-1.0.0.tgz` } } },
    }),
  '/hi/-/hi-1.0.0.tgz': () =>
    tarball({ 'package.json': JSON.stringify(manifest), 'index.js': 'exports.hi = "hi";' }, 'package'),
  '/simple/hi/': () => `<!DOCTYPE html><a href="/${wheel}">${wheel}</a>`,
  [`/${wheel}`]: () =>
    zip({
      'hi.py': 'hi = "hi"\n',
      'hi-1.0.dist-info/METADATA': 'Metadata-Version: 2.1\nName: hi\nVersion: 1.0\n',
      'hi-1.0.dist-info/WHEEL': 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
      'hi-1.0.dist-info/RECORD': '',
    }),
  '/test/hi/1/hi-1.pom': () =>
    '<project><modelVersion>4.0.0</modelVersion><groupId>test</groupId><artifactId>hi</artifactId><version>1</version><packaging>pom</packaging></project>',
  '/example.test/hi/@v/list': () => 'v1.0.0\n',
  '/example.test/hi/@v/v1.0.0.info': () => '{"Version":"v1.0.0"}',
  '/example.test/hi/@v/v1.0.0.mod': () => 'module example.test/hi\n',
  '/example.test/hi/@v/v1.0.0.zip': () =>
    zip({
      'example.test/hi@v1.0.0/go.mod': 'module example.test/hi\n',
      'example.test/hi@v1.0.0/hi.go': 'package hi\n',
    }),
  '/': () => 'answered\n',
};

/**
 * Stands in for the internet, as the user's own proxy: it answers plain HTTP for every host, and passes nothing on.
 * While it runs, this process looks up no name.
 */
export async function startInternet() {
  const requests: { url: string; authorization?: string }[] = [];
  const made = new Map<string, string | Buffer>();
  const server = createServer(({ url = '', headers: { authorization } }, response) => {
    requests.push({ url, authorization });
    const { origin, pathname, hostname } = new URL(url, 'http://localhost');
    if (hostname.startsWith('private.') && !authorization) return void response.writeHead(401).end();
    const page = pages[pathname];
    response.writeHead(page ? 200 : 404, pathname.startsWith('/simple') ? { 'content-type': 'text/html' } : {});
    // An archive holds times, and its checksum must stay the same.
    if (page && !made.has(url)) made.set(url, page(origin));
    response.end(made.get(url));
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const { lookup } = dns;
  const useLookup = (next: unknown) => {
    Object.assign(dns, { lookup: next });
    syncBuiltinESMExports();
  };
  useLookup(() => Promise.reject(new Error('No name is looked up in this test.')));
  const address = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return {
    requests,
    env: { http_proxy: address, https_proxy: address, no_proxy: 'localhost' },
    close() {
      useLookup(lookup);
      server.close().closeAllConnections();
    },
  };
}
