import { CircleStop, Hammer } from 'lucide-react';
import { useMemo } from 'react';
import { dollars, duration, tokens } from '../../shared/format.ts';
import type { TurnEndItem } from '../../shared/transcript.ts';
import { troubleOf } from '../../shared/wording.ts';
import { client } from '../app/client.ts';
import { contributed, Slots } from '../app/features.ts';
import { availableCommands, runAppCommand } from '../app/shortcuts.ts';
import { sendDraft } from '../composer/send.ts';
import { emptyDraft } from '../state/draft.ts';
import { openSettings } from '../state/layout.ts';
import { ensureSession, eventAt, useBusy, useSession } from '../state/session.ts';
import { configureSession } from '../state/settings.ts';
import { attempt } from '../state/toasts.ts';
import { Button } from '../ui/Button.tsx';
import { Callout } from '../ui/Callout.tsx';
import { CopyButton } from '../ui/Code.tsx';

export const switchModel = () => runAppCommand(availableCommands().find(({ slash }) => slash === 'model'));

const offers = {
  switch_model: { label: 'Switch model', run: switchModel },
  set_up_model: { label: 'Set up a model', run: () => openSettings('models') },
};

async function continueTurn() {
  await client.request('sessions/continue', { session: await ensureSession() });
}

async function carryOutPlan() {
  await configureSession({ mode: 'build' });
  await sendDraft({ ...emptyDraft, text: 'Carry out the plan.' });
}

function TurnProblem({ item, open }: { item: TurnEndItem; open: boolean }) {
  const { status, offer } = item;
  const trouble = troubleOf(item);
  if (!trouble || status === 'stopped') return null;
  const offered = offer && offer !== 'continue' && offers[offer];
  const actions = open && (
    <>
      {offered && (
        <Button size="small" onClick={offered.run}>
          {offered.label}
        </Button>
      )}
      <Button size="small" onClick={() => attempt(continueTurn)}>
        {status === 'failed' ? 'Try again' : 'Continue'}
      </Button>
    </>
  );
  return (
    <Callout tone={trouble.tone} action={actions}>
      {trouble.text}
    </Callout>
  );
}

export function TurnEndView({ item }: { item: TurnEndItem }) {
  const { turn, seq, status, usage } = item;
  const last = useSession(({ transcript }) => transcript.items.findLast(({ kind }) => kind === 'turn_end') === item);
  const open = !useBusy() && last;
  const { start, end, answer } = useMemo(() => {
    const reply = useSession
      .getState()
      .transcript.items.findLast((other) => other.kind === 'assistant' && other.seq < seq);
    return {
      start: eventAt(turn, 'turn_started'),
      end: eventAt(seq, 'turn_ended'),
      answer: reply?.kind === 'assistant' && reply.seq > turn ? reply.text : '',
    };
  }, [turn, seq]);
  const facts = [
    start && end && status !== 'interrupted' && duration(end.at - start.at),
    usage.input + usage.output > 0 && `${tokens(usage.input + usage.output)} tokens`,
    usage.cost && dollars(usage.cost),
  ].filter(Boolean);

  return (
    <div className="stack">
      <TurnProblem item={item} open={open} />
      {open && answer && status === 'done' && item.mode === 'plan' && (
        <div>
          <Button variant="primary" icon={Hammer} onClick={() => attempt(carryOutPlan)}>
            Carry out in build mode
          </Button>
        </div>
      )}
      <div className="row turn-end">
        {status === 'stopped' && (
          <span className="row turn-stopped">
            <CircleStop />
            Stopped
          </span>
        )}
        {end && <Slots slots={contributed('turnFooters')} props={{ turn, end, last }} />}
        <span className="row turn-facts">
          {facts.join(' · ')}
          {answer && <CopyButton text={answer} label="Copy the answer" />}
        </span>
      </div>
    </div>
  );
}
