import { describe, expect, test } from 'vitest';
import { policyOf } from '../../../e2e/support/policy.ts';
import { builtInKeys } from '../../shared/tool-labels.ts';
import { builtInNames } from '../tools/catalog.ts';

const auto = (user) => policyOf({ user, approval: 'auto' });
const lists = (permissions, approval = 'auto') => policyOf({ user: { permissions }, approval });

const change = (path) => [
  { tool: 'write_file', group: 'edit' },
  { kind: 'changes', files: [{ path, before: null, after: 'x' }] },
];
const read = (path) => [
  { tool: 'read_file', group: 'files' },
  { kind: 'read', activity: 'read', summary: '', paths: [path] },
];
const fetch = (target) => [
  { tool: 'web_fetch', group: 'web' },
  { kind: 'outside', service: 'web', target, summary: '' },
];
const mcp = (target, tool) => [
  { tool: `mcp__${target}__${tool}`, group: 'mcp' },
  { kind: 'outside', service: 'mcp', target, summary: '' },
];

test('a rule can name every built-in tool', async () => {
  expect(builtInKeys).toEqual(expect.arrayContaining(await builtInNames()));
});

test.for([
  { Bash: { 'rm *': 'deny' } },
  { 'Run-Command': { 'rm *': 'deny' } },
  { run_command: { 'rm:*': 'deny' } },
  { run_command: { deny: ['rm *'] } },
  { 'Bash(rm:*)': 'deny' },
  { deny: 'Bash(rm *)' },
  { permissions: { deny: ['Bash(rm:*)'] } },
  { permissions: { deny: ['Bash(command:rm *)'] } },
  { permissions: { run_command: { 'rm *': 'deny' } } },
  '{"run_command": {"rm *": "deny"}, "run_command": {"ls *": "allow"}}',
  '{"run_command": {"rm *": "deny", "rm *": "allow"}}',
  { bash: { 'rm *': 'deny' }, run_command: { 'rm *': 'allow' } },
])('%j denies rm and nothing else', async (file) => {
  const { of, rules } = auto(file);
  expect([await of('rm a'), await of('rm'), await of('rmdir a'), rules.problems]).toEqual([
    'deny',
    'deny',
    'allow',
    [],
  ]);
});

test.for([
  { run_comand: { 'rm *': 'deny' } },
  { run_comand: 'ask' },
  { 'rm *x': { nested: { deeper: 'deny' } } },
  { 'rm *': 'deny' },
  { deny: ['rm *'] },
  { deny: [{ tool: 'Bash' }] },
  { deny: ['Bash(rm *'] },
  { deny: ['Bash(run_in_background:true)'] },
  { deny: ['Agent(Explore)'] },
  { deny: ['Shel(rm *)'] },
  { run_command: { '^rm .*': 'deny' } },
  { run_command: { 'curl * | sh': 'deny' } },
  { modes: 'deny' },
  { modes: { biuld: { run_command: 'deny' } } },
])('%j is reported, and everything but reading asks', async (file) => {
  const { of, judge, rules } = auto(file);
  expect(rules.problems.join()).toMatch(/^permissions\.json: .*everything but reading asks/);
  expect([await of('rm a'), (await judge(...change('a'))).policy, (await judge(...read('a'))).policy]).toEqual([
    'ask',
    'ask',
    'allow',
  ]);
});

test('an allow that cannot be read is reported, and changes nothing', async () => {
  const { of, rules } = policyOf({ user: { run_comand: 'allow', allow: ['*', 'mcp__*', 'Bash(timeout:5)'] } });
  expect([rules.broken, rules.problems.length, await of('touch a')]).toEqual([false, 4, 'ask']);
});

test('a colon in one of our own patterns can still be part of a name', async () => {
  const { of } = policyOf({ user: { run_command: { 'npm run test:*': 'allow', 'npm run deploy:*': 'deny' } } });
  const lines = ['npm run test:unit', 'npm run test', 'npm run deploy:live', 'npm run deploy now'];
  expect(await Promise.all(lines.map((line) => of(line)))).toEqual(['allow', 'ask', 'deny', 'deny']);
});

test('a rule for all tools still yields to a more specific one for reading', async () => {
  const { judge } = auto({ '*': 'ask', read_file: 'allow' });
  expect((await judge(...read('a'))).policy).toBe('allow');
});

describe("Claude Code's lists", () => {
  test('a prefix ends at a word, and ask beats a more specific allow', async () => {
    const { of } = lists(
      { allow: ['Bash(npm run test:*)', 'Bash(git push origin main)'], ask: ['Bash(git push *)'] },
      'manual',
    );
    const lines = [
      'npm run test',
      'npm run test -- a',
      'npm run tests',
      'npm run test && touch a',
      'git push origin main',
    ];
    expect(await Promise.all(lines.map((line) => of(line)))).toEqual(['allow', 'allow', 'ask', 'ask', 'ask']);
  });

  test("a project's allow does not replace a listed deny", async () => {
    const { of } = policyOf({ user: { deny: ['Bash(rm *)'] }, project: { run_command: { 'rm *': 'allow' } } });
    expect(await of('rm a')).toBe('deny');
  });

  test.for([
    ['Edit(/docs/**)', change('docs/a.md'), change('src/docs/a.md')],
    ['Edit(gen/**)', change('src/gen/a.ts'), change('src/general.ts')],
    ['Write(*.lock)', change('sub/a.lock'), change('a.locked')],
    ['Edit(//home/ada/shop/a.txt)', change('a.txt'), change('sub/a.txt')],
    ['Edit(~/shop/sub/**)', change('sub/a.txt'), change('a.txt')],
    ['NotebookEdit', change('a.ipynb'), change('a.py')],
    ['Read(./private.txt)', read('private.txt'), read('sub/private.txt')],
    ['Read(//**/*.csv)', read('sub/a.csv'), read('a.txt')],
    ['Read', read('a.txt'), change('a.txt')],
    ['WebFetch(domain:example.org)', fetch('example.org'), fetch('example.com')],
    ['WebFetch(https://example.org/a/*)', fetch('example.org'), fetch('example.com')],
    ['mcp__notes', mcp('notes', 'write'), mcp('notes2', 'write')],
    ['mcp__notes__write', mcp('notes', 'write'), mcp('notes', 'read')],
  ])('%s denies what it names', async ([entry, named, other]) => {
    const { judge, rules } = lists({ deny: [entry, 'ExitPlanMode'] });
    expect([(await judge(...named)).policy, (await judge(...other)).policy, rules.problems]).toEqual([
      'deny',
      'allow',
      [],
    ]);
  });

  test('Read covers a command that prints the file', async () => {
    const { of } = lists({ deny: ['Read(secrets/**)'] });
    expect([await of('cat secrets/a'), await of('cat a')]).toEqual(['deny', 'allow']);
  });
});
