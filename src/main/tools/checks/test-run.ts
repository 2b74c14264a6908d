import { z } from 'zod';
import { commandJob, frameworks, testJobs } from '../../code/checks/plan.ts';
import { isTestable } from '../../code/checks/test-files.ts';
import { defineTool } from '../tool.ts';
import { checkTargetOf, prepareJobs, timeoutArgument } from './jobs.ts';

const names = frameworks.map(({ name }) => name).join(', ');

export const testRun = defineTool({
  name: 'test_run',
  description: "Run the project's tests. Returns counts, and each failure with its file, line and message.",
  schema: z.object({
    path: z.string().optional().describe('Only the tests in this file or folder, or those of this source file'),
    framework: z.string().optional().describe(`${names}; detected by default`),
    command: z.string().optional().describe('Run this instead, in the project that holds path'),
    timeout_seconds: timeoutArgument,
  }),
  async prepare({ path, framework: name, command, timeout_seconds }, context) {
    const { checkout } = context;
    const target = await checkTargetOf(path, checkout);
    const word = name
      ?.trim()
      .toLowerCase()
      .split(/[\s:_-]/)[0];
    const framework = frameworks.find((each) => each.name === word);
    const underTest = !target.isFolder && isTestable(target.path);
    const [first, ...more] = command?.trim()
      ? [await commandJob(checkout, 'test', command, target, framework)]
      : await testJobs(checkout, { targets: [target], framework, changed: underTest ? 'related' : undefined });
    if (word && word !== 'auto' && !framework && !first?.given && first?.name !== 'script') {
      throw new Error(`${name} is not a framework that Tenon knows (${names}). Pass its command line as command.`);
    }
    if (first) return prepareJobs(first, more, context, timeout_seconds);
    const summary = 'No tests found';
    return {
      proposal: { kind: 'read', activity: 'other', summary: 'Looked for tests' },
      apply: async () => ({
        text: `${summary}: nothing here uses ${names}, or has a test script. Pass framework or command.`,
        view: { kind: 'findings', summary, passed: false, findings: [] },
      }),
    };
  },
});
