import { z } from 'zod';
import { submodes } from '../../../shared/checks.ts';
import { word } from '../../../shared/settings/word.ts';
import { semgrepJob } from '../../code/checks/semgrep.ts';
import { defineTool } from '../tool.ts';
import { checkTargetOf, prepareJobs, timeoutArgument } from './jobs.ts';

export const sastRun = defineTool({
  name: 'sast_run',
  description: 'Scan for security faults with semgrep. Returns findings with file, line, rule and message.',
  schema: z.object({
    path: z.string().optional().describe('Only this file or folder'),
    config: z.string().optional().describe('A file of rules, or a registry pack such as p/python (needs the network)'),
    submode: word(submodes.sast).optional().describe('deep adds data-flow and audit rules'),
    timeout_seconds: timeoutArgument,
  }),
  async prepare({ path, config, submode, timeout_seconds }, context) {
    const { checkout, settings } = context;
    const deep = (submode ?? settings.gate.sast.submode) === 'deep';
    const job = await semgrepJob(checkout, { targets: [await checkTargetOf(path, checkout)], config, deep }, settings);
    return prepareJobs(job, [], context, timeout_seconds);
  },
});
