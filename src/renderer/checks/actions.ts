import type { Checker } from '../../shared/checks.ts';
import type { Layer } from '../../shared/settings/index.ts';
import { client } from '../app/client.ts';
import { currentProjectId } from '../state/projects.ts';
import { ensureSession } from '../state/session.ts';
import { configureSession, currentSettings, updateSettings } from '../state/settings.ts';
import { attempt } from '../state/toasts.ts';

/** The layers that the window can write. */
export type SettingsTarget = Extract<Layer, 'session' | 'project' | 'user'>;

export async function runChecks() {
  await client.request('checks/run', { session: await ensureSession() });
}

export async function acceptChanges() {
  await client.request('checks/accept', { session: await ensureSession() });
}

export function save(patch: Record<string, unknown>, destination: SettingsTarget) {
  return attempt(destination === 'session' ? configureSession(patch) : updateSettings(patch, destination));
}

export function chooseCheckers(checker: Checker, chosen: boolean, destination: SettingsTarget) {
  const others = currentSettings().settings.gate.checkers.filter((each) => each !== checker);
  return save({ gate: { checkers: chosen ? [...others, checker] : others } }, destination);
}

export async function trustProject() {
  await client.request('workspaces/setTrust', { workspace: currentProjectId(), trusted: true });
}
