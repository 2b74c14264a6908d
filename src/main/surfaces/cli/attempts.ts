import type { SessionEvent } from '../../../shared/events.ts';
import { count, dollars, duration } from '../../../shared/format.ts';
import { addUsage, noUsage } from '../../../shared/messages.ts';
import type { Client } from '../../../shared/protocol/client.ts';
import type { SessionSummary } from '../../../shared/session.ts';
import { troubleOf, verdictRemark } from '../../../shared/wording.ts';
import { type Attempt, sizeOf } from '../../../shared/worktrees.ts';
import { type Prompt, resultOf } from '../prompt.ts';
import type { OutputFormat } from './connect.ts';
import { exitCodes, oneLine, print, say } from './print.ts';
import { exitCodeOf, jsonResult, reportEvents } from './report.ts';

function linesOf({ number, session, model, end, verdict, evidence, files, milliseconds, usage }: Attempt): string[] {
  const { added, removed } = sizeOf(files);
  const size = files[0] ? `${count(files.length, 'file')} +${added} -${removed}` : 'changed nothing';
  const facts = [model, size, duration(milliseconds), usage.cost !== undefined && dollars(usage.cost)];
  const remarks = [end && troubleOf(end), verdict && verdictRemark(verdict, evidence)];
  return [
    `Attempt ${number}: ${facts.filter(Boolean).join(' · ')}`,
    ...remarks.flatMap((remark) => (remark ? `    ${oneLine(remark.text, 400)}` : [])),
    ...(files[0] ? [`    tenon merge --session ${session}`] : []),
  ];
}

/** Sends the prompt, and resolves with each session's events once all of the attempts have ended. */
async function runAll(client: Client, session: string, prompt: Prompt, signal: AbortSignal, output: OutputFormat) {
  const summaries = new Map<string, SessionSummary>();
  const logs = new Map<string, SessionEvent[]>();
  let check = () => {};
  client.on('sessions/changed', (summary) => {
    // It may be a session of another Tenon.
    const group = (summary.id === session ? summary : summaries.get(session))?.worktree?.attempt?.group;
    if (group && summary.worktree?.attempt?.group === group) summaries.set(summary.id, summary);
    check();
  });
  client.on('sessions/events', ({ session: id, events }) => {
    const log = logs.get(id) ?? [];
    logs.set(id, log);
    const report = reportEvents(output, id, `[${summaries.get(id)?.worktree?.attempt?.number}] `);
    for (const event of events) {
      report(event, log);
      if (event.type !== 'streamed') log.push(event);
    }
  });
  const stop = () => void client.request('sessions/stop', { session }).catch(() => {});
  signal.addEventListener('abort', stop);
  await client.request('sessions/send', { session, ...prompt });
  if (signal.aborted) stop();
  await new Promise<void>((resolve) => {
    check = () => [...summaries.values()].every(({ status }) => status === 'idle') && resolve();
    check();
  });
  return logs;
}

/** The result is that of the best attempt, with the usage of all. Returns the exit code. */
export async function runAttempts(...given: Parameters<typeof runAll>): Promise<number> {
  const [client, session, , signal, output] = given;
  const logs = await runAll(...given);
  const attempts = await client.request('worktrees/attempts', { session });
  const results = attempts.map((attempt) => ({
    attempt,
    ...resultOf(attempt.session, logs.get(attempt.session) ?? []),
  }));
  const all = results.map(({ attempt: { number, model, worktree, files, milliseconds }, ...result }) => ({
    ...jsonResult(result, worktree),
    ...{ attempt: number, model, ...sizeOf(files), duration: milliseconds },
  }));
  const usage = attempts.reduce((total, attempt) => addUsage(total, attempt.usage), noUsage);
  const [best] = results;
  if (output === 'json') print(JSON.stringify({ ...all[0], usage, attempts: all }));
  if (output === 'text' && best?.text) print(best.text);
  say(['Best first. Nothing has been merged.', ...attempts.flatMap(linesOf)].join('\n'));
  return signal.aborted || !best ? exitCodes.interrupted : exitCodeOf(best);
}
