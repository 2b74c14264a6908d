import { z } from 'zod';
import { describeStatus, readStatus } from '../../checkout/git/git.ts';
import { defineTool } from '../tool.ts';
import { pathspecs, revision } from './arguments.ts';
import { listBranches } from './reads.ts';
import { writing } from './write.ts';

export const gitInit = defineTool({
  name: 'git_init',
  description: 'Make the project a git repository.',
  schema: z.object({ branch: revision.optional() }),
  prepare: ({ branch }, context) => writing(context, ['init', ...(branch ? [`--initial-branch=${branch}`] : [])]),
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
    // Tracking is kept in .git/config, which the sandbox does not let git write.
    const create = ['switch', '--create', name, ...(from ? ['--no-track', from] : [])];
    const args = { create, switch: ['switch', name], delete: ['branch', '--delete', name] }[action];
    return writing(context, args, action === 'delete' ? async () => `Deleted branch ${name}.` : undefined);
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
    return writing(context, args, async () => describeStatus(await readStatus(context)));
  },
});

export const gitCommit = defineTool({
  name: 'git_commit',
  description: 'Commit what is staged.',
  schema: z.object({
    message: z.string().regex(/\S/, 'is empty'),
    all: z.boolean().optional().describe('First stage every change to a tracked file'),
  }),
  prepare: ({ message, all }, context) => writing(context, ['commit', ...(all ? ['--all'] : []), '-m', message]),
});

/** Merge and rebase both take a branch, and may stop half-way to be continued or given up. */
function combining(verb: 'merge' | 'rebase', description: string) {
  return defineTool({
    name: `git_${verb}`,
    description: `${description} Conflicts are listed by file.`,
    schema: z.object({ branch: revision.optional(), action: z.enum(['continue', 'abort']).optional() }),
    prepare({ branch, action }, context) {
      const operand = action ? `--${action}` : branch;
      if (!operand) throw new Error(`Give a branch, or an action for the ${verb} that is under way.`);
      return writing(context, [verb, operand]);
    },
  });
}

export const gitMerge = combining('merge', 'Merge a branch into the current one.');
export const gitRebase = combining('rebase', 'Rebase the current branch onto another.');
