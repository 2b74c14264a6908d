import { count } from '../../../../shared/format.ts';
import { limits } from '../../../../shared/limits.ts';

/** Codex's hunk: whole lines, found from the top of the file down. */
export interface PatchChunk {
  /** Lines that come before it, each after the last. */
  anchors: string[];
  old: string[];
  next: string[];
  atEnd?: boolean;
}

/** The `@@ old === new` hunk, which is matched as `edit_file` matches. */
export interface Swap {
  old: string;
  next: string;
}

export type Update = { kind: 'update'; path: string; moveTo?: string } & ({ chunks: PatchChunk[] } | { swaps: Swap[] });
export type Operation = { kind: 'add'; path: string; text: string } | { kind: 'delete'; path: string } | Update;

export class PatchError extends Error {}

interface Line {
  number: number;
  text: string;
}

interface Section {
  verb: string;
  path: string;
  header: Line;
  body: Line[];
}

const headers = '"*** Add File: path", "*** Update File: path" or "*** Delete File: path"';
const isDivider = ({ text }: Line) => text.trimEnd() === '===';
const hasText = ({ text }: Line) => text.trim() !== '';

function errorAt({ number, text }: Line, problem: string): PatchError {
  return new PatchError(`Line ${number} of the patch (${JSON.stringify(text.slice(0, 80))}) ${problem}.`);
}

/** Reads both grammars. Each file's section uses one of them. */
export function parsePatch(patch: string): Operation[] {
  if (patch.length > limits.patchCharacters) {
    throw new PatchError(`A patch holds at most ${count(limits.patchCharacters, 'character')}. Send it in parts.`);
  }
  const lines = patch.split(/\r\n?|\n/).map((text, index) => ({ number: index + 1, text }));
  const sections = sectionsOf(unwrapped(lines));
  if (sections.length === 0) throw new PatchError(`The patch is empty. It needs ${headers}.`);
  const hasSwaps = sections.some(({ verb, body }) => verb === 'Update' && body.some(isDivider));
  return sections.map((section) => {
    if (section.verb === 'Update') return update(section);
    if (section.verb === 'Add') return { kind: 'add', path: section.path, text: content(section.body, hasSwaps) };
    const stray = section.body.find(hasText);
    if (stray) throw errorAt(stray, 'follows "*** Delete File", which takes no lines');
    return { kind: 'delete', path: section.path };
  });
}

