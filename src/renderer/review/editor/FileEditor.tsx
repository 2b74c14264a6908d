import { type Ref, useEffect, useEffectEvent, useImperativeHandle, useRef, useState } from 'react';
import type { Place } from '../../../shared/places.ts';
import type { Finding } from '../../../shared/views.ts';
import { useLayout } from '../../state/layout.ts';
import { commonOptions, createModel, editor, pointOf, positionOf, setFindings, setText, textIn } from './monaco.ts';

export interface FileEditorHandle {
  /** The selected text, or else the line that the cursor is in. */
  selection(): { from: number; to: number; text: string } | undefined;
  focus(): void;
}

interface FileEditorProps {
  ref?: Ref<FileEditorHandle>;
  /** Give the editor a new `key` when the path changes. A new object reveals the place again. */
  place: Place;
  text: string;
  findings?: Finding[];
  /** Makes it editable. */
  onChange?(text: string): void;
  /** With this, each new place also takes the focus. */
  onCursor?(point: { line: number; column: number }): void;
  /** For a click with Ctrl or ⌘, which has moved the cursor already. */
  onFollow?(): void;
}

/** The places that have taken the focus. One that is drawn again must not take it from where the user has gone since. */
const focused = new WeakSet<Place>();

export function FileEditor(props: FileEditorProps) {
  const { ref, place, text, findings } = props;
  const readOnly = !props.onChange;
  const frame = useRef<HTMLDivElement>(null);
  const setting = useRef(false);
  const [shown, setShown] = useState<{ view: editor.IStandaloneCodeEditor; model: editor.ITextModel }>();
  const typed = useEffectEvent((next: string) => setting.current || props.onChange?.(next));
  const moved = useEffectEvent((point: { line: number; column: number }) => props.onCursor?.(point));
  const followed = useEffectEvent(() => props.onFollow?.());

  const mount = useEffectEvent((element: HTMLElement) => {
    const model = createModel(place.path, text);
    const view = editor.create(element, { ...commonOptions, model, readOnly, renderValidationDecorations: 'on' });
    model.onDidChangeContent(() => typed(textIn(model)));
    view.onDidChangeCursorPosition(({ position }) => moved(pointOf(model, position)));
    view.onMouseUp(({ event, target }) => {
      if ((event.ctrlKey || event.metaKey) && target.type === editor.MouseTargetType.CONTENT_TEXT) followed();
    });
    setShown({ view, model });
    return () => {
      view.dispose();
      model.dispose();
    };
  });
  useEffect(() => (frame.current ? mount(frame.current) : undefined), []);

  useImperativeHandle(ref, () => ({
    focus: () => shown?.view.focus(),
    selection() {
      const range = shown?.view.getSelection();
      if (!shown || !range) return undefined;
      const { startLineNumber: from, endLineNumber, endColumn } = range;
      const selected = range.isEmpty() ? shown.model.getLineContent(from) : shown.model.getValueInRange(range);
      return { from, to: Math.max(from, endLineNumber - Number(endColumn === 1)), text: selected };
    },
  }));

  useEffect(() => shown?.view.updateOptions({ readOnly, ariaLabel: place.path }), [shown, readOnly, place.path]);

  useEffect(() => {
    setting.current = true;
    if (shown) setText(shown.model, text);
    setting.current = false;
  }, [shown, text]);

  useEffect(() => shown && setFindings(shown.model, findings ?? []), [shown, findings]);

  useEffect(() => {
    if (!shown) return;
    const { view, model } = shown;
    // The pane may only just have been opened, or have made room.
    view.layout();
    if (props.onCursor && !focused.has(place) && !useLayout.getState().restored) view.focus();
    focused.add(place);
    if (!place.line) return;
    const position = positionOf(model, place.line, place.column);
    const { lineNumber } = position;
    const range = { startLineNumber: lineNumber, startColumn: 1, endLineNumber: lineNumber, endColumn: 1 };
    const mark = view.createDecorationsCollection([
      { range, options: { isWholeLine: true, className: 'marked-line' } },
    ]);
    view.setPosition(position);
    view.revealPositionInCenter(position, editor.ScrollType.Immediate);
    return () => mark.clear();
  }, [shown, place]);

  return <div ref={frame} className="editor" />;
}
