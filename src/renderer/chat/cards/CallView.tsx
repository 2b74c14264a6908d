import { ChevronRight, MessageCircleQuestion } from 'lucide-react';
import type { ReactNode } from 'react';
import { inUserWords } from '../../../shared/tool-labels.ts';
import type { CallItem } from '../../../shared/transcript.ts';
import type { Citation, ResultView } from '../../../shared/views.ts';
import { requestedProposal } from '../../../shared/wording.ts';
import { useSession } from '../../state/session.ts';
import { ExternalLink } from '../../ui/Markdown.tsx';
import { BotName } from '../AssistantMessage.tsx';
import { useFold } from '../Fold.tsx';
import { Output } from './Output.tsx';
import { ProposalBody, ProposalTitle } from './ProposalView.tsx';
import { ResultBody, ResultChip } from './Result.tsx';

function Citations({ citations }: { citations: Citation[] }) {
  return (
    <ul className="citations" aria-label="Sources">
      {[...citations.entries()].map(([position, { title, url, snippet }]) => (
        <li key={position}>
          <ExternalLink href={url} className="citation">
            <span className="truncate citation-title">{title || url}</span>
            <span className="truncate faint">{URL.parse(url)?.host}</span>
            {snippet && <span className="muted citation-snippet">{snippet}</span>}
          </ExternalLink>
        </li>
      ))}
    </ul>
  );
}

function LiveOutput({ call }: { call: string }) {
  return <Output text={useSession(({ output }) => output[call] ?? '')} end="tail" />;
}

/** How a command ended is usually in its last lines, whatever its exit code says. */
function LastLines({ output }: { output: string }) {
  const lines = output
    .slice(-2000)
    .split('\n')
    .filter((line) => line.trim());
  return lines.length > 0 && <pre className="card-last-lines">{lines.slice(-3).join('\n')}</pre>;
}

function Answered({ view }: { view: ResultView & { kind: 'question' } }) {
  return (
    <div className="answered">
      <MessageCircleQuestion />
      <p className="muted">{view.question}</p>
      <p>{view.answer ?? <span className="faint">Not answered</span>}</p>
    </div>
  );
}

/** A card is collapsed, unless its call is still running or it shows a failure that the user should read. */
function startsOpen({ proposal, result, children }: CallItem): boolean {
  if (!result) return proposal?.kind === 'command' || children.length > 0;
  const { view, status } = result;
  if (status !== 'done') return false;
  if (view?.kind === 'page') return Boolean(result.images);
  if (view?.kind === 'edit') return view.diagnosis?.state === 'checked' && view.diagnosis.errors.length > 0;
  return (view?.kind === 'findings' && !view.passed) || (view?.kind === 'command' && Boolean(view.exitCode));
}

/** `thread` is the drawn transcript of the sub-agent, or the nested calls, if there are any. */
export function CallView({ call, thread }: { call: CallItem; thread: ReactNode }) {
  const { id, key, tool, result, bot } = call;
  const proposal = call.proposal && result?.status === 'denied' ? requestedProposal(call.proposal) : call.proposal;
  const [open, toggle] = useFold(key, startsOpen(call));
  const view = result?.view;
  if (view?.kind === 'question') return <Answered view={view} />;

  // A sub-agent's answer is the last thing in its transcript already.
  const delegates = proposal?.kind === 'read' && Boolean(thread);
  const showsOutput = proposal?.kind === 'changes' && proposal.rehearsal;
  const repeats = showsOutput
    ? !result || view?.kind === 'command'
    : result?.status === 'done' && (delegates || view?.kind === 'citations');
  return (
    <article className="card">
      <button type="button" className="card-head" aria-expanded={open} onClick={toggle}>
        <ProposalTitle proposal={proposal} tool={tool} open={open} delegates={delegates} />
        <BotName name={bot} />
        <span className="row card-outcome">
          <ResultChip result={result} proposal={proposal} />
          <ChevronRight className="fold-arrow" />
        </span>
      </button>
      {!open && result?.status === 'failed' && (
        <p className="card-problem truncate">{inUserWords(result.text.slice(0, 400))}</p>
      )}
      {!open && view?.kind === 'command' && <LastLines output={view.output} />}
      {open && !delegates && (proposal ? <ProposalBody proposal={proposal} /> : <Output text={call.arguments} />)}
      {open && thread && <div className="stack thread">{thread}</div>}
      {open && !repeats && (result ? <ResultBody result={result} /> : <LiveOutput call={id} />)}
      {view?.kind === 'citations' && view.citations.length > 0 && (
        <Citations citations={open ? view.citations : view.citations.slice(0, 3)} />
      )}
    </article>
  );
}
