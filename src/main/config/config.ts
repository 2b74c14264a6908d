import { join } from 'node:path';
import { UsageError } from '../../shared/errors.ts';
import type { Trust } from '../../shared/project.ts';
import type { Settings, SettingsView } from '../../shared/settings/index.ts';
import type { SettingsFolder } from './folder.ts';
import { WatchedFiles } from './folder.ts';
import { merge, type Patch, parseJsonc } from './jsonc.ts';
import { checkPatch } from './launch.ts';
import { onlyTightening, readLayer, stack } from './layers.ts';
import type { UserLayers } from './user.ts';

/** For code that needs only `TENON_HOME` and the environment. */
export type HomeAndEnv = Pick<Config, 'home' | 'env'>;

const trustFile = 'trust.json';
const noSession: Patch = {};

/** The settings of the user, or of the user and one project. All of it reloads when a file changes. */
export class Config {
  private readonly project?: { id: string; files: WatchedFiles };
  private readonly listeners = new Set<() => void>();
  private views = new WeakMap<Patch, SettingsView>();
  private knownTrust?: Trust;
  /** The fingerprint that `--trust` covers. Files that a command changes later are not trusted. */
  private trustedForRun?: string;

  private constructor(
    private readonly user: UserLayers,
    project?: { id: string; folder: SettingsFolder },
  ) {
    this.project = project && { id: project.id, files: new WatchedFiles(project.folder, this.changed) };
    user.listeners.add(this.changed);
  }

  static async open(user: UserLayers, project?: { id: string; folder: SettingsFolder }): Promise<Config> {
    const config = new Config(user, project);
    await config.refresh();
    if (user.launch.trust) config.trustedForRun = config.project?.files.fingerprint;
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

  get fence() {
    return this.user.launch.fence;
  }

  /** The text of the files directly in `TENON_HOME` that end in `.json` or `.yaml`, by name. */
  get userFiles(): ReadonlyMap<string, string> {
    return this.user.files.files;
  }

  /** The text of `.tenon/**`, `.agents/**`, `.mcp.json`, `lsp.yaml` and `lsp.json`, by path, trusted or not. */
  get projectFiles(): ReadonlyMap<string, string> {
    return this.project?.files.files ?? new Map();
  }

  get settings(): Settings {
    return this.view().settings;
  }

  /** Whether the project's own files may loosen permissions and start programs. */
  get trusted(): boolean {
    return this.trust.state === 'trusted';
  }

  get trust(): Trust {
    this.knownTrust ??= { state: this.trustIn(this.project?.files.fingerprint), files: [...this.projectFiles.keys()] };
    return this.knownTrust;
  }

  view(session: Patch = noSession): SettingsView {
    const view = this.views.get(session) ?? this.resolve(session);
    this.views.set(session, view);
    return view;
  }

  /** Merges `patch` into a JSON file of the user's or of the project's `.tenon`. */
  async update(layer: 'user' | 'project', patch: Patch, file = 'config.json'): Promise<void> {
    const path = layer === 'user' ? file : `.tenon/${file}`;
    const texts = layer === 'user' ? this.userFiles : this.projectFiles;
    if (file === 'config.json') checkPatch(merge(readLayer(texts.get(path), path).values, patch));
    if (layer === 'user') return this.user.files.patch(path, patch);

    if (!this.project) throw new UsageError('Open a project to change its settings.');
    // The user's own change keeps a trusted project trusted, and an untrusted one untrusted.
    await this.project.files.patch(path, patch, async (before) => {
      if (this.trustIn(before) !== 'trusted') return;
      if (before === this.trustedForRun) this.trustedForRun = this.project?.files.fingerprint;
      else await this.setTrusted(true);
    });
  }

  async setTrusted(trusted: boolean): Promise<void> {
    if (!this.project) return;
    this.trustedForRun = undefined;
    await this.user.files.patch(trustFile, { [this.project.id]: trusted ? this.project.files.fingerprint : null });
    this.changed();
  }

  async refresh(): Promise<void> {
    await Promise.all([this.user.files.refresh(), this.project?.files.refresh()]);
  }

  /** Returns the function that stops listening. */
  onChange(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  close(): void {
    this.user.listeners.delete(this.changed);
    this.project?.files.close();
  }

  private readonly changed = () => {
    this.views = new WeakMap();
    this.knownTrust = undefined;
    for (const listener of this.listeners) listener();
  };

  private trustIn(fingerprint: string | undefined): Trust['state'] {
    if (!this.project) return 'untrusted';
    const given = [this.trustedForRun, this.storedTrust()[this.project.id]].filter(Boolean);
    if (given.includes(fingerprint)) return 'trusted';
    return given.length > 0 ? 'changed' : 'untrusted';
  }

  private storedTrust(): Patch {
    try {
      return parseJsonc(this.userFiles.get(trustFile) ?? '', trustFile);
    } catch {
      return {};
    }
  }

  private resolve(session: Patch): SettingsView {
    const user = readLayer(this.userFiles.get('config.json'), join(this.home, 'config.json'));
    const project = readLayer(this.projectFiles.get('.tenon/config.json'), '.tenon/config.json');
    const applied = this.trusted ? project.values : onlyTightening(project.values, user.values);
    const ignored = Object.keys(project.values).filter((key) => key !== '$schema' && applied[key] === undefined);
    if (ignored.length > 0) {
      project.problems.push(
        `.tenon/config.json: ${ignored.join(', ')} will apply once the project is trusted (--trust).`,
      );
    }
    return {
      ...stack([
        ['user', user.values],
        ['project', applied],
        ['launch', this.user.launchValues],
        ['session', session],
      ]),
      problems: [...this.user.warnings, ...user.problems, ...project.problems],
      invalid: user.invalid || project.invalid,
    };
  }
}
