import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join, sep } from 'node:path';
import { isSshAddress } from '../../../shared/project.ts';
import type { Client } from '../../../shared/protocol/client.ts';
import { say } from './print.ts';

/** Whether a folder below `project` is only a part of it. A repository in between is a project of its own. */
function isPartOf(folder: string, project: string): boolean {
  if (project === homedir()) return false;
  for (let at = folder; at !== project; at = dirname(at)) if (existsSync(join(at, '.git'))) return false;
  return true;
}

const pointTo = (project: string) =>
  say(`This folder is inside the project ${project}. To use that project, run the command there.`);
const innermost = (folders: string[]) => folders.toSorted((one, other) => other.length - one.length)[0];

/**
 * The project whose history a command in `folder` is about: that folder, or the project that it is a part of.
 * Any other that the user may mean is only named. It is never written to on a guess.
 */
export async function projectMeantIn(client: Client, folder: string): Promise<string> {
  if ((await client.request('history/list', { workspace: folder, limit: 1 })).entries[0]) return folder;
  const sessions = (await client.request('sessions/list', {})).filter(({ workspace }) => !isSshAddress(workspace));
  const holds = (outer: string) => (folder + sep).startsWith(outer + sep);
  const projects = [...new Set(sessions.map(({ workspace }) => workspace))];
  if (projects.includes(folder)) {
    const outer = innermost(projects.filter((project) => project !== folder && holds(project)));
    if (outer && isPartOf(folder, outer)) pointTo(outer);
    return folder;
  }

  const inWorktree = sessions.find(({ worktree }) => worktree && holds(worktree.path));
  if (inWorktree) {
    say(`This folder is in a session's worktree. To use that session, add --session ${inWorktree.id}`);
    return folder;
  }

  const gone = projects.find(
    (path) => (dirname(path) === dirname(folder) || basename(path) === basename(folder)) && !existsSync(path),
  );
  const moved = sessions.find(({ workspace }) => workspace === gone);
  if (moved) {
    say(`The project ${gone} is gone. If it has moved here, add --session ${moved.id} --workspace . once.`);
    return folder;
  }

  const opened = (await client.request('workspaces/recent', {})).map(({ id }) => id);
  const around = innermost([...projects, ...opened].filter(holds)) ?? folder;
  if (around === folder) return folder;
  if (!isPartOf(folder, around)) {
    pointTo(around);
    return folder;
  }
  say(`In the project ${around}:`);
  return (await client.request('workspaces/open', { location: around, recent: false })).id;
}
