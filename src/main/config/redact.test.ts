import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call } from '../../../e2e/support/model-server.ts';
import { startTenon } from '../../../e2e/support/tenon.ts';
import { debugLogPath } from './debug-log.ts';
import { redact } from './redact.ts';

// Put together here, so that no scanner takes this file for a leak.
const body = 'Zq7'.repeat(12);
const keyBlock = (edge: string) => `-----${edge} OPENSSH PRIVATE ${'KEY'}-----`;

const secrets = [
  ...['ghp_', 'gho_', 'github_pat_', 'sk-', 'sk-proj-', 'sk-ant-api03-'].map((prefix) => `use ${prefix}${body} here`),
  `id ${'AKIA'}${'ZQ7Z'.repeat(4)}`,
  `aws_secret_access_key = ${body}/+a`,
  `curl -H "Authorization: Bearer ${body}"`,
  `Authorization: Basic ${body}==`,
  `{ "password": "${body} and more", "user": "ada" }`,
  `DB_PASSWORD=${body}`,
  `SECRET_KEY = '${body}'`,
  `password:   ${body}`,
  `token = eyJ${body}.${body}.${body}`,
  `const token = ${body};`,
  `{"password"  :  "${body}"}`,
  `postgres://ada:${body}@db/shop`,
  `${keyBlock('BEGIN')}\r\n${body}\r\n${body}=\r\n${keyBlock('END')}`,
  `${keyBlock('BEGIN')}\n${body}`,
];

test.each(secrets)('%j is redacted, also inside JSON, which stays valid', (text) => {
  expect(redact(text)).toContain('[redacted]');
  expect(redact(text)).not.toMatch(/zq7/i);
  expect(JSON.parse(redact(JSON.stringify({ text }))).text).not.toMatch(/zq7/i);
});

test.each([
  'function login(password: string) {}',
  'const token = await readToken();',
  'const token = lexer.next',
  'let authToken = current',
  'token = tokens.first',
  'token = nextItem;',
  'this.password = password',
  'login({ token: session.id, password: password, user })',
  'api_key=settings.api_key',
  'password = os.environ["PASSWORD"]',
  'the task-runner-configuration-file, a bearer of news',
  '{"max_tokens": 4096, "password": ""}',
  'API_KEY=$API_KEY https://example.com:8080/a@b',
])('%j is left alone', (text) => {
  expect(redact(text)).toBe(text);
});

test.each(['PASSWORD=correct.horse', 'password: correct.horse', 'password = correcthorse'])('%j is no code', (text) => {
  expect(redact(text)).not.toContain('horse');
});

test("a session's debug log and exports hold none of them", async () => {
  const { turn, client, session, env } = await startTenon({
    files: { 'notes.txt': secrets.join('\n\n') },
    script: [call('read_file', { path: 'notes.txt' }), `Found ${secrets[0]}.`],
    settings: { debug: true },
  });
  await turn(`Compare with ${secrets[3]}.`);
  const log = () => readFileSync(debugLogPath(env.TENON_HOME as string, session), 'utf8');
  await expect.poll(log).toContain('Found');
  const formats = ['markdown', 'json'] as const;
  const exported = await Promise.all(formats.map((format) => client.request('sessions/export', { session, format })));
  for (const text of [log(), ...exported.map((result) => JSON.stringify(result))]) {
    expect(text).toContain('[redacted]');
    expect(text).not.toMatch(/zq7/i);
  }
});
