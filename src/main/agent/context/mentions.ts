import { messageOf } from '../../../shared/errors.ts';
import type { FilesSeen } from '../../../shared/events.ts';
import type { QueuedMessage } from '../../../shared/session.ts';
import { commandIn, unspaced } from '../../../shared/typing.ts';
import { filesOf } from '../../checkout/files/files.ts';
import { Denied } from '../../pipeline/authorize.ts';
import { runAction } from '../../pipeline/pipeline.ts';
import { storeImages, withFittedImages } from '../../pipeline/record.ts';
import type { Outcome } from '../../tools/tool.ts';
import type { Agent } from '../agent.ts';

const most = 20;
/** A line past this one may be missing from a read that starts at the top. */
const farLine = 300;
const linesBefore = 100;

interface Mention {
  /** What a notice calls it. */
  name: string;
  /** What it may name, longest first: a file's own name can end in a bracket or a number. */
  paths: string[];
  line?: number;
  /** It surely means a file, so the user is told if there is none. `@bob` and a decorator in code do not. */
  certain: boolean;
}

const mentioned = new RegExp(
  `(?<![^\\s([{<"'‘*,;${unspaced}])@(?:"([^"\\n]{1,1000})"(:\\d+)?|((?:(?![,;]@|(?<=[${unspaced}])@)\\S){1,1000}))`,
  'g',
);
/** Where a name may end without a space: before such punctuation, or where such letters follow a Latin one or a digit. */
const nameEnd = new RegExp(`(?:(?<=\\w)|(?=\\p{P}))[${unspaced}]`, 'gu');
const mostNameEnds = 5;
const sentenceEnd = /(?:['’]s)?[.,;:!?)\]}>"'”’*]*$/;
const lineSuffix = /(?::|#L)(\d+)(?:[:-]L?\d+)?$/;
const code = /```[\s\S]*?(?:```|$)|`[^`\n]*`/g;

/** The ways to read the text after an `@`: with and without the end of the sentence and a line number. */
function readingOf(bare: string) {
  const word = bare.replace(sentenceEnd, '');
  const path = word.replace(lineSuffix, '');
  return { path, line: lineIn(word), paths: path ? [bare.replace(/[.,;:!?]+$/, ''), word, path] : [] };
}

const lineIn = (text: string) => Number(lineSuffix.exec(text)?.[1]) || undefined;

/** `@src/a.ts`, `(@README.md)`, `@src/a.ts:12`, `@"a name with spaces"` or `修复@a.ts的错误`. */
function mentionsIn(text: string): Mention[] {
  if (!text.includes('@')) return [];
  const prose = text.replace(code, (found) => ' '.repeat(found.length));
  const found = [...text.matchAll(mentioned)].map(({ 1: quoted, 2: quotedLine = '', 3: bare = '', index }) => {
    const ends = [...bare.matchAll(nameEnd)].slice(0, mostNameEnds).map((end) => end.index);
    const readings = quoted
      ? [{ path: quoted, line: lineIn(quotedLine), paths: [quoted] }]
      : [bare.length, ...ends.reverse()].map((end) => readingOf(bare.slice(0, end)));
    const name = readings[0]?.path ?? '';
    const line = readings.find((each) => each.line)?.line;
    const looksLikePath = quoted !== undefined || (/^[^\s()=]*[./][^\s()=]*$/.test(name) && /\w/.test(name));
    const mayBeAddress = /\p{L}/u.test(text[index - 1] ?? '');
    const certain = looksLikePath && !mayBeAddress && prose[index] === '@';
    const paths = [...new Set(readings.flatMap((each) => each.paths))];
    return [`${name}:${line && line > farLine ? line : ''}`, { name, paths, line, certain }] as const;
  });
  return [...new Map(found).values()].filter(({ paths }) => paths.length > 0);
}

function whyNotRead(error: unknown): string {
  if (!(error instanceof Denied) || !error.verdict) return messageOf(error);
  const { policy, reason } = error.verdict;
  return policy === 'ask' ? `${reason} Ask the model to read it, and approve the card.` : reason;
}

/** Reads a mention with the model's own tools, so it looks the same and counts as read. */
async function readMention({ paths, line = 0 }: Mention, agent: Agent) {
  // A reading that includes a whole sentence can be too long for a file's name.
  const tried = await Promise.allSettled(paths.map((path) => filesOf(agent.run.checkout).resolve(path)));
  const files = tried.map((each) => (each.status === 'fulfilled' ? each.value : undefined));
  const index = files.findIndex((file) => file?.stat);
  const path = paths[index];
  const last = tried.at(-1);
  if (path === undefined)
    throw last?.status === 'rejected' ? last.reason : new Error('The project has no such file or folder.');
  const { tool, group } = await agent.toolbox.find(files[index]?.stat?.kind === 'folder' ? 'list_files' : 'read_file');
  const call = { run: agent.run, id: '', tool: tool.name, group, origin: 'internal' } as const;
  const args = tool.schema.parse({ path, ...(line > farLine && { offset: line - linesBefore }) });
  const prepared = await tool.prepare(args, agent.toolContext(call));
  if ('changes' in prepared) throw new Error('It cannot be read.');
  const outcome = await runAction(prepared, call).catch((error): Outcome => {
    if (error instanceof Denied) throw error;
    return { text: messageOf(error), failed: true };
  });
  return { path, ...(await withFittedImages(outcome, agent.run.signal)) };
}

/** What the `@` mentions of a message add to it, and a line for the user about each file that could not be added. */
export async function expandMentions({ text, context = '' }: QueuedMessage, agent: Agent) {
  const typed = mentionsIn(text);
  // The text of a command or a skill also names packages, and files that this project does not have.
  const inCommand = (commandIn(text) ? mentionsIn(context.replace(code, ' ')) : [])
    .filter(({ name }) => !typed.some((one) => one.name === name))
    .map((mention) => ({ ...mention, certain: false }));
  const mentions = [...typed, ...inCommand];
  const problems: string[] = [];
  const reads = await Promise.all(
    mentions.slice(0, most).map((mention) =>
      readMention(mention, agent).catch((error) => {
        if (mention.certain || error instanceof Denied)
          problems.push(`@${mention.name} was not sent with the message. ${whyNotRead(error)}`);
      }),
    ),
  );
  const found = reads.filter((read) => read !== undefined);
  if (mentions.slice(most).some(({ certain }) => certain))
    problems.push(`Only the first ${most} mentions were sent with the message.`);
  const files: FilesSeen = {
    seen: Object.assign({}, ...found.map((read) => read.seen)),
    seenLines: Object.assign({}, ...found.map((read) => read.seenLines)),
  };
  return {
    texts: found.map((read) => `@${read.path}:\n${read.text}`),
    paths: [...new Set(found.flatMap(({ failed, path }) => (failed ? [] : path)))],
    files,
    images: found.flatMap((read) => storeImages(read.images, agent.run.images) ?? []),
    problems: [...problems.sort(), ...found.flatMap(({ failed, text }) => (failed ? text : []))],
  };
}
