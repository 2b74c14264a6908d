import { RefreshCw, Stethoscope } from 'lucide-react';
import { inUserWords } from '../../shared/tool-labels.ts';
import { useRequest } from '../app/use-request.ts';
import { useCheckout } from '../state/checkout.ts';
import { Button } from '../ui/Button.tsx';
import { Callout } from '../ui/Callout.tsx';
import { Chip } from '../ui/Chip.tsx';
import { EmptyState } from '../ui/EmptyState.tsx';
import { ProgressBar } from '../ui/Progress.tsx';
import { SettingRow, SettingsSection } from '../ui/Setting.tsx';

const states = {
  ok: { tone: 'success', children: 'Works' },
  missing: { tone: 'neutral', children: 'Missing' },
  broken: { tone: 'danger', children: 'Broken' },
} as const;

export default function Doctor() {
  const { workspace, session } = useCheckout();
  const { data, error, reload } = useRequest('workspaces/doctor', workspace ? { workspace, session } : undefined);
  if (!workspace) {
    return (
      <EmptyState icon={Stethoscope} title="No project is open">
        Open one to see what works in it.
      </EmptyState>
    );
  }
  if (error) return <Callout tone="danger">{error}</Callout>;
  if (!data) return <ProgressBar label="Trying the model, the sandbox and the project’s tools" />;

  const again = (
    <Button size="small" icon={RefreshCw} onClick={reload}>
      Check again
    </Button>
  );
  return data
    .filter(({ lines }) => lines.length > 0)
    .map(({ section, lines }, position) => (
      <SettingsSection key={section} title={section} action={position === 0 && again}>
        {lines.map(({ name, state, detail, remedy }) => (
          <SettingRow
            key={name}
            label={name}
            description={
              <>
                <p>{inUserWords(detail)}</p>
                {remedy && <p className="faint">{inUserWords(remedy)}</p>}
              </>
            }
          >
            <Chip {...states[state]} />
          </SettingRow>
        ))}
      </SettingsSection>
    ));
}
