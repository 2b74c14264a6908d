import { type ReactNode, useState } from 'react';
import type { Restoration } from '../../shared/changes.ts';
import { revealed } from '../../shared/escape.ts';
import { count } from '../../shared/format.ts';
import { fewOf } from '../../shared/history.ts';
import type { RestoreChoice } from '../../shared/undo.ts';
import { FormDialog } from '../ui/Dialog.tsx';
import { InlineDiff } from '../ui/InlineDiff.tsx';
import { Switch } from '../ui/Input.tsx';

interface RestoreDialogProps {
  verb: string;
  question: Restoration;
  submit(choice: RestoreChoice): Promise<unknown>;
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

function Lines({ lines }: { lines: string[] }) {
  return fewOf(lines).map((line) => (
    <div key={line} className="mono restore-choice restore-line">
      {revealed(line)}
    </div>
  ));
}

const mostShown = 100;

/** Every switch starts off, so confirming at once loses none of the user's work. */
export function RestoreDialog({ verb, question, submit }: RestoreDialogProps) {
  const { files, conflicts, uncovered, refs } = question;
  const [uncertain, setUncertain] = useState<string[]>([]);
  const [overwrite, setOverwrite] = useState<string[]>([]);
  const [withRefs, setWithRefs] = useState(false);
  const inDoubt = question.uncertain.length + conflicts.length > 0;
  const all = uncertain.length === question.uncertain.length;
  return (
    <FormDialog
      wide
      title={inDoubt ? 'Some of this may be your work' : 'No file can be taken back'}
      verb={inDoubt || withRefs ? verb : 'Pass over'}
      submit={() => submit({ answer: { uncertain, overwrite }, refs: withRefs, skip: !inDoubt && !withRefs })}
    >
      <p className="muted">
        {files.length > 0 && `${count(files.length, 'file')} can be taken back safely. `}
        {inDoubt
          ? 'What is below stays as it is, unless you switch it on. Nothing is lost: this too can be taken back.'
          : `If you pass over this, the next /${verb.toLowerCase()} goes to the one before.`}
      </p>
      {question.uncertain.length > 0 && (
        <Section title="Perhaps yours" hint="These changed while a command ran, and you may have saved them.">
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
        <Section title="Needs your word" hint="Each diff shows what overwriting would do.">
          {conflicts.map(({ reason, diff }, index) => (
            <div key={diff.path} className="panel restore-conflict">
              <Choice path={diff.path} action="Overwrite" chosen={overwrite} onChange={setOverwrite} />
              <p className="small muted restore-choice">{reason}</p>
              {index < mostShown && <InlineDiff diff={diff} maxLines={40} />}
            </div>
          ))}
        </Section>
      )}
      {refs.length > 0 && (
        <Section title="Moved in git" hint="Branches, tags and stashes are put back only if you ask.">
          <div className="panel">
            <div className="row restore-choice">
              <span className="grow">Put them back</span>
              <Switch label="Put the git refs back" checked={withRefs} onChange={setWithRefs} />
            </div>
            <Lines lines={refs} />
          </div>
        </Section>
      )}
      {uncovered.length > 0 && (
        <Section title="Cannot be taken back" hint="These stay as they are now.">
          <div className="panel">
            <Lines lines={uncovered} />
          </div>
        </Section>
      )}
    </FormDialog>
  );
}
