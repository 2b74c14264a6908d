import { join } from 'node:path';
import { UsageError } from '../../shared/errors.ts';
import type { Trust } from '../../shared/project.ts';
import type { Layer, Settings, SettingsView } from '../../shared/settings/index.ts';
import type { SettingsFolder } from './folder.ts';
import { WatchedFiles } from './folder.ts';
import { isUnread, merge, type Patch } from './jsonc.ts';
import { checkedSettings } from './launch.ts';
import { onlyTightening, readLayer, type SessionLayers, stackSession } from './layers.ts';
import { contentOf, storedTrust, type TrustedContent, trustFile, trustIn } from './trust.ts';
import type { UserLayers } from './user.ts';

/** For code that needs only `TENON_HOME` and the environment. */
export type HomeAndEnv = Pick<Config, 'home' | 'env'>;

interface ProjectFolders {
  id: string;
  folder: SettingsFolder;
  /** The settings of the folders above the project. */
  above: SettingsFolder;
}

const noSession: SessionLayers = { chosen: {}, started: {} };

/** The settings of the user, or of the user and one project. All of it reloads when a file changes. */
export class Config {
  private readonly project?: { id: string; files: WatchedFiles; above: WatchedFiles };
  private readonly listeners = new Set<() => void>();
  private views = new WeakMap<SessionLayers, SettingsView>();
  private knownTrust?: Trust;
  /** What `--trust` covers. Files that a command changes later are not trusted. */
  private trustedForRun?: TrustedContent;

  private constructor(
    private readonly user: UserLayers,
    project?: ProjectFolders,
  ) {
    this.project = project && {
      id: project.id,
      files: new WatchedFiles(project.folder, this.changed),
      above: new WatchedFiles(project.above, this.changed),
    };
    user.listeners.add(this.changed);
  }

  static async open(user: UserLayers, project?: ProjectFolders): Promise<Config> {
    const config = new Config(user, project);
    await config.refresh();
    if (user.launch.trust && config.project) config.trustedForRun = contentOf(config.project.files);
    config.changed();
    return config;
  }

  /** `TENON_HOME`. */
  get home(): string {
    return this.user.home;
  }

  /** The environment that Tenon was started with. Read this, not `process.env`. */
  get env(): NodeJS.ProcessEnv {
    return this.user.launch.env;
  }

  get unsavedFiles() {
    return this.user.launch.unsavedFiles;
  }

  get fence() {
    return this.user.launch.fence;
  }

  /** The text of the files directly in `TENON_HOME` that end in `.json` or `.yaml`, by name. */
  get userFiles(): ReadonlyMap<string, string> {
    return this.user.files.files;
  }

  /** The text of `.tenon/**`, `.agents/**`, most of `.claude/**`, `.mcp.json`, `lsp.yaml` and `lsp.json`, by path, trusted or not. */
  get projectFiles(): ReadonlyMap<string, string> {
    return this.project?.files.files ?? new Map();
  }

  /** The settings and rules of each folder above the project, and its own that are links out of it. */
  get inheritedFiles(): ReadonlyMap<string, string> {
    return this.project?.above.files ?? new Map();
  }

  get settings(): Settings {
    return this.view().settings;
  }

  /** Whether the project's own files may loosen permissions and start programs. */
  get trusted(): boolean {
    return this.trust.state === 'trusted';
  }

  get trust(): Trust {
    if (!this.project) return { state: 'untrusted', files: [], fingerprint: '' };
    this.knownTrust ??= trustIn(this.project.files, this.trustedContent());
    return this.knownTrust;
  }

  view(session = noSession): SettingsView {
    const view = this.views.get(session) ?? this.resolve(session);
    this.views.set(session, view);
    return view;
  }

  /** Merges `patch` into a JSON file of the user's or of the project's `.tenon`. */
  async update(layer: 'user' | 'project', patch: Patch, file = 'config.json'): Promise<void> {
    const path = layer === 'user' ? file : `.tenon/${file}`;
    const texts = layer === 'user' ? this.userFiles : this.projectFiles;
    if (file === 'config.json') checkedSettings(merge(readLayer(texts.get(path), path).values, patch));
    if (layer === 'user') return this.user.files.patch(path, patch);

    if (!this.project) throw new UsageError('Open a project to change its settings.');
    // The user's own change keeps a trusted project trusted, and an untrusted one untrusted.
    const { files } = this.project;
    await files.patch(path, patch, async (before) => {
      if (before === this.trustedForRun?.fingerprint) this.trustedForRun = contentOf(files);
      else if (this.trustedContent().some(({ fingerprint }) => fingerprint === before)) await this.setTrusted(true);
    });
  }

  async setTrusted(trusted: boolean): Promise<void> {
    if (!this.project) return;
    this.trustedForRun = undefined;
    await this.user.files.patch(trustFile, { [this.project.id]: trusted ? contentOf(this.project.files) : null });
    this.changed();
  }

  async refresh(): Promise<void> {
    await Promise.all([this.user.files.refresh(), this.project?.files.refresh(), this.project?.above.refresh()]);
  }

  /** Returns the function that stops listening. */
  onChange(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  close(): void {
    this.user.listeners.delete(this.changed);
    this.project?.files.close();
    this.project?.above.close();
  }

  private readonly changed = () => {
    this.views = new WeakMap();
    this.knownTrust = undefined;
    for (const listener of this.listeners) listener();
  };

  private trustedContent(): TrustedContent[] {
    const stored = this.project && storedTrust(this.userFiles.get(trustFile), this.project.id);
    return [this.trustedForRun, stored].filter((content) => content !== undefined);
  }

  private resolve(session: SessionLayers): SettingsView {
    const user = readLayer(this.userFiles.get('config.json'), join(this.home, 'config.json'));
    const project = readLayer(this.projectFiles.get('.tenon/config.json'), '.tenon/config.json');
    // It would let the project's code run unasked, which is for the user alone to choose.
    if (project.values.rehearse) {
      project.values = merge(project.values, { rehearse: null });
      project.problems.push('.tenon/config.json: only your own settings or --rehearse can switch "rehearse" on.');
    }
    const applied = this.trusted ? project.values : onlyTightening(project.values, user.values);
    const ignored = Object.keys(project.values).filter((key) => key !== '$schema' && applied[key] === undefined);
    if (ignored.length > 0) {
      project.problems.push(
        `.tenon/config.json: ${ignored.join(', ')} will apply once the project is trusted (--trust).`,
      );
    }
    const files: [Layer, Patch][] = [
      ['user', user.values],
      ['project', applied],
    ];
    const above = [...this.inheritedFiles].flatMap(([path, text]) =>
      path.endsWith('/config.json') ? readLayer(text, path) : [],
    );
    for (const { values } of above) {
      const below = files.reduce<Patch>((all, [, layer]) => merge(all, layer), {});
      files.push(['project', onlyTightening(values, below)]);
    }
    const read = [user, ...above, project];
    const unused = [...this.inheritedFiles].flatMap(([path, text]) => {
      if (!path.startsWith('./')) return [];
      if (!path.includes('/.tenon/')) return readLayer(text, path).problems;
      return isUnread(text) ? [] : `${path} is a link that leads out of the project, so only its restrictions apply.`;
    });
    return {
      ...stackSession(files, this.user.launchValues, session),
      problems: [...this.user.warnings, ...read.flatMap(({ problems }) => problems), ...unused],
      invalid: read.some(({ invalid }) => invalid),
    };
  }
}
