import type { CommandProposal } from '../../../shared/proposal.ts';
import { isSecretFile } from '../../checkout/files/secret-files.ts';
import { readGit } from '../../checkout/git/git.ts';
import { findRepository } from '../../checkout/git/repository.ts';
import type { ReadDenials } from '../../checkout/shell/sandbox/denied-files.ts';
import { findSecretFiles, type Restriction } from '../../checkout/shell/sandbox/restricted.ts';
import { isConfined } from '../../checkout/shell/shell.ts';
import { isWithin } from '../../host/paths.ts';
import { analyse } from '../../policy/command/analyse.ts';
import { braceAlternatives, resolvePath } from '../../policy/command/paths.ts';
import { onlyManagesGit, type Reading, readingOf } from '../../policy/command/read-only.ts';
import type { ToolContext } from '../tool.ts';

type Context = Pick<ToolContext, 'checkout' | 'settings' | 'signal'>;

const maxPaths = 500;

/** Whether it names no protected file, and nothing outside the project. In its sandbox it would not find them. */
async function staysInProject(reading: Reading, { checkout: { host, root } }: Context): Promise<boolean> {
  const { operands, folders, gitPaths } = reading;
  const { home } = host.machine;
  const starts = [root];
  for (const folder of folders) starts.push(resolvePath(folder, { home, cwd: starts.at(-1) ?? root }));
  const named = operands.flatMap(({ text, dynamic }) =>
    (dynamic ? braceAlternatives(text) : [text]).flatMap((word) => {
      const path = word.replace(/^--[\w-]+=/, '');
      // A pattern is judged by the folder in which it starts.
      return dynamic && /[*?[]/.test(path) ? path.replace(/[^/]*[*?[].*/s, '.') : path;
    }),
  );
  // As in `HEAD:.env`. Any other word counts only if there is such a file, as `process.env` is usually text.
  if (gitPaths.some((path) => !/[*?]/.test(path) && path.split(':').some(isSecretFile))) return false;
  const paths = [...new Set(starts.flatMap((cwd) => named.map((path) => resolvePath(path, { home, cwd }))))];
  if (paths.length > maxPaths || !starts.every((start) => isWithin(start, root))) return false;
  const found = await host.read(paths.map((path) => ({ path, length: 0 })));
  const isFree = (path: string) => path === '/dev/null' || (isWithin(path, root) && !isSecretFile(path));
  return found.every(({ stat, realPath }, at) => !stat || (isFree(realPath) && !isSecretFile(paths[at] ?? '')));
}

/** The protected files that stay locked beside git. Absent if git could print one, or would be misled by the lock. */
async function lockedBesideGit(reading: Reading, secrets: string[], context: Context): Promise<string[] | undefined> {
  const { host, root } = context.checkout;
  const repository = await findRepository(host, root);
  if (!repository) return secrets;
  if (reading.git === 'content' && repository.top !== root) return undefined;
  const commits = reading.objectIds.map((id) => `${id}^{commit}`);
  const [listed] = await Promise.all([
    secrets.length > 0 ? readGit(context, ['ls-files', '-z', '--', ...secrets.map((path) => `:(literal)${path}`)]) : '',
    commits.length > 0 && readGit(context, ['rev-parse', ...commits, '--']),
  ]);
  const tracked = listed.split('\0').filter(Boolean);
  if (tracked.length > 0 && (reading.readsFiles || reading.git === 'content')) return undefined;
  return secrets.filter((path) => !tracked.includes(path));
}

/** The sandbox in which a command can run with no card. Absent for one that has to be judged as any other. */
export async function restrictionFor(proposal: CommandProposal, context: Context): Promise<Restriction | undefined> {
  const { approval, mode, disable } = context.settings;
  // Where commands run anyway, hiding more from some of them would only make them fail.
  const runsAnyway = approval === 'auto' && mode === 'build';
  if (runsAnyway || disable.includes('files')) return undefined;
  if (!isConfined(proposal) || proposal.network || proposal.background) return undefined;
  const reading = readingOf(await analyse(proposal.line));
  if (!reading || !(await staysInProject(reading, context))) return undefined;
  const secrets = reading.readsFiles || reading.git ? await findSecretFiles(context.checkout) : [];
  if (!secrets) return undefined;
  const locked = reading.git ? await lockedBesideGit(reading, secrets, context).catch(() => undefined) : secrets;
  return locked && { locked, git: Boolean(reading.git) };
}

/** Whether a command loses nothing if the project is read-only. Git may have to write, for its filters. */
export async function needsNoWrites(proposal: CommandProposal): Promise<boolean> {
  const asksIfWritable = /\s-w(?:ritable)?\b/.test(proposal.line);
  if (!isConfined(proposal) || proposal.background || asksIfWritable) return false;
  const reading = readingOf(await analyse(proposal.line));
  return reading !== undefined && !reading.git;
}

/** Git would take a locked file for a changed one, so a line of git commands that print no file gets no locks. */
export async function readDenialsFor(
  { line }: CommandProposal,
  context: ToolContext,
): Promise<ReadDenials | undefined> {
  const denials = context.readDenials();
  return denials.denies && onlyManagesGit(await analyse(line)) ? { outside: denials.outside } : denials;
}

/** Also locks the files that a rule keeps from being read, which a search or a link may reach. If it cannot, a search is refused. */
export async function lockDeniedFiles(
  proposal: CommandProposal,
  restriction: Restriction | undefined,
  context: Context & Pick<ToolContext, 'searchable' | 'limitsReading'>,
): Promise<Restriction | undefined> {
  const reading = context.limitsReading() ? readingOf(await analyse(proposal.line)) : undefined;
  if (!(reading?.readsFiles || reading?.git === 'content') || !(await staysInProject(reading, context)))
    return restriction;
  const denied = await findSecretFiles(context.checkout, (path) => !context.searchable(path));
  if (denied?.length === 0) return restriction;
  const canLock = denied && isConfined(proposal) && !proposal.background;
  const locked =
    canLock && (reading.git ? await lockedBesideGit(reading, denied, context).catch(() => undefined) : denied);
  if (locked) return { locked: [...new Set([...locked, ...(restriction?.locked ?? [])])], git: Boolean(reading.git) };
  if (reading.git !== 'content' && !reading.searches) return restriction;
  throw new Error(
    'This command could print files that a rule keeps from being read. Use grep, git_diff or read_file, which leave them out.',
  );
}
