import type { PlatformPath } from 'node:path';
import { limits } from '../../../shared/limits.ts';
import { type ReadRequest, type Stat, WriteError } from '../../host/files.ts';
import { pathsOf } from '../../host/paths.ts';
import { hashOrNull } from '../../store/hash.ts';
import type { FileChange } from '../changes/change.ts';
import { type Checkout, perCheckout } from '../checkout.ts';
import { decode, isBinary } from './encoding.ts';

/** A path that is known to be inside the project, with its symlinks resolved. */
export interface ProjectFile {
  /** Relative to the project, with forward slashes. The project itself is `.`. */
  path: string;
  /** On the host. Never shown to a model. */
  absolute: string;
  /** Absent when nothing is there. */
  stat?: Stat;
  bytes?: Buffer;
}

export type Range = Omit<ReadRequest, 'path'>;

const causes: Record<string, string> = {
  CHANGED: 'it changed on disk in the meantime. Read it again',
  EACCES: 'permission is denied, or it is read-only',
  EPERM: 'permission is denied, or it is read-only',
  EROFS: 'the project is on a read-only file system',
  ENOSPC: 'the disk is full',
  EDQUOT: 'the disk quota is used up',
  EISDIR: 'it is a folder',
  ENOTDIR: 'a part of its path is a file, not a folder',
  ENOENT: 'its folder or link target is gone',
  ELOOP: 'its symlinks form a loop',
  ENAMETOOLONG: 'its name is too long',
};

