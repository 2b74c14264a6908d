import { mkdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { codeOf } from '../../../shared/errors.ts';
import { parseJson } from '../../../shared/json.ts';
import { oneAtATime } from '../../../shared/queue.ts';
import { isLinkMode } from '../../host/files.ts';
import { shortHash } from '../../store/hash.ts';
import { lockFile } from '../../store/writers.ts';
import { type Checkout, perCheckout } from '../checkout.ts';
import { filesOf } from '../files/files.ts';
import { findRepository } from '../git/repository.ts';
import { type CopyRecord, copyFolder } from './copy-folder.ts';
import { transferOn } from './transfer.ts';

const keptMs = 14 * 24 * 3600_000;

/** How a copy is to differ from the checkout, by path. `null` bytes mean no file. */
export type Overlay = ReadonlyMap<string, { bytes: Buffer | null; mode?: number }>;

export interface ScratchCopy {
  /** The copy, in which programs run as they do in the original. */
  checkout: Checkout;
  /** The folder that was copied with it: its repository's top, where dependencies may be. */
  top: string;
}

async function applyOverlay(copy: Checkout, overlay: Overlay): Promise<void> {
  const files = filesOf(copy);
  // Deletions go first, as a file or a link may stand where a folder was.
  for (const deleting of [true, false]) {
    const wanted = [...overlay].filter(([, { bytes }]) => (bytes === null) === deleting);
    const present = await files.contents(wanted.map(([path]) => path));
    const changes = wanted.map(([path, { bytes: after, mode }]) => {
      const current = present.get(path);
      const afterMode = mode ?? (isLinkMode(current?.mode) ? undefined : current?.mode);
      return { path, before: current?.bytes ?? null, after, afterMode };
    });
    const effective = changes.filter(({ before, after }) => before || after);
    if (effective.length > 0) await files.write(effective);
  }
}

/** A copy of the checkout under Tenon's folder, which is kept and refreshed, for running other versions of the files. */
class ScratchCopies {
  private readonly inOrder = oneAtATime();
  private readonly checkouts = new Map<string, Checkout>();

  constructor(private readonly checkout: Checkout) {}

  /** Lends `work` a copy that has the checkout's files as they are now, but for `overlay`. */
  use<Result>(overlay: Overlay, signal: AbortSignal, work: (copy: ScratchCopy) => Promise<Result>): Promise<Result> {
    return this.inOrder(async () => {
      const { name, lock } = await this.claim();
      try {
        const copy = await this.refresh(name, signal);
        await applyOverlay(copy.checkout, overlay);
        return await work(copy);
      } finally {
        lock.close();
      }
    }, signal);
  }

  /** Where its copies are on the host. */
  async folders(): Promise<string[]> {
    const { host, dataFolder } = this.checkout;
    const folder = posix.join(host.machine.tenonHome, 'copies');
    const entries = await host.scan(folder, { depth: 1 });
    return entries.flatMap(({ path }) => (path.startsWith(shortHash(dataFolder, 12)) ? posix.join(folder, path) : []));
  }

  async remove(): Promise<void> {
    for (const folder of await this.folders()) {
      const never = new AbortController().signal;
      await transferOn(this.checkout.host).remove(posix.dirname(folder), [posix.basename(folder)], never);
    }
  }

  /** Another Tenon may be using this checkout's copy. Then there is a second one. */
  private async claim() {
    const { dataFolder } = this.checkout;
    await mkdir(dataFolder, { recursive: true });
    for (let number = 1; ; number++) {
      const name = `${shortHash(dataFolder, 12)}-${number}`;
      try {
        return { name, lock: lockFile(join(dataFolder, `copy-${name}.lock`)) };
      } catch (error) {
        if (codeOf(error) !== 'SQLITE_BUSY') throw error;
      }
    }
  }

  private async refresh(name: string, signal: AbortSignal): Promise<ScratchCopy> {
    const { checkout } = this;
    const { host, root, dataFolder } = checkout;
    const [copies, repository] = await Promise.all([this.prepareFolder(name, signal), findRepository(host, root)]);
    const from = repository?.top ?? root;
    const top = posix.join(copies, name, posix.basename(from));
    const recordFile = join(dataFolder, `copy-${name}.json`);
    const saved = parseJson(await readFile(recordFile, 'utf8').catch(() => ''));
    const record: CopyRecord | undefined = Array.isArray(saved) ? new Map(saved) : undefined;
    try {
      const refreshed = await copyFolder(host, from, top, { signal, record });
      if (refreshed !== record) await writeFile(recordFile, JSON.stringify([...refreshed]));
    } catch (error) {
      // Half a copy is of no use, and may be what has filled the disk.
      if (!signal.aborted)
        await Promise.all([transferOn(host).remove(copies, [name], signal), rm(recordFile, { force: true })]);
      throw error;
    }
    const copyRoot = top + root.slice(from.length);
    const copy = this.checkouts.get(copyRoot) ?? { ...checkout, root: copyRoot, original: root };
    this.checkouts.set(copyRoot, copy);
    return { checkout: copy, top };
  }

  /** Marks the copy as used now, removes those of any project that have long been idle, and returns their folder. */
  private async prepareFolder(name: string, signal: AbortSignal): Promise<string> {
    const { host } = this.checkout;
    const folder = posix.join(host.machine.tenonHome, 'copies');
    const mark = posix.join(folder, name, '.used');
    await host.arrangeFolders({ remove: [mark], make: [mark] });
    const [[found], entries] = await Promise.all([
      host.read([{ path: folder, length: 0 }]),
      host.scan(folder, { depth: 1 }),
    ]);
    const idle = entries.filter(({ path, mtimeMs }) => path !== name && Date.now() - mtimeMs > keptMs);
    await transferOn(host).remove(
      folder,
      idle.map(({ path }) => path),
      signal,
    );
    return found?.realPath ?? folder;
  }
}

export const scratchCopiesOf = perCheckout((checkout) => new ScratchCopies(checkout));
