import { Server, ServerOff } from 'lucide-react';
import { isSshAddress } from '../../shared/project.ts';
import { client } from '../app/client.ts';
import { lazy } from '../app/lazy.ts';
import { useNotification, useRequest } from '../app/use-request.ts';
import { useProjectId } from '../state/projects.ts';
import { dismissToast, toast, useToasts } from '../state/toasts.ts';
import { Button } from '../ui/Button.tsx';
import { Popover } from '../ui/Overlays.tsx';
import { Spinner } from '../ui/Progress.tsx';

const Ports = lazy(() => import('./Ports.tsx'));

function useSshConnection() {
  const workspace = useProjectId() ?? '';
  const { data } = useRequest('ssh/status', isSshAddress(workspace) ? { workspace } : undefined, ['ssh/changed']);
  return data && { ...data, workspace };
}

export function SshStatusItem() {
  const link = useSshConnection();
  if (!link) return null;
  const up = link.state === 'connected';
  const trigger = (
    <Button
      variant="ghost"
      size="small"
      className="ssh-host"
      icon={up ? Server : ServerOff}
      tone={up ? undefined : 'warning'}
      aria-label={`${up ? 'Connected' : 'Not connected'} to ${link.host}`}
    >
      <span className="truncate">{link.host}</span>
    </Button>
  );
  return (
    <Popover label="SSH connection" trigger={trigger}>
      <Ports {...link} />
    </Popover>
  );
}

export function SshStrip() {
  const link = useSshConnection();
  if (!link || link.state === 'connected') return null;
  const { workspace, host, state, problem } = link;
  // A failure shows here, as the connection's problem.
  const retry = () => client.request('ssh/reconnect', { workspace }).catch(() => {});
  return (
    <section className="strip" aria-label="SSH connection lost">
      {state === 'down' ? <ServerOff className="faint" /> : <Spinner />}
      <span className="grow ssh-problem" role="status">
        {state === 'down' ? `Not connected to ${host}.` : `Reconnecting to ${host}…`}{' '}
        <span className="muted">{problem}</span>
      </span>
      <Button variant="ghost" size="small" tone="accent" onClick={retry}>
        Try now
      </Button>
    </section>
  );
}

const QuestionDialog = lazy(() => import('./QuestionDialog.tsx'));

const connecting = (host: string) => `Connecting to ${host}…`;

function dismissConnecting(host: string) {
  for (const shown of useToasts.getState().toasts) if (shown.text === connecting(host)) dismissToast(shown);
}

/** Says that a connection is being made, and shows what ssh wants to know. */
export function SigningIn() {
  const question = useRequest('ssh/attend', { present: true }, ['ssh/questions']).data?.at(-1);
  useNotification('ssh/changed', ({ host, state }) =>
    state === 'connecting' ? toast(connecting(host)) : dismissConnecting(host),
  );
  useNotification('ssh/questions', ({ questions }) => questions.map(({ host }) => dismissConnecting(host)));
  return question ? <QuestionDialog key={question.id} question={question} /> : null;
}
