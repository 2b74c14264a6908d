import { posix } from 'node:path';
import type { CallResult } from '../../../shared/events.ts';
import { count } from '../../../shared/format.ts';
import { noUsage, type ToolCall } from '../../../shared/messages.ts';
import { filesOf } from '../../checkout/files/files.ts';
import { withLineFeeds } from '../../checkout/files/text-file.ts';
import { isTestFile } from '../../code/checks/test-files.ts';
import { searchOf } from '../../code/search/search.ts';
import { newCallId } from '../../models/wire/names.ts';
import { runCall } from '../../pipeline/pipeline.ts';
import type { Agent, Ending } from '../agent.ts';
import { shorten } from '../context/conversation.ts';
import { prompt } from '../context/system.ts';
import {
  type CodePassage,
  corrected,
  correctionsIn,
  type FileLines,
  rankPassages,
  replacementFor,
} from './passages.ts';
import type { RequestProgress } from './progress.ts';

const most = { questions: 8, edits: 12, files: 3, replyTokens: 400 };
/** In lines of code. The short passages come first, as a small model overlooks less in them. */
const passageSizes = [11, 22];

const notSource = [
  /(^|\/)(\.|licen[cs]e|readme|changelog|history|bench(mark)?s?\b|examples?\b)/i,
  /(^|\/)(docs?|tests?|spec|fixtures|testdata)\//,
  /\.(md|markdown|txt|json|ya?ml|toml|csv|d\.[cm]?ts|min\.js|map|lock|sum|mod|png|jpe?g|gif|svg|ico)$/i,
];
const cannotStart = /command not found|: not found|No module named|Cannot find (module|package) '[^./]/;

const isSource = (path: string) => !isTestFile(path) && !notSource.some((pattern) => pattern.test(path));

function namedIn(text: string, paths: string[]): string[] {
  const words = text.split(/[^\w./@-]+/).map((word) => word.replace(/^\.\/|\.+$/g, ''));
  const exact = paths.filter((path) => words.includes(path));
  const names = new Set(words.map((word) => posix.basename(word)));
  return exact.length > 0 ? exact : paths.filter((path) => names.has(posix.basename(path)));
}

interface Question {
  passage: CodePassage;
  /** The two prompts get different answers, and each finds bugs that the other misses. */
  asking: 'fix' | 'explain-fix';
}

/** The likelier a passage, the sooner and the more often it is asked about. */
function questionsAbout(short: CodePassage[], long: CodePassage[]): Question[] {
  const ranked = (passages: CodePassage[], asking: Question['asking'], first: number, step: number) =>
    passages.map((passage, index) => ({ passage, asking, rank: first + index * step }));
  const isNew = ({ file, from, to }: CodePassage) =>
    !short.some((one) => one.file === file && one.from === from && one.to === to);
  return [
    ...ranked(short, 'fix', 0, 1),
    ...ranked(short, 'explain-fix', 1.5, 2),
    ...ranked(long.filter(isNew), 'fix', 2.5, 3),
  ].sort((a, b) => a.rank - b.rank);
}

/** The user denied or revised a call, so the search is over, and the model answers in the ordinary way. */
class Interrupted extends Error {}

/**
 * A small model can correct a few lines that it is shown, but it cannot lead the work: it talks instead of calling
 * tools, edits what it has not read, and repeats its mistakes. So for a bug report Tenon leads. It runs the tests, reads
 * the likeliest files, and asks the model about one passage at a time, each in a fresh context. An edit that fails the
 * tests is taken back. Every step is an ordinary call, which the user sees, approves and can undo.
 */
class GuidedFix {
  private readonly tried = new Set<string>();
  /** The command that judges an edit, unless it cannot start. */
  private tests?: string;
  /** The line of the test that failed at the start, or '' if that is not known. Absent if none failed. */
  private failure?: string;
  /** The file that holds an edit which has neither passed nor been taken back. */
  unproven?: string;

  constructor(
    private readonly agent: Agent,
    private readonly report: string,
  ) {}

