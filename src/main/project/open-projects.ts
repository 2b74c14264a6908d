import type { Notify } from '../../shared/protocol/index.ts';
import type { UserLayers } from '../config/user.ts';
import type { Ask } from '../host/ssh/prompts.ts';
import type { Blobs } from '../store/blobs.ts';
import { locate, type OpenWorkspace, openProject } from './project.ts';

/** One open workspace for each project, however its location was spelled. */
export class OpenProjects {
  private readonly byId = new Map<string, Promise<OpenWorkspace>>();

  constructor(private readonly shared: { user: UserLayers; blobs: Blobs; notify: Notify; ask: Ask }) {}

  async get(location: string): Promise<OpenWorkspace> {
    return this.byId.get(location) ?? this.open(location);
  }

  /** Looks at the folder again even if it is open, so that one which has vanished is reported. */
  async open(location: string): Promise<OpenWorkspace> {
    const place = await locate(location, this.shared.user, this.shared);
    const known = this.byId.get(place.id);
    if (known) {
      await place.host.close();
      return known;
    }
    const opening = openProject(place, this.shared);
    this.byId.set(place.id, opening);
    opening.catch(() => {
      this.byId.delete(place.id);
      return place.host.close();
    });
    return opening;
  }

  async close(ids = [...this.byId.keys()]): Promise<void> {
    const closing = ids.map(async (id) => {
      const workspace = this.byId.get(id);
      this.byId.delete(id);
      await (await workspace)?.close();
    });
    await Promise.allSettled(closing);
  }
}
