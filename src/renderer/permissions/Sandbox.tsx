import { Shield, ShieldAlert, ShieldCheck, ShieldOff, X } from 'lucide-react';
import { useEffect, useReducer } from 'react';
import type { ShellMode } from '../../shared/modes.ts';
import type { SandboxState } from '../../shared/protocol/shell.ts';
import { useRequest } from '../app/use-request.ts';
import { openSettings } from '../state/layout.ts';
import { recall, remember } from '../state/memory.ts';
import { useProjectId } from '../state/projects.ts';
import { configureSession, updateSettings, useSettings } from '../state/settings.ts';
import { attempt } from '../state/toasts.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { type Option, Select } from '../ui/Menu.tsx';
import './permissions.css';

/** Absent until it has been tried. A failure is retried when the window gets the focus, as the user may have fixed it. */
export function useSandbox(): SandboxState | undefined {
  const workspace = useProjectId();
  const { data, reload } = useRequest('shell/sandbox', workspace ? { workspace } : undefined);
  const failed = data?.available === false;
  useEffect(() => {
    if (!failed) return;
    addEventListener('focus', reload);
    return () => removeEventListener('focus', reload);
  }, [failed, reload]);
  return data;
}

export function shellOptions(sandbox: SandboxState | undefined): Option<ShellMode>[] {
  const confined = { description: 'Write only to the project; ask for each new host', label: 'Sandboxed' };
  const missing = { description: 'It cannot start here', label: 'No sandbox', tone: 'warning' } as const;
  return [
    sandbox?.available === false
      ? { value: 'sandboxed', icon: ShieldAlert, ...missing }
      : { value: 'sandboxed', icon: sandbox ? ShieldCheck : Shield, ...confined },
    {
      value: 'unsafe',
      label: 'Unconfined',
      icon: ShieldOff,
      tone: 'warning',
      description: 'Commands can do all that you can',
    },
    {
      value: 'off',
      label: 'Unconfined, no shell',
      icon: ShieldOff,
      tone: 'warning',
      description: 'One program at a time; no pipes or chains',
    },
  ];
}

export function SandboxStatus() {
  const { shell = 'sandboxed' } = useSettings().settings;
  const sandbox = useSandbox();
  return (
    <Select
      label="Commands"
      variant="ghost"
      size="small"
      value={shell}
      options={shellOptions(sandbox)}
      footer="For this session. /permissions has the default"
      onChange={(next) => next !== shell && attempt(configureSession({ shell: next }))}
    />
  );
}

/** Where the sandbox cannot start, offers `unsafe` once for each computer. */
export function UnsafeOffer() {
  const remote = /^ssh:\/\/[^/]+/.exec(useProjectId() ?? '')?.[0];
  const key = `sandbox.offered:${remote ?? 'local'}`;
  const [, redraw] = useReducer((times: number) => times + 1, 0);
  const { shell } = useSettings().settings;
  const sandbox = useSandbox();
  if (shell || sandbox?.available !== false || recall(key)) return null;

  async function answer(choose?: typeof configureSession) {
    await choose?.({ shell: 'unsafe' });
    remember(key, true);
    redraw();
  }

  // The user's settings apply to every host, so a problem on one remote host must not change them.
  const choose = remote ? configureSession : updateSettings;
  return (
    <section className="strip unsafe-offer" aria-label="The sandbox cannot start">
      <ShieldAlert className="toned" data-tone="warning" />
      <span className="grow muted">The sandbox cannot start ({sandbox.reason}), so each command asks first.</span>
      <span className="row">
        <Button variant="ghost" size="small" tone="accent" onClick={() => openSettings('permissions')}>
          How to fix it
        </Button>
        <Button variant="ghost" size="small" tone="warning" onClick={() => attempt(answer(choose))}>
          {remote ? 'Run this session unconfined' : 'Run unconfined'}
        </Button>
        <IconButton icon={X} label="Keep asking" onClick={() => attempt(answer())} />
      </span>
    </section>
  );
}
