import { Dot, FileText, Search } from 'lucide-react';
import { describeCalls, type QuietRun } from '../../shared/rows.ts';
import type { CallItem } from '../../shared/transcript.ts';
import { requestedProposal } from '../../shared/wording.ts';
import { Spinner } from '../ui/Progress.tsx';
import { BotName, Reasoning } from './AssistantMessage.tsx';
import { ResultBody, ResultChip } from './cards/Result.tsx';
import { Fold } from './Fold.tsx';

const icons = { read: <FileText />, search: <Search />, other: <Dot /> };

function iconOf({ proposal, result }: CallItem) {
  return result ? icons[proposal?.kind === 'read' ? proposal.activity : 'other'] : <Spinner />;
}

function QuietCall({ call, id, bot }: { call: CallItem; id: string; bot?: string }) {
  const { proposal, result } = call;
  const described = proposal && result?.status === 'denied' ? { ...call, proposal: requestedProposal(proposal) } : call;
  const extra = (
    <>
      <BotName name={bot} />
      {call.result?.status !== 'done' && call.result && <ResultChip result={call.result} />}
    </>
  );
  return (
    <Fold id={id} icon={iconOf(call)} label={describeCalls([described])} extra={extra}>
      {call.result && (
        <div className="card">
          <ResultBody result={call.result} />
        </div>
      )}
    </Fold>
  );
}

export function QuietRunView({ run: { key, items, bot } }: { run: QuietRun }) {
  const calls = items.filter((item) => item.kind === 'call');
  const [first] = calls;
  const lines = items.map((item) =>
    item.kind === 'call' ? (
      <QuietCall key={item.key} id={`${item.key}:call`} call={item} />
    ) : (
      <Reasoning key={item.key} item={item} />
    ),
  );
  if (!first) return lines;
  if (items.length === 1) return <QuietCall id={`${key}:call`} call={first} bot={bot} />;

  const failed = calls.filter(({ result }) => result && result.status !== 'done').length;
  const extra = (
    <>
      <BotName name={bot} />
      {failed > 0 && <span className="small faint fold-note">{failed} did not work</span>}
    </>
  );
  return (
    <Fold
      id={key}
      icon={iconOf(calls.find(({ result }) => !result) ?? first)}
      label={describeCalls(calls)}
      extra={extra}
    >
      <div>{lines}</div>
    </Fold>
  );
}
