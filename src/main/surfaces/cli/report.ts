import type { EventOf, SessionEvent } from '../../../shared/events.ts';
import type { Proposal } from '../../../shared/proposal.ts';
import type { FinishedTurn } from '../../../shared/protocol/client.ts';
import type { Output } from './connect.ts';
import { oneLine, print, say } from './print.ts';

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

function closingWords({ end }: FinishedTurn, session: string): string[] {
  const verdicts = {
    green: 'Checks passed.',
    red: 'The turn is still red: a blocking check fails.',
    unchecked: 'Not checked.',
  };
  return [
    end.status === 'stopped' && 'Stopped.',
    end.message,
    end.status === 'limit' && end.offer === 'continue' && `To continue: tenon run --session ${session} "go on"`,
    end.verdict && `Changed ${oneLine(end.changedFiles.join(', '), 400)}. ${verdicts[end.verdict]}`,
  ].filter((line) => typeof line === 'string');
}

/** Prints a headless turn in one of the four output formats. */
export function reporter(output: Output, session: string) {
  const subjects = new Map<string, string>();
  return {
    event(event: SessionEvent) {
      if (output === 'stream-json') return print(JSON.stringify({ ...event, session }));
      if (event.type === 'reply') for (const call of event.calls) subjects.set(call.id, call.arguments);
      if (event.type === 'proposed') subjects.set(event.call, subjectOf(event.proposal));
      if (event.type === 'notice') say(event.text);
      if (event.type === 'checked') for (const { checker, summary } of event.results) say(`${checker}: ${summary}`);
      if (event.type === 'result' && output !== 'json')
        (output === 'actions' ? print : say)(actionLine(event, subjects.get(event.call)));
    },

    end(turn: FinishedTurn): void {
      const { status, steps, usage, changedFiles, verdict, message } = turn.end;
      const result = { session, status, text: turn.text, steps, usage, changed_files: changedFiles, verdict, message };
      if (output === 'json') print(JSON.stringify(result));
      if (output === 'text' && turn.text) print(turn.text);
      for (const line of closingWords(turn, session)) say(line);
    },
  };
}
