import type { Restoration } from '../../shared/changes.ts';
import { fewOf } from '../../shared/history.ts';
import { type Direction, type RestoreChoice, sameTurn, stillMergedWarning } from '../../shared/undo.ts';
import { client } from '../app/client.ts';
import { currentCheckout } from '../state/checkout.ts';
import { ensureSession } from '../state/session.ts';
import { toast } from '../state/toasts.ts';
import { showDialog } from '../ui/Dialog.tsx';

type Ask = (choice: RestoreChoice, first?: Restoration) => Promise<Restoration>;

/** Restores at once, unless something is in doubt. Then it asks first. */
export async function askToRestore(verb: string, ask: Ask, onDone?: (result: Restoration) => void) {
  const first = await ask({});
  const tell = (result: Restoration) => {
    const { uncovered, refs, stillMerged } = result;
    if (uncovered.length > 0) toast(`Cannot be taken back: ${fewOf(uncovered, 5).join(', ')}`, 'warning');
    if (stillMerged) toast(stillMergedWarning(stillMerged), 'warning');
    // The dialog has offered them already.
    if (result === first && refs.length > 0) {
      const action = { label: 'Put back', run: () => ask({ refs: true }, first) };
      toast(`Git was left as it is. ${fewOf(refs, 5).join('; ')}`, 'warning', verb === 'Rewind' ? undefined : action);
    }
    onDone?.(result);
  };
  if (first.done) return tell(first);
  const { RestoreDialog } = await import('./RestoreDialog.tsx');
  showDialog(<RestoreDialog verb={verb} question={first} submit={(choice) => ask(choice, first).then(tell)} />);
}

/** Without a `turn` it is the session's latest. */
export async function undoOrRedo(direction: Direction, turn?: number) {
  const session = await ensureSession();
  await askToRestore(direction === 'undo' ? 'Undo' : 'Redo', (choice, first) =>
    client.request(`changes/${direction}`, { session, turn, ...sameTurn(direction, first), ...choice }),
  );
}

export function undoEntry(entry: string, onDone?: (result: Restoration) => void) {
  const checkout = currentCheckout();
  return askToRestore('Undo', (choice) => client.request('history/undo', { ...checkout, entry, ...choice }), onDone);
}
