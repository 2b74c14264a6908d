import { type ReactNode, useEffect, useEffectEvent, useRef, useState } from 'react';
import type { Finding } from '../../../shared/views.ts';
import { HunkBars } from './HunkBars.tsx';
import { commonOptions, createModel, editor, setFindings, setText, textIn } from './monaco.ts';

export interface Cursor {
  side: 'original' | 'modified';
  line: number;
}

interface DiffEditorProps {
  /** Give the editor a new `key` when this changes. */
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

export function DiffEditor(props: DiffEditorProps) {
  const { path, original, modified, inline, starts, bar, reveal, errors } = props;
  const frame = useRef<HTMLDivElement>(null);
  const setting = useRef(false);
  const [diff, setDiff] = useState<editor.IStandaloneDiffEditor>();
  const typed = useEffectEvent((text: string) => setting.current || props.onChange?.(text));
  const moved = useEffectEvent((cursor: Cursor) => setting.current || props.onCursor(cursor));

  const mount = useEffectEvent((element: HTMLElement) => {
    const { onChange } = props;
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
    const models = diff?.getModel();
    if (!models) return;
    setting.current = true;
    setText(models.original, original);
    setText(models.modified, modified);
    setting.current = false;
  }, [diff, original, modified]);

  useEffect(() => {
    const model = diff?.getModel()?.modified;
    if (model) setFindings(model, errors ?? []);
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
      <div ref={frame} className="editor" data-new={original === '' || undefined} />
      {diff && <HunkBars editor={diff.getModifiedEditor()} starts={starts} bar={bar} />}
    </>
  );
}
