import { isRecord } from '../../config/jsonc.ts';

export interface Secret {
  value: string;
  /** What its mask calls it, such as "API_KEY in .env". */
  label: string;
}

/** Output that was cut may hold only the start or the end of a value. From this length on, that is masked too. */
const shortestPart = 12;
const maskPattern = /\[masked value: [^\]\n]{1,300}\]/;

/** The first mask in a text. */
export function findMask(text: string): string | undefined {
  return maskPattern.exec(text)?.[0];
}

type Range = { from: number; to: number; label: string };

function* positionsOf(part: string, text: string) {
  for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + 1)) yield at;
}

const isCut = (character: string | undefined) => character === undefined || '\r\n…'.includes(character);

/** Where the value is, if one `end` of it is `at` that place: whole, or with its other side cut off. */
function rangesAt({ value, label }: Secret, end: string, text: string, at: number): Range[] {
  const ranges: Range[] = [];
  if (value.startsWith(end)) {
    let { length } = end;
    while (length < value.length && text[at + length] === value[length]) length++;
    if (length === value.length || isCut(text[at + length])) ranges.push({ from: at, to: at + length, label });
  }
  if (value.endsWith(end)) {
    const to = at + end.length;
    let { length } = end;
    while (length < value.length && text[to - length - 1] === value.at(-length - 1)) length++;
    if (isCut(text[to - length - 1])) ranges.push({ from: to - length, to, label });
  }
  return ranges;
}

/** A value this short cannot be told from other text. */
export const shortestValue = 4;

/** A rolling hash of the last four characters: earlier ones are shifted out. */
const withCharacter = (key: number, text: string, at: number) => (key << 8) ^ text.charCodeAt(at);

const keyOf = (text: string, length: number) =>
  Array.from({ length }).reduce<number>((key, _, at) => withCharacter(key, text, at), 0);

const slotOf = (key: number) => Math.imul(key, 0x9e3779b1) >>> 18;

/** Replaces secret values by masks that name them. With no secrets, each method returns its argument at once. */
export class Masker {
  /** A project may have thousands of lines of test keys, so one pass over a text looks up their two ends. */
  private readonly ends = new Map<string, Secret[]>();
  /** For the first characters of an end, a bit for each length that such ends have. It rules out nearly every position. */
  private readonly slots = new Uint16Array(2 ** 14);

  constructor(private readonly secrets: readonly Secret[]) {
    for (const secret of secrets) {
      for (const end of new Set([secret.value.slice(0, shortestPart), secret.value.slice(-shortestPart)])) {
        if (!this.ends.get(end)?.push(secret)) this.ends.set(end, [secret]);
        const slot = slotOf(keyOf(end, shortestValue));
        this.slots[slot] = (this.slots[slot] ?? 0) | (1 << end.length);
      }
    }
  }

  private rangesIn(text: string): Range[] {
    if (this.secrets.length === 0) return [];
    const ranges: Range[] = [];
    const { slots } = this;
    let key = keyOf(text, shortestValue - 1);
    for (let at = 0; at + shortestValue <= text.length; at++) {
      key = withCharacter(key, text, at + shortestValue - 1);
      const lengths = slots[slotOf(key)] ?? 0;
      for (let length = shortestValue; lengths >> length > 0 && at + length <= text.length; length++) {
        const end = lengths & (1 << length) ? text.slice(at, at + length) : '';
        for (const secret of this.ends.get(end) ?? []) ranges.push(...rangesAt(secret, end, text, at));
      }
    }
    return ranges;
  }

  /** The parts of a text that would be masked. */
  find(text: string): string[] {
    return this.rangesIn(text).map(({ from, to }) => text.slice(from, to));
  }

  text(text: string): string {
    const ranges = this.rangesIn(text);
    let [masked, done] = ['', 0];
    for (const { from, to, label } of ranges.sort((a, b) => a.from - b.from || b.to - a.to)) {
      if (from >= done) masked += `${text.slice(done, from)}[masked value: ${label}]`;
      done = Math.max(done, to);
    }
    return masked + text.slice(done);
  }

  bytes(bytes: Buffer): Buffer {
    if (this.secrets.length === 0) return bytes;
    const text = bytes.toString();
    const masked = this.text(text);
    return masked === text ? bytes : Buffer.from(masked);
  }

  /** Masks every string in plain data. */
  data<Data>(data: Data): Data {
    if (this.secrets.length === 0) return data;
    if (typeof data === 'string') return this.text(data) as Data;
    if (Array.isArray(data)) return data.map((part) => this.data(part)) as Data;
    if (!isRecord(data)) return data;
    return Object.fromEntries(Object.entries(data).map(([key, part]) => [key, this.data(part)])) as Data;
  }

  /** For a stream. `held` may be the start of a value, so it goes in front of the next piece. */
  piece(text: string): { shown: string; held: string } {
    let end = text.length;
    for (const { value } of this.secrets) {
      const from = Math.max(0, text.length - value.length + 1);
      const starts = [...positionsOf(value.charAt(0), text.slice(from))].map((at) => from + at);
      end = Math.min(end, starts.find((at) => value.startsWith(text.slice(at))) ?? end);
    }
    return { shown: this.text(text.slice(0, end)), held: text.slice(end) };
  }
}
