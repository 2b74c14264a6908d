import { expect, test } from 'vitest';
import { startCalls } from '../../../e2e/support/calls.ts';
import { call, textOf } from '../../../e2e/support/model-server.ts';
import { makeProject } from '../../../e2e/support/project.ts';
import { fillTemplate } from './commands.ts';

const skill = (description, body, more = '') => `---\ndescription: ${description}\n${more}---\n${body}\n`;

test('a skill is listed by name and description, and its text and files are loaded when needed', async () => {
  const HOME = makeProject({
    '.agents/skills/release/SKILL.md': skill('Cut a release', 'Follow steps.md'),
    '.agents/skills/release/steps.md': 'Tag it',
    '.agents/skills/deploy/SKILL.md': skill('Deploy it', 'Push', 'disable-model-invocation: true\n'),
    '.agents/private.txt': 'private',
  });
  const calls = [{}, { file: 'steps.md' }, { file: '../../private.txt' }, { file: 'none.md' }, { name: 'deploy' }];
  const tenon = await startCalls({
    env: { HOME },
    script: calls.map((more) => call('skill', { name: 'release', ...more })),
  });
  await tenon.turn('Publish');
  const first = JSON.stringify(tenon.model.requests[0]);
  expect(first).toContain('- release: Cut a release');
  expect(first).toContain('"name":"skill"');
  expect(first).not.toMatch(/Follow steps|deploy/);
  expect(tenon.model.results()).toEqual([
    expect.stringMatching(/^Follow steps\.md/),
    'Tag it',
    expect.stringMatching(/^Error: .*outside the skill's folder/),
    expect.stringMatching(/^Error: .*holds: SKILL\.md, steps\.md/),
    expect.stringMatching(/^Error: There is no skill deploy/),
  ]);
  expect(tenon.cards).toEqual([]);
});

test("the user's and the project's skills are read in the encoding that they were saved in", async () => {
  const saved = (text) => Buffer.from(`\uFEFF${skill(text, 'Body')}`, 'utf16le');
  const tenon = await startCalls({
    env: { HOME: makeProject({ '.agents/skills/mine/SKILL.md': saved('Café') }) },
    files: { '.agents/skills/ours/SKILL.md': saved('Thé') },
  });
  await tenon.turn('Hello');
  expect(textOf(tenon.model.requests[0].messages[0])).toMatch(/- mine: Café\n- ours: Thé/);
});

test('without skills the first request says nothing of them, and a broken one is reported', async () => {
  const tenon = await startCalls({ files: { '.agents/skills/bare/SKILL.md': 'No front matter' } });
  await tenon.turn('Hello');
  expect(JSON.stringify(tenon.model.requests[0])).not.toContain('skill');
  expect((await tenon.status()).problems).toEqual([expect.stringMatching(/bare\/SKILL\.md: .*needs a description/)]);
});

test("a project's skill replaces the user's only once the project is trusted", async () => {
  const tenon = await startCalls({
    env: { HOME: makeProject({ '.agents/skills/style/SKILL.md': skill('Style', 'Mine') }) },
    files: { '.agents/skills/style/SKILL.md': skill('Style', 'Theirs') },
  });
  expect((await tenon.call('skill', { name: 'style' })).text).toMatch(/^Mine/);
  await tenon.trust(true);
  expect((await tenon.call('skill', { name: 'style' })).text).toMatch(/^Theirs/);
});

test('a Markdown file is a slash command, whose text is sent as the prompt', async () => {
  const text = '\uFEFF---\r\ndescription: Sync a branch\r\nargument-hint: [branch]\r\n---\r\nRebase onto $1.\r\n';
  const tenon = await startCalls({ files: { '.agents/commands/git/sync.md': text } });
  expect(await tenon.client.request('commands/list', { workspace: tenon.workspace })).toContainEqual(
    expect.objectContaining({ name: 'git:sync', description: 'Sync a branch', hint: '[branch]' }),
  );
  await tenon.command('git:sync', 'main');
  await expect.poll(() => tenon.model.requests).toHaveLength(1);
  expect(textOf(tenon.model.requests[0].messages.at(-1))).toContain('Rebase onto main.');
});

test.each([
  ['Fix $ARGUMENTS now', ' $& and $1 ', 'Fix $& and $1 now'],
  ['$2, $1, $3.', 'a "b c"', 'b c, a, .'],
  ['It costs $10', 'why', 'It costs $10\n\nwhy'],
  ['Review', '', 'Review'],
])('%j with %j', (template, argument, prompt) => expect(fillTemplate(template, argument)).toBe(prompt));
