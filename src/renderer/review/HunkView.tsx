import { ArrowDown, ArrowUp, Columns2, Rows2 } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useRef, useState } from 'react';
import { create } from 'zustand';
import { type Draft, draftText } from '../../shared/hunks.ts';
import type { Finding } from '../../shared/views.ts';
import { recall, remember } from '../state/memory.ts';
import { IconButton } from '../ui/Button.tsx';
import { pressed } from '../ui/keys.ts';
import { type Cursor, DiffEditor } from './editor/DiffEditor.tsx';
import { diffKeys, useDiffKeys } from './keys.ts';

/** Until the user chooses, two sides are shown where there is room for them. */
const useInline = create<boolean>(() => recall<boolean>('inlineDiffs') ?? innerWidth < 1700);

function setInline(inline: boolean) {
  useInline.setState(inline, true);
  remember('inlineDiffs', inline);
}

export type Hunks = ReturnType<typeof useHunks>;

/** Where the user is in a diff: the cursor, and the hunk that keys act on. */
export function useHunks(draft: Draft, focus = false) {
  const lineOf = (hunk: number) => (draft.hunks[hunk]?.start ?? 0) + 1;
  const [wanted, setCurrent] = useState(0);
  const current = Math.max(0, Math.min(wanted, draft.hunks.length - 1));
  const [cursor, setCursor] = useState<Cursor>({ side: 'modified', line: lineOf(0) });
  const [reveal, setReveal] = useState({ line: lineOf(0), focus });

  function onCursor(moved: Cursor) {
    setCursor(moved);
    if (moved.side === 'modified')
      setCurrent(
        Math.max(
          0,
          draft.hunks.findLastIndex(({ start }) => start < moved.line),
        ),
      );
  }
  function goToLine(line: number, takeFocus = true) {
    onCursor({ side: 'modified', line });
    setReveal({ line, focus: takeFocus });
  }
  function step(by: number) {
    const to = (current + by + draft.hunks.length) % draft.hunks.length || 0;
    goToLine(lineOf(to));
    setCurrent(to);
  }
  return { draft, current, cursor, reveal, setCurrent, onCursor, goToLine, step };
}

interface HunkViewProps {
  path: string;
  original: string;
  hunks: Hunks;
  /** The controls on a hunk's bar. */
  controls(hunk: number): ReactNode;
  /** More buttons for the toolbar. */
  children?: ReactNode;
  errors?: Finding[];
  onChange?(text: string): void;
}

/** One file's diff, with a bar above each hunk and buttons to move between hunks. */
export function HunkView({ path, original, hunks, controls, children, errors, onChange }: HunkViewProps) {
  const { draft, current, reveal, step, onCursor } = hunks;
  const inline = useInline();
  const toolbar = useRef<HTMLDivElement>(null);
  const { length } = draft.hunks;
  useDiffKeys({ nextHunk: () => step(1), previousHunk: () => step(-1) });

  /** Tab types in the editor, so Esc is the way out. It must not also stop the run. */
  function leaveEditor(event: KeyboardEvent) {
    if (!pressed(event, 'Escape')) return;
    event.preventDefault();
    toolbar.current?.querySelector('button')?.focus();
  }
  const bar = (hunk: number) => (
    <fieldset className="row" aria-label={`Hunk ${hunk + 1}`} aria-current={hunk === current}>
      <span className="hunk-name">{`Hunk ${hunk + 1}`}</span>
      {controls(hunk)}
    </fieldset>
  );

  return (
    <>
      <div ref={toolbar} className="toolbar diff-toolbar">
        <span className="grow truncate small muted" role="status">
          {length > 0 ? `Hunk ${current + 1} of ${length}` : 'The text is the same'}
        </span>
        {children}
        <IconButton icon={ArrowUp} label="Previous hunk" shortcut={diffKeys.previousHunk} onClick={() => step(-1)} />
        <IconButton icon={ArrowDown} label="Next hunk" shortcut={diffKeys.nextHunk} onClick={() => step(1)} />
        <IconButton
          icon={inline ? Columns2 : Rows2}
          label={inline ? 'Show side by side' : 'Show inline'}
          onClick={() => setInline(!inline)}
        />
      </div>
      <section className="editor-frame" aria-label={`Diff of ${path}`} onKeyDown={leaveEditor}>
        <DiffEditor
          {...{ path, original, inline, bar, reveal, errors, onChange, onCursor }}
          modified={draftText(draft)}
          starts={draft.hunks.map(({ start }) => start)}
        />
      </section>
    </>
  );
}
