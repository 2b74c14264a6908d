import { expect, test } from 'vitest';
import { textOf } from '../../../e2e/support/model-server.ts';
import { git, makeProject, writeFiles } from '../../../e2e/support/project.ts';
import { startTenon } from '../../../e2e/support/tenon.ts';
import { followTurn } from '../../shared/protocol/client.ts';
import { readFindings } from './findings.ts';

test.each([
  ['- src/a.ts:3: Off by one.\n  Try `f(0)`.\n\nThat is all.', [['src/a.ts', 3, 'Off by one.\nTry `f(0)`.']]],
  [
    '1. **`a.py:2`** — Bad.\n2. **Leak** in b.py:7',
    [
      ['a.py', 2, 'Bad.'],
      ['b.py', 7, '**Leak** in b.py:7'],
    ],
  ],
  [
    '### a.go:5 Race\n\nTwo writers.\n- see b.go:1\n## Summary\nFine.',
    [['a.go', 5, 'Race\n\nTwo writers.\n- see b.go:1']],
  ],
  ['- [a.ts:3](a.ts#L3): Wrong.\n```\n- b.ts:1\n```', [['a.ts', 3, 'Wrong.\n```\n- b.ts:1\n```']]],
  [
    'a.ts:1, one.\r\na.ts:2, two.',
    [
      ['a.ts', 1, 'one.'],
      ['a.ts', 2, 'two.'],
    ],
  ],
  [
    '1. In `a.ts` line 3, it is wrong.\n2. Line 7 of src/b.ts: Slow, like the line 2 above.',
    [
      ['a.ts', 3, 'In a.ts:3, it is wrong.'],
      ['src/b.ts', 7, 'Slow, like the line 2 above.'],
    ],
  ],
  [
    '| Level | Place | Fault |\n|---|---|---|\n| High | `a.ts:3` | Wrong. |\n| Low | b.ts:1 | Slow. |',
    [
      ['a.ts', 3, 'High – Wrong.'],
      ['b.ts', 1, 'Low – Slow.'],
    ],
  ],
  ['I found nothing. I checked a.ts:3 too.\n- No tests are missing.', []],
])('reads the findings of %j', (reply, findings) => {
  expect(readFindings(reply).map(({ path, line, text }) => [path, line, text])).toEqual(findings);
});

test('a review shows the reviewer the changes without secrets, and stores its findings as line comments', async () => {
  const root = makeProject({ 'src/a.js': 'one\ntwo\n', '.env': 'KEY=old\n', 'b.js': 'b\n' }, { commit: true });
  git(root, 'switch', '-c', 'work');
  writeFiles(root, { 'b.js': 'committed\n' });
  git(root, 'commit', '-am', 'Work');
  const script = ['- a.js:2: Wrong.\n- gone.js:1: Made up.\n- .env:1: Exposed.', '- b.js:9: Late.'];
  const { client, session, model, engine } = await startTenon({ location: root, script });
  const review = (against) => followTurn(client, session, () => client.request('git/review', { session, against }));
  const comments = () => engine.store.drafts.get(session, 'comments');
  await expect(client.request('git/review', { session, against: 'HEAD' })).rejects.toThrow('no changes to review');

  writeFiles(root, {
    'src/a.js': 'hunter2hunter2xyz\r\nTWO\r\n',
    '.env': 'API_KEY=hunter2hunter2xyz\n',
    'new.js': 'fresh\n',
  });
  const own = { id: 'own', path: 'b.js', line: 1, side: 'modified', quote: '', text: 'Mine' };
  engine.store.drafts.set(session, 'comments', [own]);
  await review('HEAD');
  const asked = model.requests[0].messages.map(textOf).join('\n');
  for (const part of ['You are @reviewer', '+TWO', 'untracked new.js', '.env (not shown'])
    expect(asked).toContain(part);
  expect(asked).not.toMatch(/hunter2|\+committed/);
  expect(comments()).toMatchObject([
    own,
    { path: 'src/a.js', line: 2, quote: 'TWO', text: 'Wrong.', author: 'reviewer' },
    { path: '.env', quote: '' },
  ]);

  await review('main');
  expect(textOf(model.requests[1].messages.at(-1))).toContain('+committed');
  expect(comments()).toMatchObject([own, { path: 'b.js', line: 1, text: 'Late.' }]);
});