/** Takes off a here-document or a code fence, and then the envelope. */
function unwrapped(all: Line[]): Line[] {
  const lines = all.slice(all.findIndex(hasText), all.findLastIndex(hasText) + 1);
  const [first = '', last = ''] = [lines[0]?.text.trim(), lines.at(-1)?.text.trim()];
  const closer = /^(?:apply_patch )?<< ?['"]?(\w+)['"]?$|^(```)\w*$/.exec(first)?.slice(1).join('');
  const inner = closer === last ? lines.slice(1, -1) : lines;
  const begins = inner[0]?.text.trim() === '*** Begin Patch';
  const ends = inner.at(-1)?.text.trim() === '*** End Patch';
  if (begins && !ends) throw new PatchError('The last line of the patch is not "*** End Patch". Was it cut off?');
  return inner.slice(begins ? 1 : 0, ends ? -1 : undefined);
}

function sectionsOf(lines: Line[]): Section[] {
  const sections: Section[] = [];
  for (const line of lines) {
    const open = sections.at(-1);
    // In an update, a leading space makes a line context, whatever it says.
    const marker = open?.verb === 'Update' ? line.text.trimEnd() : line.text.trim();
    const [, verb, path] = /^\*\*\* (Add|Update|Delete) File:(.*)$/s.exec(marker) ?? [];
    if (verb && path?.trim()) sections.push({ verb, path: path.trim(), header: line, body: [] });
    else if (verb) throw errorAt(line, 'names no file');
    else if (/^\*\*\* (Begin|End) Patch$/.test(marker)) throw errorAt(line, 'is in mid-patch. Send one patch a call');
    else if (open) open.body.push(line);
    else if (marker) throw errorAt(line, `is not ${headers}`);
  }
  return sections;
}

function withoutLastBlanks(lines: Line[]): Line[] {
  return lines.slice(0, lines.findLastIndex(({ text }) => text !== '') + 1);
}

/** Codex puts a `+` before each line of a new file; the other grammar puts nothing. */
function content(body: Line[], hasSwaps: boolean): string {
  const lines = withoutLastBlanks(body);
  const bare = lines.find(({ text }) => text && !text.startsWith('+'));
  if (bare && !hasSwaps && lines[0]?.text.startsWith('+')) throw errorAt(bare, 'of a new file does not start with "+"');
  return lines.map(({ text }) => `${bare ? text : text.slice(1)}\n`).join('');
}

function update({ path, header, body }: Section): Update {
  const moveTo = /^\s*\*\*\* Move to:(.*)$/s.exec(body[0]?.text ?? '')?.[1]?.trim();
  if (moveTo === '') throw errorAt(body[0] ?? header, 'names no file');
  const lines = withoutLastBlanks(body.slice(moveTo ? 1 : 0));
  if (lines.length === 0 && !moveTo) throw errorAt(header, 'is followed by no hunk');
  const isSwaps = lines.some(isDivider);
  const hunks = hunksOf(lines, (text) => (isSwaps ? text.trimEnd() === '@@' : text.startsWith('@@')));
  return { kind: 'update', path, moveTo, ...(isSwaps ? { swaps: hunks.map(swap) } : { chunks: chunksOf(hunks) }) };
}

interface RawHunk {
  start: Line;
  /** What follows its `@@`. The first hunk may have none. */
  label: string;
  lines: Line[];
}

function hunksOf(lines: Line[], opens: (text: string) => boolean): RawHunk[] {
  const hunks: RawHunk[] = [];
  for (const line of lines) {
    const open = hunks.at(-1);
    if (opens(line.text)) hunks.push({ start: line, label: line.text.slice(2).replace(/^ /, ''), lines: [] });
    else if (open) open.lines.push(line);
    else if (line.text) hunks.push({ start: line, label: '', lines: [line] });
  }
  return hunks;
}

function swap({ start, lines }: RawHunk): Swap {
  const [divider, another] = lines.filter(isDivider);
  if (!divider) throw errorAt(start, 'starts a hunk that has no "===" line');
  if (another) throw errorAt(another, 'is the second "===" of its hunk. Use edit_file for text that holds such a line');
  const text = (part: Line[]) => part.map((line) => line.text).join('\n');
  const at = lines.indexOf(divider);
  return { old: text(lines.slice(0, at)), next: text(lines.slice(at + 1)) };
}

function chunksOf(hunks: RawHunk[]): PatchChunk[] {
  const chunks: PatchChunk[] = [];
  let anchors: string[] = [];
  for (const hunk of hunks) {
    // The line numbers of a unified diff are no anchor, and models rarely get them right.
    if (hunk.label.trim() && !/^(-\d[\d,]* \+\d[\d,]* )?@@/.test(hunk.label)) anchors.push(hunk.label);
    const lines = withoutLastBlanks(hunk.lines);
    if (lines.length === 0 && hunk === hunks.at(-1) && (chunks.length === 0 || anchors.length > 0)) {
      throw errorAt(hunk.start, 'starts a hunk that has no lines');
    }
    if (lines.length === 0) continue;
    chunks.push(chunk(anchors, lines));
    anchors = [];
  }
  return chunks;
}

function chunk(anchors: string[], lines: Line[]): PatchChunk {
  const atEnd = lines.at(-1)?.text.trimEnd() === '*** End of File';
  const body = (atEnd ? lines.slice(0, -1) : lines).filter(({ text }) => !text.startsWith('\\ No newline'));
  const stray = body.find(({ text }) => /^[^ +-]/.test(text));
  if (stray) throw errorAt(stray, 'does not start with a space, "-" or "+"');
  const side = (other: string) => body.filter(({ text }) => text[0] !== other).map(({ text }) => text.slice(1));
  return { anchors, old: side('+'), next: side('-'), atEnd };
}
