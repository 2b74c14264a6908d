import { create } from 'zustand';
import type { SettingsView } from '../../shared/settings/index.ts';
import { client } from '../app/client.ts';
import { applyTheme } from '../ui/theme.ts';
import { useProjects } from './projects.ts';
import { ensureSession, useSession } from './session.ts';
import { toast } from './toasts.ts';

const useStore = create<{ view?: SettingsView; defaults?: SettingsView }>(() => ({}));

function loaded({ view }: { view?: SettingsView }): SettingsView {
  if (!view) throw new Error('The settings have not loaded');
  return view;
}

/** What is in effect for the current session. It is loaded before anything is drawn. */
export function useSettings(): SettingsView {
  return useStore(loaded);
}

/** What a new session of the current project gets. The settings pages show this. */
export function useDefaults(): SettingsView {
  return useStore(({ defaults }) => loaded({ view: defaults }));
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
  const [view, defaults = view] = await Promise.all([
    client.request('settings/get', where),
    where.session ? client.request('settings/get', { workspace: where.workspace }) : undefined,
  ]);
  if (mine < shown) return;
  shown = mine;
  applyTheme(view.settings.theme);
  useStore.setState({ view, defaults });
}

type Patch = Record<string, unknown>;
const isPatch = (value: unknown): value is Patch => value instanceof Object && !Array.isArray(value);

/** The layer that keeps a value of `patch` from taking effect, if one does. */
function overriding(patch: Patch, inEffect: unknown, origins: SettingsView['origins'], above = ''): string | undefined {
  for (const [key, value] of Object.entries(patch)) {
    const now = isPatch(inEffect) ? inEffect[key] : undefined;
    const origin = isPatch(value)
      ? overriding(value, now, origins, `${above}${key}.`)
      : String(now) !== String(value) && origins[above + key];
    if (origin === 'project' || origin === 'launch') return origin;
  }
  return undefined;
}

/** Merges `patch` into a settings file, and says so if that has no effect here. `null` removes a key. */
export async function updateSettings(patch: Record<string, unknown>, layer: 'user' | 'project' = 'user') {
  const workspace = layer === 'project' ? useProjects.getState().current?.id : undefined;
  await client.request('settings/update', { workspace, layer, patch });
  await refreshSettings();
  const { settings, origins } = loaded({ view: useStore.getState().defaults });
  const winner = overriding(patch, settings, origins);
  if (winner === 'launch') toast('Saved. Until Tenon quits, the way that it was started decides this.', 'warning');
  if (winner !== 'project') return;
  if (layer === 'project') return toast('Saved, but a folder above this project is stricter.', 'warning');
  const forProject = { label: 'Change it for this project', run: () => updateSettings(patch, 'project') };
  toast('Saved as your default, but this project’s own settings decide it here.', 'warning', forProject);
}

/** Changes settings, such as `mode` or `model`, for the current session only. */
export async function configureSession(patch: Record<string, unknown>) {
  await client.request('sessions/configure', { session: await ensureSession(), patch });
  await refreshSettings();
}
