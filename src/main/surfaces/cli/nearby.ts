import { existsSync } from 'node:fs';
import { basename, dirname, sep } from 'node:path';
import { isSshAddress } from '../../../shared/project.ts';
import type { Client } from '../../../shared/protocol/client.ts';
import { say } from './print.ts';

/** In a folder that has no sessions, names the project that the user probably means. It is never written to on a guess. */
export async function pointToNearbyProject(client: Client, folder: string): Promise<void> {
  if ((await client.request('sessions/list', { workspace: folder }))[0]) return;
  const sessions = (await client.request('sessions/list', {})).filter(({ workspace }) => !isSshAddress(workspace));
  const holds = (outer: string) => (folder + sep).startsWith(outer + sep);

  const inWorktree = sessions.find(({ worktree }) => worktree && holds(worktree.path));
  if (inWorktree)
    return say(`This folder is in a session's worktree. To use that session, add --session ${inWorktree.id}`);

  const projects = [...new Set(sessions.map(({ workspace }) => workspace))];
  const [around] = projects.filter(holds).sort((one, other) => other.length - one.length);
  if (around) return say(`This folder is inside the project ${around}. To use that project, run the command there.`);

  const gone = projects.find(
    (path) => (dirname(path) === dirname(folder) || basename(path) === basename(folder)) && !existsSync(path),
  );
  const moved = sessions.find(({ workspace }) => workspace === gone);
  if (moved) say(`The project ${gone} is gone. If it has moved here, add --session ${moved.id} --workspace . once.`);
}
