import { sha256 } from '../../../store/hash.ts';
import type { FileChange } from '../../changes/change.ts';
import { editableAt, inFile, isStale, overwrite, staleNote } from '../edit/guard.ts';
import type { KnownFiles } from '../edit/known-files.ts';
import { replace } from '../edit/replace.ts';
import type { Files, ProjectFile } from '../files.ts';
import { TextFile } from '../text-file.ts';
import { placeChunks } from './chunks.ts';
import type { Operation, Update } from './parse.ts';

/** The changes that a patch would make, with a line for the model on each operation. Nothing is written. */
export async function planPatch(operations: Operation[], files: Files, known: KnownFiles) {
  const plan = new Plan(files, known);
  const report: string[] = [];
  for (const operation of operations) report.push(await plan.add(operation));
  return { changes: plan.changes, report };
}

/** An operation sees the files as the ones before it left them. */
class Plan {
  private readonly touched = new Map<string, FileChange>();

  constructor(
    private readonly files: Files,
    private readonly known: KnownFiles,
  ) {}

  get changes(): FileChange[] {
    const isChange = ({ before, after }: FileChange) => (before && after ? !before.equals(after) : before !== after);
    return [...this.touched.values()].filter(isChange);
  }

  async add(operation: Operation): Promise<string> {
    if (operation.kind === 'update') return this.update(operation);
    const { change, stat } = await this.open(operation.path, operation.kind === 'delete');
    const { path, after: bytes } = change;
    if (operation.kind === 'add') {
      // Deleting a file and adding it again loses unread lines just as an overwrite does.
      const replaced = bytes ?? (this.known.hash(path) ? change.before : null);
      this.put(change, overwrite(path, replaced, operation.text, this.known), true);
      return `${bytes ? 'Overwrote' : 'Created'} ${path}`;
    }
    if (!bytes) throw new Error(`${path} does not exist.`);
    Object.assign(change, { after: null, beforeMode: stat?.mode });
    return `Deleted ${path}`;
  }

  private async update(update: Update): Promise<string> {
    const { change: source, stat } = await this.open(update.path, update.moveTo !== undefined);
    const { path, after: bytes } = source;
    if (!bytes) throw new Error(`${path} does not exist. Create it with "*** Add File".`);
    if (stat?.kind === 'symlink') throw new Error(`${path} is a symlink. Move it with run_command.`);
    const onlyMoves = 'chunks' in update && update.chunks.length === 0;
    const unread = !onlyMoves && !this.known.hash(path) && this.known.wasShown(path, oldLinesOf(update));
    const stale = onlyMoves || unread ? this.known.hash(path) !== sha256(bytes) : isStale(path, bytes, this.known);
    const { after, remarks } = onlyMoves ? { after: bytes, remarks: [] } : patched(path, bytes, update, stale);
    const how = remarks.length > 0 ? ` (${[...new Set(remarks)].join('; ')})` : '';
    const warning = stale && !onlyMoves && !unread ? `. ${staleNote}; read it again before you rely on it` : '';

    const { change: target, stat: replaced } = update.moveTo
      ? await this.open(update.moveTo, false, true)
      : { change: source };
    if (target !== source) {
      if (target.after && isStale(target.path, target.after, this.known)) {
        throw new Error(`${target.path} has changed since you last read it. Read it again before you overwrite it.`);
      }
      const movedFrom = source.before ? path : source.movedFrom;
      Object.assign(target, { movedFrom, beforeMode: replaced?.mode, afterMode: source.afterMode ?? stat?.mode });
      Object.assign(source, { after: null, beforeMode: stat?.mode });
    }
    this.put(target, after, !stale || unread);
    return `${target === source ? `Updated ${path}` : `Moved ${path} to ${target.path}`}${how}${warning}`;
  }

  private async open(
    name: string,
    keepLink = false,
    exact = false,
  ): Promise<{ change: FileChange; stat?: ProjectFile['stat'] }> {
    if (name.endsWith('/')) throw new Error(`${name} names a folder. Give the path of a file.`);
    const { path, stat, bytes = null } = await this.files.load(name, { keepLink, exact });
    const change = this.touched.get(path) ?? { path, before: bytes, after: bytes };
    this.touched.set(path, change);
    return { change, stat };
  }

  private put(change: FileChange, after: Buffer, known: boolean): void {
    if (known) this.known.assume({ path: change.path, before: change.after, after, known });
    Object.assign(change, { after, known });
  }
}

function oldLinesOf(update: Update): string[] {
  return 'chunks' in update
    ? update.chunks.flatMap(({ old }) => old)
    : update.swaps.flatMap(({ old }) => old.split('\n'));
}

function patched(path: string, bytes: Buffer, update: Update, stale: boolean) {
  const { file: original, save } = editableAt(path, bytes, oldLinesOf(update));
  if ('chunks' in update) {
    const { edits, remarks } = inFile(path, () => placeChunks(original.text, update.chunks, stale), stale);
    return { after: save(inFile(path, () => original.splice(edits))), remarks };
  }
  let file = original;
  const remarks = update.swaps.flatMap((swap, index) => {
    const where = `${path}, hunk ${index + 1}`;
    const { edits, strategy } = inFile(where, () => replace(file, { ...swap, stale }), stale);
    file = new TextFile(
      inFile(where, () => file.splice(edits)),
      original.encoding,
    );
    return strategy === 'exact' ? [] : `match: ${strategy}`;
  });
  return { after: save(file.bytes), remarks };
}
