import { randomUUID } from 'node:crypto';
import { findNodeAtLocation, type Node, parseTree } from 'jsonc-parser';
import { parseJson } from '../../../../shared/json.ts';
import { isRecord } from '../../../config/jsonc.ts';
import { TextFile, withLineFeeds } from '../text-file.ts';

export interface Cell {
  type: string;
  /** Tells which stored cell this is. A cell that the model adds has none. */
  label?: string;
  source: string;
}

export interface StoredCell extends Cell {
  json: Record<string, unknown>;
}

export const isNotebookPath = (path: string) => /\.ipynb$/i.test(path);

/** Jupyter stores a text as one string or as a list of lines. */
export const joined = (text: unknown) => withLineFeeds([text ?? ''].flat().join(''));

const cellTypes = ['code', 'markdown', 'raw'];
const headerPattern = (mark: string) => new RegExp(`^${mark} \\[(${cellTypes.join('|')})\\](?: +(.*?))? *$`, 'gm');

export const emptyNotebook = Buffer.from(
  `${JSON.stringify({ cells: [], metadata: {}, nbformat: 4, nbformat_minor: 5 }, null, 1)}\n`,
);

/** A Jupyter notebook as text, each cell's source under a header line, which can be written back as JSON. */
export class Notebook {
  /** Starts a header. It grows until no line of a cell can be taken for one. */
  readonly mark: string = '# %%';

  /** Nothing if this is no notebook of format 4, as when its JSON is broken. It is then handled as plain text. */
  static open(path: string, bytes: Buffer): Notebook | undefined {
    if (!isNotebookPath(path)) return undefined;
    const file = new TextFile(bytes);
    const json = parseJson(file.text);
    if (!isRecord(json) || !Array.isArray(json.cells)) return undefined;
    const records = json.cells.filter(isRecord).filter((cell) => cellTypes.includes(String(cell.cell_type)));
    if (records.length < json.cells.length || records.some((cell) => !('source' in cell))) return undefined;
    const cells = records.map((cell, index) => ({
      type: String(cell.cell_type),
      label: typeof cell.id === 'string' && /^[\w-]+$/.test(cell.id) ? `id=${cell.id}` : `cell=${index + 1}`,
      source: joined(cell.source),
      json: cell,
    }));
    return new Notebook(file, json, cells);
  }

  private constructor(
    readonly file: TextFile,
    readonly json: Record<string, unknown>,
    readonly cells: StoredCell[],
  ) {
    while (cells.some(({ source }) => headerPattern(this.mark).test(source))) this.mark += '%';
  }

  get text(): string {
    return this.cells.map((cell) => `${this.textOf(cell)}\n`).join('');
  }

  textOf({ type, label, source }: Cell): string {
    return `${this.mark} [${type}] ${label}\n${source}`;
  }

  /** The list of cells in `file.text`. */
  locate(): Node {
    return findNodeAtLocation(parseTree(this.file.text) as Node, ['cells']) as Node;
  }

  /** The file with the cells of `text`. Outputs, metadata, layout and every cell that is the same keep their bytes. */
  rewrite(text: string): Buffer {
    const cells = this.parse(withLineFeeds(text));
    const origins = this.originsOf(cells);
    const list = this.locate();
    const layout = new Layout(this.file.text);
    const written = cells.map((cell, index) => {
      const origin = origins[index] ?? -1;
      const [stored, node] = [this.cells[origin], list.children?.[origin]];
      if (node && stored?.type === cell.type) return layout.withSource(node, stored, cell.source);
      return layout.value(this.newCell(cell, stored?.json), 2);
    });
    const end = list.offset + list.length;
    return this.file.splice([{ start: list.offset, end, text: layout.list(written, list, 1) }]);
  }

  private parse(text: string): Cell[] {
    const [before = '', ...parts] = text.split(headerPattern(this.mark));
    if (before.trim()) {
      throw new Error(`Each cell of a notebook starts with a line such as "${this.mark} [code]", the first one too.`);
    }
    const cells: Cell[] = [];
    for (let at = 0; at < parts.length; at += 3) {
      const [type = '', label, source = ''] = parts.slice(at, at + 3);
      cells.push({ type, label, source: source.replace(/^\n/, '').replace(/\n$/, '') });
    }
    return cells;
  }

