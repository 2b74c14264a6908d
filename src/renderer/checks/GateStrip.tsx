import { ListChecks, X } from 'lucide-react';
import { useReducer } from 'react';
import { lazy } from '../app/lazy.ts';
import { useRequest } from '../app/use-request.ts';
import { recall, remember } from '../state/memory.ts';
import { useProjectId } from '../state/projects.ts';
import { useSettings } from '../state/settings.ts';
import { attempt } from '../state/toasts.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { type SettingsTarget, save, trustProject } from './actions.ts';

/** Offers the gate in a project that has tests, until the user has answered once. */
function Offer({ workspace }: { workspace: string }) {
  const key = `checks.offered:${workspace}`;
  const [, redraw] = useReducer((times: number) => times + 1, 0);
  const open = !recall(key);
  const { data: frameworks } = useRequest('checks/frameworks', open ? { workspace } : undefined);
  const { data: trust } = useRequest('workspaces/trust', frameworks?.length ? { workspace } : undefined, [
    'settings/changed',
  ]);
  if (!open || !trust) return null;
  const trusted = trust.state === 'trusted';

  function close() {
    remember(key, true);
    redraw();
  }

  async function accept(destination: SettingsTarget) {
    if (destination === 'project' && !trusted) await trustProject();
    await save({ gate: { enabled: true } }, destination);
    close();
  }

  return (
    <section className="strip checks-strip" aria-label="Offer to check each turn">
      <ListChecks className="faint" />
      <span className="grow muted checks-offer">This project has tests. Check each turn's changes?</span>
      <span className="row checks-answers">
        <Button variant="ghost" size="small" tone="accent" onClick={() => attempt(accept('session'))}>
          This session
        </Button>
        {(trusted || trust.files.length === 0) && (
          <Button variant="ghost" size="small" tone="accent" onClick={() => attempt(accept('project'))}>
            {trusted ? 'Always here' : 'Trust, and always'}
          </Button>
        )}
        <IconButton icon={X} label="Do not check turns" onClick={close} />
      </span>
    </section>
  );
}

const Chips = lazy(() => import('./Chips.tsx'));

export function GateStrip() {
  const { settings, origins } = useSettings();
  const workspace = useProjectId();
  if (!workspace || settings.disable.includes('checks')) return null;
  if (!settings.gate.enabled) return origins['gate.enabled'] ? null : <Offer workspace={workspace} />;
  return <Chips workspace={workspace} />;
}
