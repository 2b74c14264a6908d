import { createHash } from 'node:crypto';
import { existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { create } from 'tar/create';
import { expect, test } from 'vitest';
import { freePort } from '../../../e2e/support/free-port.ts';
import { serve } from '../../../e2e/support/loopback.ts';
import { makeProject, tempFolder } from '../../../e2e/support/project.ts';
import { installPackages } from './npm.ts';

const source = makeProject({ 'package/index.js': 'Hello', 'package/source.c': '' });
symlinkSync('index.js', join(source, 'package/link'));
const tarball = create({ cwd: source, gzip: true, sync: true }, ['package']).read();
const integrity = `sha512-${createHash('sha512').update(tarball).digest('base64')}`;
const pinned = (name, path = `node_modules/${name}`) => ({ path, name, version: '1.2.3', integrity });
const registry = () => serve((_, response) => response.end(tarball));
const asked = ({ requests }) => requests.map(({ url, headers }) => [url, headers.authorization]);

function install(npmrc, { packages = [pinned('a')], env = {}, signal = new AbortController().signal } = {}) {
  const folder = tempFolder();
  const HOME = makeProject({ '.npmrc': npmrc });
  const keep = (path) => !path.endsWith('.c');
  return installPackages(packages, folder, { env: { HOME, ...env }, signal, keep, received() {} }).then(() => folder);
}

test("packages come from the user's registries, and each token goes to its own", async () => {
  const [main, scoped] = [await registry(), await registry()];
  const npmrc = [
    `\ufeffregistry = ${main.url}/npm/`,
    `@shop:registry=${scoped.url}`,
    `//127.0.0.1:${scoped.port}/:_authToken=\${SHOP_TOKEN}`,
  ].join('\r\n');
  const packages = [pinned('a'), pinned('@shop/b', 'node_modules/a/node_modules/@shop/b')];
  const folder = await install(npmrc, { packages, env: { SHOP_TOKEN: 'secret' } });
  expect(asked(main)).toEqual([['/npm/a/-/a-1.2.3.tgz', undefined]]);
  expect(asked(scoped)).toEqual([['/@shop/b/-/b-1.2.3.tgz', 'Bearer secret']]);
  expect(readdirSync(join(folder, 'node_modules'))).toEqual(['a']);
  expect(readdirSync(join(folder, 'node_modules/a'))).toEqual(['index.js', 'node_modules']);
  expect(readFileSync(join(folder, packages[1].path, 'index.js'), 'utf8')).toBe('Hello');
});

test('a variable beats the file', async () => {
  const [inFile, inVariable] = [await registry(), await registry()];
  await install(`registry=${inFile.url}`, { env: { NPM_CONFIG_REGISTRY: inVariable.url } });
  expect([inFile.requests.length, inVariable.requests.length]).toEqual([0, 1]);
});

test.for(['.npmrc', 'HTTP_PROXY'])('the proxy in %s is used', async (place) => {
  const proxy = await registry();
  const npmrc = `registry=http://registry.invalid\n${place === '.npmrc' ? `proxy=${proxy.url}` : ''}`;
  const folder = await install(npmrc, { env: { [place]: proxy.url } });
  expect(asked(proxy)).toEqual([['http://registry.invalid/a/-/a-1.2.3.tgz', undefined]]);
  expect(existsSync(join(folder, 'node_modules/a/index.js'))).toBe(true);
});

test.for([
  [200, /a from 127.* does not match its checksum/],
  [203, /does not match its checksum/],
  [404, /a could not be downloaded from 127.*\(404 Not Found\)/],
])('other bytes with the status %i are refused', async ([status, message]) => {
  const { url } = await serve((_, response) => response.writeHead(status).end('Other'));
  await expect(install(`registry=${url}`)).rejects.toThrow(message);
});

test('a registry that cannot be reached is named, but not its password', async () => {
  const host = `127.0.0.1:${await freePort()}`;
  await expect(install(`registry=http://me:hunter2@${host}`)).rejects.toThrow(
    `a could not be downloaded from ${host} (connect ECONNREFUSED ${host}). Check the network`,
  );
});

test('Stop ends a download that hangs', async () => {
  const stop = new AbortController();
  const { url } = await serve((_, response) =>
    response.write(tarball.subarray(0, 10), () => setTimeout(() => stop.abort(new Error('Stopped')), 50)),
  );
  await expect(install(`registry=${url}`, { signal: stop.signal })).rejects.toThrow('Stopped');
});
