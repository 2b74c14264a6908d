import { ScanEye } from 'lucide-react';
import type { SandboxState } from '../../shared/protocol/shell.ts';
import { client } from '../app/client.ts';
import { useRequest } from '../app/use-request.ts';
import { useProjectId, useProjects } from '../state/projects.ts';
import { configureSession, currentSettings, useSettings } from '../state/settings.ts';
import { attempt, toast } from '../state/toasts.ts';
import { Button } from '../ui/Button.tsx';
import { Tooltip } from '../ui/Overlays.tsx';

/** By project. An offer that came after its card would move the buttons under the pointer. */
const lastKnown = new Map<string | undefined, SandboxState>();

/** Absent until it has been tried, which happens only if it is `wanted`. */
export function useRehearsal(wanted = true): SandboxState | undefined {
  const workspace = useProjectId();
  const { data } = useRequest('shell/rehearsal', workspace && wanted ? { workspace } : undefined);
  if (data) lastKnown.set(workspace, data);
  return wanted ? lastKnown.get(workspace) : undefined;
}

export async function toggleRehearsal() {
  const rehearse = !currentSettings().settings.rehearse;
  const workspace = useProjects.getState().current?.id;
  const state = rehearse && workspace ? await client.request('shell/rehearsal', { workspace }) : undefined;
  if (state?.available === false) toast(`Rehearsal is not available here: ${state.reason}. ${state.remedy}`, 'warning');
  else await configureSession({ rehearse });
}

export function RehearseSwitch() {
  const { rehearse, shell = 'sandboxed' } = useSettings().settings;
  const state = useRehearsal(rehearse);
  const obstacle = shell !== 'sandboxed' ? 'commands are not sandboxed' : state?.available === false && state.reason;
  const text =
    rehearse && obstacle
      ? `Rehearsal is not available: ${obstacle}`
      : `See what each command changes before it does. It is ${rehearse ? 'on' : 'off'} in this session`;
  return (
    <Tooltip text={text}>
      <Button
        variant="ghost"
        size="small"
        icon={ScanEye}
        role="switch"
        aria-checked={rehearse}
        tone={rehearse ? (obstacle ? 'warning' : 'accent') : undefined}
        onClick={() => attempt(toggleRehearsal())}
      >
        Rehearse
      </Button>
    </Tooltip>
  );
}
