import { randomBytes } from 'node:crypto';
import { posix } from 'node:path';
import { UsageError } from '../../shared/errors.ts';
import type { Version } from '../../shared/history.ts';
import type { WorktreeSummary } from '../../shared/worktrees.ts';
import type { Database, Sql } from './sqlite.ts';

/** Where on its host a worktree is. */
export interface WorktreePlace {
  /** The folder of all worktrees. */
  parent: string;
  /** The name of the repository's top folder. */
  name: string;
  /** The way from there to the project's folder. */
  prefix: string;
}

/** What one merge did to one file. */
export interface MergedFile {
  /** The merge base that it started from, and the one that holds after it. */
  from: string | null;
  to: Version;
  /** The hash of what it replaced. Absent if it wrote nothing. */
  replaced?: string | null;
  /** The file's path in the project, if the user had moved it. */
  movedTo?: string;
}

export interface MergeRecord {
  /** A merge into the worktree is how a conflict is handed to the model. */
  into: 'project' | 'worktree';
  /** Its entry in the history of that side. */
  entry?: string;
  files: Record<string, MergedFile>;
}

export interface WorktreeRow extends Omit<WorktreeSummary, 'path'> {
  workspace: string;
  place: WorktreePlace;
  /** The commit at which its branch began. */
  start?: string;
  /** The ignored files have been copied, and the set-up command has run. */
  copied?: boolean;
  setUp?: boolean;
  merges: MergeRecord[];
}

/** `data` is beside the working tree, and holds what Tenon keeps for it. */
export function foldersOf({ id, place }: Pick<WorktreeRow, 'id' | 'place'>) {
  const own = posix.join(place.parent, id);
  const top = posix.join(own, place.name);
  return { own, top, root: posix.join(top, place.prefix), data: posix.join(own, '.data') };
}

export function worktreeSummary(row: WorktreeRow): WorktreeSummary {
  const { id, state, branch, unmerged, merged, attempt, planned } = row;
  return { id, state, path: foldersOf(row).root, branch, unmerged, merged, attempt, planned };
}

export class WorktreeTable {
  /** Told of each change that this process makes. */
  onChange: (id: string) => void = () => {};

  constructor(
    private readonly database: Database,
    private readonly sql: Sql,
  ) {}

  create(workspace: string, place: WorktreePlace): WorktreeRow {
    const id = randomBytes(3).toString('hex');
    if (this.find(id)) return this.create(workspace, place);
    const details = { place, state: 'new', unmerged: 0, merged: false, merges: [] };
    this.sql('INSERT INTO worktrees VALUES (?, ?, ?)').run(id, workspace, JSON.stringify(details));
    return this.get(id);
  }

  find(id: string): WorktreeRow | undefined {
    return this.select('id = ?', id)[0];
  }

  get(id: string): WorktreeRow {
    const row = this.find(id);
    if (!row) throw new UsageError(`There is no worktree "${id}". "tenon worktrees" lists them.`);
    return row;
  }

  /** Newest first. */
  list(workspace?: string): WorktreeRow[] {
    return this.select('workspace = coalesce(?, workspace)', workspace ?? null);
  }

  attempts(group: string): WorktreeRow[] {
    return this.select("details ->> '$.attempt.group' = ?", group);
  }

  update(worktree: string, changes: Partial<WorktreeRow>): void {
    const update = this.database.transaction(() => {
      const { id, workspace, ...details } = { ...this.get(worktree), ...changes };
      const json = JSON.stringify(details);
      return this.sql('UPDATE worktrees SET details = ? WHERE id = ? AND details != ?').run(json, id, json);
    });
    if (update.immediate().changes > 0) this.onChange(worktree);
  }

  delete(id: string): void {
    this.sql('DELETE FROM worktrees WHERE id = ?').run(id);
    this.sql('DELETE FROM drafts WHERE owner = ?').run(id);
  }

  relocate(from: string, to: string): void {
    this.sql('UPDATE worktrees SET workspace = ? WHERE workspace = ?').run(to, from);
  }

  private select(condition: string, value: string | null): WorktreeRow[] {
    return this.sql<{ id: string; workspace: string; details: string }>(
      `SELECT * FROM worktrees WHERE ${condition} ORDER BY rowid DESC`,
    )
      .all(value)
      .map(({ details, ...row }) => ({ ...JSON.parse(details), ...row }));
  }
}
