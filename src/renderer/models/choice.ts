import { create } from 'zustand';
import { appOwner } from '../../shared/drafts.ts';
import { meantModel } from '../../shared/model-names.ts';
import { client } from '../app/client.ts';
import { currentProjectId } from '../state/projects.ts';
import { useSession } from '../state/session.ts';
import { configureSession, currentSettings, updateSettings } from '../state/settings.ts';
import { useStoredDraft } from '../state/stored-drafts.ts';
import { toast } from '../state/toasts.ts';

export const usePicker = create(() => ({ open: false }));

export function showPicker(open: boolean) {
  usePicker.setState({ open });
}

export const useSetupPostponed = () => useStoredDraft<boolean>(appOwner, 'models.postponed');

export const efforts = [
  { value: 'default', label: 'Default' },
  { value: 'none', label: 'None' },
  { value: 'low', label: 'Low' },
  { value: 'medium', label: 'Medium' },
  { value: 'high', label: 'High' },
] as const;

/** Gives the session the model that a typed name stands for. */
export async function chooseTypedModel(typed: string) {
  const providers = await client.request('models/list', {
    workspace: currentProjectId(),
    session: useSession.getState().id,
  });
  const { value, warning } = meantModel(typed, providers);
  await configureSession({ model: value });
  if (warning) toast(warning);
}

/** Makes it the default. The session at hand takes it too, unless it has a conversation with another model. */
export async function setDefaultModel(model: string) {
  await updateSettings({ model });
  const { id, events } = useSession.getState();
  if (!id || currentSettings().settings.model === model) return;
  if (!events.some(({ type }) => type === 'reply')) return configureSession({ model });
  const switchOver = async () => {
    await client.request('sessions/configure', { session: id, patch: { model } });
  };
  toast('New sessions use that model. This one keeps its own.', 'info', {
    label: 'Switch this session',
    run: switchOver,
  });
}