  async run(testCommand: string | undefined, requests: number): Promise<Ending | undefined> {
    const paths = await searchOf(this.agent.run.checkout).files();
    const named = namedIn(this.report, paths).filter((path) => !isTestFile(path));
    if (!(named.length > 0 ? named : paths).some(isSource)) return undefined;
    if (testCommand) await this.runTestsFirst(testCommand, paths);
    const clues = [this.report, this.failure].join('\n');
    const files = await this.readSources(clues, paths.filter(isSource), named.filter(isSource));
    const [short = [], long = []] = passageSizes.map((size) => rankPassages(clues, files, size, requests));
    // Without a failing test nothing would show a wrong guess, so only passages that the report points to are tried.
    const worthAsking = (passage?: CodePassage) => passage && (passage.score > 0 || this.failure !== undefined);
    const questions = questionsAbout(short.filter(worthAsking), long.filter(worthAsking)).slice(0, requests);
    if (questions.length === 0) return undefined;

    for (const question of questions) {
      const text = await this.tryAnswer(question);
      if (text) return { status: 'done', text: this.say(text) };
    }
    if (this.tried.size === 0) return undefined;
    const before =
      this.failure === undefined ? '' : ' The tests already failed: if that has another cause, fix that first.';
    const message = `The model found no fix in ${count(this.tried.size, 'edit')}, and each was taken back.${before} Name the function that is wrong, or choose a larger model.`;
    return { status: 'failed', message, offer: 'switch_model' };
  }

  private async runTestsFirst(command: string, paths: string[]): Promise<void> {
    const { text, view } = await this.call('run_command', { command });
    if (view?.kind !== 'command' || view.exitCode === null || (view.exitCode !== 0 && cannotStart.test(text))) return;
    this.tests = command;
    if (view.exitCode === 0) return;
    const [testFile] = namedIn(text, paths.filter(isTestFile));
    const number = testFile && Number(/^\d+/.exec(text.split(`${posix.basename(testFile)}:`)[1] ?? '')?.[0]);
    this.failure = (testFile && number && (await this.read(testFile))?.lines[number - 1]?.trim().slice(0, 300)) || '';
  }

  private async readSources(clues: string, sources: string[], named: string[]): Promise<FileLines[]> {
    let chosen = named.length === 0 && sources.length <= most.files ? sources : named;
    if (chosen.length === 0) {
      const { view } = await this.call('code_search', { query: clues.slice(0, 500) });
      const found = view?.kind === 'matches' ? view.matches.map(({ path }) => path).filter(isSource) : [];
      chosen = [...new Set([...found, ...sources.toSorted((a, b) => a.length - b.length)])];
    }
    const files: FileLines[] = [];
    for (const path of chosen.slice(0, most.files)) files.push(...[(await this.read(path)) ?? []].flat());
    return files;
  }

  /** Asks the model about one passage, and tries its changes. Returns the reply to the user if one works. */
  private async tryAnswer(question: Question): Promise<string | undefined> {
    const { path, lines } = question.passage.file;
    if (this.tried.size >= most.edits) return undefined;
    const { reason, rewrite } = await this.ask(question);
    const corrections = correctionsIn(rewrite, question.passage);
    // Only a failing test can show that one change alone is enough.
    const singles = this.failure === undefined ? [] : corrections.slice(0, 3).map((one) => [one]);
    for (const chosen of [...singles, corrections]) {
      const edit = { path, ...replacementFor(lines, corrected(lines, chosen)) };
      if (!chosen[0] || this.tried.has(JSON.stringify(edit))) continue;
      this.tried.add(JSON.stringify(edit));
      const evidence = await this.tryEdit(edit, reason);
      if (evidence) return `I changed ${path}:${chosen[0].from + 1}. ${evidence}`;
    }
  }

  /** Makes an edit and returns what speaks for it, or takes it back. What the user saves meanwhile stays. */
  private async tryEdit(edit: { path: string }, reason: string): Promise<string | undefined> {
    const { path } = edit;
    const before = await this.linesOf(path);
    const { status, text, view } = await this.call('edit_file', edit, reason);
    if (status !== 'done') return undefined;
    const back = { path, ...replacementFor(await this.linesOf(path), before) };
    const newErrors = view?.kind === 'edit' && view.diagnosis?.state === 'checked' && view.diagnosis.errors.length > 0;
    const broken = /^Syntax error/m.test(text) || (newErrors && this.failure === undefined);
    this.unproven = path;
    const evidence = broken ? undefined : await this.evidence();
    if (!evidence) {
      const why = broken ? 'That edit has an error, so I take it back.' : 'The tests fail, so I take that edit back.';
      if ((await this.call('edit_file', back, why)).status !== 'done') throw new Interrupted();
    }
    this.unproven = undefined;
    return evidence;
  }

