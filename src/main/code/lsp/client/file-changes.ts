import { posix } from 'node:path';
import picomatch from 'picomatch';
import type { Checkout } from '../../../checkout/checkout.ts';
import { searchOf } from '../../search/search.ts';
import { extensionOf } from '../setup/language.ts';
import type { ServerPlan } from '../setup/plan.ts';

export const fileEvents = { created: 1, changed: 2, deleted: 3 };

export interface FileEvent {
  path: string;
  type: number;
}

/** Finds what commands and other editors did to a server's files. Unlike a watcher it is never late, on any host. */
export class FileChangeScanner {
  private stamps?: Map<string, string>;
  private readonly isRelevant: (path: string) => boolean;

  constructor(
    private readonly checkout: Checkout,
    private readonly plan: ServerPlan,
  ) {
    const { extensions, roots, watch } = plan.language;
    const isWatched = picomatch([...roots, ...watch], { dot: true });
    this.isRelevant = (path) => extensionOf(path) in extensions || isWatched(posix.basename(path));
  }

  /** What has changed since the last call. The first call only records the state. */
  async changes(): Promise<FileEvent[]> {
    const { host, root } = this.checkout;
    const paths: string[] = [];
    for await (const batch of searchOf(this.checkout).walk({ path: this.plan.root })) {
      for (const path of batch) if (this.isRelevant(path)) paths.push(path);
    }
    const found = await host.stamps(root, paths);
    const now = new Map(
      paths.map((path, index) => [path, `${found[index]?.size}:${found[index]?.mtimeMs}:${found[index]?.ctimeMs}`]),
    );
    const before = this.stamps ?? now;
    this.stamps = now;
    const events: FileEvent[] = [];
    for (const [path, stamp] of now) {
      if (before.get(path) !== stamp)
        events.push({ path, type: before.has(path) ? fileEvents.changed : fileEvents.created });
    }
    for (const path of before.keys()) if (!now.has(path)) events.push({ path, type: fileEvents.deleted });
    return events;
  }
}
