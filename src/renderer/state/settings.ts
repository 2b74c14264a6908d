import { create } from 'zustand';
import type { SettingsView } from '../../shared/settings/index.ts';
import { client } from '../app/client.ts';
import { applyTheme } from '../ui/theme.ts';
import { useProjects } from './projects.ts';
import { ensureSession, useSession } from './session.ts';

const useStore = create<{ view?: SettingsView }>(() => ({}));

function loaded({ view }: { view?: SettingsView }): SettingsView {
  if (!view) throw new Error('The settings have not loaded');
  return view;
}

/** What is in effect for the current session. It is loaded before anything is drawn. */
export function useSettings(): SettingsView {
  return useStore(loaded);
}

export function currentSettings(): SettingsView {
  return loaded(useStore.getState());
}

let asked = 0;
let shown = 0;

export async function refreshSettings() {
  const mine = ++asked;
  const { current } = useProjects.getState();
  const where = current && !current.missing ? { workspace: current.id, session: useSession.getState().id } : {};
  const view = await client.request('settings/get', where);
  if (mine < shown) return;
  shown = mine;
  applyTheme(view.settings.theme);
  useStore.setState({ view });
}

/** Merges `patch` into a settings file. `null` removes a key. */
export async function updateSettings(patch: Record<string, unknown>, layer: 'user' | 'project' = 'user') {
  const workspace = layer === 'project' ? useProjects.getState().current?.id : undefined;
  await client.request('settings/update', { workspace, layer, patch });
  await refreshSettings();
}

/** Changes settings, such as `mode` or `model`, for the current session only. */
export async function configureSession(patch: Record<string, unknown>) {
  await client.request('sessions/configure', { session: await ensureSession(), patch });
  await refreshSettings();
}
