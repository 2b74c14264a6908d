import { posix } from 'node:path';
import type { EventOf } from '../../../shared/events.ts';
import { lineEdits, splitLines } from '../../../shared/line-diff.ts';
import type { ToolCall } from '../../../shared/messages.ts';
import { TextFile } from '../../checkout/files/text-file.ts';
import { isTestFile } from '../../code/checks/test-files.ts';
import { searchOf } from '../../code/search/search.ts';
import { isRecord } from '../../config/jsonc.ts';
import type { ModelProfile, ToolSpec } from '../../models/model.ts';
import { newCallId } from '../../models/wire/names.ts';
import type { Run } from '../../pipeline/run.ts';
import { shorten } from '../context/conversation.ts';
import { type Progress, progressOf } from './progress.ts';
import { suspectPassages } from './suspects.ts';
import { reportsFailingTests } from './wording.ts';

/** For each message of the user's. Past these the model is left to itself. */
const most = { steps: 24, attempts: 3, searches: 2 };
/** So few files are read without asking the model which. */
const fewFiles = 2;
/** A longer list of paths would make the server's grammar slow. */
const mostPathsListed = 300;
/** Marks the calls that Tenon makes for the model. */
const ownCall = 'tenon_';

const notSource = [
  /(^|\/)(\.|licen[cs]e|readme|changelog|history|bench(mark)?s?\b|examples?\b)/i,
  /(^|\/)(docs?|tests?|spec|fixtures|testdata)\//,
  /\.(md|markdown|txt|json|ya?ml|toml|csv|d\.[cm]?ts|min\.js|map|lock|sum|mod|png|jpe?g|gif|svg|ico)$/i,
];
const cannotStart = /command not found|: not found|No module named|Cannot find (module|package) '[^./]/;

/** The next step is one of some calls, or calls that leave nothing to choose, so that the model is not asked. */
export type GuidedStep = { mustCall: ToolSpec[] } | { calls: ToolCall[]; text?: string };

type Result = EventOf<'result'>;

const isSource = (path: string) => !isTestFile(path) && !notSource.some((pattern) => pattern.test(path));
const call = (name: string, args: object): ToolCall => ({
  id: ownCall + newCallId(),
  name,
  arguments: JSON.stringify(args),
});

/** Tests that could not even start say nothing about an edit. */
function failed({ view, text }: Result): boolean {
  return view?.kind === 'command' && Boolean(view.exitCode) && !cannotStart.test(text);
}

function namedIn(text: string, paths: string[]): string[] {
  const names = new Set(text.split(/[^\w./-]+/).map((word) => posix.basename(word.replace(/\.+$/, ''))));
  return paths.filter((path) => names.has(posix.basename(path)));
}

/** A tool with only its required arguments and those of `more`, which may also narrow them. */
function narrowed({ parameters, ...tool }: ToolSpec, more: Record<string, object | undefined> = {}): ToolSpec {
  const { properties, required = [] } = parameters as { properties: unknown; required?: string[] };
  const kept = Object.entries(isRecord(properties) ? properties : {})
    .filter(([name]) => required.includes(name) || more[name])
    .map(([name, schema]) => [name, more[name] ?? schema]);
  return {
    ...tool,
    parameters: { type: 'object', properties: Object.fromEntries(kept), required, additionalProperties: false },
  };
}

/** The edit that takes back what the call `edit` wrote, with as many lines around it as make it unique. */
function reverseOf(edit: Result, { events }: Progress, { checkout }: Run): ToolCall | undefined {
  const [file] = events.flatMap((event) => (event.type === 'changed' && event.call === edit.call ? event.files : []));
  const [before, after] = [file?.before, file?.after].map((hash) => (hash ? checkout.blobs.get(hash) : undefined));
  if (!file || !before || !after) return undefined;
  const [original, edited] = [new TextFile(before).text, new TextFile(after).text];
  const [old, now] = [splitLines(original), splitLines(edited)];
  const edits = lineEdits(now, old);
  const [head, tail] = [edits[0]?.from ?? 0, now.length - (edits.at(-1)?.to ?? 0)];
  for (let around = 0; around <= now.length; around++) {
    const part = (lines: string[]) => lines.slice(Math.max(0, head - around), lines.length - tail + around).join('');
    if (part(now) && edited.indexOf(part(now)) === edited.lastIndexOf(part(now))) {
      return call('edit_file', { path: file.path, old_string: part(now), new_string: part(old) });
    }
  }
}

