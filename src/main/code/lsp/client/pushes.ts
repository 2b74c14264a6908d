import type { Diagnostic } from 'vscode-languageserver-types';

/** A server may publish a change's diagnostics in several steps, and never says which is the last. */
const quietMs = { versioned: 100, unversioned: 300 };
/** After this long, a change that had no answer will get none. */
const forgottenMs = 15_000;

interface Entry {
  version: number;
  /** How many changes still wait for an answer. */
  owed: number;
  /** When something was last sent or heard. */
  at: number;
  diagnostics?: Diagnostic[];
}

/** Matches published diagnostics to the text they are about: by version, or else by counting. */
export class Pushes {
  versioned = false;
  private readonly entries = new Map<string, Entry>();

  /** `counts` is false for a server that does not answer every change, and clears a file without saying for which. */
  constructor(private readonly counts: boolean) {}

  sent(path: string, version: number): void {
    const owed = this.isOwed(path) ? (this.entries.get(path)?.owed ?? 0) : 0;
    this.entries.set(path, { version, owed: owed + 1, at: performance.now() });
  }

  closed(path: string): void {
    this.entries.delete(path);
  }

  received(path: string, version: number | null | undefined, diagnostics: Diagnostic[]): void {
    const entry = this.entries.get(path);
    if (!entry) return;
    // Some servers say 0 for a file that is not open.
    if (version && this.counts) this.versioned = true;
    if ((this.versioned || version) && version !== entry.version) return;
    entry.owed = this.versioned ? 0 : Math.max(0, entry.owed - 1);
    entry.at = performance.now();
    if (entry.owed === 0) entry.diagnostics = diagnostics;
  }

  /** An answer is on its way that could be taken for the answer to the next change. */
  isOwed(path: string): boolean {
    const entry = this.entries.get(path);
    return (
      this.counts &&
      !this.versioned &&
      entry !== undefined &&
      entry.owed > 0 &&
      performance.now() - entry.at < forgottenMs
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
