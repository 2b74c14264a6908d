import { UsageError } from '../../../shared/errors.ts';
import type { TurnEnd } from '../../../shared/events.ts';
import { count } from '../../../shared/format.ts';
import { limits } from '../../../shared/limits.ts';
import { type Client, followTurn } from '../../../shared/protocol/client.ts';
import { silenceSeconds } from '../../../shared/session.ts';
import type { Options } from '../options.ts';
import { onInterrupt, openProject, orStdin, outputOf, requireModel, resumedSession, withClient } from './connect.ts';
import { exitCodes, say } from './print.ts';
import { reporter } from './report.ts';

export const nobody = { approvals: false, questions: 'none' } as const;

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

/** Says what takes long, once a change: a countdown, a download, a warning. */
export function sayBackgroundNews(client: Client): void {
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

export async function runCommand(prompt: string, options: Options): Promise<number> {
  const output = outputOf(options);
  const text = await orStdin(prompt);
  if (!text.trim()) throw new UsageError('The prompt is empty.');
  if (text.length > limits.messageCharacters)
    throw new UsageError(
      `A prompt holds at most ${count(limits.messageCharacters, 'character')}. Name a file instead.`,
    );

  return withClient(options, async (client) => {
    const workspace = await openProject(client, options);
    const resumed = await resumedSession(client, workspace, options);
    await requireModel(client, workspace, resumed);
    const session = resumed ?? (await client.request('sessions/create', { workspace })).id;
    const report = reporter(output, session);
    sayBackgroundNews(client);
    onInterrupt(() => void client.request('sessions/stop', { session }).catch(() => {}));
    const turn = await followTurn(
      client,
      session,
      () => client.request('sessions/send', { session, text, audience: nobody }),
      report.event,
    );
    report.end(turn);
    return exitCodeOf(turn.end);
  });
}
