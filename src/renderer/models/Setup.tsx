import { Cloud, Cpu, KeyRound, type LucideIcon, Monitor, Server } from 'lucide-react';
import { Tabs } from 'radix-ui';
import { useState } from 'react';
import { presetNamed, presets } from '../../shared/presets.ts';
import type { DiscoveredServer } from '../../shared/protocol/models.ts';
import { useRequest } from '../app/use-request.ts';
import { LocalSetup } from './LocalSetup.tsx';
import { type ServerChoice, ServerForm } from './ServerForm.tsx';
import './models.css';

interface Entry extends ServerChoice {
  id: string;
  icon: LucideIcon;
}

const anyServer: Entry = { id: 'any', icon: Server, name: '', label: 'Any server', baseUrl: '' };

const presetEntries = presets.map(
  ({ name, label, baseUrl, keyVariables }): Entry => ({
    id: name,
    icon: keyVariables ? Cloud : Monitor,
    name,
    label,
    baseUrl,
  }),
);

function foundEntry(found: DiscoveredServer): Entry {
  return { ...found, id: found.baseUrl, icon: presetNamed(found.name)?.keyVariables ? KeyRound : Monitor, ready: true };
}

function Tab({ id, icon: Icon, label, detail }: Pick<Entry, 'id' | 'icon' | 'label' | 'detail'>) {
  return (
    <Tabs.Trigger className="menu-item" value={id}>
      <Icon />
      <span className="grow">
        {label}
        {detail && <span className="models-detail small faint truncate">{detail}</span>}
      </span>
    </Tabs.Trigger>
  );
}

/** Every way to get a model on the left, and the chosen one's form on the right. */
export function Setup({ onDone }: { onDone?(): void }) {
  const found = useRequest('models/discover', {}).data?.map(foundEntry) ?? [];
  const [chosen, choose] = useState<string>();
  const current = chosen ?? found[0]?.id ?? anyServer.id;
  const others = presetEntries.filter((entry) => !found.some(({ name }) => name === entry.name));
  return (
    <Tabs.Root className="models-setup" orientation="vertical" value={current} onValueChange={choose}>
      <Tabs.List className="models-sources" aria-label="Where the model runs">
        {found.length > 0 && (
          <div className="menu-label" aria-hidden>
            Found on this computer
          </div>
        )}
        {found.map((entry) => (
          <Tab key={entry.id} {...entry} />
        ))}
        <div className="menu-label" aria-hidden>
          Your own
        </div>
        <Tab id="local" icon={Cpu} label="Run on this computer" detail="Needs no account" />
        <Tab {...anyServer} detail="An address and a key" />
        <div className="menu-label" aria-hidden>
          Providers
        </div>
        {others.map((entry) => (
          <Tab key={entry.id} {...entry} />
        ))}
      </Tabs.List>
      {/* Once the form has been touched, a server that is discovered later does not replace it. */}
      <Tabs.Content key={current} className="models-pane" value={current} tabIndex={-1} onFocus={() => choose(current)}>
        {current === 'local' ? (
          <LocalSetup onDone={onDone} />
        ) : (
          <ServerForm
            source={[...found, ...presetEntries].find(({ id }) => id === current) ?? anyServer}
            onDone={onDone}
          />
        )}
      </Tabs.Content>
    </Tabs.Root>
  );
}
