import { randomBytes } from 'node:crypto';
import { appendFileSync, mkdirSync, readdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { localHost } from '../host/local/index.ts';
import { type Checkout, perCheckout } from './checkout.ts';
import { secretsOf } from './secrets/secrets.ts';

const largestFile = 16 * 2 ** 20;
const kept = { files: 100, bytes: 128 * 2 ** 20, ms: 7 * 24 * 3600_000 };
const savedName = /(?<![\w-])output-[0-9a-f]{12}\.txt/;

/** One output on disk. A disk that cannot take it never fails the call: `note` then says so. */
export class SavedFile {
  private written = 0;
  private capped = false;
  private failed = false;

  constructor(
    private readonly path: string,
    private readonly mask: (bytes: Buffer) => Buffer,
  ) {}

  get isFull(): boolean {
    return this.capped || this.failed;
  }

  add(output: Buffer): void {
    if (this.isFull) return;
    const bytes = this.mask(output);
    const fitting = bytes.subarray(0, largestFile - this.written);
    this.capped = fitting.length < bytes.length;
    this.written += fitting.length;
    try {
      const end = this.capped ? [Buffer.from('\n[The rest was not saved.]\n')] : [];
      appendFileSync(this.path, Buffer.concat([fitting, ...end]), { mode: 0o600 });
    } catch {
      this.failed = true;
    }
  }

  /** Tells the model how to get what was cut. `line` is the first one that it has not seen whole. */
  note(line?: number): string {
    if (this.failed) return "It could not be saved, as Tenon's folder cannot be written. Ask for less at a time.";
    const part = this.capped ? ` up to ${largestFile / 2 ** 20} MiB` : '';
    return `Saved in ${this.path}${part} for read_file${line ? ` (offset=${line})` : ''} and grep.`;
  }
}

/**
 * Results that were too long to show. They stay on this computer, also for a project behind SSH. Commands cannot
 * see the folder and tools cannot list it, so only a conversation that was told a file's random name can read it.
 */
class SavedOutputs {
  private readonly folder: string;
  private place?: Checkout;

  constructor(private readonly checkout: Checkout) {
    this.folder = join(checkout.dataFolder, 'output');
  }

  create(): SavedFile {
    try {
      mkdirSync(this.folder, { recursive: true, mode: 0o700 });
      this.prune();
    } catch {
      // Another process may be pruning too. If the folder is missing, the first write reports it.
    }
    const path = join(this.folder, `output-${randomBytes(6).toString('hex')}.txt`);
    // The file outlives the rules and approvals of its session, so every value is masked.
    return new SavedFile(path, (bytes) => secretsOf(this.checkout).masker().bytes(bytes));
  }

  /** Saves a whole text, and returns the note for the model. */
  save(text: string, line?: number): string {
    const file = this.create();
    file.add(Buffer.from(text.endsWith('\n') ? text : `${text}\n`));
    return file.note(line);
  }

  /** If the path is that of a saved output: its name, and its folder as a checkout, to read or search. */
  find(path = ''): { checkout: Checkout; path: string } | undefined {
    const name = savedName.exec(path)?.[0];
    if (!name || (path !== name && path !== join(this.folder, name))) return undefined;
    if (!statSync(join(this.folder, name), { throwIfNoEntry: false })) {
      if (path === name) return undefined;
      throw new Error(`${name} is no longer kept. Make the call again to get its output.`);
    }
    const { checkout, folder } = this;
    this.place ??= { ...checkout, root: realpathSync(folder), host: localHost(checkout.config.env, folder) };
    return { checkout: this.place, path: name };
  }

  private prune(): void {
    const files = readdirSync(this.folder).map((name) => join(this.folder, name));
    const newestFirst = files
      .map((path) => ({ path, stat: statSync(path) }))
      .sort((a, b) => b.stat.mtimeMs - a.stat.mtimeMs);
    let bytes = 0;
    for (const [index, { path, stat }] of newestFirst.entries()) {
      bytes += stat.size;
      if (index + 1 >= kept.files || bytes > kept.bytes || Date.now() - stat.mtimeMs > kept.ms) rmSync(path);
    }
  }
}

export const mentionsSavedOutput = (text: string) => savedName.test(text);

export const savedOutputsOf = perCheckout((checkout) => new SavedOutputs(checkout));
