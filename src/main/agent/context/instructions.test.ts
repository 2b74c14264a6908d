import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { call, textOf } from '../../../../e2e/support/model-server.ts';
import { makeProject, writeFiles } from '../../../../e2e/support/project.ts';
import { startTenon } from '../../../../e2e/support/tenon.ts';
import { importsIn } from './instruction-files.ts';

const systemPrompt = (tenon) => textOf(tenon.model.requests[0].messages[0]);
const rulesIn = (text) => text.match(/\w+(?= rule\.)/g) ?? [];
const notices = (tenon) => tenon.events.flatMap((event) => (event.type === 'notice' ? event.text : []));
const listed = (tenon) => tenon.client.request('extensions/instructions', { workspace: tenon.workspace });

test("other assistants' files are loaded, the user's first, and no text twice", async () => {
  const HOME = makeProject({
    '.claude/CLAUDE.md': 'Home rule. @style.md @.credentials.json',
    '.claude/style.md': 'Style rule.',
    '.claude/.credentials.json': 'Leaked rule.',
    '.claude/rules/tone.md': 'Tone rule.',
    '.codex/AGENTS.md': 'Overridden rule.',
    '.codex/AGENTS.override.md': 'Codex rule.',
    '.copilot/copilot-instructions.md': 'Personal rule.',
  });
  const tenon = await startTenon({
    env: { HOME },
    files: {
      'AGENTS.md': 'Shared rule.\nMore.',
      'CLAUDE.md': '\uFEFF@AGENTS.md\r\n<!-- Hidden rule. -->\r\nClaude rule.\r\n',
      'AGENTS.override.md': '',
      'CLAUDE.local.md': 'Local rule.',
      '.github/instructions/review.instructions.md':
        '---\napplyTo: "**"\nexcludeAgent: "cloud-agent"\n---\nReview rule.',
      '.cursor/rules/core.mdc': '---\ndescription:\nglobs:\nalwaysApply: true\n---\nCursor rule.',
      '.cursorrules': 'Shared rule.\r\nMore.\r\n',
      '.github/copilot-instructions.md': 'Copilot rule.',
      '.github/instructions/all.instructions.md': '---\napplyTo: "**"\n---\nEverywhere rule.',
    },
  });
  await tenon.turn();
  expect(rulesIn(systemPrompt(tenon)).join(' ')).toBe(
    'Codex Personal Home Style Tone Shared Claude Cursor Copilot Everywhere Local',
  );
  expect(await listed(tenon)).toEqual(
    expect.arrayContaining([
      { file: '~/.claude/style.md', importedBy: '~/.claude/CLAUDE.md', when: 'Always' },
      { file: '.cursorrules', sameAs: 'AGENTS.md', when: 'Always' },
    ]),
  );
});

test('imports are relative to their file, end in a cycle, and work through a link to AGENTS.md', async () => {
  const location = makeProject({
    'AGENTS.md': 'Top rule. See @docs/a.md, ask @alice, and install @types/node. Not `@docs/code.md`.',
    'docs/a.md': 'A rule. @b\\ c.md',
    'docs/b c.md': 'B rule. @a.md @../AGENTS.md',
    'docs/code.md': 'Code rule.',
  });
  symlinkSync('AGENTS.md', join(location, 'CLAUDE.md'));
  const tenon = await startTenon({ location });
  await tenon.turn();
  expect(rulesIn(systemPrompt(tenon))).toEqual(['Top', 'A', 'B']);
  expect(notices(tenon)).toEqual([]);
});

test('an import is judged as a read, and what is left out is said once', async () => {
  const HOME = makeProject({ 'notes.md': 'Notes rule.', 'shared.md': 'Allowed rule.', '.ssh/config': 'Ssh rule.' });
  const location = makeProject({
    'CLAUDE.md': '@.env @private/plan.md @link.md @~/notes.md @~/shared.md @~/.ssh/config @config.md',
    '.env': 'TOKEN=sk-live-0123456789abcdef\n# Env rule.',
    'private/plan.md': 'Private rule.',
    'config.md': 'Config rule. sk-live-0123456789abcdef',
  });
  symlinkSync('private/plan.md', join(location, 'link.md'));
  const tenon = await startTenon({ location, env: { HOME } });
  const rules = { read_file: { 'private/**': 'deny' }, outside: { '~/shared.md': 'allow' } };
  writeFiles(tenon.env.TENON_HOME, { 'permissions.json': JSON.stringify(rules) });
  await tenon.turn();
  await tenon.turn();
  expect(rulesIn(systemPrompt(tenon))).toEqual(['Allowed', 'Config']);
  expect(JSON.stringify(tenon.model.requests)).not.toContain('0123456789abcdef');
  expect(notices(tenon)).toEqual([
    expect.stringMatching(/^\.env, which CLAUDE\.md imports, was not loaded\. .*secrets/),
    expect.stringMatching(/^private\/plan\.md.*denies/),
    expect.stringMatching(/^link\.md.*denies/),
    expect.stringMatching(/notes\.md.*outside the project.*To load it/),
    expect.stringMatching(/\.ssh\/config.*never read/),
  ]);
});

test('a rule for some files is given once, when work reaches one of them', async () => {
  const read = (path) => call('read_file', { path });
  const tenon = await startTenon({
    files: {
      '.cursor/rules/ts.mdc':
        '---\ndescription: Types: be strict\nglobs: *.{ts,tsx}, lib/**\nalwaysApply: false\n---\nTypes rule.',
      '.cursor/rules/db.mdc': '---\ndescription: For migrations\nalwaysApply: false\n---\nDatabase rule.',
      '.cursor/rules/rare.mdc': '---\nalwaysApply: false\n---\nManual rule.',
      '.claude/rules/api/style.md': '---\npaths:\n  - "api/**/*.py"\n---\nApi rule.',
      '.github/instructions/go.instructions.md': '---\napplyTo: "**/*.go"\n---\nGo rule.',
      'web/CLAUDE.md': 'Web rule.',
      'web/AGENTS.md': 'Web rule.',
      'api/CLAUDE.md': 'Web rule.',
      ...{ 'a.txt': 'a', 'web/a.ts': 'a', 'web/b.tsx': 'b', 'api/v1/a.py': 'a' },
    },
    script: [read('a.txt'), read('web/a.ts'), read('web/b.tsx'), read('api/v1/a.py')],
  });
  await tenon.turn();
  expect(systemPrompt(tenon)).toContain('- .cursor/rules/db.mdc: For migrations');
  expect(tenon.model.requests.map((request) => rulesIn(request.messages.map(textOf).join(' ')).join(' '))).toEqual([
    '',
    '',
    'Types Web',
    'Types Web',
    'Types Web Api Web',
  ]);
});

test.each([
  ['See @README and (@docs/a.md).', ['README', 'docs/a.md']],
  ['mail me@example.com', []],
  ['```\n@in/code\n```\n@after.md#part', ['after.md']],
  ['~~~\n@never/closed', []],
])('the imports of %j', (text, paths) => expect(importsIn(text)).toEqual(paths));
