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

/** Where the value is: whole, or with its end or its start cut off. */
function rangesOf({ value, label }: Secret, text: string): Range[] {
  const [head, tail] = [value.slice(0, shortestPart), value.slice(-shortestPart)];
  const ranges: Range[] = [];
  for (const from of positionsOf(head, text)) {
    let length = head.length;
    while (length < value.length && text[from + length] === value[length]) length++;
    if (length === value.length || isCut(text[from + length])) ranges.push({ from, to: from + length, label });
  }
  for (const at of positionsOf(tail, text)) {
    const to = at + tail.length;
    let length = tail.length;
    while (length < value.length && text[to - length - 1] === value.at(-length - 1)) length++;
    if (isCut(text[to - length - 1])) ranges.push({ from: to - length, to, label });
  }
  return ranges;
}

/** A value this short cannot be told from other text. */
export const shortestValue = 4;

/** A hash of the four characters there. */
function keyAt(text: string, at: number): number {
  return (
    (text.charCodeAt(at) << 22) ^
    (text.charCodeAt(at + 1) << 15) ^
    (text.charCodeAt(at + 2) << 8) ^
    text.charCodeAt(at + 3)
  );
}

const slotOf = (key: number) => Math.imul(key, 0x9e3779b1) >>> 18;

/** Replaces secret values by masks that name them. With no secrets, each method returns its argument at once. */
export class Masker {
  /** A project may have thousands of lines of test keys, so one pass over a text finds those that are worth a search. */
  private readonly ends = new Map<number, { end: string; secret: Secret }[]>();
  /** Which slots have a key in `ends`. It rules out nearly every position, several times faster than the map. */
  private readonly slots = new Uint8Array(2 ** 14);

  constructor(private readonly secrets: readonly Secret[]) {
    for (const secret of secrets) {
      for (const end of [secret.value.slice(0, shortestPart), secret.value.slice(-shortestPart)]) {
        this.ends.set(keyAt(end, 0), [...(this.ends.get(keyAt(end, 0)) ?? []), { end, secret }]);
        this.slots[slotOf(keyAt(end, 0))] = 1;
      }
    }
  }

  private rangesIn(text: string): Range[] {
    if (this.secrets.length === 0) return [];
    const present = new Set<Secret>();
    for (let at = 0; at + shortestValue <= text.length; at++) {
      const key = keyAt(text, at);
      const candidates = this.slots[slotOf(key)] ? this.ends.get(key) : undefined;
      if (candidates) for (const { end, secret } of candidates) if (text.startsWith(end, at)) present.add(secret);
    }
    return [...present].flatMap((secret) => rangesOf(secret, text));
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
