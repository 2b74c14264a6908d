import { Command } from 'cmdk';
import { Check, Search, Settings2 } from 'lucide-react';
import { useState } from 'react';
import type { ProviderView } from '../../shared/protocol/models.ts';
import { inUserWords } from '../../shared/tool-labels.ts';
import { useRequest } from '../app/use-request.ts';
import { openSettings } from '../state/layout.ts';
import { useProjectId } from '../state/projects.ts';
import { useSession } from '../state/session.ts';
import { configureSession, useSettings } from '../state/settings.ts';
import { attempt } from '../state/toasts.ts';
import { Spinner } from '../ui/Progress.tsx';
import { efforts, showPicker } from './choice.ts';
import { factsOf, matching } from './model-list.ts';

function pick(model: string) {
  showPicker(false);
  void attempt(configureSession({ model }));
}

function Group({ provider, query, current }: { provider: ProviderView; query: string; current?: string }) {
  const models = matching(provider.models, query);
  if (models.length === 0 && (query || !provider.problem)) return null;
  return (
    <Command.Group heading={<div className="menu-label">{provider.label}</div>}>
      {provider.problem && <p className="models-note small faint">{inUserWords(provider.problem)}</p>}
      {models.map((model) => (
        <Command.Item key={model.value} className="menu-item" value={model.value} onSelect={() => pick(model.value)}>
          <span className="grow truncate">{model.id}</span>
          <span className="small faint" title={factsOf(model).title}>
            {factsOf(model).label}
          </span>
          <Check className="models-check" data-on={model.value === current} />
        </Command.Item>
      ))}
    </Command.Group>
  );
}

function Effort() {
  const { reasoningEffort = 'default' } = useSettings().settings;
  return (
    <fieldset className="row models-effort" aria-label="Reasoning effort">
      <span className="grow small muted" aria-hidden>
        Reasoning
      </span>
      {efforts.map(({ value, label }) => (
        <label key={value} className="small">
          <input
            type="radio"
            name="effort"
            checked={value === reasoningEffort}
            onChange={() => attempt(configureSession({ reasoningEffort: value === 'default' ? null : value }))}
          />
          {label}
        </label>
      ))}
    </fieldset>
  );
}

export default function ModelMenu() {
  return (
    <>
      <ModelList />
      <Effort />
    </>
  );
}

function ModelList() {
  const { model } = useSettings().settings;
  // Choosing an effort stores a new session, which must not load the list again.
  const [session] = useState(useSession.getState().id);
  const { data, error } = useRequest('models/list', { workspace: useProjectId(), session });
  const [typed, setTyped] = useState('');
  const query = typed.trim();
  const unlisted = query && data?.every((provider) => matching(provider.models, query).length === 0);
  const manage = () => {
    showPicker(false);
    openSettings('models');
  };
  return (
    // It is remounted when the list arrives, so that the highlight is on a model and not on the last row.
    <Command key={String(Boolean(data))} label="Find a model" shouldFilter={false} defaultValue={model}>
      <div className="row models-search">
        <Search />
        <Command.Input className="grow" autoFocus placeholder="Find a model" value={typed} onValueChange={setTyped} />
        {!data && !error && <Spinner />}
      </div>
      <Command.List>
        {error && <p className="models-note small faint">{error}</p>}
        {data?.map((provider) => (
          <Group key={provider.name} provider={provider} query={query} current={model} />
        ))}
        {unlisted && (
          <Command.Item className="menu-item" value="unlisted" onSelect={() => pick(query)}>
            <span className="truncate">Use “{query}”</span>
          </Command.Item>
        )}
        {!query && (
          <Command.Item className="menu-item" value="manage" onSelect={manage}>
            <Settings2 />
            {data?.length === 0 ? 'Set up a model…' : 'Manage models…'}
          </Command.Item>
        )}
      </Command.List>
    </Command>
  );
}
