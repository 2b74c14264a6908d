import { type ReactNode, useState } from 'react';
import type { Restoration, RestoreAnswer } from '../../shared/changes.ts';
import { revealed } from '../../shared/escape.ts';
import { count } from '../../shared/format.ts';
import { FormDialog } from '../ui/Dialog.tsx';
import { InlineDiff } from '../ui/InlineDiff.tsx';
import { Switch } from '../ui/Input.tsx';

interface RestoreDialogProps {
  verb: string;
  question: Restoration;
  submit(answer: RestoreAnswer): Promise<unknown>;
}

interface ChoiceProps {
  path: string;
  /** What switching it on does. */
  action: string;
  chosen: string[];
  onChange(chosen: string[]): void;
}

function Choice({ path, action, chosen, onChange }: ChoiceProps) {
  return (
    <div className="row restore-choice">
      <span className="grow truncate mono" title={path}>
        {revealed(path)}
      </span>
      <span className="small muted">{action}</span>
      <Switch
        label={`${action} ${path}`}
        checked={chosen.includes(path)}
        onChange={(on) => onChange(on ? [...chosen, path] : chosen.filter((other) => other !== path))}
      />
    </div>
  );
}

function Section({ title, hint, children }: { title: string; hint: string; children: ReactNode }) {
  return (
    <section className="stack">
      <div>
        <h3>{title}</h3>
        <p className="small muted">{hint}</p>
      </div>
      {children}
    </section>
  );
}

const mostShown = 100;

/** Every switch starts off, so confirming at once loses none of the user's work. */
export function RestoreDialog({ verb, question, submit }: RestoreDialogProps) {
  const { files, conflicts, uncovered } = question;
  const [uncertain, setUncertain] = useState<string[]>([]);
  const [overwrite, setOverwrite] = useState<string[]>([]);
  const all = uncertain.length === question.uncertain.length;
  return (
    <FormDialog wide title="Some of this may be your work" verb={verb} submit={() => submit({ uncertain, overwrite })}>
      <p className="muted">
        {files.length > 0 && `${count(files.length, 'file')} can be taken back safely. `}
        The files below stay as they are, unless you switch them on.
      </p>
      {question.uncertain.length > 0 && (
        <Section title="Perhaps yours" hint="These changed while a long command or a background job ran.">
          <div className="panel">
            {question.uncertain.length > 1 && (
              <div className="row restore-choice">
                <span className="grow">All {count(question.uncertain.length, 'file')}</span>
                <Switch
                  label="Take back all"
                  checked={all}
                  onChange={(on) => setUncertain(on ? question.uncertain : [])}
                />
              </div>
            )}
            {question.uncertain.slice(0, mostShown).map((path) => (
              <Choice key={path} path={path} action="Take back" chosen={uncertain} onChange={setUncertain} />
            ))}
          </div>
        </Section>
      )}
      {conflicts.length > 0 && (
        <Section title="In conflict with later work" hint="Each diff shows what overwriting would do.">
          {conflicts.map(({ reason, diff }, index) => (
            <div key={diff.path} className="panel restore-conflict">
              <Choice path={diff.path} action="Overwrite" chosen={overwrite} onChange={setOverwrite} />
              <p className="small muted restore-choice">{reason}</p>
              {index < mostShown && <InlineDiff diff={diff} maxLines={40} />}
            </div>
          ))}
        </Section>
      )}
      {uncovered.length > 0 && <p className="small muted">Not covered: {uncovered.join(', ')}</p>}
    </FormDialog>
  );
}
