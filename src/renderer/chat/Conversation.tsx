import { Bug, CircleAlert, Compass, FlaskConical } from 'lucide-react';
import type { WorkspaceSummary } from '../../shared/project.ts';
import { setDraftText } from '../state/draft.ts';
import { loadSession, useSession } from '../state/session.ts';
import { Button } from '../ui/Button.tsx';
import { EmptyState } from '../ui/EmptyState.tsx';
import { Logo } from '../ui/Logo.tsx';
import { QuestionCard } from './Question.tsx';
import { TranscriptView } from './Transcript.tsx';
import './chat.css';

const starters = [
  { icon: Compass, text: 'Explain how this project is laid out' },
  { icon: FlaskConical, text: 'Run the tests and fix what fails' },
  { icon: Bug, text: 'Look for bugs in my uncommitted changes' },
];

function EmptyConversation({ project }: { project: WorkspaceSummary }) {
  return (
    <div className="screen grow">
      <div className="opening">
        <Logo size={44} />
        <h2>What shall we do in {project.name}?</h2>
        <p className="muted">Every change can be reviewed first, and undone after.</p>
        <div>
          {starters.map(({ icon: Icon, text }) => (
            <button key={text} type="button" className="list-row muted" onClick={() => setDraftText(text)}>
              <Icon />
              {text}
            </button>
          ))}
        </div>
      </div>
    </div>
  );
}

export function Conversation({ project }: { project: WorkspaceSummary }) {
  const loading = useSession((state) => state.loading);
  const problem = useSession((state) => state.problem);
  const blank = useSession(({ transcript, live }) => transcript.items.length === 0 && live.status === 'idle');
  const question = useSession(({ live }) => live.pending.find((pending) => pending.kind === 'question'));

  if (loading) return <div className="grow" aria-busy />;
  if (problem) {
    const retry = <Button onClick={() => loadSession(useSession.getState().id)}>Try again</Button>;
    return (
      <EmptyState icon={CircleAlert} title="This session could not be opened" action={retry}>
        {problem}
      </EmptyState>
    );
  }
  if (blank) return <EmptyConversation project={project} />;
  return (
    <>
      <TranscriptView />
      {question && <QuestionCard key={question.id} pending={question} />}
    </>
  );
}
