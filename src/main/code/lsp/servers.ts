import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type Checkout, perCheckout } from '../../checkout/checkout.ts';
import { unlessAborted } from '../../concurrency/timing.ts';
import { chooseServer, whyUnavailable } from './setup/choose.ts';
import { installationsOf } from './setup/install.ts';
import { type Language, Unavailable } from './setup/language.ts';
import { planFor, type ServerPlan } from './setup/plan.ts';
import { rootOf } from './setup/roots.ts';
import { type LanguageTable, languageOf, readTable } from './setup/table.ts';
import { Supervisor } from './supervisor.ts';

/** Files that one server answers for. */
export interface ServerGroup {
  language: Language;
  supervisor: Supervisor;
  paths: string[];
}

/** A checkout's language servers, which all its sessions and sub-agents share. */
class Servers {
  private readonly byRoot = new Map<string, Supervisor>();
  private readonly notified = new Set<string>();
  private known?: Promise<LanguageTable>;
  private closed = false;

  constructor(private readonly checkout: Checkout) {
    const unwatch = checkout.config.onChange(() => void this.reload().catch(() => {}));
    checkout.onClose(async () => {
      this.closed = true;
      unwatch();
      await Promise.all(this.supervisors().map((supervisor) => supervisor.stop()));
    });
  }

  table(): Promise<LanguageTable> {
    this.known ??= readTable(this.checkout.config);
    return this.known;
  }

  supervisors(language?: string): Supervisor[] {
    return [...this.byRoot.values()].filter((supervisor) => !language || supervisor.language === language);
  }

  /** Sorts files by their server, the largest group first. Those in no known language are left out. */
  async group(paths: string[]): Promise<ServerGroup[]> {
    const table = await this.table();
    const roots = new Map<string, Promise<string>>();
    const assigning = paths.flatMap((path) => {
      const language = languageOf(table, path);
      if (!language) return [];
      const key = `${language.id}:${posix.dirname(path)}`;
      const root = roots.get(key) ?? rootOf(this.checkout, language, posix.dirname(path));
      roots.set(key, root);
      return root.then((folder) => ({ path, language, supervisor: this.supervisor(language.id, folder) }));
    });
    const groups = new Map<Supervisor, ServerGroup>();
    for (const { path, language, supervisor } of await Promise.all(assigning)) {
      groups.set(supervisor, { language, supervisor, paths: [...(groups.get(supervisor)?.paths ?? []), path] });
    }
    return [...groups.values()].sort((a, b) => b.paths.length - a.paths.length);
  }

  private supervisor(language: string, root: string): Supervisor {
    const key = `${language}:${root}`;
    const known = this.byRoot.get(key);
    if (known) return known;
    const lookups = this.checkout.host.readAhead();
    const plan = (signal: AbortSignal) => lookups.run(() => this.plan(language, root, signal));
    const supervisor = new Supervisor(this.checkout, language, root, plan);
    this.byRoot.set(key, supervisor);
    return supervisor;
  }

  private async plan(id: string, root: string, signal: AbortSignal, mayInstall = true): Promise<ServerPlan> {
    const { checkout } = this;
    const { languages, broken } = await this.table();
    if (this.closed) throw new Error('The project was closed');
    if (broken) throw new Error(broken);
    const language = languages.find((each) => each.id === id);
    if (!language || language.disabled) {
      throw new Unavailable(
        'disabled',
        `The server for ${language?.title ?? id} is switched off in lsp.yaml or lsp.json.`,
      );
    }
    const { program, ...choice } = await chooseServer(checkout, language, root);
    const unavailable = await whyUnavailable(checkout, { ...choice, program });
    if (unavailable) throw this.notifyOnce(unavailable, language);
    if (program) return planFor(checkout, language, root, { ...choice, program });
    if (!mayInstall) throw new Error(`${choice.server.name} was installed, but it does not run here`);
    // If it fails, the next plan reports that.
    const installed = Promise.allSettled([installationsOf(checkout).install(choice.server)]);
    const supervisor = this.supervisor(id, root);
    supervisor.installing = true;
    await unlessAborted(installed, signal).finally(() => {
      supervisor.installing = false;
    });
    return this.plan(id, root, signal, false);
  }

  /** Tells the user once about a problem that only they can fix. */
  private notifyOnce(unavailable: Unavailable, { title }: Language): Unavailable {
    const { id, config, notify } = this.checkout;
    const text = `No language server for ${title}: ${unavailable.message}`;
    const expected = unavailable.state === 'missing' && !config.settings.download;
    if (!expected && !this.notified.has(text)) notify('workspaces/notice', { workspace: id, level: 'info', text });
    this.notified.add(text);
    return unavailable;
  }

  /** Stops the servers whose entry has changed, or that need trust which was taken back. */
  private async reload(): Promise<void> {
    const { config, id, notify } = this.checkout;
    this.known = undefined;
    const { languages } = await this.table();
    const outdated = this.supervisors().filter(({ running }) => {
      if (!running) return false;
      const { language, server, program } = running.plan;
      const neededTrust = server.runsProjectCode || program.source === 'project';
      const off = config.settings.disable.includes('lsp') || (neededTrust && !config.trusted);
      return off || !languages.some((each) => isDeepStrictEqual(each, language));
    });
    await Promise.all(outdated.map((supervisor) => supervisor.stop()));
    notify('lsp/changed', { workspace: id });
  }
}

export const serversOf = perCheckout((checkout) => new Servers(checkout));