/** A small model attends to what it read last, so the request and the likeliest lines come right before its edit. */
function pointAtSuspects(paths: string[], attempts: number, { request, results }: Progress, run: Run): void {
  const shown = (path: string) => results.filter(({ tool, seen }) => tool === 'read_file' && seen?.[path]);
  const files = paths.map((path) => ({
    path,
    lines: shown(path).flatMap(({ text }) => [...text.matchAll(/^\d+\|(.*)$/gm)].map(([, line = '']) => line)),
  }));
  const failure = results.findLast(failed)?.text ?? '';
  const testLines = results.flatMap(({ seen, text }) =>
    Object.keys(seen ?? {})
      .filter(isTestFile)
      .flatMap((path) => {
        const line = failure.split(`${posix.basename(path)}:`)[1]?.match(/^\d+/)?.[0];
        return line ? (new RegExp(`^${line}\\|(.*)$`, 'm').exec(text)?.[1]?.trim() ?? []) : [];
      }),
  );
  const suspects = suspectPassages([request, ...testLines].join('\n'), files);
  // Each attempt looks at other lines, with the likelier ones last.
  const chosen = [suspects.slice(0, 2), suspects.slice(0, 1), suspects.slice(1, 3)][attempts]?.toReversed() ?? [];
  const text = [
    `The bug report: "${shorten(request, 600, 'here')}"`,
    ...testLines.slice(0, 1).map((line) => `This test fails: ${line}`),
    chosen.length > 0 ? 'The bug is probably in these lines.' : `The bug is in ${paths.join(' or ')}.`,
    ...chosen.map(({ path, text }) => `From ${path}:\n${text}`),
    `Say which line is wrong and why, then correct that line with edit_file.${attempts > 0 ? ' Do not repeat an earlier edit.' : ''}`,
  ];
  run.record({ type: 'note', title: 'Pointed the model at the likeliest lines', text: text.join('\n') });
}

/**
 * A small model can fix a simple bug, but left to itself it talks instead, or edits what it has not read. So it is held
 * to the usual order: read, edit, run the tests; and while they fail, take the edit back and try another. A larger
 * local model is held to that order only once a reminder has not helped, and keeps its edits.
 */
export async function guidedStep(run: Run, tools: ToolSpec[], model: ModelProfile): Promise<GuidedStep | undefined> {
  const progress = progressOf(run);
  const { events, results, request, intent, testCommand, reminders } = progress;
  const has = (name: string) => tools.some((tool) => tool.name === name);
  const needed = model.small ? intent === 'fix' || reminders > 0 : reminders > 1;
  const possible = intent && !progress.mayStop && has('edit_file') && has('read_file');
  if (!needed || !possible || events.filter(({ type }) => type === 'reply').length >= most.steps) return undefined;

  const runTests =
    testCommand && has('run_command') ? { calls: [call('run_command', { command: testCommand })] } : undefined;
  const lastRun = results.findLast(({ tool, call }) => tool === 'run_command' && call.startsWith(ownCall));
  const edits = results.filter(({ view, call }) => view?.kind === 'edit' && !call.startsWith(ownCall));
  const lastEdit = edits.at(-1);
  if (edits.length > most.attempts) return undefined;
  if (lastEdit) {
    if (!lastRun || lastRun.seq < lastEdit.seq) return runTests;
    if (!failed(lastRun)) return undefined;
    const reverse = model.small && intent === 'fix' && results.at(-1) === lastRun && reverseOf(lastEdit, progress, run);
    if (reverse) return { calls: [reverse], text: 'The tests fail with that edit, so it is taken back.' };
    if (edits.length === most.attempts) return undefined;
  } else if (runTests && !lastRun && reportsFailingTests(request)) return runTests;

  const read = [...new Set(events.flatMap((event) => ('seen' in event ? Object.keys(event.seen ?? {}) : [])))];
  const unread = (await searchOf(run.checkout).files()).filter((path) => !read.includes(path));
  const sources = unread.filter(isSource);
  const named = namedIn(request, unread).filter((path) => !isTestFile(path));
  const failing =
    lastRun && failed(lastRun) && !read.some(isTestFile) ? namedIn(lastRun.text, unread.filter(isTestFile)) : [];
  const obvious = [...failing.slice(0, 1), ...(named.length > 0 ? named : read.some(isSource) ? [] : sources)];
  const canRead = results.every(({ tool, status }) => tool !== 'read_file' || status === 'done');
  const reads = obvious.length <= fewFiles + failing.slice(0, 1).length ? obvious : failing.slice(0, 1);
  if (reads.length > 0 && canRead) return { calls: reads.map((path) => call('read_file', { path })) };

  const offer = (name: string, more?: Parameters<typeof narrowed>[1]) =>
    tools.filter((tool) => tool.name === name).map((tool) => narrowed(tool, more));
  const editable = read.filter(
    (path) => intent === 'change' || isSource(path) || (!isTestFile(path) && request.includes(path)),
  );
  const readInPart = results.flatMap(({ seenLines }) => Object.keys(seenLines ?? {}));
  const readable = [...new Set([...sources, ...readInPart])];
  const path = readable.length > mostPathsListed ? undefined : { enum: readable };
  const searches = results.filter(({ view }) => view?.kind === 'matches').length;
  const mustCall = [
    ...(editable.length > 0 ? offer('edit_file', { path: { enum: editable } }) : []),
    ...(readable.length > 0
      ? offer('read_file', { path, offset: readInPart.length > 0 ? { type: 'integer' } : undefined })
      : []),
    ...(searches < most.searches && sources.length > 5 ? offer('grep') : []),
    ...(intent === 'change' ? offer('write_file') : []),
  ];
  // After a failed call, its error says what to do.
  if (intent === 'fix' && editable.length > 0 && results.at(-1)?.status !== 'failed')
    pointAtSuspects(editable, edits.length, progress, run);
  return mustCall.length > 0 ? { mustCall } : undefined;
}
