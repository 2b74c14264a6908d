import type { Entry } from '../../../shared/history.ts';
import type { Checkout } from '../checkout.ts';
import { findRepository } from '../git/repository.ts';
import { operationMarks } from '../git/status.ts';
import type { Revision } from './revisions.ts';

/** Names a merge or the like that a command began and git still waits for. The next commit would finish it without its changes. */
export async function unfinishedInGit({ host, root }: Checkout, entries: readonly Entry[], revisions: Revision[]) {
  const commands = new Set(revisions.flatMap((revision) => revision.entries.filter(({ kind }) => kind === 'command')));
  const repository = commands.size > 0 ? await findRepository(host, root) : undefined;
  if (!repository) return [];
  const marks = await host.read(
    operationMarks.map(([name]) => ({ path: `${repository.gitFolder}/${name}`, length: 0 })),
  );
  const index = marks.findIndex(({ stat }) => stat);
  const [operation, began] = [operationMarks[index]?.[1], marks[index]?.stat?.mtimeMs ?? Infinity];
  const maker = entries.find(({ at }) => at >= began);
  if (!maker || !commands.has(maker)) return [];
  return [`the ${operation} that git is still in the middle of ("git ${operation} --abort" ends it)`];
}
