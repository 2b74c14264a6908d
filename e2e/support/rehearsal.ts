import { startShell } from './shell.ts';

/** Tenon in Manual with rehearsal on. `lastCard` gives the latest card in a few words. */
export async function startRehearsing({ settings = {}, ...options }: Parameters<typeof startShell>[0] = {}) {
  const tenon = await startShell({ ...options, settings: { approval: 'manual', rehearse: true, ...settings } });
  function lastCard() {
    const { proposal, reason } = tenon.cards.at(-1) ?? {};
    if (proposal?.kind !== 'changes') return { reason };
    return { ...proposal.rehearsal, files: proposal.files, paths: proposal.files.map(({ path }) => path) };
  }
  const undo = () => tenon.client.request('changes/undo', { session: tenon.session });
  return { ...tenon, lastCard, undo };
}
