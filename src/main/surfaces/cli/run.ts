import { UsageError } from '../../../shared/errors.ts';
import type { EventOf, SessionEvent, TurnEnd } from '../../../shared/events.ts';
import { evidenceLines } from '../../../shared/evidence.ts';
import { count } from '../../../shared/format.ts';
import { limits } from '../../../shared/limits.ts';
import type { Proposal } from '../../../shared/proposal.ts';
import { type Client, type FinishedTurn, followTurn } from '../../../shared/protocol/client.ts';
import { silenceSeconds } from '../../../shared/session.ts';
import { lossRemark, verdictRemark } from '../../../shared/wording.ts';
import type { Options } from '../options.ts';
import {
  connectToProject,
  createWithFlags,
  type OutputFormat,
  onInterrupt,
  orStdin,
  outputOf,
  requireModel,
  resumedSession,
  withClient,
} from './connect.ts';
import { exitCodes, oneLine, print, say } from './print.ts';

function subjectOf(proposal: Proposal): string {
  switch (proposal.kind) {
    case 'changes':
      return proposal.files.map(({ path, added, removed }) => `${path} +${added} -${removed}`).join(', ');
    case 'command':
      return proposal.line;
    case 'eval':
      return proposal.code;
    default:
      return proposal.summary;
  }
}

function actionLine({ tool, status, text, bot }: EventOf<'result'>, subject = ''): string {
  const outcome = status === 'done' ? status : `${status}: ${oneLine(text.replace(/^Error: /, ''), 400)}`;
  return [bot && `@${bot}`, tool, oneLine(subject, 200), `[${outcome}]`].filter(Boolean).join(' ');
}

function summaryLines({ end }: FinishedTurn, session: string): string[] {
  const changed = end.changedFiles.length > 0 ? `Changed ${oneLine(end.changedFiles.join(', '), 400)}. ` : '';
  return [
    end.status === 'stopped' && 'Stopped.',
    end.message,
    end.status === 'limit' && end.offer === 'continue' && `To continue: tenon run --session ${session} "go on"`,
    ...(end.evidence?.runs[0] ? evidenceLines(end.evidence) : []),
    end.verdict && `${changed}${verdictRemark(end.verdict, end.evidence).text.replace(/\.?$/, '.')}`,
    lossRemark(end)?.text,
  ].filter((line) => typeof line === 'string');
}

/** Prints a headless turn in one of the four output formats. */
function reporter(output: OutputFormat, session: string) {
  const subjects = new Map<string, string>();
  return {
    event(event: SessionEvent) {
      // It is part of the prompt, not something that happened.
      if (event.type === 'environment') return;
      if (output === 'stream-json') return print(JSON.stringify({ ...event, session }));
      if (event.type === 'reply') for (const call of event.calls) subjects.set(call.id, call.arguments);
      if (event.type === 'proposed') subjects.set(event.call, subjectOf(event.proposal));
      if (event.type === 'notice') say(event.text);
      if (event.type === 'checked') for (const { checker, summary } of event.results) say(`${checker}: ${summary}`);
      if (event.type === 'result' && output !== 'json')
        (output === 'actions' ? print : say)(actionLine(event, subjects.get(event.call)));
    },

    end(turn: FinishedTurn): void {
      const { status, steps, usage, changedFiles, verdict, evidence, message, runsLater } = turn.end;
      const result = {
        session,
        status,
        text: turn.text,
        steps,
        usage,
        changed_files: changedFiles,
        uncovered: turn.end.uncovered,
        verdict,
        evidence,
        message,
      };
      if (output === 'json') print(JSON.stringify({ ...result, runs_later: runsLater }));
      if (output === 'text' && turn.text) print(turn.text);
      for (const line of summaryLines(turn, session)) say(line);
    },
  };
}

export const unattended = { approvals: false, questions: 'none' } as const;

function exitCodeOf({ status, verdict }: TurnEnd): number {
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

export async function runPrompt(prompt: string, options: Options): Promise<number> {
  const output = outputOf(options);
  const text = await orStdin(prompt);
  if (!text.trim()) throw new UsageError('The prompt is empty.');
  if (text.length > limits.messageCharacters)
    throw new UsageError(
      `A prompt holds at most ${count(limits.messageCharacters, 'character')}. Name a file instead.`,
    );

  return withClient(options, async (client) => {
    const workspace = await connectToProject(client, options);
    const resumed = await resumedSession(client, workspace, options);
    await requireModel(client, workspace, resumed);
    const session = resumed ?? (await createWithFlags(client, workspace, options));
    const report = reporter(output, session);
    reportProgress(client);
    onInterrupt(() => void client.request('sessions/stop', { session }).catch(() => {}));
    const turn = await followTurn(
      client,
      session,
      () => client.request('sessions/send', { session, text, audience: unattended }),
      report.event,
    );
    report.end(turn);
    return exitCodeOf(turn.end);
  });
}