  private async evidence(): Promise<string | undefined> {
    if (!this.tests) return 'No tests could be run, so check the change yourself.';
    const { view } = await this.call('run_command', { command: this.tests });
    if (view?.kind !== 'command' || view.exitCode !== 0) return undefined;
    return this.failure === undefined
      ? `\`${this.tests}\` passes, but it did before too, so check the change yourself.`
      : `\`${this.tests}\` failed before, and passes now.`;
  }

  private async ask({ passage, asking }: Question) {
    const { file, from, to } = passage;
    const { run } = this.agent;
    const code = file.lines
      .slice(from, to)
      .map((line) => line.slice(0, 400))
      .join('\n');
    const question = [
      `Part of ${file.path}:\n\`\`\`${posix.extname(file.path).slice(1)}\n${code}\n\`\`\``,
      `Bug report: ${shorten(this.report, 1000, 'here')}`,
      ...(this.failure ? [`This test fails: ${this.failure}`] : []),
    ];
    run.busy({ text: `Looking at lines ${from + 1} to ${to} of ${file.path}` });
    const rewriteIn = (text: string) =>
      [...text.matchAll(/```.*\n([\s\S]*?)```/g)]
        .map(([, block = '']) => block)
        .find((block) => correctionsIn(block, passage).length > 0);
    const answer = await run
      .askModel(prompt(asking), question.join('\n'), {
        maxOutputTokens: most.replyTokens,
        // A model that thinks first would use up its short reply on that.
        reasoningEffort: 'none',
        // A small model often goes on to explain, and each sentence takes seconds.
        isEnough: (text) => rewriteIn(text) !== undefined,
      })
      .finally(() => run.busy());
    const reason = asking === 'fix' ? '' : (answer.split(/```|\n\n/, 1)[0]?.trim() ?? '');
    // The last block may have been cut off before its end.
    return { reason, rewrite: rewriteIn(`${answer}\n\`\`\``) ?? '' };
  }

  private async read(path: string): Promise<FileLines | undefined> {
    if ((await this.call('read_file', { path })).status !== 'done') return undefined;
    return this.linesOf(path).then(
      (lines) => ({ path, lines }),
      () => undefined,
    );
  }

  private async linesOf(path: string): Promise<string[]> {
    return withLineFeeds(await filesOf(this.agent.run.checkout).readText(path)).split('\n');
  }

  private async call(name: string, args: object, text = ''): Promise<CallResult> {
    const call = { id: newCallId(), name, arguments: JSON.stringify(args) };
    this.say(text, [call]);
    const result = await runCall(call, this.agent);
    this.agent.run.signal.throwIfAborted();
    if (result.status === 'denied' || (result.view?.kind === 'edit' && result.view.revised)) throw new Interrupted();
    return result;
  }

  private say(text: string, calls: ToolCall[] = []): string {
    const { run } = this.agent;
    run.record({ type: 'reply', text, calls, finish: 'stop', usage: noUsage, model: run.settings.model ?? '' });
    return text;
  }
}

/** Fixes the bug that the user reports, with at most `requests` requests. Returns undefined if the model should go on alone. */
export async function guidedFix(
  agent: Agent,
  { request, testCommand }: RequestProgress,
  requests: number,
): Promise<Ending | undefined> {
  const fix = new GuidedFix(agent, request);
  try {
    return await fix.run(testCommand, Math.min(requests, most.questions));
  } catch (error) {
    if (error instanceof Interrupted) return undefined;
    throw error;
  } finally {
    const text = `${fix.unproven} still has an edit that was being tried, and has not passed the tests. Undo takes it back.`;
    if (fix.unproven) agent.run.record({ type: 'notice', level: 'warning', text });
  }
}
