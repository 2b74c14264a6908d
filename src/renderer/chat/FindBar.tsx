import { ChevronDown, ChevronUp, X } from 'lucide-react';
import { type KeyboardEvent, type RefObject, useEffect, useMemo, useRef, useState } from 'react';
import { create } from 'zustand';
import { literal } from '../../shared/escape.ts';
import { type Row, searchableText } from '../../shared/rows.ts';
import { focusComposer } from '../state/draft.ts';
import { IconButton } from '../ui/Button.tsx';
import { pressed } from '../ui/keys.ts';
import { unfold } from './Fold.tsx';

/** Whether the find bar is open. Setting it again while it is open focuses the bar. */
export const useFinding = create(() => ({ open: false }));

function rangesIn(root: Element | null, query: string): Range[] {
  if (!root) return [];
  const pattern = new RegExp(literal(query), 'gi');
  const ranges: Range[] = [];
  const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  for (let node = texts.nextNode(); node; node = texts.nextNode()) {
    for (const match of node.textContent?.matchAll(pattern) ?? []) {
      const range = new Range();
      range.setStart(node, match.index);
      range.setEnd(node, match.index + match[0].length);
      ranges.push(range);
    }
  }
  return ranges;
}

/** Marks the matches in whichever rows are mounted, without touching what React has drawn. */
function useMarks(scroller: RefObject<HTMLElement | null>, query: string, current?: number) {
  useEffect(() => {
    const root = scroller.current;
    if (!root || !query) return;
    const mark = () => {
      CSS.highlights.set('match', new Highlight(...rangesIn(root, query)));
      CSS.highlights.set('current', new Highlight(...rangesIn(root.querySelector(`[data-index="${current}"]`), query)));
    };
    const changes = new MutationObserver(mark);
    changes.observe(root, { subtree: true, childList: true, characterData: true });
    mark();
    return () => {
      changes.disconnect();
      CSS.highlights.clear();
    };
  }, [scroller, query, current]);
}

interface FindBarProps {
  rows: Row[];
  scroller: RefObject<HTMLElement | null>;
  showRow(index: number): void;
}

/** Finds text in the whole session, mounted or not, starting from the latest. */
export function FindBar({ rows, scroller, showRow }: FindBarProps) {
  const [{ query, back }, setSearch] = useState({ query: '', back: 0 });
  const input = useRef<HTMLInputElement>(null);
  const hits = useMemo(() => {
    const pattern = new RegExp(literal(query), 'i');
    return query ? rows.flatMap((row, index) => (pattern.test(searchableText(row)) ? [index] : [])) : [];
  }, [rows, query]);
  const position = hits.length - 1 - (((back % hits.length) + hits.length) % hits.length);
  const current = hits[position];
  const currentKey = rows[current ?? -1]?.key;

  useMarks(scroller, query, current);
  useEffect(() => {
    if (current === undefined || !currentKey) return;
    unfold(currentKey);
    showRow(current);
  }, [current, currentKey, showRow]);
  useEffect(() => {
    input.current?.focus();
    return useFinding.subscribe(() => input.current?.select());
  }, []);

  const step = (by: number) => setSearch({ query, back: back + by });
  const close = () => {
    useFinding.setState({ open: false });
    focusComposer();
  };
  const onKeyDown = (event: KeyboardEvent) => {
    if (pressed(event, 'Enter')) step(1);
    if (pressed(event, 'Shift+Enter')) step(-1);
    if (pressed(event, 'Escape')) close();
  };

  return (
    <search className="row find" data-own-keys>
      <input
        ref={input}
        aria-label="Find in this session"
        placeholder="Find in this session"
        value={query}
        onChange={(event) => setSearch({ query: event.target.value, back: 0 })}
        onKeyDown={onKeyDown}
      />
      <output className="small faint">
        {query && (hits.length > 0 ? `${position + 1} of ${hits.length}` : 'None')}
      </output>
      <IconButton icon={ChevronUp} label="Earlier match" shortcut="Enter" onClick={() => step(1)} />
      <IconButton icon={ChevronDown} label="Later match" shortcut="Shift+Enter" onClick={() => step(-1)} />
      <IconButton icon={X} label="Close" shortcut="Escape" onClick={close} />
    </search>
  );
}
