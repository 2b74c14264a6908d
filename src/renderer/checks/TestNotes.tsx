import { useState } from 'react';
import type { Evidence, TestEvent, TestNote } from '../../shared/checks.ts';
import { eventWords, placeOf, proofWords } from '../../shared/evidence.ts';
import { count } from '../../shared/format.ts';
import { openFile } from '../state/layout.ts';
import { Button } from '../ui/Button.tsx';
import type { Tone } from '../ui/Chip.tsx';

const firstRows = 6;

const tones: Record<TestEvent, Tone> = {
  ...{ broken: 'danger', flaky: 'warning', removed: 'warning', skipped: 'warning', unreached: 'warning' },
  ...{ changed: 'warning', still_failing: 'warning', fixed: 'success', added: 'success', extended: 'success' },
};

function Note({ note, word = eventWords[note.event] }: { note: TestNote; word?: string }) {
  const { event, name, file, line, proof } = note;
  return (
    <li>
      <button type="button" className="checks-note" disabled={!file} onClick={() => file && openFile(file, line)}>
        <span className="checks-event toned" data-tone={tones[event]}>
          {word}
        </span>
        <span className="grow">
          {name} {file !== name && <span className="finding-source faint">{placeOf(note)}</span>}
        </span>
        {proof && (
          <span className="checks-proof toned" data-tone={proof === 'fails_before' ? 'success' : 'warning'}>
            {proofWords[proof]}
          </span>
        )}
      </button>
    </li>
  );
}

/** What became of each test, and what is not known. A row opens its file. */
export function TestNotes({ evidence }: { evidence: Evidence }) {
  const { totals, settings, unknown } = evidence;
  // A broken test is among the findings above, with its message.
  const tests = evidence.tests.filter(({ event }) => event !== 'broken');
  const [all, setAll] = useState(false);
  if (tests.length + settings.length + unknown.length === 0) return null;
  const shown = all ? tests : tests.slice(0, firstRows);
  const unlisted = Object.values(totals).reduce((sum, amount) => sum + amount, 0) - (totals.broken ?? 0) - tests.length;
  return (
    <ul className="checks-notes" aria-label="Evidence">
      {settings.map((file) => (
        <Note key={file} word="Settings" note={{ event: 'changed', name: file, file }} />
      ))}
      {[...shown.entries()].map(([position, note]) => (
        <Note key={position} note={note} />
      ))}
      {shown.length < tests.length && (
        <li>
          <Button variant="ghost" size="small" onClick={() => setAll(true)}>
            Show all {tests.length}
          </Button>
        </li>
      )}
      {all && unlisted > 0 && <li className="checks-note faint">And {count(unlisted, 'more test')}</li>}
      {unknown.map((reason) => (
        <li key={reason} className="checks-note">
          <span className="checks-event muted">Unknown</span>
          <span className="grow">{reason}</span>
        </li>
      ))}
    </ul>
  );
}
