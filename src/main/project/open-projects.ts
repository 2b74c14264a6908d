import type { Ask } from '../host/ssh/prompts.ts';
import { locateProject, Project, type SharedServices } from './project.ts';

/** One object for each open project, however its location was spelled. */
export class OpenProjects {
  private readonly byId = new Map<string, Promise<Project>>();

  constructor(private readonly shared: SharedServices & { ask: Ask }) {}

  async get(location: string): Promise<Project> {
    return this.byId.get(location) ?? this.open(location);
  }

  /** Looks at the folder again even if it is open, so that one which has vanished is reported. */
  async open(location: string): Promise<Project> {
    const found = await locateProject(location, this.shared.user, this.shared);
    const known = this.byId.get(found.id);
    if (known) {
      await found.host.close();
      return known;
    }
    const opening = Project.open(found, this.shared);
    this.byId.set(found.id, opening);
    opening.catch(() => {
      this.byId.delete(found.id);
      return found.host.close();
    });
    return opening;
  }

  async close(ids = [...this.byId.keys()]): Promise<void> {
    const closing = ids.map(async (id) => {
      const project = this.byId.get(id);
      this.byId.delete(id);
      await (await project)?.close();
    });
    await Promise.allSettled(closing);
  }
}
