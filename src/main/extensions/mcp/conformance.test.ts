import { execFile } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { json } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { openTestCheckout } from '../../../../e2e/support/checkout.ts';
import { freePort } from '../../../../e2e/support/free-port.ts';
import { serve } from '../../../../e2e/support/loopback.ts';
import { tempFolder } from '../../../../e2e/support/project.ts';
import { packagePath } from '../../config/paths.ts';
import { McpServer } from './server.ts';

const fixtures = packagePath('e2e/fixtures/mcp');

const knownFailures = [
  // Its metadata names another issuer than the one asked, which RFC 8414 tells a client to refuse.
  'auth/2025-03-26-oauth-metadata-backcompat',
  // The enterprise extension that trades an identity provider's token for the server's is not supported.
  'auth/cross-app-access-complete-flow',
];

/** Uses a server as a person would: signs in when asked, three times at most, and calls each tool. */
async function useServer(checkout, { url, context }) {
  const oauth = {
    grant: context.name?.includes('client-credentials') ? 'client_credentials' : undefined,
    clientId: context.client_id,
    clientSecret: context.client_secret,
    privateKey: context.private_key_pem,
    algorithm: context.signing_algorithm,
    clientMetadataUrl: 'https://conformance-test.local/client-metadata.json',
    callbackPort: await freePort(),
  };
  const server = new McpServer({ name: 'suite', source: 'config.json', settings: { url, oauth } }, checkout);
  const caller = { signal: new AbortController().signal, output() {}, ask: async () => 'skipped' };
  for (let signIns = 0; signIns < 3; signIns++) {
    await server.start();
    for (const { name } of server.definitions) await server.call(name, { a: 2, b: 3 }, caller).catch(() => {});
    if (server.state !== 'needs_sign_in') break;
    const attempt = server.start();
    if (!(await fetch(await server.signIn())).ok) break;
    await expect.poll(() => server.start() !== attempt).toBe(true);
  }
  await server.close();
  return server.status();
}

test("the MCP project's client conformance suite passes", async () => {
  const checkout = await openTestCheckout({}, { env: { TENON_KEY_STORE: 'file' } });
  const problems = [];
  const driver = await serve(async (request, response) => {
    problems.push((await useServer(checkout, await json(request))).problem);
    response.end();
  });
  const results = tempFolder();
  const args = ['client', '--suite', 'all', '--command', 'node conformance-client.mjs', '--timeout', '80000'];
  const options = { cwd: fixtures, env: { ...process.env, TENON_TEST_DRIVER: driver.url } };
  await new Promise((done) => execFile(process.execPath, ['conformance.mjs', ...args, '-o', results], options, done));

  const scenarios = readdirSync(results, { recursive: true, encoding: 'utf8' })
    .filter((path) => path.endsWith('checks.json'))
    .map((path) => ({
      name: path.replace(/-\d{4}-\d\d-\d\dT.*/, ''),
      checks: JSON.parse(readFileSync(join(results, path), 'utf8')).filter(({ status }) => status !== 'INFO'),
    }));
  // A busy machine reconnects late. Reconnecting early is a fault on any machine.
  const isFault = ({ status, details }) => status !== 'SUCCESS' && !details?.slightlyLate;
  const failed = scenarios.filter(({ checks }) => checks.length === 0 || checks.some(isFault));

  expect(scenarios).toHaveLength(26);
  expect(
    failed.map(({ name }) => name).sort(),
    JSON.stringify(failed.map(({ checks }) => checks.filter(isFault))),
  ).toEqual(knownFailures);
  expect(problems).toContainEqual(expect.stringMatching(/Issuer mismatch/));
});
