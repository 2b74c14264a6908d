import { useState } from 'react';
import { count } from '../../../shared/format.ts';
import { withLinks } from '../../ui/FileLink.tsx';
import './cards.css';

interface OutputProps {
  text: string;
  /** Which end is shown first. */
  end?: 'head' | 'tail';
  boxed?: boolean;
}

const fewLines = 12;
const fewCharacters = 2000;

/** A long text is cut, not scrolled, so the wheel always moves the conversation. */
export function Output({ text, end = 'head', boxed }: OutputProps) {
  const [all, setAll] = useState(false);
  const whole = text.replace(/^\n+/, '').trimEnd();
  if (!whole) return null;
  const lines = whole.split('\n');
  const part =
    end === 'head'
      ? lines.slice(0, fewLines).join('\n').slice(0, fewCharacters)
      : lines.slice(-fewLines).join('\n').slice(-fewCharacters);
  const more = !all && part !== whole && (
    <button type="button" className="card-more" onClick={() => setAll(true)}>
      Show all {lines.length > fewLines && count(lines.length, 'line')}
    </button>
  );
  return (
    <div className={boxed ? 'output card' : 'output'}>
      {end === 'tail' && more}
      <pre>{withLinks(all ? whole : part)}</pre>
      {end === 'head' && more}
    </div>
  );
}
