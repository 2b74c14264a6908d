import { findGit, readStatus, section } from '../../checkout/git/git.ts';
import { shellOf } from '../../checkout/shell/shell.ts';
import { quoteWords } from '../../checkout/shell/words.ts';
import type { Prepared, ToolContext } from '../tool.ts';

/** Proposes a git command as the line that a person would type. It runs as arguments, with no shell to read them. */
export async function writing(context: ToolContext, args: string[], report?: () => Promise<string>): Promise<Prepared> {
  const { checkout, settings, signal } = context;
  const shell = shellOf(checkout);
  const argv = [await findGit(checkout), '-c', 'core.quotePath=false', ...args];
  const proposal = await shell.propose({ line: quoteWords(['git', ...args]) }, settings);
  return {
    proposal,
    async apply() {
      const result = await shell.run(proposal, { argv, signal, onOutput: (text) => context.output(text) });
      signal.throwIfAborted();
      const output = result.output.replace(/^hint:.*\n/gm, '').trim();
      const view = { kind: 'command', output, exitCode: result.code } as const;
      if (result.code === 0) return { text: (await report?.()) ?? (compact(output) || 'Done.'), view };
      const cause = (await conflictReport(context, args[0])) ?? (result.timedOut ? 'git took too long.' : output);
      return { text: [`Error: ${cause}`, result.hint].filter(Boolean).join('\n'), view, failed: true };
    },
  };
}

const compact = (output: string) => output.replace(/\n (?:create|delete) mode \d+ .*/g, '');

async function conflictReport(context: ToolContext, verb?: string): Promise<string | undefined> {
  const { conflicts } = await readStatus(context).catch(() => ({ conflicts: [] }));
  if (conflicts.length === 0) return undefined;
  const finish = verb === 'rebase' ? 'git_rebase with action "continue"' : 'git_commit';
  const giveUp = verb === 'rebase' || verb === 'merge' ? ` To give up, call git_${verb} with action "abort".` : '';
  const next = `Edit these files, git_stage them, then call ${finish}.${giveUp}`;
  return [`git ${verb} stopped.`, ...section('Conflicts', conflicts), next].join('\n');
}
