import { spawnSync } from 'node:child_process';
import { chmodSync, existsSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { quoteWords } from '../../src/main/checkout/shell/words.ts';
import { merge } from '../../src/main/config/jsonc.ts';
import { parseRules, rulePatch } from '../../src/main/policy/rules-file.ts';
import { findProgram, needs } from './needs.ts';
import { policyOf } from './policy.ts';
import { makeProject } from './project.ts';

const some = fc.constantFrom;
const allowed = some('ls', 'ls -la src', 'cat a.txt', "echo 'a; b'", 'git status', 'npm test 2>&1');
const allowList = Object.fromEntries(
  ['ls', 'cat', 'echo', 'git status', 'npm test'].map((name) => [`${name} *`, 'allow']),
);

const forbidden = fc
  .tuple(
    some('', 'TZ=UTC ', 'env ', 'nohup ', 'timeout 5 ', 'command ', 'time '),
    some('git', '/usr/bin/git', '"git"', String.raw`g\it`),
    some(' ', ' -C . ', ' --no-pager ', ' \\\n'),
    some('push', "'push' origin", 'push >/dev/null'),
  )
  .map((pieces) => pieces.join(''));

const joins: ((inner: string, other: string) => string)[] = [
  ...[' && ', ' || ', '; ', ' | ', ' |& ', ' & ', '\n', ' # note\n'].flatMap((operator) => [
    (inner: string, other: string) => inner + operator + other,
    (inner: string, other: string) => other + operator + inner,
  ]),
  ...['$( % )', '"a$( % )"', '<( % )', '<<< "$( % )"', '< <( % )', '${x:-$( % )}', '> >( % )'].map(
    (form) => (inner: string, other: string) => `${other} ${form.replace('%', () => inner)}`,
  ),
  (inner, other) => `${other}; ( ${inner} )`,
  (inner, other) => `{ ${inner}; } | ${other}`,
  (inner, other) => `x=$( ${inner} ) ${other}`,
  (inner, other) => `if ${other}; then ${inner}; fi`,
  (inner, other) => `while ${inner}; do ${other}; done`,
  (inner, other) => `${other} && ${quoteWords(['sh', '-c', inner])}`,
  (inner, other) => `${other}; ${quoteWords(['eval', inner])}`,
];

/** Without a slash, an empty pair of brackets or a loop, a line of these can only start the two stubs, and ends. */
const tokens = [
  ...[
    'ok',
    'ok ',
    ' ok ',
    'mark',
    ' mark',
    ';mark',
    '\nmark\n',
    '$(mark)',
    '`mark`',
    ' ',
    ' ',
    '\n',
    '\t',
    'a',
    'E',
    '\nE\n',
  ],
  ...[
    ';',
    '&&',
    '|',
    '#',
    ' #',
    '\\',
    '\\\n',
    "'",
    "'",
    '"',
    '"',
    '`',
    '$',
    '$(',
    "$'",
    '${a',
    ':-',
    '}',
    '{',
    '(',
    ')',
  ],
  ...['<<E', "<<'E'", '<<-E', '<<<', '<', '<(', '2>&1', '=', '[', ']', '$((', '))', '!', '*', '-', 'é', '\u00a0'],
];

const marks = ['mark', '$(mark)', '`mark`', '\\`mark\\`', ';mark', '\nmark\n', '<(mark)'];

const frames = [
  ...['%', 'ok %', 'ok "%"', 'ok `ok %`', 'ok "`ok %`"', 'ok $(ok %)', 'ok ${a:-%}', 'ok "${a:-%}"', 'ok ${PWD#%}'],
  ...['ok <<E\n%\nE', 'ok <<-E\n%\nE', "ok <<'E'\n%\nE", 'ok <<E %\nE', 'a=% ok', '[ % ]', '[[ % ]]', 'ok $((%))'],
  'case a in %) ok;; esac',
];

/** Properties of the rules and of the reading of command lines, each tried `numRuns` times. */
export function fuzzRules(parameters: { numRuns: number; seed?: number }) {
  test('joining a forbidden command to allowed ones never yields allow', async () => {
    const notListed = policyOf({ user: { run_command: allowList } });
    const denied = policyOf({ approval: 'auto', user: { run_command: { ...allowList, 'git push *': 'deny' } } });
    const steps = fc.array(fc.tuple(some(...joins), allowed), { minLength: 1, maxLength: 4 });
    const property = fc.asyncProperty(forbidden, steps, async (start, chosen) => {
      const line = chosen.reduce((inner, [joined, other]) => joined(inner, other), start);
      expect(await notListed.of(line), line).not.toBe('allow');
      expect(await denied.of(line), line).not.toBe('allow');
    });
    await fc.assert(property, parameters);
  });

  test.runIf(needs('bash'))('bash itself runs nothing but what an allowed line was allowed for', async () => {
    const cwd = makeProject({ 'bin/ok': '#!/bin/sh\n', 'bin/mark': '#!/bin/sh\n: > marked\n' });
    for (const stub of ['ok', 'mark']) chmodSync(join(cwd, 'bin', stub), 0o755);
    const policies = [
      policyOf({ user: { run_command: { 'ok *': 'allow' } } }),
      policyOf({ approval: 'auto', user: { run_command: { 'mark *': 'deny' } } }),
    ];
    const noise = fc.array(some(...tokens), { maxLength: 3 }).map((pieces) => pieces.join(''));
    const lines = fc
      .tuple(some(...frames), noise, some(...marks), noise)
      .map(([frame, ...pieces]) => frame.replace('%', () => pieces.join('')))
      .filter((line) => !/\([\s\\]*\)/.test(line));
    let ran = 0;
    const property = fc.asyncProperty(lines, async (line) => {
      if (!(await Promise.all(policies.map(({ of }) => of(line)))).includes('allow')) return;
      ran++;
      spawnSync(findProgram('bash') as string, ['--norc', '-c', line], { cwd, env: { PATH: join(cwd, 'bin') } });
      expect(existsSync(join(cwd, 'marked')), JSON.stringify(line)).toBe(false);
    });
    await fc.assert(property, { ...parameters, endOnFailure: true });
    expect(ran).toBeGreaterThan(parameters.numRuns / 50);
  });

  test('a rules file of any content is read, and allows only where it says so', async () => {
    const key = some(
      'run_command',
      'shell',
      'edit',
      'modes',
      'build',
      '*',
      'ls *',
      '[',
      '',
      '__proto__',
      'constructor',
    );
    const value = fc.letrec((tie) => ({
      value: fc.oneof(
        { maxDepth: 3 },
        fc.jsonValue({ maxDepth: 1 }),
        some('ask', 'deny'),
        fc.dictionary(key, tie('value')),
      ),
    })).value;
    const files = fc
      .oneof(fc.string(), fc.dictionary(key, value))
      .filter((file) => !/allow/i.test(JSON.stringify(file)));
    const property = fc.asyncProperty(files, async (user) => {
      expect(await policyOf({ user }).of('ls > a')).not.toBe('allow');
    });
    await fc.assert(property, parameters);
  });

  test('setting or removing one rule leaves the others as they were', () => {
    const edit = fc.record({
      key: some('run_command', 'edit'),
      pattern: some(undefined, 'a *', 'b.c'),
      mode: some(undefined, 'plan' as const),
      policy: some(null, 'allow' as const, 'deny' as const),
    });
    const identity = ({ key, pattern, mode }: { key: string; pattern?: string; mode?: string }) =>
      `${mode} ${key} ${pattern ?? '*'}`;
    const property = fc.property(fc.array(edit), (edits) => {
      const file = edits.reduce((old, { policy, ...rule }) => merge(old, rulePatch(old, rule, policy)), {});
      const wanted = [...new Map(edits.map((rule) => [identity(rule), rule.policy]))].filter(([, policy]) => policy);
      const { rules } = parseRules(JSON.stringify(file), 'user', 'permissions.json');
      expect(new Map(rules.map((rule) => [identity(rule), rule.policy]))).toEqual(new Map(wanted));
    });
    fc.assert(property, parameters);
  });
}
