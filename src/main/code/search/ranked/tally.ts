import type { WordSink } from './words.ts';

/** The call graph's edges are kept as terms: a chunk has one for each name that it calls, and one for its own. */
export const callOf = (symbol: number) => (symbol ^ 0x5bd1e995) >>> 0;
/** Next to the calls, so that one fetch from memory brings both. */
export const definitionOf = (symbol: number) => (callOf(symbol) ^ 1) >>> 0;

/** Counts one chunk's terms, in an open-addressed table with room for the most that a file can have. */
export class Tally implements WordSink {
  terms = 0;
  private own = 0;
  private readonly table = new Int32Array(2 * 2 ** 21);
  private readonly used: number[] = [];

  begin(symbol: number): void {
    this.terms = 0;
    this.own = symbol | 0;
    if (symbol) this.add(definitionOf(symbol) | 0);
  }

  term(key: number): void {
    this.terms++;
    this.add(key);
  }

  call(key: number): void {
    if (key !== this.own) this.add(callOf(key) | 0);
  }

  drain(take: (key: number, count: number) => void): void {
    for (const slot of this.used) {
      take(this.table[slot] ?? 0, this.table[slot + 1] ?? 0);
      this.table[slot + 1] = 0;
    }
    this.used.length = 0;
  }

  private add(key: number): void {
    const { table } = this;
    // Small chunks keep to the start of the table, which stays in the processor's cache.
    let slot = (key & 0xfff) * 2;
    while (table[slot + 1] && table[slot] !== key) slot = (slot + 2 * ((key >>> 12) | 1)) & (table.length - 1);
    if (!table[slot + 1]) this.used.push(slot);
    table[slot] = key;
    table[slot + 1] = (table[slot + 1] ?? 0) + 1;
  }
}
