import { GitCompareArrows, History, MessagesSquare, Redo2, TriangleAlert, Undo2 } from 'lucide-react';
import type { Restoration, RestoreAnswer } from '../../shared/changes.ts';
import type { EventOf, SessionEvent } from '../../shared/events.ts';
import { count } from '../../shared/format.ts';
import { canBeUndone, type Direction, type TurnChanges, turnChanges } from '../../shared/undo.ts';
import { client } from '../app/client.ts';
import type { MessageProps, TurnProps } from '../app/features.ts';
import { messageDraftOf } from '../chat/UserMessage.tsx';
import { focusComposer, giveBack } from '../state/draft.ts';
import { openChanges } from '../state/layout.ts';
import { ensureSession, useBusy, useSession } from '../state/session.ts';
import { attempt, toast } from '../state/toasts.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Chip } from '../ui/Chip.tsx';
import { showDialog } from '../ui/Dialog.tsx';
import { Menu, MenuItem, MenuLabel } from '../ui/Menu.tsx';
import { Tooltip } from '../ui/Overlays.tsx';

function warnOfUncovered({ uncovered }: Restoration) {
  if (uncovered.length > 0) toast(`Not covered, so not taken back: ${uncovered.join(', ')}`, 'warning');
}

/** Restores at once, unless there are uncertain files or conflicts. Then it asks first. */
async function restore(verb: string, ask: (answer?: RestoreAnswer) => Promise<Restoration>, onDone?: () => void) {
  const finish = (result: Restoration) => {
    warnOfUncovered(result);
    onDone?.();
  };
  const first = await ask();
  if (first.done) return finish(first);
  const { RestoreDialog } = await import('./RestoreDialog.tsx');
  showDialog(<RestoreDialog verb={verb} question={first} submit={(answer) => ask(answer).then(finish)} />);
}

/** Without a `turn` it is the session's latest. */
export async function askAndRestore(direction: Direction, turn?: number) {
  const session = await ensureSession();
  await restore(direction === 'undo' ? 'Undo' : 'Redo', async (answer) => {
    const result = await client.request(`changes/${direction}`, { session, turn, answer });
    turn = result.turn;
    return result;
  });
}

/** The message goes back into the composer, to be changed and sent again. */
async function rewind(message: EventOf<'user'>, withFiles: boolean) {
  const [session, draft] = await Promise.all([ensureSession(), messageDraftOf(message)]);
  const to = message.seq;
  const putBack = () => {
    giveBack(draft, session);
    focusComposer();
  };
  if (withFiles)
    await restore('Rewind', (answer) => client.request('changes/rewind', { session, to, answer }), putBack);
  else await client.request('sessions/rewind', { session, to }).then(putBack);
}

/** Cached, so that the log is read once for all the turns on screen. */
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
          onClick={() => attempt(askAndRestore(undo ? 'redo' : 'undo', turn))}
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

export function Rewind({ message }: MessageProps) {
  const busy = useBusy();
  return (
    <Menu align="end" trigger={<IconButton icon={History} label="Rewind to here" disabled={busy} />}>
      <MenuLabel>Go back to just before this message</MenuLabel>
      <MenuItem
        icon={Undo2}
        description="Your own edits are kept. This cannot be redone."
        onSelect={() => attempt(rewind(message, true))}
      >
        Conversation and files
      </MenuItem>
      <MenuItem
        icon={MessagesSquare}
        description="The files stay as they are."
        onSelect={() => attempt(rewind(message, false))}
      >
        Conversation only
      </MenuItem>
    </Menu>
  );
}