  /** The stored cell that each one continues. The source comes before the label, as numbers move when a cell is added. */
  private originsOf(cells: Cell[]): (number | undefined)[] {
    const sameSource = (one: Cell, other: Cell) => one.type === other.type && one.source === other.source;
    const sameLabel = (one: Cell, other: Cell) => one.label === other.label;
    const tests = [
      (cell: Cell, stored: Cell) => sameSource(cell, stored) && sameLabel(cell, stored),
      (cell: Cell, stored: Cell) => sameLabel(cell, stored) && Boolean(cell.label?.startsWith('id=')),
      sameSource,
      sameLabel,
    ];
    const origins: (number | undefined)[] = [];
    const free = new Map(this.cells.entries());
    for (const test of tests) {
      for (const [index, cell] of cells.entries()) {
        origins[index] ??= [...free].find(([, stored]) => test(cell, stored))?.[0];
        free.delete(origins[index] ?? -1);
      }
    }
    return origins;
  }

  /** `former` is the cell that it replaces, when its type changes. The keys are in Jupyter's order. */
  private newCell({ type, source }: Cell, former?: Record<string, unknown>) {
    // Cells have ids from format 4.5 on, and may not have them before.
    const id = former?.id ?? (Number(this.json.nbformat_minor) >= 5 ? randomUUID().slice(0, 8) : undefined);
    const isCode = type === 'code';
    return {
      attachments: isCode ? undefined : former?.attachments,
      cell_type: type,
      execution_count: isCode ? null : undefined,
      id,
      metadata: former?.metadata ?? {},
      outputs: isCode ? [] : undefined,
      source: storedLines(source),
    };
  }
}

const storedLines = (source: string): string[] => source.match(/[^\n]*\n|[^\n]+/g) ?? [];

/** Writes JSON in the way that a file already has it. */
class Layout {
  /** Empty for a file on one line. */
  private readonly indent: string;

  constructor(private readonly text: string) {
    this.indent = /^\s*\{\n([ \t]+)/.exec(text)?.[1] ?? '';
  }

  value(value: unknown, depth: number): string {
    return JSON.stringify(value, null, this.indent).replaceAll('\n', this.lineBreak(depth));
  }

  /** With the white space of the list `like`, as far as that shows any. */
  list(items: string[], like: Node, depth: number): string {
    if (items.length === 0) return '[]';
    const [first, second] = like.children ?? [];
    const last = like.children?.at(-1);
    const opening = first ? this.text.slice(like.offset + 1, first.offset) : this.lineBreak(depth + 1);
    const between = first && second ? this.text.slice(first.offset + first.length, second.offset) : `,${opening}`;
    const closing = last ? this.text.slice(last.offset + last.length, like.offset + like.length - 1) : undefined;
    return `[${opening}${items.join(between)}${closing ?? this.lineBreak(depth)}]`;
  }

  withSource(cell: Node, stored: Cell, source: string): string {
    if (source === stored.source) return this.of(cell);
    const node = findNodeAtLocation(cell, ['source']) as Node;
    // A line that stays keeps its spelling, such as \u00e9 for é.
    const spellings = new Map(node.children?.map((line) => [joined(line.value), this.of(line)]));
    const lines = storedLines(source).map((line) => spellings.get(line) ?? JSON.stringify(line));
    return [
      this.text.slice(cell.offset, node.offset),
      node.type === 'array' ? this.list(lines, node, 3) : JSON.stringify(source),
      this.text.slice(node.offset + node.length, cell.offset + cell.length),
    ].join('');
  }

  private of({ offset, length }: Node): string {
    return this.text.slice(offset, offset + length);
  }

  private lineBreak(depth: number): string {
    return this.indent && `\n${this.indent.repeat(depth)}`;
  }
}
