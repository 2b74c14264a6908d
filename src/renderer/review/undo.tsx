import { GitCompareArrows, History, MessagesSquare, Redo2, TriangleAlert, Undo2 } from 'lucide-react';
import { revealed } from '../../shared/escape.ts';
import type { EventOf } from '../../shared/events.ts';
import { count } from '../../shared/format.ts';
import { fewOf } from '../../shared/history.ts';
import { client } from '../app/client.ts';
import type { MessageProps, TurnProps } from '../app/features.ts';
import { messageDraftOf } from '../chat/UserMessage.tsx';
import { focusComposer, giveBack } from '../state/draft.ts';
import { openChanges } from '../state/layout.ts';
import { ensureSession, useBusy } from '../state/session.ts';
import { attempt } from '../state/toasts.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Chip } from '../ui/Chip.tsx';
import { Menu, MenuItem, MenuLabel } from '../ui/Menu.tsx';
import { Tooltip } from '../ui/Overlays.tsx';
import { askToRestore, undoOrRedo } from './restore.tsx';
import { useTurnStates } from './turn-states.ts';

/** The message goes back into the composer, to be changed and sent again. */
async function rewind(message: EventOf<'user'>, withFiles: boolean) {
  const [session, draft] = await Promise.all([ensureSession(), messageDraftOf(message)]);
  const to = message.seq;
  const putBack = () => {
    giveBack(draft, session);
    focusComposer();
  };
  if (withFiles)
    await askToRestore('Rewind', (choice) => client.request('changes/rewind', { session, to, ...choice }), putBack);
  else await client.request('sessions/rewind', { session, to }).then(putBack);
}

export const stateNames = { 'in place': undefined, 'partly undone': 'Partly undone', undone: 'Undone' };

export function TurnUndo({ turn }: TurnProps) {
  const found = useTurnStates(({ turns }) => turns.get(turn));
  const busy = useBusy();
  if (!found) return null;
  const { state, files, canUndo, canRedo, uncovered } = found;
  const quiet = { variant: 'ghost', size: 'small' } as const;
  return (
    <span className="row turn-undo">
      {stateNames[state] && <Chip>{stateNames[state]}</Chip>}
      {files > 0 && (
        <Button {...quiet} icon={GitCompareArrows} onClick={() => openChanges(turn)}>
          {count(files, 'file')}
        </Button>
      )}
      {canUndo && (
        <Button {...quiet} once icon={Undo2} disabled={busy} onClick={() => attempt(undoOrRedo('undo', turn))}>
          Undo
        </Button>
      )}
      {canRedo && (
        <Button {...quiet} once icon={Redo2} disabled={busy} onClick={() => attempt(undoOrRedo('redo', turn))}>
          Redo
        </Button>
      )}
      {uncovered.length > 0 && (
        <Tooltip text={revealed(fewOf(uncovered, 5).join(', '))}>
          <Button {...quiet} tone="warning" icon={TriangleAlert} onClick={() => openChanges(turn)}>
            {`${count(uncovered.length, 'change')} cannot be undone`}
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
        description="Your own edits are kept. /redo brings it all back."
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
