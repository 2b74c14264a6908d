import { createHash } from 'node:crypto';
import {
  type FSWatcher,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  renameSync,
  statSync,
  watch,
  writeFileSync,
} from 'node:fs';
import { dirname, join } from 'node:path';
import { oneAtATime } from '../../shared/queue.ts';
import { makeDataFolder } from './home.ts';
import { type Patch, patchJsonc, unreadText } from './jsonc.ts';

/** A place that holds settings files: `TENON_HOME`, or a project on any host. */
export interface SettingsFolder {
  /** The text of every settings file, by path. */
  read(): Promise<Map<string, string>>;
  write(path: string, text: string): Promise<void>;
  /** Calls `changed` soon after one of `paths`, or a new settings file, changes. Returns the way to stop. */
  watch(paths: string[], changed: () => void): () => void;
}

/** Begins the first reading now, for a folder that is about to be opened. */
export function readingAlready(folder: SettingsFolder): SettingsFolder {
  const first = folder.read();
  first.catch(() => {});
  const unused = [first];
  return { ...folder, read: () => unused.pop() ?? folder.read() };
}

/** Watches each of `folders` that exists for entries whose name `matters`. It keeps no process alive. */
export function watchFolders(
  folders: string[],
  matters: (name: string, folder: string) => boolean,
  changed: () => void,
) {
  let timer: NodeJS.Timeout | undefined;
  const fire = () => {
    timer = undefined;
    changed();
  };
  const watchers: FSWatcher[] = [];
  for (const folder of new Set(folders)) {
    try {
      const watcher = watch(folder, { persistent: false }, (_, name) => {
        if (!timer && name && matters(name, folder)) timer = setTimeout(fire, 50).unref();
      });
      watchers.push(watcher.on('error', () => watcher.close()));
    } catch {
      // The folder is not there yet, or the system is out of watches. Each turn reads the settings anyway.
    }
  }
  return () => {
    for (const watcher of watchers) watcher.close();
  };
}

/** Replaces a file in one step, so that a reader never sees half of it. A symlink stays one. */
export function writeWhole(path: string, text: string): void {
  const existing = statSync(path, { throwIfNoEntry: false });
  const target = existing ? realpathSync(path) : path;
  const draft = `${target}.${process.pid}.tmp`;
  mkdirSync(dirname(target), { recursive: true, mode: 0o700 });
  writeFileSync(draft, text, { mode: existing?.mode ?? 0o600 });
  renameSync(draft, target);
}

/** The files whose loss would loosen something. */
export const restrictingFiles = ['config.json', 'permissions.json'];
export const brokenLinkText = unreadText('is a link that leads nowhere');

const isSettingsFile = (name: string) => /\.(json|yaml)$/.test(name);

/** Windows PowerShell's `>` writes UTF-16, with its mark. */
function readUnicode(path: string): string {
  const bytes = readFileSync(path);
  return new TextDecoder(bytes[0] === 0xff ? 'utf-16le' : 'utf-8').decode(bytes);
}

export function homeFolder(home: string): SettingsFolder {
  makeDataFolder(home);
  return {
    async read() {
      const files = new Map<string, string>();
      for (const entry of readdirSync(home, { withFileTypes: true }).filter(({ name }) => isSettingsFile(name))) {
        const { name } = entry;
        const stats = statSync(join(home, name), { throwIfNoEntry: false });
        if (stats?.isFile()) files.set(name, readUnicode(join(home, name)));
        else if (!stats && entry.isSymbolicLink() && restrictingFiles.includes(name)) files.set(name, brokenLinkText);
      }
      return files;
    },
    write: async (path, text) => writeWhole(join(home, path), text),
    watch: (_, changed) => watchFolders([home], isSettingsFile, changed),
  };
}

/** The current text of a folder's settings files. */
export class WatchedFiles {
  files: ReadonlyMap<string, string> = new Map();
  /** Differs whenever any of the files does. */
  fingerprint = '';
  private unwatch?: () => void;
  private closed = false;
  private readonly inOrder = oneAtATime();

  constructor(
    private readonly folder: SettingsFolder,
    private readonly changed: () => void,
  ) {}

  refresh(): Promise<void> {
    return this.inOrder(() => this.read());
  }

  /** `written` is told the fingerprint from just before the write, once the new one is known. */
  patch(path: string, patch: Patch, written?: (before: string) => Promise<void>): Promise<void> {
    return this.inOrder(async () => {
      await this.read();
      const before = this.fingerprint;
      await this.folder.write(path, patchJsonc(this.files.get(path) ?? '', patch, path));
      await this.read(() => written?.(before));
    });
  }

  close(): void {
    this.closed = true;
    this.unwatch?.();
  }

  private async read(beforeNotifying?: () => Promise<void> | undefined) {
    const files = await this.folder.read();
    const fingerprint = createHash('sha256')
      .update(JSON.stringify([...files].sort()))
      .digest('hex');
    const unwatch = this.unwatch;
    // A folder that has vanished is reported by whatever works in it, not by its watcher.
    if (!this.closed) this.unwatch = this.folder.watch([...files.keys()], () => this.refresh().catch(() => {}));
    unwatch?.();
    if (fingerprint === this.fingerprint) return;
    Object.assign(this, { files, fingerprint });
    await beforeNotifying?.();
    this.changed();
  }
}
