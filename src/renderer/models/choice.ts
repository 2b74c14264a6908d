import { create } from 'zustand';
import { useSession } from '../state/session.ts';
import { configureSession, currentSettings, updateSettings } from '../state/settings.ts';

export const useModelScreens = create(() => ({ picking: false, postponed: false }));

export function showPicker(picking: boolean) {
  useModelScreens.setState({ picking });
}

/** In a session, changes only that session's model, as others may be running. Otherwise changes the default. */
export async function chooseModel(model: string) {
  const { model: origin = 'user' } = currentSettings().origins;
  if (useSession.getState().id || origin !== 'user') await configureSession({ model });
  else await updateSettings({ model });
}

/** Makes it the default, and the current model even where a flag, the project or the session says otherwise. */
export async function setDefaultModel(model: string) {
  await updateSettings({ model });
  if (currentSettings().settings.model !== model && useSession.getState().id) await configureSession({ model });
}

/** A model without its provider and its folder. */
export function shortName(model: string, providers: object): string {
  const [prefix = '', ...rest] = model.split(':');
  const id = rest.length > 0 && (prefix === 'local' || Object.hasOwn(providers, prefix)) ? rest.join(':') : model;
  return id.split(/[\\/]/).at(-1) || model;
}
