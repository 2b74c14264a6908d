import { z } from 'zod';
import { filesOf } from '../../checkout/files/files.ts';
import { folderReader } from '../../code/checks/folders.ts';
import type { CheckJob } from '../../code/checks/job.ts';
import { frameworksIn } from '../../code/checks/plan.ts';
import { listFindings } from '../../code/checks/report.ts';
import { testScriptIn } from '../../code/checks/runners/script.ts';
import { checkSyntax } from '../../code/checks/syntax.ts';
import { defineTool, type Outcome, type ToolContext } from '../tool.ts';
import { checkTargetOf, prepareJobs } from './jobs.ts';

async function syntaxOutcome(path: string, context: ToolContext): Promise<Outcome & { stop: boolean }> {
  const syntax = await checkSyntax(context.checkout, path, await filesOf(context.checkout).readText(path), context);
  if (syntax.state === 'unchecked') return { text: `Syntax of ${path} not checked: ${syntax.reason}.`, stop: false };
  const { errors: findings } = syntax;
  const summary = `${findings.length > 0 ? 'Syntax error in' : 'Syntax OK:'} ${path}`;
  const view = { kind: 'findings', summary, passed: findings.length === 0, findings } as const;
  return { text: [summary, ...listFindings(findings)].join('\n'), view, stop: !view.passed };
}

export const verify = defineTool({
  name: 'verify',
  description: "Check a file's syntax, then run bin/test or script/test if there is one. Stops at the first failure.",
  schema: z.object({ path: z.string() }),
  async prepare(args, context) {
    const { checkout } = context;
    const [{ path }, root] = await Promise.all([
      checkTargetOf(args.path, checkout),
      folderReader(checkout).folder('.'),
    ]);
    const line = testScriptIn(root);
    const read: CheckJob['read'] = (tally) => frameworksIn(root)[0]?.read(tally, root) ?? {};
    const tests = line && (await prepareJobs({ kind: 'test', name: line, folder: '.', line, read }, [], context));
    return {
      proposal: tests ? tests.proposal : { kind: 'read', activity: 'other', summary: `Checked ${path}`, paths: [path] },
      async apply() {
        const { stop, ...syntax } = await syntaxOutcome(path, context);
        if (stop || !tests) return syntax;
        const tested = await tests.apply();
        return { ...tested, text: `${syntax.text}\n${tested.text}` };
      },
    };
  },
});
