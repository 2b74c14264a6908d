import { z } from 'zod';
import { describeStatus, findGit, readStatus, section } from '../../checkout/git/git.ts';
import { sandboxNotes, shellOf } from '../../checkout/shell/shell.ts';
import { quoteWords } from '../../checkout/shell/words.ts';
import { defineTool, type Prepared, type ToolContext } from '../tool.ts';
import { pathspecs, revision } from './arguments.ts';
import { listBranches } from './reads.ts';

/** Proposes a git command as the line that a person would type. It runs as arguments, with no shell to read them. */
async function prepareCommand(context: ToolContext, args: string[], report?: () => Promise<string>): Promise<Prepared> {
  const { checkout, settings, signal, authorizeHost } = context;
  const shell = shellOf(checkout);
  const argv = [await findGit(checkout), '-c', 'core.quotePath=false', ...args];
  const proposal = await shell.propose({ line: quoteWords(['git', ...args]) }, settings);
  return {
    proposal,
    async apply() {
      const result = await shell.run(proposal, {
        argv,
        signal,
        authorizeHost,
        onOutput: (text) => context.output(text),
      });
      signal.throwIfAborted();
      const output = result.output.replace(/^hint:.*\n/gm, '').trim();
      const view = { kind: 'command', output, exitCode: result.code } as const;
      if (result.code === 0) return { text: (await report?.()) ?? (compact(output) || 'Done.'), view };
      const cause = (await conflictReport(context, args[0])) ?? (result.timedOut ? 'git took too long.' : output);
      return { text: [`Error: ${cause}`, ...sandboxNotes(result)].join('\n'), view, failed: true };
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

export const gitInit = defineTool({
  name: 'git_init',
  description: 'Make the project a git repository.',
  schema: z.object({ branch: revision.optional() }),
  prepare: ({ branch }, context) =>
    prepareCommand(context, ['init', ...(branch ? [`--initial-branch=${branch}`] : [])]),
});

export const gitBranch = defineTool({
  name: 'git_branch',
  description: 'List the branches, or create one and switch to it, switch to one, or delete one that is merged.',
  schema: z.object({
    name: revision.optional(),
    action: z.enum(['list', 'create', 'switch', 'delete']).optional().describe('With a name, the default is create'),
    from: revision.optional().describe('Where a new branch starts'),
  }),
  prepare({ name, action = name ? 'create' : 'list', from }, context) {
    if (action === 'list') return listBranches(context);
    if (!name) throw new Error(`To ${action} a branch, give its name.`);
    // A branch for new work must not push to the one that it started from.
    const create = ['switch', '--create', name, ...(from ? ['--no-track', from] : [])];
    const args = { create, switch: ['switch', name], delete: ['branch', '--delete', name] }[action];
    return prepareCommand(context, args, action === 'delete' ? async () => `Deleted branch ${name}.` : undefined);
  },
});

export const gitStage = defineTool({
  name: 'git_stage',
  description: 'Stage files or folders for the next commit, or take them off the stage.',
  schema: z.object({
    paths: z.array(z.string().min(1)).min(1).describe('["."] for all'),
    unstage: z.boolean().optional(),
  }),
  async prepare({ paths, unstage }, context) {
    const args = [...(unstage ? ['reset', '--quiet'] : ['add']), '--', ...(await pathspecs(context.checkout, paths))];
    return prepareCommand(context, args, async () => describeStatus(await readStatus(context)));
  },
});

export const gitCommit = defineTool({
  name: 'git_commit',
  description: 'Commit what is staged.',
  schema: z.object({
    message: z.string().regex(/\S/, 'is empty'),
    all: z.boolean().optional().describe('First stage every change to a tracked file'),
  }),
  prepare: ({ message, all }, context) => prepareCommand(context, ['commit', ...(all ? ['--all'] : []), '-m', message]),
});

/** Merge and rebase both take a branch, and may stop half-way to be continued or given up. */
function mergeOrRebase(verb: 'merge' | 'rebase', description: string) {
  return defineTool({
    name: `git_${verb}`,
    description: `${description} Conflicts are listed by file.`,
    schema: z.object({ branch: revision.optional(), action: z.enum(['continue', 'abort']).optional() }),
    prepare({ branch, action }, context) {
      const operand = action ? `--${action}` : branch;
      if (!operand) throw new Error(`Give a branch, or an action for the ${verb} that is under way.`);
      return prepareCommand(context, [verb, operand]);
    },
  });
}

export const gitMerge = mergeOrRebase('merge', 'Merge a branch into the current one.');
export const gitRebase = mergeOrRebase('rebase', 'Rebase the current branch onto another.');
