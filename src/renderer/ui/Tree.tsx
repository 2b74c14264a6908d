import { defaultRangeExtractor, useVirtualizer } from '@tanstack/react-virtual';
import { ChevronDown, ChevronRight } from 'lucide-react';
import { type KeyboardEvent, type MouseEvent, type ReactNode, useEffect, useId, useRef } from 'react';
import { pressed } from './keys.ts';
import './tree.css';

export interface TreeRow {
  id: string;
  /** Its accessible name. Typing a letter goes to the next row that starts with it. */
  label: string;
  /** Counts from 1. */
  level: number;
  /** Absent for a row that holds no others. */
  expanded?: boolean;
}

interface TreeProps<Row> {
  label: string;
  rows: Row[];
  current?: string;
  onMove(row: Row): void;
  onToggle(row: Row): void;
  /** For Enter on a row that holds no others, and for a click unless `clickOpens` is false. */
  onOpen(row: Row): void;
  clickOpens?: boolean;
  /** More keys for the current row, by shortcut. */
  keys?: Record<string, (row: Row) => unknown>;
  children(row: Row): ReactNode;
}

const rowHeight = 26;
const pageRows = 10;

/** Draws only the rows in sight. It is one stop for Tab, so buttons in its rows need `tabIndex={-1}` and a key. */
export function Tree<Row extends TreeRow>(props: TreeProps<Row>) {
  const { label, rows, current, onMove, onToggle, onOpen, clickOpens = true, keys, children } = props;
  const frame = useRef<HTMLDivElement>(null);
  const id = useId();
  const at = rows.findIndex((row) => row.id === current);
  const list = useVirtualizer({
    count: rows.length,
    getScrollElement: () => frame.current,
    estimateSize: () => rowHeight,
    overscan: 8,
    paddingStart: 4,
    paddingEnd: 4,
    // A screen reader needs the current row, even out of sight.
    rangeExtractor: (range) =>
      [...new Set([...defaultRangeExtractor(range), ...(at < 0 ? [] : [at])])].sort((a, b) => a - b),
  });
  useEffect(() => {
    if (at >= 0) list.scrollToIndex(at);
  }, [list, at]);

  function moveTo(index: number) {
    const row = rows[Math.max(0, Math.min(index, rows.length - 1))];
    if (row) onMove(row);
  }

  function moveToLetter(letter: string) {
    const starts = (row: Row) => row.label.toLowerCase().startsWith(letter.toLowerCase());
    const row = rows.slice(at + 1).find(starts) ?? rows.find(starts);
    if (row) onMove(row);
  }

  function onKeyDown(event: KeyboardEvent) {
    const row = rows[at];
    const steps = { ArrowDown: 1, ArrowUp: -1, PageDown: pageRows, PageUp: -pageRows, Home: -Infinity, End: Infinity };
    const step = Object.entries(steps).find(([key]) => pressed(event, key))?.[1];
    const actions: Record<string, (row: Row) => unknown> = {
      Enter: (each) => (each.expanded === undefined ? onOpen(each) : onToggle(each)),
      ArrowRight: (each) => (each.expanded === false ? onToggle(each) : each.expanded && moveTo(at + 1)),
      ArrowLeft(each) {
        const parent = rows.slice(0, at).findLast(({ level }) => level < each.level);
        return each.expanded ? onToggle(each) : parent && onMove(parent);
      },
      ...keys,
    };
    const action = Object.entries(actions).find(([key]) => pressed(event, key))?.[1];
    if (step) moveTo(at + step);
    // A key that is held down must not act on one row after another.
    else if (action) row && !event.repeat && action(row);
    else if (/^\S$/.test(event.key) && !event.ctrlKey && !event.metaKey && !event.altKey) moveToLetter(event.key);
    else return;
    event.preventDefault();
  }

  function onClick({ target }: MouseEvent) {
    const element = target instanceof Element && !target.closest('button') && target.closest('[data-index]');
    const row = element instanceof HTMLElement && rows[Number(element.dataset.index)];
    if (!row) return;
    onMove(row);
    if (row.expanded !== undefined) onToggle(row);
    else if (clickOpens) onOpen(row);
  }

  return (
    <div
      ref={frame}
      role="tree"
      className="tree"
      tabIndex={0}
      aria-label={label}
      aria-activedescendant={at < 0 ? undefined : `${id}-${at}`}
      onFocus={({ currentTarget }) => at < 0 && currentTarget.matches(':focus-visible') && moveTo(0)}
      {...{ onKeyDown, onClick }}
    >
      <div style={{ height: list.getTotalSize() }}>
        {list.getVirtualItems().map(({ index, start }) => {
          const row = rows[index];
          if (!row) return null;
          const Chevron = row.expanded ? ChevronDown : ChevronRight;
          return (
            // biome-ignore lint/a11y/useFocusableInteractive: the tree keeps the focus, and names its current row.
            <div
              key={row.id}
              id={`${id}-${index}`}
              role="treeitem"
              className="list-row"
              data-index={index}
              aria-label={row.label}
              aria-level={row.level}
              aria-expanded={row.expanded}
              aria-selected={index === at}
              style={{ top: start, height: rowHeight, paddingLeft: 14 * row.level - 8 }}
            >
              {row.expanded !== undefined && <Chevron />}
              {children(row)}
            </div>
          );
        })}
      </div>
    </div>
  );
}
