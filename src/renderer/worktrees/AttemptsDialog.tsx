import { Plus, X } from 'lucide-react';
import { useId, useState } from 'react';
import { limits } from '../../shared/limits.ts';
import { meantModel } from '../../shared/model-names.ts';
import { useRequest } from '../app/use-request.ts';
import { useProjectId } from '../state/projects.ts';
import { useSettings } from '../state/settings.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { FormDialog } from '../ui/Dialog.tsx';
import { Input } from '../ui/Input.tsx';
import { chooseWorktree } from './actions.tsx';

const fewest = 2;

export function AttemptsDialog({ planned = [null, null, null] }: { planned?: (string | null)[] }) {
  const [models, setModels] = useState(planned.map((model) => model ?? ''));
  const { data: providers = [] } = useRequest('models/list', { workspace: useProjectId() });
  const { model: own } = useSettings().settings;
  const list = useId();
  const meant = (typed: string) => (typed.trim() ? meantModel(typed.trim(), providers).value : null);
  return (
    <FormDialog
      title="Attempts"
      verb={`Use ${models.length} attempts`}
      submit={() => chooseWorktree(true, models.map(meant))}
    >
      <p className="muted">
        Each gets your next message and a worktree of its own. The project’s checks run on them and rank them, and you
        pick the one to merge. The spending cap is for all of them together.
      </p>
      {[...models.entries()].map(([at, model]) => (
        <div key={at} className="row">
          <span className="attempt-number muted">Attempt {at + 1}</span>
          <Input
            className="grow"
            aria-label={`Model of attempt ${at + 1}`}
            list={list}
            placeholder={own || 'This session’s model'}
            value={model}
            onChange={({ target }) => setModels(models.with(at, target.value))}
          />
          <IconButton
            icon={X}
            label={`Remove attempt ${at + 1}`}
            disabled={models.length <= fewest}
            onClick={() => setModels(models.toSpliced(at, 1))}
          />
        </div>
      ))}
      <datalist id={list}>
        {providers.flatMap((provider) => provider.models.map(({ value }) => <option key={value} value={value} />))}
      </datalist>
      <div>
        <Button
          size="small"
          icon={Plus}
          disabled={models.length >= limits.attempts}
          onClick={() => setModels([...models, ''])}
        >
          Add an attempt
        </Button>
      </div>
    </FormDialog>
  );
}
