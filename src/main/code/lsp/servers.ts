import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { type Checkout, perCheckout } from '../../checkout/checkout.ts';
import { unlessAborted } from '../../concurrency/timing.ts';
import { installationsOf } from './installations.ts';
import { Keeper } from './keeper.ts';
import { obstacleTo } from './obstacle.ts';
import { choose } from './setup/choose.ts';
import { type Language, Unavailable } from './setup/language.ts';
import { type Plan, planFor } from './setup/plan.ts';
import { rootOf } from './setup/roots.ts';
import { languageOf, readTable, type Table } from './setup/table.ts';

/** Files that one server answers for. */
export interface Group {
  language: Language;
  keeper: Keeper;
  paths: string[];
}

/** A project's language servers, which all its sessions and sub-agents share. */
class Servers {
  private readonly kept = new Map<string, Keeper>();
  private readonly told = new Set<string>();
  private known?: Promise<Table>;
  private closed = false;

  constructor(private readonly checkout: Checkout) {
    const unwatch = checkout.config.onChange(() => void this.reload().catch(() => {}));
    checkout.onClose(async () => {
      this.closed = true;
      unwatch();
      await Promise.all(this.keepers().map((keeper) => keeper.stop()));
    });
  }

  table(): Promise<Table> {
    this.known ??= readTable(this.checkout.config);
    return this.known;
  }

  keepers(language?: string): Keeper[] {
    return [...this.kept.values()].filter((keeper) => !language || keeper.language === language);
  }

  /** Sorts files by their server, the largest group first. Those in no known language are left out. */
  async group(paths: string[]): Promise<Group[]> {
    const table = await this.table();
    const roots = new Map<string, Promise<string>>();
    const placing = paths.flatMap((path) => {
      const language = languageOf(table, path);
      if (!language) return [];
      const key = `${language.id}:${posix.dirname(path)}`;
      const root = roots.get(key) ?? rootOf(this.checkout, language, posix.dirname(path));
      roots.set(key, root);
      return root.then((folder) => ({ path, language, keeper: this.keeper(language.id, folder) }));
    });
    const groups = new Map<Keeper, Group>();
    for (const { path, language, keeper } of await Promise.all(placing)) {
      groups.set(keeper, { language, keeper, paths: [...(groups.get(keeper)?.paths ?? []), path] });
    }
    return [...groups.values()].sort((a, b) => b.paths.length - a.paths.length);
  }

  private keeper(language: string, root: string): Keeper {
    const key = `${language}:${root}`;
    const keeper =
      this.kept.get(key) ?? new Keeper(this.checkout, language, root, (signal) => this.plan(language, root, signal));
    this.kept.set(key, keeper);
    return keeper;
  }

  private async plan(id: string, root: string, signal: AbortSignal, mayInstall = true): Promise<Plan> {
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
    const { program, ...choice } = await choose(checkout, language, root);
    const obstacle = await obstacleTo(checkout, { ...choice, program });
    if (obstacle) throw this.mention(obstacle, language);
    if (program) return planFor(checkout, language, root, { ...choice, program });
    if (!mayInstall) throw new Error(`${choice.server.name} was installed, but it does not run here`);
    // A failure is the next plan's obstacle.
    const installed = Promise.allSettled([installationsOf(checkout).install(choice.server)]);
    const keeper = this.keeper(id, root);
    keeper.installing = true;
    await unlessAborted(installed, signal).finally(() => {
      keeper.installing = false;
    });
    return this.plan(id, root, signal, false);
  }

  /** The user hears once of what only they can mend. */
  private mention(obstacle: Unavailable, { title }: Language): Unavailable {
    const { id, config, notify } = this.checkout;
    const text = `No language server for ${title}: ${obstacle.message}`;
    const expected = obstacle.state === 'missing' && !config.settings.download;
    if (!expected && !this.told.has(text)) notify('workspaces/notice', { workspace: id, level: 'info', text });
    this.told.add(text);
    return obstacle;
  }

  /** Stops the servers whose entry has changed, or that relied on a trust which is gone. */
  private async reload(): Promise<void> {
    const { config, id, notify } = this.checkout;
    this.known = undefined;
    const { languages } = await this.table();
    const outdated = this.keepers().filter(({ running }) => {
      if (!running) return false;
      const { language, server, program } = running.plan;
      const neededTrust = server.runsProjectCode || program.source === 'project';
      const off = config.settings.disable.includes('lsp') || (neededTrust && !config.trusted);
      return off || !languages.some((each) => isDeepStrictEqual(each, language));
    });
    await Promise.all(outdated.map((keeper) => keeper.stop()));
    notify('lsp/changed', { workspace: id });
  }
}

export const serversOf = perCheckout((checkout) => new Servers(checkout));
