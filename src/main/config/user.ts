import { homeFolder, WatchedFiles } from './folder.ts';
import type { Patch } from './jsonc.ts';
import { type Launch, launchLayer } from './launch.ts';
import { tenonHome } from './paths.ts';

/** What all projects share: the user's files, and how Tenon was started. */
export class UserLayers {
  readonly home: string;
  readonly files: WatchedFiles;
  readonly warnings: string[] = [];
  readonly listeners = new Set<() => void>();
  readonly launchValues: Patch;

  constructor(readonly launch: Launch) {
    this.launchValues = launchLayer(launch, (warning) => this.warnings.push(warning));
    this.home = tenonHome(launch.env);
    this.files = new WatchedFiles(homeFolder(this.home), () => this.changed());
  }

  private changed() {
    for (const listener of this.listeners) listener();
  }
}
