import { Ellipsis, LoaderCircle, Play, Plus, Power, Settings2 } from 'lucide-react';
import { useState } from 'react';
import { type Checker, type CheckResult, checkers } from '../../shared/checks.ts';
import type { Notifications } from '../../shared/protocol/index.ts';
import { useNotification, useRequest } from '../app/use-request.ts';
import { openSettings } from '../state/layout.ts';
import { useBusy, useSession } from '../state/session.ts';
import { useSettings } from '../state/settings.ts';
import { attempt } from '../state/toasts.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Chip } from '../ui/Chip.tsx';
import { Menu, MenuItem, MenuSeparator } from '../ui/Menu.tsx';
import { Popover } from '../ui/Overlays.tsx';
import { chooseCheckers, runChecks, type SettingsTarget, save, trustProject } from './actions.ts';
import { CheckerOptions, DestinationSelect } from './CheckerOptions.tsx';
import { type CheckStatus, checkerWords, currentRound, optionsSummary, statusOf } from './results.ts';

const runningStatus: CheckStatus = { word: 'running', tone: 'accent', icon: LoaderCircle };

function CheckerChip({ checker, result, running }: { checker: Checker; result?: CheckResult; running: boolean }) {
  const options = useSettings().settings.gate[checker];
  const [destination, setDestination] = useState<SettingsTarget>('session');
  const { title, description } = checkerWords[checker];
  const { word, tone, icon } = running ? runningStatus : statusOf(result);
  const label = [title, optionsSummary(options)].filter(Boolean).join(' · ');
  const chip = (
    <Chip tone={tone} icon={icon} aria-label={`${label}: ${word}`} aria-busy={running}>
      {result?.state === 'not_run' && !running ? `${label} · not run` : label}
    </Chip>
  );
  return (
    <Popover trigger={chip} label={`${title} settings`} className="checks-editor">
      <header>
        <h2>{title}</h2>
        <p className="small muted">{result?.summary ?? description}</p>
      </header>
      <CheckerOptions checker={checker} destination={destination} />
      <footer className="row">
        <DestinationSelect value={destination} onChange={setDestination} />
        <span className="grow" />
        <Button variant="ghost" size="small" onClick={() => chooseCheckers(checker, false, destination)}>
          Remove
        </Button>
      </footer>
    </Popover>
  );
}

/** The gate's checkers, each with its settings and its state. */
export default function Chips({ workspace }: { workspace: string }) {
  const { settings, origins } = useSettings();
  const session = useSession(({ id }) => id);
  const round = useSession(({ events }) => currentRound(events));
  const busy = useBusy();
  const [progress, setProgress] = useState<Notifications['checks/progress']>();
  useNotification('checks/progress', (update) => update.session === session && setProgress(update));
  const needsTrust = origins['gate.enabled'] === 'user' && settings.approval !== 'auto';
  const { data: trust } = useRequest('workspaces/trust', needsTrust ? { workspace } : undefined, ['settings/changed']);
  const live = busy && progress?.session === session && progress?.running.length ? progress : undefined;
  const chosen = (checker: Checker) => settings.gate.checkers.includes(checker);

  return (
    <section className="strip checks-strip" aria-label="Automatic checks">
      <div className="row grow checks-chips">
        {checkers.filter(chosen).map((checker) => (
          <CheckerChip
            key={checker}
            checker={checker}
            result={(live ?? round)?.results.find((result) => result.checker === checker)}
            running={live?.running.includes(checker) ?? false}
          />
        ))}
        {settings.gate.checkers.length === 0 && <span className="muted">No checker is chosen.</span>}
      </div>
      {trust?.state === 'untrusted' && trust.files.length === 0 && (
        <Button variant="ghost" size="small" tone="warning" onClick={() => attempt(trustProject)}>
          Trust project to run them
        </Button>
      )}
      <Menu align="end" trigger={<IconButton icon={Ellipsis} label="Automatic checks menu" />}>
        <MenuItem icon={Play} disabled={busy} onSelect={() => attempt(runChecks)}>
          Run now
        </MenuItem>
        {checkers
          .filter((checker) => !chosen(checker))
          .map((checker) => (
            <MenuItem key={checker} icon={Plus} onSelect={() => chooseCheckers(checker, true, 'session')}>
              {checkerWords[checker].title}
            </MenuItem>
          ))}
        <MenuSeparator />
        <MenuItem icon={Power} onSelect={() => save({ gate: { enabled: false } }, 'session')}>
          Switch off for this session
        </MenuItem>
        <MenuItem icon={Settings2} onSelect={() => openSettings('checks')}>
          Check settings
        </MenuItem>
      </Menu>
    </section>
  );
}
