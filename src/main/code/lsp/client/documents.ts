import type { Diagnostic } from 'vscode-languageserver-types';
import type { Checkout } from '../../../checkout/checkout.ts';
import { extensionOf } from '../setup/language.ts';
import type { ServerPlan } from '../setup/plan.ts';
import type { ServerConnection } from './connection.ts';
import { readTexts, type Texts, uriOf } from './convert.ts';

const keptOpen = 12;

interface Document {
  text: string;
  /** The text is not what is on disk. */
  unsaved: boolean;
  /** Another file has changed since it was last sent, so what was published for it may no longer hold. */
  outdated: boolean;
}

/** The files that a server has open, least recently used first. */
export class Documents {
  readonly published: PublishedDiagnostics;
  /** The server has asked for `didSave` notifications. */
  saves = false;
  private readonly open = new Map<string, Document>();
  private version = 0;

  constructor(
    private readonly checkout: Checkout,
    private readonly plan: ServerPlan,
    private readonly connection: ServerConnection,
  ) {
    this.published = new PublishedDiagnostics(!plan.server.canary);
  }

  textOf(path: string): string | undefined {
    return this.open.get(path)?.text;
  }

  /** Opens `paths`, and gives every open file the text that it has in `overlay`, or else on disk. */
  async show(paths: string[], overlay: Texts = new Map()): Promise<void> {
    const wanted = new Set([...overlay.keys(), ...paths]);
    const all = new Set([...this.open.keys(), ...wanted]);
    const disk = await readTexts(this.checkout, all);
    const changed: string[] = [];
    const sent: string[] = [];
    for (const path of all) {
      const known = this.open.get(path);
      const text = overlay.get(path) ?? disk.get(path);
      const unsaved = text !== disk.get(path);
      if (text !== (known?.text ?? disk.get(path))) changed.push(path);
      if (text === undefined) {
        this.close(path);
        continue;
      }
      // A server that skips a version may find the next one the same as the last that it checked, and say nothing.
      const skipsVersion = known && text !== known.text && this.published.versioned && !this.published.isAnswered(path);
      if (text !== known?.text) {
        this.send(path, text, known ? 'change' : 'open');
        if (known && !known.unsaved && !unsaved && this.saves) this.notify('didSave', path);
        sent.push(path);
      }
      if (wanted.has(path)) this.open.delete(path);
      // A change alone may be checked against what the server has cached of the other files, as clangd does.
      const outdated = Boolean(known?.outdated || skipsVersion) && (this.published.versioned || !sent.includes(path));
      this.open.set(path, { text, unsaved, outdated });
    }
    this.markOutdated(changed, sent);
  }

  /** Marks the diagnostics of the open files as outdated, because other files have changed. */
  markOutdated(changed: string[], justSent: string[] = []): void {
    for (const [path, document] of this.open) {
      if (!justSent.includes(path) && changed.some((other) => other !== path)) document.outdated = true;
    }
  }

  /** Makes the server publish a file's diagnostics again, if they are outdated. */
  republish(path: string): void {
    const document = this.open.get(path);
    if (!document?.outdated) return;
    document.outdated = false;
    // A server may ignore an empty change, so the file is reopened. Without versions that is not safe: the empty
    // list that a server publishes on a close would be taken for the answer.
    if (this.published.versioned) this.notify('didClose', path);
    this.send(path, document.text, this.published.versioned ? 'open' : 'change');
  }

  /** Restores the text that is on disk, and closes the files that were used least recently. */
  async restore(): Promise<void> {
    if ([...this.open.values()].some(({ unsaved }) => unsaved)) await this.show([]);
    for (const path of [...this.open.keys()].slice(0, -keptOpen)) this.close(path);
  }

  private send(path: string, text: string, kind: 'open' | 'change'): void {
    const textDocument = { uri: uriOf(this.checkout, path), version: ++this.version };
    const languageId = this.plan.language.extensions[extensionOf(path)];
    this.published.sent(path, this.version);
    if (kind === 'open')
      this.connection.notify('textDocument/didOpen', { textDocument: { ...textDocument, languageId, text } });
    else this.connection.notify('textDocument/didChange', { textDocument, contentChanges: [{ text }] });
  }

  private close(path: string): void {
    if (!this.open.delete(path)) return;
    this.published.closed(path);
    this.notify('didClose', path);
  }

  private notify(event: 'didClose' | 'didSave', path: string): void {
    this.connection.notify(`textDocument/${event}`, { textDocument: { uri: uriOf(this.checkout, path) } });
  }
}

/** A server may publish a change's diagnostics in several steps, and never says which is the last. */
const quietMs = { versioned: 100, unversioned: 300 };
/** After this long, a change that had no answer will get none. */
const giveUpMs = 15_000;

interface FileState {
  version: number;
  /** How many changes still wait for an answer. */
  unanswered: number;
  /** When something was last sent or received. */
  at: number;
  diagnostics?: Diagnostic[];
}

/** Matches published diagnostics to the text they are about: by version, or else by counting. */
class PublishedDiagnostics {
  versioned = false;
  private readonly entries = new Map<string, FileState>();

  /** `answersEveryChange` is false for a server that skips some, and clears a file's list without giving a version. */
  constructor(private readonly answersEveryChange: boolean) {}

  sent(path: string, version: number): void {
    const unanswered = this.awaitsAnswer(path) ? (this.entries.get(path)?.unanswered ?? 0) : 0;
    this.entries.set(path, { version, unanswered: unanswered + 1, at: performance.now() });
  }

  closed(path: string): void {
    this.entries.delete(path);
  }

  received(path: string, version: number | null | undefined, diagnostics: Diagnostic[]): void {
    const entry = this.entries.get(path);
    if (!entry) return;
    // Some servers say 0 for a file that is not open.
    if (version && this.answersEveryChange) this.versioned = true;
    if ((this.versioned || version) && version !== entry.version) return;
    entry.unanswered = this.versioned ? 0 : Math.max(0, entry.unanswered - 1);
    entry.at = performance.now();
    if (entry.unanswered === 0) entry.diagnostics = diagnostics;
  }

  /** An answer is on its way that could be taken for the answer to the next change. */
  awaitsAnswer(path: string): boolean {
    const entry = this.entries.get(path);
    return (
      this.answersEveryChange &&
      !this.versioned &&
      entry !== undefined &&
      entry.unanswered > 0 &&
      performance.now() - entry.at < giveUpMs
    );
  }

  isAnswered(path: string): boolean {
    return this.entries.get(path)?.diagnostics !== undefined;
  }

  /** The diagnostics of the text that was sent last, once they are complete. */
  answer(path: string): Diagnostic[] | undefined {
    const entry = this.entries.get(path);
    const quiet = this.versioned ? quietMs.versioned : quietMs.unversioned;
    return entry && performance.now() - entry.at >= quiet ? entry.diagnostics : undefined;
  }
}
