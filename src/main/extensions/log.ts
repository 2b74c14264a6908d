import { stripVTControlCharacters } from 'node:util';

const linesKept = 200;
const lineCharacters = 1000;

/** The last lines that a server or a plugin wrote. */
export class Log {
  private text: string[] = [''];
  /** Applied when the lines are read, since a value may come in two pieces. */
  mask = (line: string) => line;

  constructor(private readonly changed: () => void) {}

  /** Takes a piece of a stream, which may end in mid-line. */
  write(piece: string): void {
    const more = `${this.text.pop()}${piece}`.split('\n').slice(-linesKept);
    this.text = [...this.text, ...more.map((line) => line.slice(0, lineCharacters))].slice(-linesKept);
    this.changed();
  }

  add(line: string): void {
    this.write(`${this.text.at(-1) ? '\n' : ''}${line}\n`);
  }

  /** For the MCP SDK, which would otherwise warn on the console. */
  readonly warn = (...parts: unknown[]) => this.add(parts.join(' '));

  lines(): string[] {
    return this.text.map((line) => this.mask(stripVTControlCharacters(line)).trimEnd()).filter(Boolean);
  }
}
