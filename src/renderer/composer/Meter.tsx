import { dollars, tokens } from '../../shared/format.ts';
import { client } from '../app/client.ts';
import { ensureSession, useBusy, useSession } from '../state/session.ts';
import { configureSession, useSettings } from '../state/settings.ts';
import { attempt } from '../state/toasts.ts';
import { Button } from '../ui/Button.tsx';
import { Popover } from '../ui/Overlays.tsx';
import { ProgressBar } from '../ui/Progress.tsx';

const nearlyFull = 0.8;

export async function compact() {
  await client.request('sessions/compact', { session: await ensureSession() });
}

function Ring({ fraction }: { fraction: number }) {
  return (
    <svg className="meter-ring" viewBox="0 0 14 14" aria-hidden="true">
      <circle cx="7" cy="7" r="5.5" opacity="0.25" />
      <circle cx="7" cy="7" r="5.5" pathLength="1" strokeDasharray={`${fraction} 1`} />
    </svg>
  );
}

/** A component of its own, so that its numbers are formatted only once the popover opens. */
function Usage({ fraction }: { fraction?: number }) {
  const context = useSession(({ transcript }) => transcript.context);
  const { input, output, cached, cost } = useSession(({ transcript }) => transcript.usage);
  const { settings, origins } = useSettings();
  const { maxCost } = settings;
  const busy = useBusy();
  const figures = {
    'Input tokens': tokens(input),
    'From the cache': input > 0 ? `${Math.round((100 * cached) / input)}%` : '0%',
    'Output tokens': tokens(output),
    Cost: cost === undefined ? 'Not known' : dollars(cost),
    'Spending cap': maxCost ? dollars(maxCost) : 'None',
  };
  return (
    <>
      {context.window ? (
        <ProgressBar
          label={`Context: ${tokens(context.tokens)} of ${tokens(context.window)} tokens`}
          fraction={fraction}
        />
      ) : (
        <p className="muted">Context: {tokens(context.tokens)} tokens</p>
      )}
      <dl>
        {Object.entries(figures).map(([name, value]) => (
          <div key={name} className="row">
            <dt className="grow muted">{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
      </dl>
      {origins.maxCost === 'session' && (
        <Button size="small" onClick={() => attempt(configureSession({ maxCost: null }))}>
          Use the cap from Settings
        </Button>
      )}
      <Button size="small" disabled={busy || context.tokens === 0} onClick={() => attempt(compact)}>
        Compact now
      </Button>
    </>
  );
}

export function Meter() {
  const context = useSession(({ transcript }) => transcript.context);
  const cost = useSession(({ transcript }) => transcript.usage.cost);
  const fraction = context.window ? Math.min(context.tokens / context.window, 1) : undefined;
  const fullness =
    fraction === undefined && context.tokens > 0
      ? `${tokens(context.tokens)} tokens of`
      : `${Math.round((fraction ?? 0) * 100)}%`;
  const trigger = (
    <Button variant="ghost" size="small" tone={(fraction ?? 0) > nearlyFull ? 'warning' : undefined}>
      <Ring fraction={fraction ?? 0} />
      {fullness} context{cost ? ` · ${dollars(cost)}` : ''}
    </Button>
  );
  return (
    <Popover trigger={trigger} label="Context and usage" align="end" className="stack meter">
      <Usage fraction={fraction} />
    </Popover>
  );
}
