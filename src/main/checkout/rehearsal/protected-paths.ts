import { posix } from 'node:path';
import { oneAtATime } from '../../../shared/queue.ts';
import { type FileEntry, longestTickMs } from '../../host/files.ts';
import { type Checkout, perCheckout } from '../checkout.ts';
import { isSecretFile } from '../files/secret-files.ts';
import { dependencyFolders } from '../shell/sandbox/restricted.ts';
import { CannotRehearse } from './overlay.ts';

const most = { entries: 500_000, paths: 400, foldersToListAgain: 50 };

interface Folder {
  /** Absent if it had changed so lately that another change might leave the same time. */
  mtimeMs?: number;
  files: string[];
  hasRepository: boolean;
}

/** Finds a project's protected files and inner repositories. After the first time, it lists only folders that changed. */
class ProtectedPaths {
  /** By path. A folder comes before those inside it. */
  private readonly folders = new Map<string, Folder>();
  private readonly inOrder = oneAtATime();

  constructor(private readonly checkout: Checkout) {}

  find(): Promise<{ files: string[]; repositories: string[] }> {
    return this.inOrder(async () => {
      await this.update().catch((error) => {
        this.folders.clear();
        throw error;
      });
      const [files, repositories]: [string[], string[]] = [[], []];
      for (const [path, folder] of this.folders) {
        files.push(...folder.files);
        if (folder.hasRepository && path !== '.') repositories.push(`${path}/.git`);
      }
      if (files.length + repositories.length > most.paths)
        throw new CannotRehearse(`the project has more than ${most.paths} protected files to hide`);
      return { files, repositories };
    });
  }

  private async update(): Promise<void> {
    const { host, root } = this.checkout;
    const known = this.folders.size > 0 ? [...this.folders.keys()] : ['.'];
    const stamps = await host.stamps(root, known);
    const changed = known.flatMap((path, at) => {
      const mtimeMs = stamps[at]?.mtimeMs;
      return mtimeMs !== undefined && mtimeMs === this.folders.get(path)?.mtimeMs ? [] : { path, mtimeMs };
    });
    if (this.folders.size === 0 || changed.length > most.foldersToListAgain) {
      this.folders.clear();
      return this.addTree({ path: '.', mtimeMs: stamps[0]?.mtimeMs });
    }
    for (const folder of changed) if (this.folders.has(folder.path)) await this.listAgain(folder);
  }

  private async listAgain(folder: { path: string; mtimeMs?: number }): Promise<void> {
    this.reset(folder);
    const inner = (await this.list(folder.path, 1)).filter((entry) => this.add(entry));
    const names = new Set(inner.map(({ path }) => path));
    for (const path of this.folders.keys()) {
      const parent = posix.dirname(path);
      const isGone = parent === folder.path ? !names.has(path) : !this.folders.has(parent);
      if (isGone && path !== '.') this.folders.delete(path);
    }
    for (const entry of inner) if (!this.folders.has(entry.path)) await this.addTree(entry);
  }

  private async addTree(top: { path: string; mtimeMs?: number }): Promise<void> {
    const listedAt = Date.now();
    this.reset(top, listedAt);
    for (const entry of await this.list(top.path)) if (this.add(entry)) this.reset(entry, listedAt);
  }

  private async list(folder: string, depth?: number): Promise<FileEntry[]> {
    const { host, root } = this.checkout;
    const entries = await host.scan(posix.join(root, folder), { depth, skip: dependencyFolders, limit: most.entries });
    if (entries.length >= most.entries)
      throw new CannotRehearse('the project is too large to find its protected files');
    return folder === '.' ? entries : entries.map((entry) => ({ ...entry, path: `${folder}/${entry.path}` }));
  }

  private reset({ path, mtimeMs }: { path: string; mtimeMs?: number }, now = Date.now()): void {
    const isSettled = mtimeMs !== undefined && now - mtimeMs > longestTickMs;
    this.folders.set(path, { mtimeMs: isSettled ? mtimeMs : undefined, files: [], hasRepository: false });
  }

  /** Notes an entry in its folder, and says whether it is a folder to enter. */
  private add({ path, kind }: FileEntry): boolean {
    const [parent, name] = [this.folders.get(posix.dirname(path)), posix.basename(path)];
    if (kind !== 'folder' && isSecretFile(name)) parent?.files.push(path);
    if (parent && kind === 'folder' && name === '.git') parent.hasRepository = true;
    return kind === 'folder' && !dependencyFolders.includes(name);
  }
}

export const protectedPathsOf = perCheckout((checkout) => new ProtectedPaths(checkout));
