import type { FileDiff, Hunk, Revisions } from '../../../shared/changes.ts';
import { count } from '../../../shared/format.ts';
import { choose, type Draft, type DraftHunk, draftOf, draftText } from '../../../shared/hunks.ts';
import { splitLines } from '../../../shared/line-diff.ts';
import type { Decision } from '../../../shared/session.ts';
import { drawnFiles, fileTitle } from '../../../shared/wording.ts';
import type { TerminalChat } from './chat.ts';
import { drawDiff, drawHunks, drawTitle } from './draw/proposal.ts';
import { accent, type Block, barred, dotted, marked, paint } from './draw/text.ts';

const context = 2;

/** What is kept or dropped as one: a hunk, or a file that has none to choose from. */
interface ReviewPart {
  file: FileDiff;
  draft?: Draft;
  hunk?: number;
  draw: Block;
}

function withContext({ lines, hunks }: Draft, hunk: DraftHunk, index: number): Hunk {
  const signed = (sign: string, texts: string[]) => texts.map((line) => sign + line.replace(/\n$/, ''));
  const from = Math.max(hunk.start - context, hunks[index - 1]?.end ?? 0);
  const to = Math.min(hunk.end + context, hunks[index + 1]?.start ?? Infinity);
  const growth = hunks
    .slice(0, index)
    .reduce((sum, { start, end, original }) => sum + end - start - splitLines(original).length, 0);
  return {
    oldStart: from + 1 - growth,
    newStart: from + 1,
    lines: [
      ...signed(' ', lines.slice(from, hunk.start)),
      ...signed('-', splitLines(hunk.original)),
      ...signed('+', splitLines(hunk.proposed)),
      ...signed(' ', lines.slice(hunk.end, to)),
    ],
  };
}

async function partsOf({ client }: TerminalChat, file: FileDiff, edited?: string | null): Promise<ReviewPart[]> {
  const whole = [{ file, draw: (width: number) => drawDiff(file, width) }];
  if (file.binary || file.movedFrom) return whole;
  const sides = await client.request('changes/texts', { before: file.before, after: file.after });
  const draft = sides.reason === undefined ? draftOf(sides.original, edited ?? sides.modified) : undefined;
  if (!draft?.hunks.length) return whole;
  return draft.hunks.map((hunk, index) => ({
    file,
    draft,
    hunk: index,
    draw: (width) => drawHunks([withContext(draft, hunk, index)], width),
  }));
}

function revisionsWithout(dropped: ReviewPart[]): Revisions {
  const revised = [...new Set(dropped.map(({ file }) => file))].map((file) => {
    const parts = dropped.filter((part) => part.file === file);
    const draft = parts[0]?.draft;
    if (!draft || parts.length === draft.hunks.length) return [file.path, null] as const;
    return [file.path, draftText(parts.reduce((left, { hunk = 0 }) => choose(left, hunk, 'dropped'), draft))] as const;
  });
  return Object.fromEntries(revised);
}

/** Asks about each hunk in turn, as the user has `edited` it. Resolves with nothing if the user goes back to the card. */
export async function review(
  chat: TerminalChat,
  files: FileDiff[],
  edited: Revisions | undefined,
  signal: AbortSignal,
): Promise<Decision | undefined> {
  const parts = (await Promise.all(drawnFiles(files).map((file) => partsOf(chat, file, edited?.[file.path])))).flat();
  const dropped: ReviewPart[] = [];
  for (const [index, part] of parts.entries()) {
    const place = `hunk ${index + 1} of ${parts.length}`;
    const title = dotted(drawTitle({ ...fileTitle(part.file), stat: undefined }), paint.dim(place));
    chat.print(({ width }) => [...marked(accent('◆ '), title, width), ...barred(part.draw, width, accent)]);
    const choices = [
      { label: 'Keep it', words: ['y', 'yes', 'k', 'keep'], value: 'keep' },
      { label: 'Drop it', words: ['n', 'no', 'd', 'drop'], value: 'drop' },
      ...(index < parts.length - 1 ? [{ label: 'Keep it and all the rest', words: ['a'], value: 'all' }] : []),
    ];
    const spec = {
      title: () => [paint.bold(`Keep ${place}?`)],
      choices,
      takesCommands: true,
      interrupt: { word: 'goes back' },
    };
    const answer = await chat.ask(spec, signal);
    if (!answer) return undefined;
    if (answer === 'all') break;
    if (answer === 'drop') dropped.push(part);
  }
  chat.say(`Kept ${parts.length - dropped.length} of ${count(parts.length, 'hunk')}.`);
  const revisions = { ...edited, ...revisionsWithout(dropped) };
  return dropped.length < parts.length ? { approved: true, revisions } : { approved: false };
}
