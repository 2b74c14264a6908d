import { expect, test } from 'vitest';
import { policyOf } from '../../../e2e/support/policy.ts';
import { destinationOf, hostProposal } from '../network/destination.ts';

const verdict = (url, user = {}, more = {}) =>
  policyOf({ user, approval: 'auto', ...more }).judge(
    { tool: 'run_command', group: 'shell' },
    hostProposal(destinationOf(new URL(url))),
  );

test.each([
  ['example.org', 'https://example.org:8443', 'allow'],
  [' HTTPS://Example.ORG./docs ', 'https://example.org', 'allow'],
  ['example.org', 'https://a.example.org', 'ask'],
  ['example.org:443', 'http://example.org', 'ask'],
  ['*.example.org', 'https://a.b.example.org', 'allow'],
  ['*.example.org', 'https://badexample.org', 'ask'],
  ['*.bücher.test', 'https://a.bücher.test', 'allow'],
  ['127.0.0.1:5432', 'http://localhost:5432', 'allow'],
  ['localhost:5432', 'http://[::1]:5432', 'allow'],
  ['localhost:5432', 'http://localhost:5433', 'ask'],
  ['localhost:*', 'http://localhost:5433', 'allow'],
  ['10.0.*', 'http://10.0.3.4', 'allow'],
  ['10.0.*', 'http://10.0.example.org', 'ask'],
  ['fd00::1', 'http://[fd00::1]:81', 'allow'],
  ['*', 'https://example.org', 'allow'],
  ['*', 'http://localhost:5432', 'ask'],
  ['*:80', 'http://10.0.3.4', 'ask'],
  ['@registries', 'https://pypi.org', 'allow'],
  ['@registries', 'https://example.org', 'ask'],
])('with %s allowed, %s gets %s', async (pattern, url, policy) => {
  expect((await verdict(url, { hosts: { [pattern]: 'allow' } })).policy).toBe(policy);
});

test('only the hosts key allows a host, and a rule for all of them denies private ones without allowing them', async () => {
  const policies = async (user) =>
    Promise.all(['https://example.org', 'http://localhost:1'].map(async (url) => (await verdict(url, user)).policy));
  expect(await policies({ run_command: 'allow', shell: 'allow', web: 'allow' })).toEqual(['ask', 'ask']);
  expect(await policies({ hosts: 'allow' })).toEqual(['allow', 'ask']);
  expect(await policies({ hosts: 'deny' })).toEqual(['deny', 'deny']);
  expect(await policies({ hosts: { '*': 'deny', 'localhost:1': 'allow' } })).toEqual(['deny', 'deny']);
  const untrusted = { project: { hosts: 'allow' }, trusted: false };
  expect((await verdict('https://example.org', {}, untrusted)).policy).toBe('ask');
});

test('a card offers the host, and for a registry all the registries too', async () => {
  expect(await verdict('http://127.0.0.1:5432')).toMatchObject({
    remedy: 'add {"hosts":{"localhost:5432":"allow"}} to permissions.json',
    grant: { key: 'hosts', patterns: ['localhost:5432'] },
  });
  expect((await verdict('https://pypi.org', {}, { mode: 'plan' })).grant).toEqual({
    key: 'hosts',
    patterns: ['pypi.org'],
    wider: { key: 'hosts', patterns: ['@registries'] },
  });
});
