import type { EventOf, PromptResult, SessionEvent, TurnEnd } from '../../../shared/events.ts';
import { evidenceLines } from '../../../shared/evidence.ts';
import { count } from '../../../shared/format.ts';
import type { Client } from '../../../shared/protocol/client.ts';
import { silenceSeconds } from '../../../shared/session.ts';
import { lossRemark, verdictRemark } from '../../../shared/wording.ts';
import type { WorktreeSummary } from '../../../shared/worktrees.ts';
import { callSubject } from '../prompt.ts';
import type { OutputFormat } from './connect.ts';
import { exitCodes, oneLine, print, say } from './print.ts';

/** `structured` is the reply as data, when it has matched `--output-schema`. */
export type RunOutcome = PromptResult & { structured?: unknown };

function actionLine(result: EventOf<'result'>, earlier: SessionEvent[]): string {
  const { tool, status, text, bot } = result;
  const subject = callSubject(earlier, result, ({ path, added, removed }) => `${path} +${added} -${removed}`);
  const outcome = status === 'done' ? status : `${status}: ${oneLine(text.replace(/^Error: /, ''), 400)}`;
  return [bot && `@${bot}`, tool, oneLine(subject, 200), `[${outcome}]`].filter(Boolean).join(' ');
}

/** Prints what happens during a headless turn, in one of the four output formats. Each line starts with `label`. */
export function reportEvents(output: OutputFormat, session: string, label = '') {
  return (event: SessionEvent, earlier: SessionEvent[]) => {
    // It is part of the prompt, not something that happened.
    if (event.type === 'environment') return;
    if (output === 'stream-json') return print(JSON.stringify({ ...event, session }));
    if (event.type === 'notice') say(label + event.text);
    if (event.type === 'checked')
      for (const { checker, summary } of event.results) say(`${label}${checker}: ${summary}`);
    if (event.type === 'result' && output !== 'json')
      (output === 'actions' ? print : say)(label + actionLine(event, earlier));
  };
}

/** What `--output json` prints. */
export function jsonResult(result: RunOutcome, worktree?: WorktreeSummary) {
  const { session, status, text, steps, usage, denied, uncovered, verdict, evidence, message } = result;
  return {
    ...{ session, status, text, structured_output: result.structured, steps, usage },
    ...{ changed_files: result.changedFiles, denied, uncovered, verdict, evidence, message },
    runs_later: result.runsLater,
    ...(worktree?.state === 'present' && { worktree: worktree.path, branch: worktree.branch }),
  };
}

function summaryLines(result: PromptResult): string[] {
  const { session, status, changedFiles, denied, evidence, verdict } = result;
  const changed = changedFiles.length > 0 ? `Changed ${oneLine(changedFiles.join(', '), 400)}. ` : '';
  const deniedTools = [...new Set(denied.map(({ tool }) => tool))].join(', ');
  return [
    status === 'stopped' && 'Stopped.',
    result.message,
    status === 'limit' && result.offer === 'continue' && `To continue: tenon run --session ${session} "go on"`,
    denied.length > 0 && `${count(denied.length, 'call was', 'calls were')} denied: ${deniedTools}.`,
    ...(evidence?.runs[0] ? evidenceLines(evidence) : []),
    verdict && `${changed}${verdictRemark(verdict, evidence).text.replace(/\.?$/, '.')}`,
    lossRemark(result)?.text,
  ].filter((line) => typeof line === 'string');
}

export function sayHowToMerge(session: string, worktree?: WorktreeSummary): void {
  if (worktree?.unmerged) say(`The changes are in ${worktree.path}. To merge them: tenon merge --session ${session}`);
}

export function reportResult(output: OutputFormat, result: RunOutcome, worktree?: WorktreeSummary): void {
  if (output === 'json') print(JSON.stringify(jsonResult(result, worktree)));
  if (output === 'text' && result.text) print(result.text);
  for (const line of summaryLines(result)) say(line);
  sayHowToMerge(result.session, worktree);
}

export function exitCodeOf({ status, verdict }: TurnEnd): number {
  if (status === 'done') return verdict === 'red' ? exitCodes.failed : exitCodes.done;
  return {
    failed: exitCodes.failed,
    limit: exitCodes.limit,
    stopped: exitCodes.interrupted,
    interrupted: exitCodes.interrupted,
  }[status];
}

const progressPause = 5000;

/** Prints notices, and the progress of slow work such as a download. The same text is not repeated. */
export function reportProgress(client: Client): void {
  const said = new Map<string, string | undefined>();
  const sayOnce = (topic: string, text?: string) => {
    if (text && said.get(topic) !== text) say(text);
    said.set(topic, text);
  };
  client.on('workspaces/notice', ({ text }) => say(text));
  client.on('sessions/live', ({ live: { activity } }) => {
    const wait = activity?.silentSince && ` for ${silenceSeconds} seconds. Still waiting; Ctrl+C stops.`;
    sayOnce('activity', activity && activity.text + (wait || ''));
  });
  const quietUntil = new Map<string, number>();
  client.on('workspaces/progress', ({ id, label, fraction, done }) => {
    if (done) return void quietUntil.delete(id);
    if (performance.now() < (quietUntil.get(id) ?? 0)) return;
    quietUntil.set(id, performance.now() + progressPause);
    say(`${label}${fraction ? ` ${Math.floor(fraction * 100)}%` : ''}`);
  });
}
