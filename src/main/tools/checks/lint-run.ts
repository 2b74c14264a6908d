import { z } from 'zod';
import { linterNames, submodes } from '../../../shared/checks.ts';
import { word } from '../../../shared/settings/word.ts';
import { commandJob, linters, lintJobs, lintScriptJob } from '../../code/checks/plan.ts';
import { defineTool } from '../tool.ts';
import { checkTargetOf, prepareJobs, timeoutArgument } from './jobs.ts';

export const lintRun = defineTool({
  name: 'lint_run',
  description: "Run the project's linters. Returns findings with file, line, rule and message.",
  schema: z.object({
    path: z.string().optional().describe('Only this file or folder'),
    linter: word(linterNames).optional().describe('Detected by default'),
    command: z.string().optional().describe('Run this instead, in the project that holds path'),
    submode: word(submodes.lint).optional().describe('strict counts warnings as failures'),
    timeout_seconds: timeoutArgument,
  }),
  async prepare({ path, linter, command, submode, timeout_seconds }, context) {
    const { checkout, settings } = context;
    const target = await checkTargetOf(path, checkout);
    const strict = (submode ?? settings.gate.lint.submode) === 'strict';
    const named = linters.find(({ name }) => name === linter);
    const jobs = command?.trim()
      ? [{ ...(await commandJob(checkout, 'lint', command, target, named)), strict }]
      : await lintJobs(checkout, { targets: [target], linters: linter && [linter], strict }, settings);
    const script = command?.trim() || linter ? undefined : await lintScriptJob(checkout, target, jobs);
    const [first, ...more] = script ? [{ ...script, strict }, ...jobs] : jobs;
    if (!first) throw new Error(`No linter is set up for ${path || 'this project'}. Pass linter or command.`);
    return prepareJobs(first, more, context, timeout_seconds);
  },
});
