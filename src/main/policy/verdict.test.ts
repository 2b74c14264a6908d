import { describe, expect, test } from 'vitest';
import { type PolicyOptions, policyOf } from '../../../e2e/support/policy.ts';
import type { FileDiff } from '../../shared/changes.ts';
import { approvalModes } from '../../shared/modes.ts';
import type { CommandProposal, Proposal } from '../../shared/proposal.ts';
import type { Caller } from './table.ts';

type Call = [Caller, Proposal];

const read = (path: string): Call => [
  { tool: 'read_file', group: 'files' },
  { kind: 'read', activity: 'read', summary: '', paths: [path] },
];
const change = (path: string, after: string | null = 'hash', caller?: Caller): Call => [
  caller ?? { tool: after ? 'edit_file' : 'delete_file', group: 'edit' },
  { kind: 'changes', files: [{ path, after } as FileDiff] },
];
const command = (line: string, more: Partial<CommandProposal> = {}, caller?: Caller): Call => [
  caller ?? { tool: 'run_command', group: 'shell' },
  { kind: 'command', line, folder: '.', shell: 'sandboxed', ...more },
];
const web = (target: string): Call => [
  { tool: 'web_fetch', group: 'web' },
  { kind: 'outside', service: 'web', target, summary: '' },
];
const tests = command('npm test', { purpose: 'test' }, { tool: 'test_run', group: 'checks' });
const lint = command('ruff check', { purpose: 'lint' }, { tool: 'lint_run', group: 'checks' });
const snippet: Call = [
  { tool: 'eval', group: 'eval' },
  { kind: 'eval', code: '1' },
];

async function policies(options: PolicyOptions, ...calls: Call[]) {
  const verdicts = await Promise.all(calls.map((call) => policyOf(options).judge(...call)));
  return verdicts.map(({ policy }) => policy).join(' ');
}

const guarded = [
  ...[command('ls', { network: true }), command('ls', { unsandboxed: true }), snippet, read('.env'), read('id_rsa')],
  ...[
    '.git/config',
    '.tenon/config.json',
    '.agents/a.md',
    '.mcp.json',
    'lsp.yaml',
    'a/.GIT./hooks/x',
    'GIT~1/config',
  ].map((path) => change(path)),
];

describe('the table', () => {
  test.each<[string, Call[]]>([
    ['allow allow allow', [read('a.ts')]],
    ['ask allow allow', [change('a.ts'), change('.gitignore')]],
    [
      'ask ask allow',
      [change('a.ts', null), command('ls'), tests, web('example.com'), command('ls', { shell: 'unsafe' })],
    ],
    ['ask ask ask', guarded],
  ])('manual, scoped and auto give %s', async (expected, calls) => {
    for (const call of calls) {
      const row = await Promise.all(approvalModes.map((approval) => policies({ approval }, call)));
      expect(row.join(' '), JSON.stringify(call)).toBe(expected);
    }
  });

  test('no ordinary allow overrides its last two rows', async () => {
    const user = { run_command: { '*': 'allow' }, shell: 'allow', edit: 'allow', files: 'allow' };
    expect(new Set((await policies({ user }, ...guarded)).split(' '))).toEqual(new Set(['ask']));
    const lifted = { protected: { '.env': 'allow' }, eval: 'allow' };
    expect(await policies({ user: lifted }, read('.env'), read('.env.local'), snippet)).toBe('allow ask allow');
  });

  test('work modes come before any rule', async () => {
    const options = { approval: 'auto', user: { edit: 'allow', run_command: 'allow' } } as const;
    const calls = [read('a'), web('example.com'), lint, tests, command('ls'), change('a')];
    expect(await policies({ ...options, mode: 'plan' }, ...calls)).toBe('allow allow allow deny deny deny');
    expect(await policies({ ...options, mode: 'assess' }, ...calls)).toBe('allow allow allow allow deny deny');
  });
});

describe('rules', () => {
  test('any deny wins, then the most specific rule, then ask', async () => {
    const run_command = {
      'git *': 'ask',
      'git log *': 'allow',
      'rm *': 'deny',
      'rm -i *': 'allow',
      'a *': 'allow',
      '* b': 'ask',
    };
    const lines = ['git log', 'git push', 'rm -i x', 'a b'].map((line) => command(line));
    expect(await policies({ user: { run_command } }, ...lines)).toBe('allow ask deny ask');
    const user = { edit: 'allow', delete_file: 'ask' };
    expect(await policies({ user }, change('a'), change('a', null))).toBe('allow ask');
    expect(await policies({ user: { edit: 'deny', edit_file: 'allow' } }, change('a'))).toBe('deny');
  });

  test('they follow what is proposed, whichever tool proposes it', async () => {
    const rename = change('a', 'hash', { tool: 'lsp_rename', group: 'lsp' });
    const commit = command('git commit -m x', {}, { tool: 'git_commit', group: 'git' });
    const user = { edit: 'deny', run_command: { 'npm test *': 'allow', 'git commit *': 'deny' } };
    expect(await policies({ user }, rename, tests, commit)).toBe('deny allow deny');
  });

  test('hosts are matched whole, and a rule can belong to one work mode', async () => {
    const user = { web_fetch: { 'docs.python.org': 'allow' }, modes: { plan: { web: 'deny' } } };
    expect(await policies({ user }, web('Docs.Python.org'), web('docs.python.org.example'))).toBe('allow ask');
    expect(await policies({ user, mode: 'plan' }, web('docs.python.org'))).toBe('deny');
  });

  test("a project's file replaces the user's rule, but until it is trusted only to tighten it", async () => {
    const files = {
      user: { edit: 'deny', run_command: 'allow' },
      project: { edit: 'allow', run_command: { 'rm *': 'ask' } },
    };
    const calls = [change('a'), command('rm a'), command('ls')];
    expect(await policies(files, ...calls)).toBe('allow ask allow');
    expect(await policies({ ...files, trusted: false }, ...calls)).toBe('deny ask allow');
  });

  test('a misspelled policy is reported and asks', async () => {
    const options = { approval: 'auto', user: { edit: 'alow', web: ' Allow ' } } as const;
    expect(policyOf(options).rules.problems).toEqual([expect.stringContaining('"alow" for "edit"')]);
    expect(await policies(options, change('a'), web('example.com'))).toBe('ask allow');
  });

  test('a file that does not parse is reported with its line, and everything but reading asks', async () => {
    const options = { approval: 'auto', user: '{\n  "edit": "allow"\n  "web": "deny"\n}' } as const;
    expect(policyOf(options).rules.problems).toEqual([expect.stringContaining('permissions.json, line 3')]);
    expect(await policies(options, read('a'), change('a'), command('ls'))).toBe('allow ask ask');
  });

  test('with nobody to ask, the remedy names the flag and the rule', async () => {
    expect(await policyOf().verdict('npm test')).toMatchObject({
      remedy: 'pass --approval auto, or add {"run_command":{"npm test *":"allow"}} to permissions.json',
    });
  });
});
