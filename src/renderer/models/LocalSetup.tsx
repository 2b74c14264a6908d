import { Check } from 'lucide-react';
import { useState } from 'react';
import { formatSize } from '../../shared/format.ts';
import { localModels } from '../../shared/presets.ts';
import type { Progress as Step } from '../../shared/status.ts';
import { client } from '../app/client.ts';
import { useNotification, useRequest } from '../app/use-request.ts';
import { attempt } from '../state/toasts.ts';
import { Button } from '../ui/Button.tsx';
import { Callout } from '../ui/Callout.tsx';
import { Input } from '../ui/Input.tsx';
import { ProgressBar, Spinner } from '../ui/Progress.tsx';
import { setDefaultModel } from './choice.ts';
import { useTask } from './use-task.ts';

const choices = [
  ...localModels,
  { name: '', label: 'Another model', suits: 'A GGUF file on this computer or on Hugging Face' },
];

export function LocalSetup({ onDone }: { onDone?(): void }) {
  const [chosen, choose] = useState(choices[0]?.name);
  const [file, setFile] = useState('');
  const [step, setStep] = useState<Step>();
  const model = chosen || file ? `local:${chosen || file}` : undefined;
  const { data: plan, error, reload } = useRequest('models/localPlan', model ? { model } : undefined);
  const install = useTask<void>();
  useNotification('models/progress', (next) => setStep(next.done ? undefined : next));

  const running = install.busy || step !== undefined;
  const left = plan?.downloads.reduce((total, { bytes, done }) => total + bytes - done, 0);
  const begun = plan?.downloads.some(({ done }) => done > 0);
  const problem = install.error ?? error;

  async function start(value: string) {
    const whole = !left || (await client.request('models/localInstall', { model: value }).finally(reload));
    if (!whole) return;
    await setDefaultModel(value);
    onDone?.();
  }

  return (
    <div className="stack models-form">
      <div>
        <h2>Run on this computer</h2>
        <p className="small muted">
          An open model in llama.cpp. Your code stays here, and it works offline. It is slower and less able than a
          large hosted model.
        </p>
      </div>
      <fieldset className="models-choices" data-fit aria-label="Built-in models" disabled={running}>
        {choices.map(({ name, label, suits }) => (
          <label key={name} className="menu-item">
            <input
              className="visually-hidden"
              type="radio"
              name="local"
              checked={name === chosen}
              onChange={() => {
                choose(name);
                install.clear();
              }}
            />
            <span className="grow">
              {label}
              <span className="models-detail small faint">{suits}</span>
            </span>
            <Check className="models-check" data-on={name === chosen} />
          </label>
        ))}
      </fieldset>
      {!chosen && (
        <Input
          aria-label="Model file"
          placeholder="/path/to/model.gguf or hf:OWNER/REPO/FILE.gguf"
          defaultValue={file}
          disabled={running}
          onBlur={({ target }) => setFile(target.value.trim())}
          onKeyDown={({ key, currentTarget }) => key === 'Enter' && setFile(currentTarget.value.trim())}
        />
      )}
      <div role="status" className="stack grow small models-plan">
        {model && !plan && !error && <Spinner />}
        {!running &&
          plan?.downloads.map(({ label, bytes, done }) => (
            <div key={label} className="row muted">
              <span className="grow truncate">{label}</span>
              {done > 0 ? `${formatSize(done)} of ${formatSize(bytes)}` : formatSize(bytes)}
            </div>
          ))}
        {left === 0 && <span className="muted">Installed and ready.</span>}
        {running && <ProgressBar label={step?.label ?? 'Starting'} fraction={step?.fraction} />}
        {problem && <Callout tone="danger">{problem}</Callout>}
      </div>
      <div className="row models-actions">
        {error && <Button onClick={reload}>Try again</Button>}
        {running ? (
          <Button onClick={() => attempt(client.request('models/localPause', {}))}>Pause</Button>
        ) : (
          <Button variant="primary" disabled={!plan} onClick={() => plan && install.run(() => start(plan.value))}>
            {left ? `${begun ? 'Resume' : 'Download'} (${formatSize(left)})` : plan ? 'Use this model' : 'Download'}
          </Button>
        )}
      </div>
    </div>
  );
}
