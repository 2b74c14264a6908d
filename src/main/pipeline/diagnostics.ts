import { messageOf } from '../../shared/errors.ts';
import type { Diagnosis } from '../../shared/views.ts';
import type { FileChange } from '../checkout/changes/change.ts';
import type { ChangeStage, Diagnosed } from '../code/lsp/diagnose/changes.ts';
import { changedFiles } from '../gate/changes.ts';
import type { Run } from './run.ts';

/** Never rejects: a change is not undone by trouble with its check. */
async function ask(changes: FileChange[], stage: ChangeStage, run: Run, wanted: boolean): Promise<Diagnosed> {
  const uncovered = changes.map(({ path }) => path);
  if (!wanted || run.settings.disable.includes('lsp')) return { text: '', uncovered };
  try {
    const { diagnoseChanges } = await import('../code/lsp/diagnose/changes.ts');
    return await diagnoseChanges(run.checkout, changes, stage, run.signal);
  } catch (error) {
    const reason = messageOf(error);
    return { text: `Not checked for errors: ${reason}`, diagnosis: { state: 'unchecked', reason }, uncovered };
  }
}

/** The errors that changes bring in: before they are written, for the card, and after, for the model. */
export function diagnose(changes: FileChange[], stage: ChangeStage, run: Run): Promise<Diagnosed> {
  return ask(changes, stage, run, run.settings.diagnostics);
}

/** The errors that the running turn brought in. Absent when no server covers a file that it changed. */
export async function newErrors(run: Run): Promise<Diagnosis | undefined> {
  const bytesOf = (hash: string | null) => (hash && run.checkout.blobs.get(hash)) || null;
  const changes = changedFiles(run)
    .filter(({ before, after }) => before !== after)
    .map(({ path, before, after }) => ({ path, before: bytesOf(before), after: bytesOf(after) }));
  return (await ask(changes, 'written', run, true)).diagnosis;
}
