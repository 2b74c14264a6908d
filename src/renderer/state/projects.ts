import { create } from 'zustand';
import type { WorkspaceSummary } from '../../shared/project.ts';

interface Projects {
  /** The current project. */
  current?: WorkspaceSummary;
  recent: WorkspaceSummary[];
}

export const useProjects = create<Projects>(() => ({ recent: [] }));

/** The id of the current project, unless its folder is gone. */
export function useProjectId(): string | undefined {
  return useProjects(({ current }) => (current?.missing ? undefined : current?.id));
}

export function currentProjectId(): string {
  const id = useProjects.getState().current?.id;
  if (!id) throw new Error('Open a project first');
  return id;
}
