import { GitCompareArrows, Redo2, TriangleAlert, Undo2 } from 'lucide-react';
import type { SessionEvent } from '../../shared/events.ts';
import { count } from '../../shared/format.ts';
import { canBeUndone, type TurnChanges, turnChanges } from '../../shared/undo.ts';
import type { TurnProps } from '../app/contract.ts';
import { useBusy, useSession } from '../state/session.ts';
import { attempt } from '../state/toasts.ts';
import { Button } from '../ui/Button.tsx';
import { Chip } from '../ui/Chip.tsx';
import { Tooltip } from '../ui/Tooltip.tsx';
import { openChanges } from './scope.ts';
import { undoOrRedo } from './undo.tsx';

/** Every turn on screen asks, and the log is gone through once for them all. */
const known = new WeakMap<SessionEvent[], Map<number, TurnChanges>>();

function turnsIn(events: SessionEvent[]) {
  const turns = known.get(events) ?? turnChanges(events);
  known.set(events, turns);
  return turns;
}

export function TurnUndo({ turn }: TurnProps) {
  const changes = useSession(({ events }) => turnsIn(events).get(turn));
  const busy = useBusy();
  if (!changes) return null;
  const { checkpoints, undo } = changes;
  const paths = new Set(checkpoints.flatMap(({ files }) => files.map(({ path }) => path)));
  const uncovered = [...new Set(checkpoints.flatMap((checkpoint) => checkpoint.uncovered ?? []))];
  const quiet = { variant: 'ghost', size: 'small' } as const;
  return (
    <span className="row turn-undo">
      {undo && <Chip>Undone</Chip>}
      {!undo && paths.size > 0 && (
        <Button {...quiet} icon={GitCompareArrows} onClick={() => openChanges(turn)}>
          {count(paths.size, 'file')}
        </Button>
      )}
      {canBeUndone(changes) && (
        <Button
          {...quiet}
          once
          icon={undo ? Redo2 : Undo2}
          disabled={busy}
          onClick={() => attempt(undoOrRedo(undo ? 'redo' : 'undo', turn))}
        >
          {undo ? 'Redo' : 'Undo'}
        </Button>
      )}
      {uncovered.length > 0 && (
        <Tooltip text={`Undo does not cover ${uncovered.join(', ')}`}>
          <Button {...quiet} icon={TriangleAlert} onClick={() => openChanges(turn)}>
            {`${uncovered.length} not covered`}
          </Button>
        </Tooltip>
      )}
    </span>
  );
}
