import { useState } from 'react';
import { type Importable, importOffer } from '../../shared/extensions.ts';
import { client } from '../app/client.ts';
import { useRequest } from '../app/use-request.ts';
import { attempt } from '../state/toasts.ts';
import { Button } from '../ui/Button.tsx';
import { Callout } from '../ui/Callout.tsx';
import { Chip } from '../ui/Chip.tsx';
import { FormDialog, showDialog } from '../ui/Dialog.tsx';
import { Switch } from '../ui/Input.tsx';
import { SettingRow, SettingsSection } from '../ui/Setting.tsx';
import './extensions.css';

const destinations = {
  user: 'Will be copied to your settings, for all projects.',
  private: 'Will be copied to your settings, for this project only.',
  project: 'Will be copied to .tenon/permissions.json.',
};

function ImportDialog({ workspace, items }: { workspace: string; items: Importable[] }) {
  const [ids, setIds] = useState(items.flatMap(({ id, problem }) => (problem ? [] : id)));
  const choose = (id: string, on: boolean) => setIds(on ? [...ids, id] : ids.filter((other) => other !== id));
  const files = new Map(items.map(({ from, to }) => [from, to]));
  return (
    <FormDialog
      title="Import from your other assistants"
      verb="Import"
      wide
      disabled={ids.length === 0}
      submit={() => client.request('extensions/import', { workspace, ids })}
    >
      {[...files].map(([file, to]) => (
        <SettingsSection key={file} title={file} description={destinations[to]}>
          {items
            .filter(({ from }) => from === file)
            .map(({ id, kind, name, detail, problem }) => (
              <SettingRow
                key={id}
                label={
                  <>
                    <span className="mono truncate" title={name}>
                      {name}
                    </span>
                    {kind !== 'file' && <Chip>{kind === 'server' ? 'MCP server' : detail}</Chip>}
                  </>
                }
                description={
                  problem ??
                  (kind === 'server' && (
                    <span className="mono extensions-command" title={detail}>
                      {detail}
                    </span>
                  ))
                }
              >
                <Switch
                  label={`Import ${name}`}
                  checked={ids.includes(id)}
                  disabled={Boolean(problem)}
                  onChange={(on) => choose(id, on)}
                />
              </SettingRow>
            ))}
        </SettingsSection>
      ))}
    </FormDialog>
  );
}

/** With `firstRun` it can be declined, and then stays only in Settings. */
export function ImportOffer({ workspace, firstRun }: { workspace: string; firstRun?: boolean }) {
  const { data: items } = useRequest('extensions/importable', { workspace, firstRun }, ['settings/changed']);
  if (!items?.some(({ problem }) => !problem)) return null;
  const decline = () => attempt(client.request('extensions/import', { workspace, ids: [] }));
  const actions = (
    <>
      {firstRun && (
        <Button size="small" variant="ghost" onClick={decline}>
          No, thanks
        </Button>
      )}
      <Button size="small" onClick={() => showDialog(<ImportDialog workspace={workspace} items={items} />)}>
        Review
      </Button>
    </>
  );
  return (
    <section aria-label="Import" className={firstRun ? 'column trust' : undefined}>
      <Callout action={actions}>{importOffer(items)}</Callout>
    </section>
  );
}
