import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react';
import { lineEdits, splitLines } from '../../../shared/line-diff.ts';
import type { Finding } from '../../../shared/views.ts';
import { HunkBars } from './HunkBars.tsx';
import { commonOptions, createModel, editor, MarkerSeverity, textIn } from './monaco.ts';

export interface Cursor {
  side: 'original' | 'modified';
  line: number;
}

interface DiffEditorProps {
  /** Give the editor a new `key` when this or `original` changes. */
  path: string;
  original: string;
  modified: string;
  inline: boolean;
  /** The line of `modified` that each hunk starts on, counting from 0. */
  starts: number[];
  bar(hunk: number): ReactNode;
  /** A new object each time, so that the same line can be revealed again. */
  reveal?: { line: number; focus?: boolean };
  errors?: Finding[];
  /** Makes the right side editable. */
  onChange?(text: string): void;
  onCursor(cursor: Cursor): void;
}

/** Changes only the lines that differ, as one step that Ctrl+Z undoes. */
function setText(model: editor.ITextModel, text: string) {
  const [old, next] = [splitLines(textIn(model)), splitLines(text)];
  const edits = lineEdits(old, next).map(({ from, to, start, end }) => ({
    range: { startLineNumber: from + 1, startColumn: 1, endLineNumber: to + 1, endColumn: 1 },
    text: next.slice(start, end).join(''),
  }));
  if (edits.length === 0) return;
  model.pushStackElement();
  model.pushEditOperations(null, edits, () => null);
  model.pushStackElement();
}

export function DiffEditor(props: DiffEditorProps) {
  const { path, modified, inline, starts, bar, reveal, errors } = props;
  const frame = useRef<HTMLDivElement>(null);
  const setting = useRef(false);
  const [diff, setDiff] = useState<editor.IStandaloneDiffEditor>();
  const typed = useEffectEvent((text: string) => setting.current || props.onChange?.(text));
  const moved = useEffectEvent((cursor: Cursor) => setting.current || props.onCursor(cursor));

  const mount = useEffectEvent((element: HTMLElement) => {
    const { original, onChange } = props;
    const created = editor.createDiffEditor(element, {
      ...commonOptions,
      readOnly: !onChange,
      renderSideBySide: !inline,
      useInlineViewWhenSpaceIsLimited: false,
      ignoreTrimWhitespace: false,
      renderGutterMenu: false,
      renderMarginRevertIcon: false,
      renderOverviewRuler: false,
      renderValidationDecorations: 'on',
      glyphMargin: false,
    });
    const models = { original: createModel(path, original), modified: createModel(path, modified) };
    const view = created.createViewModel(models);
    created.setModel(view);
    models.modified.onDidChangeContent(() => typed(textIn(models.modified)));
    const sides = { original: created.getOriginalEditor(), modified: created.getModifiedEditor() };
    for (const side of ['original', 'modified'] as const) {
      sides[side].onDidChangeCursorPosition(
        ({ position }) => sides[side].hasTextFocus() && moved({ side, line: position.lineNumber }),
      );
    }
    setDiff(created);
    return () => {
      for (const part of [created, view, models.original, models.modified]) part.dispose();
    };
  });
  useEffect(() => (frame.current ? mount(frame.current) : undefined), []);

  useEffect(() => {
    // Monaco forgets the labels with every update that does not repeat them.
    const labels = { originalAriaLabel: `${path} before`, modifiedAriaLabel: `${path} after` };
    diff?.updateOptions({ renderSideBySide: !inline, ...labels });
  }, [diff, inline, path]);

  useEffect(() => {
    const model = diff?.getModel()?.modified;
    setting.current = true;
    if (model) setText(model, modified);
    setting.current = false;
  }, [diff, modified]);

  useEffect(() => {
    const model = diff?.getModel()?.modified;
    if (!model) return;
    const markers = (errors ?? []).map(({ line, column = 1, message }) => ({
      ...{ startLineNumber: line, startColumn: column, endLineNumber: line, endColumn: column },
      ...{ message, severity: MarkerSeverity.Error },
    }));
    editor.setModelMarkers(model, 'tenon', markers);
  }, [diff, errors]);

  useEffect(() => {
    const right = diff?.getModifiedEditor();
    if (!right || !reveal) return;
    setting.current = true;
    right.setPosition({ lineNumber: reveal.line, column: 1 });
    setting.current = false;
    right.revealLineNearTop(reveal.line, editor.ScrollType.Immediate);
    if (reveal.focus) right.focus();
  }, [diff, reveal]);

  return (
    <>
      <div ref={frame} className="editor" />
      {diff && <HunkBars editor={diff.getModifiedEditor()} starts={starts} bar={bar} />}
    </>
  );
}
