import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { createServer as createSecureServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { presets } from '../../src/shared/presets.ts';
import { tempFolder } from './project.ts';
import { type Handler, respond, type Seen, seenIn } from './vendor-server.ts';

const hosts = [
  ...presets.flatMap(({ baseUrl }) => URL.parse(baseUrl)?.hostname ?? []),
  'auth.openai.com',
  'oauth2.googleapis.com',
  'me.openai.azure.com',
  'bedrock-runtime.eu-west-1.amazonaws.com',
];

/** A proxy that answers for every vendor itself, and connects to nothing. `env` makes a process use and trust it. */
export async function startVendorProxy(handler: Handler) {
  const [key = '', cert = ''] = ['key', 'cert'].map((name) => join(tempFolder(), `${name}.pem`));
  const names = `subjectAltName=${hosts.map((host) => `DNS:${host}`).join()}`;
  const request = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 1 -subj /CN=stand-in';
  execFileSync('openssl', [...request.split(' '), '-addext', names, '-keyout', key, '-out', cert], { stdio: 'pipe' });

  const requests: Seen[] = [];
  const vendors = createSecureServer(
    { key: readFileSync(key), cert: readFileSync(cert) },
    async (request, response) => {
      const seen = await seenIn(request);
      respond(response, await handler(seen, response, requests.push(seen)));
    },
  );
  const proxy = createServer().on('connect', (_, socket) => {
    socket.on('error', () => {}).write('HTTP/1.1 200 Connection established\r\n\r\n');
    vendors.emit('connection', socket);
  });
  await new Promise<void>((resolve) => proxy.listen(0, '127.0.0.1', resolve));
  const address = `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  const env = { https_proxy: address, HTTPS_PROXY: address, no_proxy: '', NO_PROXY: '', NODE_EXTRA_CA_CERTS: cert };
  return { requests, env, close: () => void proxy.close() };
}
