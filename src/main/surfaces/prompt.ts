import type { FileDiff } from '../../shared/changes.ts';
import { UsageError } from '../../shared/errors.ts';
import type { DeniedCall, EventOf, PromptResult, SessionEvent } from '../../shared/events.ts';
import type { Proposal } from '../../shared/proposal.ts';
import { type Client, followTurn } from '../../shared/protocol/client.ts';
import type { Params } from '../../shared/protocol/index.ts';
import { lastAnswer, latestTurn } from '../../shared/turns.ts';
import { commandIn } from '../../shared/typing.ts';

export type Prompt = Omit<Params<'sessions/send'>, 'session'>;

type DescribeFile = (file: FileDiff) => string;

function subjectOf(proposal: Proposal, describe: DescribeFile = ({ path }) => path): string {
  switch (proposal.kind) {
    case 'changes':
      return proposal.rehearsal?.command.line ?? proposal.files.map(describe).join(', ');
    case 'command':
      return proposal.line;
    case 'eval':
      return proposal.code;
    default:
      return proposal.summary;
  }
}

/** What a call was about: its proposal, or its arguments if it did not get that far. */
export function callSubject(events: SessionEvent[], { call }: EventOf<'result'>, describe?: DescribeFile): string {
  for (const event of events.toReversed()) {
    if (event.type === 'proposed' && event.call === call) return subjectOf(event.proposal, describe);
    const made = event.type === 'reply' && event.calls.find(({ id }) => id === call);
    if (made) return made.arguments;
  }
  return '';
}

/** The text that a prompt such as `/review a.ts` stands for, if it names a command of the user's or of a plugin. */
export async function expandCommand(
  client: Client,
  place: Pick<Params<'commands/expand'>, 'workspace' | 'session'>,
  text: string,
): Promise<string | undefined> {
  const command = commandIn(text);
  const expanded = command && (await client.request('commands/expand', { ...place, ...command }));
  if (!expanded) return undefined;
  if (expanded.prompt) return expanded.prompt;
  throw new UsageError(`/${command.name} has nothing to send to the model. ${expanded.markdown ?? ''}`.trim());
}

/** What a program is told of a turn that has ended, from its events. */
export function resultOf(session: string, events: SessionEvent[]): PromptResult {
  const turn = latestTurn(events);
  const end = turn.find((event) => event.type === 'turn_ended');
  if (!end) throw new Error('The turn could not be saved. Is the disk full?');
  const denied = events.flatMap((event, at): DeniedCall[] => {
    if (event.type !== 'result' || event.status !== 'denied') return [];
    const reason = event.text.replace(/^Error: /, '').replace(' Do not retry it.', '');
    return [{ tool: event.tool, subject: callSubject(events.slice(0, at), event), reason }];
  });
  const { type, seq, at, commit, thread, bot, ...result } = end;
  return { ...result, session, text: lastAnswer(turn.filter((event) => !event.thread)), denied };
}

/** Runs one turn for a program. `signal` stops it, also if it aborts before the turn has begun. */
export async function runTurn(
  client: Client,
  session: string,
  prompt: Prompt,
  signal: AbortSignal,
  onEvent?: (event: SessionEvent, earlier: SessionEvent[]) => void,
): Promise<PromptResult> {
  const stop = () => void client.request('sessions/stop', { session }).catch(() => {});
  const events: SessionEvent[] = [];
  async function start() {
    await client.request('sessions/send', { session, ...prompt });
    if (signal.aborted) stop();
  }
  signal.addEventListener('abort', stop);
  try {
    await followTurn(client, session, start, (event) => {
      onEvent?.(event, events);
      if (event.type !== 'streamed') events.push(event);
    });
    return resultOf(session, events);
  } finally {
    signal.removeEventListener('abort', stop);
  }
}
