import type { Checkout } from '../../../checkout/checkout.ts';
import { extensionOf } from '../setup/language.ts';
import type { Plan } from '../setup/plan.ts';
import type { Connection } from './connection.ts';
import { Pushes } from './pushes.ts';
import { readTexts, type Texts } from './texts.ts';
import { uriOf } from './uris.ts';

const keptOpen = 12;

interface Document {
  text: string;
  /** The text is not what is on disk. */
  imagined: boolean;
  /** Another file has changed since it was last sent, so what was published for it may no longer hold. */
  outdated: boolean;
}

/** The files that a server has open, least recently wanted first. */
export class Documents {
  readonly pushes: Pushes;
  /** The server wants to hear of saves. */
  saves = false;
  private readonly open = new Map<string, Document>();
  private version = 0;

  constructor(
    private readonly checkout: Checkout,
    private readonly plan: Plan,
    private readonly connection: Connection,
  ) {
    this.pushes = new Pushes(!plan.server.canary);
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
      const imagined = text !== disk.get(path);
      if (text !== (known?.text ?? disk.get(path))) changed.push(path);
      if (text === undefined) {
        this.close(path);
        continue;
      }
      // A server that skips a version may find the next one the same as the last that it checked, and say nothing.
      const overtakes = known && text !== known.text && this.pushes.versioned && !this.pushes.isAnswered(path);
      if (text !== known?.text) {
        this.send(path, text, known ? 'change' : 'open');
        if (known && !known.imagined && !imagined && this.saves) this.tell('didSave', path);
        sent.push(path);
      }
      if (wanted.has(path)) this.open.delete(path);
      // A change alone may be checked against what the server has cached of the other files, as clangd does.
      const outdated = Boolean(known?.outdated || overtakes) && (this.pushes.versioned || !sent.includes(path));
      this.open.set(path, { text, imagined, outdated });
    }
    this.outdate(changed, sent);
  }

  /** Takes note that these files are different now. */
  outdate(changed: string[], justSent: string[] = []): void {
    for (const [path, document] of this.open) {
      if (!justSent.includes(path) && changed.some((other) => other !== path)) document.outdated = true;
    }
  }

  /** Has the server publish again for a file whose diagnostics are outdated. */
  renew(path: string): void {
    const document = this.open.get(path);
    if (!document?.outdated) return;
    document.outdated = false;
    // A server may ignore a change that changes nothing. But without versions, its answer to a close would mislead.
    if (this.pushes.versioned) this.tell('didClose', path);
    this.send(path, document.text, this.pushes.versioned ? 'open' : 'change');
  }

  /** Goes back to the real files, and closes those that have not been wanted lately. */
  async settle(): Promise<void> {
    if ([...this.open.values()].some(({ imagined }) => imagined)) await this.show([]);
    for (const path of [...this.open.keys()].slice(0, -keptOpen)) this.close(path);
  }

  private send(path: string, text: string, kind: 'open' | 'change'): void {
    const textDocument = { uri: uriOf(this.checkout, path), version: ++this.version };
    const languageId = this.plan.language.extensions[extensionOf(path)];
    this.pushes.sent(path, this.version);
    if (kind === 'open')
      this.connection.notify('textDocument/didOpen', { textDocument: { ...textDocument, languageId, text } });
    else this.connection.notify('textDocument/didChange', { textDocument, contentChanges: [{ text }] });
  }

  private close(path: string): void {
    if (!this.open.delete(path)) return;
    this.pushes.closed(path);
    this.tell('didClose', path);
  }

  private tell(event: 'didClose' | 'didSave', path: string): void {
    this.connection.notify(`textDocument/${event}`, { textDocument: { uri: uriOf(this.checkout, path) } });
  }
}