const mayLookAlike = /[ '"\P{ASCII}]/u;

/** A name without the differences that are hard to see: kinds of space, curly quotes, invisible marks and Unicode's normal forms. */
function visibleForm(name: string): string {
  return name
    .normalize()
    .replace(/\p{Cf}/gu, '')
    .replace(/\p{Zs}/gu, ' ')
    .replace(/[‘’ʼ]/g, "'")
    .replace(/[“”]/g, '"');
}

function withEscapes(name: string): string {
  return JSON.stringify(name).replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
}

export class OutsideProject extends Error {
  constructor(readonly path = '') {
    super(`${path} is outside the project. Only paths inside it can be used.`);
  }
}

/** Turns a model's path into a real one inside the project. For reading, `readable.ts` also takes one outside. */
export class Files {
  private readonly paths: PlatformPath;
  private readonly listeners = new Set<(changes: FileChange[]) => void>();

  constructor(private readonly checkout: Pick<Checkout, 'host' | 'root'> & Partial<Pick<Checkout, 'config'>>) {
    this.paths = pathsOf(checkout.host.machine.platform);
  }

  /** Refuses a path that leaves the project by `..`, as an absolute path or through a symlink. */
  resolve(path: string, length = 0): Promise<ProjectFile> {
    return this.find(path, { length });
  }

  async read(path: string, range: Range): Promise<ProjectFile> {
    const [file] = await this.readMany([path], range);
    if (!file) throw new Error(`Cannot read ${path}.`);
    return file;
  }

  /** In one round trip. */
  async readMany(paths: string[], range: Range): Promise<ProjectFile[]> {
    const reads = await this.checkout.host.read(paths.map((path) => ({ ...range, path: this.absolute(path) })));
    return reads.map(({ realPath, stat, bytes, error }, index) => {
      const path = this.relative(realPath);
      if (path === undefined) throw new OutsideProject(paths[index]);
      if (error) throw new Error(`Cannot read ${path}: ${causes[error] ?? error}.`);
      return { path, absolute: realPath, stat, bytes };
    });
  }

  /** A whole file, to be changed. `bytes` is absent if it does not exist. `exact` takes no name that only looks alike. */
  async load(path: string, { keepLink, exact }: { keepLink?: boolean; exact?: boolean } = {}): Promise<ProjectFile> {
    const range = { keepLink, length: limits.editableFileBytes };
    const file = await (exact ? this.read(path, range) : this.find(path, range));
    if (file.stat && !file.bytes) {
      throw new Error(`${file.path} is ${file.stat.kind === 'folder' ? 'a folder' : 'not a regular file'}.`);
    }
    if (file.stat && file.stat.size > limits.editableFileBytes) {
      throw new Error(
        `${file.path} is larger than ${limits.editableFileBytes / 2 ** 20} MiB, the limit for a whole file.`,
      );
    }
    return file;
  }

  /** The whole text, without a byte order mark. Rejects for a file that is missing, binary or huge. */
  async readText(path: string): Promise<string> {
    const file = await this.load(path);
    if (!file.bytes) throw new Error(`${file.path} does not exist.`);
    if (isBinary(file.bytes)) throw new Error(`${file.path} is a binary file.`);
    return decode(file.bytes);
  }

  /** Rejects if the editor that started Tenon has unsaved changes to one of the files. */
  async refuseUnsaved(changes: FileChange[]): Promise<void> {
    const { config, root } = this.checkout;
    const unsaved = (await config?.unsavedFiles?.(root, changes)) ?? [];
    if (unsaved.length === 0) return;
    const fact = `The editor has unsaved changes to ${unsaved.join(', ')}, so nothing was changed.`;
    throw new Error(`${fact} The user must save or discard them first. Do not write there in another way.`);
  }

  /** All or nothing, and only if each file still has its `before`. Returns the folders that it made. */
  async write(changes: FileChange[]): Promise<string[]> {
    const { host, root } = this.checkout;
    const stray = changes.find(({ path }) => this.relative(this.absolute(path)) !== path);
    if (stray) throw new OutsideProject(stray.path);
    await this.refuseUnsaved(changes);
    try {
      // Since the change was approved, the project may have gone, or a folder on the way become a symlink.
      const made = await host.write(
        changes.map(({ path, before, after, afterMode }) => ({
          path: this.absolute(path),
          bytes: after,
          expected: hashOrNull(before),
          mode: afterMode,
        })),
        root,
      );
      for (const listener of this.listeners) listener(changes);
      return made.flatMap((folder) => this.relative(folder) ?? []);
    } catch (error) {
      if (!(error instanceof WriteError)) throw error;
      if (error.path === root) throw new Error('The project folder is no longer there. Nothing was changed.');
      const cause = causes[error.code] ?? error.code;
      throw new Error(`Cannot write ${this.relative(error.path)}: ${cause}. Nothing was changed.`);
    }
  }

  /** Recorded paths as they are now. One is left out if a folder, a link on the way or a huge file is in its place. */
  async contents(paths: string[]): Promise<Map<string, { bytes: Buffer | null; mode?: number }>> {
    const length = limits.editableFileBytes;
    const reads = await this.inPlace(paths, length);
    return new Map(
      reads.flatMap(({ path, stat, bytes = null }) =>
        stat && (!bytes || stat.size > length) ? [] : [[path, { bytes, mode: stat?.mode }]],
      ),
    );
  }

  /** The listener is called for every write: edits, undo and revert. Returns the function that stops listening. */
  onWrite(listener: (changes: FileChange[]) => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  /** The project's name for a real path on the host, if it is inside. */
  relative(absolute: string): string | undefined {
    const parts = this.paths.relative(this.checkout.root, absolute).split(this.paths.sep);
    const path = parts.join('/');
    return parts[0] === '..' || this.paths.isAbsolute(path) ? undefined : path || '.';
  }

  /** If no file has exactly that name, takes the one that looks the same, as nobody can see or type the difference. */
  private async find(path: string, range: Range): Promise<ProjectFile> {
    const file = await this.read(path, range);
    if (file.stat || !mayLookAlike.test(file.path)) return file;
    let found = '.';
    for (const name of file.path.split('/')) {
      const alike = mayLookAlike.test(name) ? await this.namesLike(name, found) : [];
      if (alike.length > 1 && !alike.includes(name)) {
        throw new Error(`${file.path} could mean ${alike.map(withEscapes).join(' or ')}. Give one of them exactly.`);
      }
      found += `/${alike.length === 1 ? alike[0] : name}`;
    }
    return this.read(found, range);
  }

  private async namesLike(name: string, folder: string): Promise<string[]> {
    const { absolute, stat } = await this.read(folder, { length: 0 });
    const entries = stat?.kind === 'folder' ? await this.checkout.host.scan(absolute, { depth: 1 }) : [];
    return entries.map(({ path }) => path).filter((other) => visibleForm(other) === visibleForm(name));
  }

  /** The reads of those paths that are readable and still real, with no symlink on the way to them. */
  async inPlace(paths: string[], length: number) {
    const requests = paths.map((path) => ({ path: this.absolute(`./${path}`), length, keepLink: true }));
    const reads = paths.length > 0 ? await this.checkout.host.read(requests) : [];
    return reads.flatMap((read, index) => {
      const path = this.relative(read.realPath);
      return path !== undefined && path === paths[index] && !read.error ? { ...read, path } : [];
    });
  }

  private absolute(path: string): string {
    if (path.includes('\0')) throw new Error('A path cannot hold a NUL character.');
    if (/^~(\/|$)/.test(path)) throw new OutsideProject(path);
    return this.paths.resolve(this.checkout.root, path);
  }
}

export const filesOf = perCheckout((checkout) => new Files(checkout));
