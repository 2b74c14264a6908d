import { z } from 'zod';
import { count } from '../../../shared/format.ts';
import { filesOf } from '../../checkout/files/files.ts';
import { isSecretFile } from '../../checkout/files/secret-files.ts';
import { describeStatus, type GitStatus, readGit, readStatus } from '../../checkout/git/git.ts';
import { savedOutputsOf } from '../../checkout/saved-output.ts';
import { defineTool, type Prepared, type ToolContext } from '../tool.ts';
import { pathspecs, revision } from './arguments.ts';

function prepareRead(summary: string, read: () => Promise<string>): Prepared {
  return { proposal: { kind: 'read', activity: 'other', summary }, apply: async () => ({ text: await read() }) };
}

/** Git prints nothing for a mistyped path, just as for an unchanged one, so the result says which it is. */
async function emptyResult(answer: string, path: string, { checkout }: Pick<ToolContext, 'checkout'>): Promise<string> {
  return (await filesOf(checkout).resolve(path)).stat ? `${answer}.` : `${answer}: ${path} does not exist.`;
}

/** The uncommitted work that this kind of diff does not show. */
function notInDiff({ staged, unstaged, untracked }: GitStatus, ofStaged?: boolean, ref?: string): string[] {
  if (ref?.includes('..')) return [];
  const names = untracked.slice(0, 5).join(', ') + (untracked.length > 5 ? ', …' : '');
  const parts = [
    !ofStaged && !ref && staged.length > 0 && `staged changes in ${count(staged.length, 'file')} (use staged: true)`,
    ofStaged && unstaged.length > 0 && `changes in ${count(unstaged.length, 'file')} that are not staged`,
    untracked.length > 0 && `untracked ${names}`,
  ].filter(Boolean);
  return parts.length > 0 ? [`[Not in this diff: ${parts.join('; ')}]`] : [];
}

export const gitStatus = defineTool({
  name: 'git_status',
  description: 'The branch, and the files that are staged, changed, untracked or in conflict.',
  parallel: true,
  schema: z.object({}),
  prepare: (_, context) =>
    prepareRead('Read the git status', async () => {
      const status = await readStatus(context);
      const [shown, whole] = [describeStatus(status), describeStatus(status, Number.POSITIVE_INFINITY)];
      return shown === whole ? shown : `${shown}\n[${savedOutputsOf(context.checkout).save(whole)}]`;
    }),
});

export const gitDiff = defineTool({
  name: 'git_diff',
  description: 'The changes that are not staged, or the staged ones, or those since a revision.',
  parallel: true,
  schema: z.object({
    path: z.string().optional(),
    staged: z.boolean().optional(),
    ref: revision.optional().describe('Such as HEAD~1 or main...HEAD'),
    stat: z.boolean().optional().describe('Only count the lines of each file'),
  }),
  async prepare({ path = '.', staged, ref, stat }, context) {
    const paths = await pathspecs(context.checkout, [path]);
    const options = [
      '--no-ext-diff',
      '--no-textconv',
      '--relative',
      ...(staged ? ['--cached'] : []),
      ...(ref ? [ref] : []),
    ];
    const diff = (form: string[], more: string[] = []) =>
      readGit(context, ['diff', ...form, ...options, '--', ...paths, ...more]);
    return prepareRead('Read the git diff', async () => {
      const [names, status] = await Promise.all([
        diff(['--name-only', '--no-renames', '-z']),
        readStatus(context, paths),
      ]);
      const changed = names.split('\0').filter(Boolean);
      const secrets = changed.filter(isSecretFile);
      const denied = changed.filter((file) => !isSecretFile(file) && !context.searchable(file));
      const printed = await diff(
        stat ? ['--stat=1000', '--stat-graph-width=20'] : [],
        [...secrets, ...denied].map((file) => `:(exclude,literal)${file}`),
      );
      const leftOut = [
        ...(secrets.length > 0 ? [`Changed, but left out as they may hold secrets: ${secrets.join(', ')}`] : []),
        ...(denied.length > 0 ? [`Changed, but left out as a rule denies reading them: ${denied.join(', ')}`] : []),
      ].join('\n');
      // Not trimmed: the last line of a diff may be a blank one, or end in spaces.
      const text = (printed.replace(/^index [0-9a-f]+\.\.[0-9a-f]+.*\n/gm, '') + leftOut).replace(/\n$/, '');
      return [text || (await emptyResult('No changes', path, context)), ...notInDiff(status, staged, ref)].join('\n');
    });
  },
});

export const gitLog = defineTool({
  name: 'git_log',
  description: 'Recent commits, one a line.',
  parallel: true,
  schema: z.object({
    path: z.string().optional(),
    ref: revision.optional(),
    limit: z.number().int().min(1).max(500).optional().describe('Default 20'),
  }),
  async prepare({ path, ref, limit = 20 }, context) {
    const paths = await pathspecs(context.checkout, path ? [path] : []);
    const args = [
      'log',
      `--max-count=${limit + 1}`,
      '--format=%h %as %an: %s%d',
      ...(ref ? [ref] : []),
      '--',
      ...paths,
    ];
    return prepareRead('Read the git log', async () => {
      const log = await readGit(context, args).catch((error: Error) => {
        if (error.message.includes('does not have any commits')) return '';
        throw error;
      });
      if (!log) return emptyResult('No commits', path ?? '.', context);
      const commits = log.trimEnd().split('\n');
      const more =
        commits.length > limit ? ['[There are older commits. Raise limit, or give the last one as ref.]'] : [];
      return [...commits.slice(0, limit), ...more].join('\n');
    });
  },
});

export function listBranches(context: ToolContext): Prepared {
  const args = ['branch', '--all', '--format=%(HEAD) %(refname:short) %(objectname:short) %(upstream:track)'];
  return prepareRead(
    'Listed the git branches',
    async () => (await readGit(context, args)).replace(/ +$/gm, '').trimEnd() || 'No branches yet.',
  );
}
