import { ChevronRight, Circle, CircleCheck, CircleDot, ListChecks } from 'lucide-react';
import type { Todo } from '../../shared/views.ts';
import { useBusy, useSession } from '../state/session.ts';
import { useFold } from './Fold.tsx';

const marks = {
  pending: <Circle role="img" aria-label="To do" />,
  in_progress: <CircleDot role="img" aria-label="In progress" />,
  completed: <CircleCheck role="img" aria-label="Done" />,
};

export function Checklist({ todos }: { todos: Todo[] }) {
  return (
    <ul className="checklist" aria-label="To-dos">
      {[...todos.entries()].map(([position, { content, status }]) => (
        <li key={position} data-status={status}>
          {marks[status]}
          {content}
        </li>
      ))}
    </ul>
  );
}

/** The to-do list. It collapses while a card waits, and disappears once everything is done. */
export function TodoStrip() {
  const todos = useSession(({ transcript }) => transcript.todos);
  const waiting = useSession(({ live }) => live.pending.length > 0);
  const busy = useBusy();
  const [open, toggle] = useFold('todos', todos.length <= 6 && !waiting);
  const done = todos.filter(({ status }) => status === 'completed').length;
  if (todos.length === 0 || (done === todos.length && !busy)) return null;
  const next = todos.find(({ status }) => status === 'in_progress') ?? todos.find(({ status }) => status === 'pending');
  return (
    <div className="todos">
      <button type="button" className="strip" aria-expanded={open} onClick={toggle}>
        <ListChecks className="faint" />
        <span className="card-verb">
          {done} of {todos.length} done
        </span>
        <span className="grow truncate muted">{!open && next?.content}</span>
        <ChevronRight className="fold-arrow" />
      </button>
      {open && <Checklist todos={todos} />}
    </div>
  );
}
