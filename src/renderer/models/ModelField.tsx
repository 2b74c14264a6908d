import { Check } from 'lucide-react';
import type { ListedModel } from '../../shared/protocol/models.ts';
import { inUserWords } from '../../shared/tool-labels.ts';
import { Field, Input } from '../ui/Input.tsx';
import { Spinner } from '../ui/Progress.tsx';
import { factsOf, matching } from './model-list.ts';

interface ModelFieldProps {
  hint?: string;
  value: string;
  onChange(id: string): void;
  models?: ListedModel[];
  loading?: boolean;
  /** Why there is no list. */
  problem?: string;
}

function noteFor({ models, problem }: ModelFieldProps): string {
  if (problem) return inUserWords(problem);
  if (!models) return "The server's models appear here once it has an address and, if it needs one, a key.";
  return models.length > 0
    ? 'No listed model matches. What you typed is used as it is.'
    : 'The server lists no models. Type an id above.';
}

/** A model's id, typed or picked from the server's list, which narrows as one types. */
export function ModelField(props: ModelFieldProps) {
  const { value, onChange, models = [], loading, problem } = props;
  const shown = models.some(({ id }) => id === value) ? models : matching(models, value);
  return (
    <>
      <Field label="Model" hint={props.hint}>
        <Input
          value={value}
          placeholder="Pick below, or type an id"
          onChange={({ target }) => onChange(target.value)}
        />
      </Field>
      <fieldset className="models-choices" aria-label="On this server">
        {shown.map((model) => (
          <label key={model.id} className="menu-item">
            <input
              className="visually-hidden"
              type="radio"
              name="model"
              checked={model.id === value}
              onChange={() => onChange(model.id)}
            />
            <span className="grow truncate">{model.id}</span>
            <span className="small faint" title={factsOf(model).title}>
              {factsOf(model).label}
            </span>
            <Check className="models-check" data-on={model.id === value} />
          </label>
        ))}
        {shown.length === 0 && (
          <p className="models-empty small toned" role="status" data-tone={problem ? 'danger' : 'neutral'}>
            {loading ? <Spinner /> : noteFor(props)}
          </p>
        )}
      </fieldset>
    </>
  );
}
