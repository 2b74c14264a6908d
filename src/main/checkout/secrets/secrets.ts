import { posix } from 'node:path';
import type { FileEntry } from '../../host/files.ts';
import { type Checkout, perCheckout } from '../checkout.ts';
import { decode, isBinary } from '../files/encoding.ts';
import { filesOf } from '../files/files.ts';
import { isSecretFile } from '../files/secret-files.ts';
import { Masker, type Secret, shortestValue } from './masker.ts';
import { envFilesAbove, remoteLogins, userLogins } from './surroundings.ts';
import { isRegistrySettings, secretValues } from './values.ts';

/** Dependencies and build output. Their keys are other people's test data. */
const skip = ['.git', '.hg', '.svn', 'node_modules', '.venv', 'venv', 'site-packages', '__pycache__', 'target'];
const quickScanEntries = 300;
const fullSearch = { everyMs: 30_000, limitMs: 10_000 };
const most = { files: 200, bytes: 2 ** 18 };

/** The secret values in a checkout's protected files. One that was seen stays known, as a copy may outlive its file. */
class Secrets {
  private readonly files = new Map<string, Buffer | undefined>();
  private readonly values = new Map<string, Secret & { files: Set<string> }>();
  /** By the files that they leave unmasked. */
  private readonly maskers = new Map<string, Masker>();
  private updating: Promise<void> = Promise.resolve();
  private turn?: AbortSignal;
  private entries?: FileEntry[];
  private searchedAt = -Infinity;
  private lookedAroundAt = -Infinity;

  constructor(private readonly checkout: Checkout) {
    filesOf(checkout).onWrite((changes) => this.addFiles(changes.map(({ path }) => path)));
  }

  get isEmpty(): boolean {
    return this.values.size === 0;
  }

  get hasFiles(): boolean {
    return this.files.size > 0;
  }

  /** Resolves once the files have been read during this turn, which is known by its signal. */
  ready(turn: AbortSignal): Promise<void> {
    if (this.turn === turn) return this.updating;
    this.turn = turn;
    this.updating = Promise.allSettled([this.updating, this.addRemoteLogins()]).then(() => {});
    return this.update();
  }

  /** As `ready`. If the text seems to hold a secret, that also waits for the first search in every place. */
  async readyFor(text: string, turn: AbortSignal): Promise<void> {
    await this.ready(turn);
    const isFirst = this.lookedAroundAt === -Infinity;
    if (isFirst && (text.length > most.bytes || secretValues('', text).length > 0))
      await this.update({ everywhere: true });
  }

  /** Reads the files again. In a large project only the top is listed, unless `everywhere` is set. It never rejects. */
  update({ everywhere = false } = {}): Promise<void> {
    const found = Promise.all([this.findFiles(everywhere), everywhere && this.lookAround().catch(() => {})]);
    const known = this.filesToRead();
    const updated = Promise.all([found, this.readFiles(known)]).then(() =>
      this.readFiles(this.filesToRead().filter((path) => !known.includes(path))),
    );
    // A host that does not answer gives no output to mask either.
    this.updating = Promise.allSettled([this.updating, updated]).then(() => {});
    return this.updating;
  }

  /** `label` is what its mask calls it. Without a `file`, no rule can show it. */
  addValue(value: string, label: string, file?: string): void {
    // A program often prints its settings as JSON.
    for (const form of value.length >= shortestValue ? [value, JSON.stringify(value).slice(1, -1)] : []) {
      const shown = label.replace(/[\]\n]/g, '').slice(0, 300);
      const secret = this.values.get(form) ?? { value: form, label: shown, files: new Set() };
      this.values.set(form, secret);
      if (file) secret.files.add(file);
      this.maskers.clear();
    }
  }

  /** Masks every value, except those of a file that the user has allowed. */
  masker(isAllowed: (file: string) => boolean = () => false): Masker {
    const allowed = [...this.files.keys()].filter(isAllowed);
    const key = allowed.join('\0');
    const masker =
      this.maskers.get(key) ??
      new Masker([...this.values.values()].filter(({ files }) => !allowed.some((file) => files.has(file))));
    this.maskers.set(key, masker);
    return masker;
  }

  /** Reads those of a command's changed files that are new here, which a listing of the top may have missed. */
  notice(paths: string[]): void {
    if (this.addFiles(paths)) void this.update();
  }

  /** Returns whether any was new. */
  private addFiles(paths: string[]): boolean {
    const fresh = paths.filter((path) => (isSecretFile(path) || isRegistrySettings(path)) && !this.files.has(path));
    for (const path of fresh) this.files.set(path, undefined);
    return fresh.length > 0;
  }

  private async addRemoteLogins(): Promise<void> {
    for (const login of await remoteLogins(this.checkout)) this.addValue(login, "a git remote's credential");
  }

  /** Finds what a command can read outside the project. */
  private async lookAround(): Promise<void> {
    if (performance.now() - this.lookedAroundAt < fullSearch.everyMs) return;
    const [logins, files] = await Promise.all([userLogins(this.checkout), envFilesAbove(this.checkout)]);
    this.lookedAroundAt = performance.now();
    for (const { value, label } of logins) this.addValue(value, label);
    this.addFiles(files);
  }

  private async findFiles(everywhere: boolean): Promise<void> {
    const { host, root } = this.checkout;
    const [entries] = await Promise.all([
      host.scan(root, { skip, limit: quickScanEntries, previous: this.entries, namesOnly: true }),
      everywhere && this.searchIfLarge(),
    ]);
    this.entries = entries;
    this.addFiles(entries.flatMap(({ kind, path }) => (kind === 'folder' ? [] : path)));
    if (everywhere) await this.searchIfLarge();
  }

  private async searchIfLarge(): Promise<void> {
    const { host, root } = this.checkout;
    const isDue = performance.now() - this.searchedAt > fullSearch.everyMs;
    if ((this.entries?.length ?? 0) < quickScanEntries || !isDue) return;
    this.searchedAt = performance.now();
    const signal = AbortSignal.timeout(fullSearch.limitMs);
    try {
      for await (const paths of host.findFiles({ root, path: '.', skip, unfiltered: true, signal }))
        this.addFiles(paths);
    } catch {
      // What was found until then is still read.
    }
  }

  private filesToRead(): string[] {
    const rank = (path: string) => path.split('/').length + (/env[^/]*$/i.test(path) ? 0 : 100);
    return [...this.files.keys()].sort((a, b) => rank(a) - rank(b)).slice(0, most.files);
  }

  private async readFiles(paths: string[]): Promise<void> {
    if (paths.length === 0) return;
    const { host, root } = this.checkout;
    const reads = await host.read(paths.map((path) => ({ path: posix.join(root, path), length: most.bytes })));
    for (const [index, path] of paths.entries()) {
      const bytes = reads[index]?.bytes;
      if (!bytes || this.files.get(path)?.equals(bytes) || isBinary(bytes)) continue;
      this.files.set(path, bytes);
      for (const { value, name } of secretValues(path, decode(bytes))) {
        this.addValue(value, name ? `${name} in ${path}` : path, isSecretFile(path) ? path : undefined);
      }
    }
  }
}

export const secretsOf = perCheckout((checkout) => new Secrets(checkout));
