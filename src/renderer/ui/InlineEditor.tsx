import { type KeyboardEvent, useEffect, useRef, useState } from 'react';
import { focusComposer } from '../state/draft.ts';
import { useSessionDraft } from '../state/session.ts';
import { attempt } from '../state/toasts.ts';
import { Button } from './Button.tsx';
import { TextArea } from './Input.tsx';
import { pressed } from './keys.ts';

export interface InlineEdit {
  /** Absent while the editor is closed. */
  text?: string;
  setText(text: string | undefined): void;
  /** Counts how often the user has opened it here. One that comes back by itself does not take the focus. */
  opened: number;
}

/** An edit that is stored as a draft of the session, so its editor is open until it is saved or cancelled. */
export function useInlineEdit(key: string, original: string): InlineEdit & { open(): void } {
  const [text, setText] = useSessionDraft<string>(key);
  const [opened, setOpened] = useState(0);
  function open() {
    setText(text ?? original);
    setOpened(opened + 1);
  }
  return { text, setText, opened, open };
}

interface InlineEditorProps {
  label: string;
  edit: InlineEdit;
  original: string;
  /** The name of the main button. */
  verb: string;
  hint?: string;
  save(text: string): Promise<unknown>;
  cancel?(): Promise<unknown>;
}

/** Edits a text in its place. Enter saves and Shift+Enter adds a line. Esc closes it, or only leaves it if it has changed. */
export function InlineEditor({ label, edit, original, verb, hint, save, cancel }: InlineEditorProps) {
  const { text = '', setText, opened } = edit;
  const area = useRef<HTMLTextAreaElement>(null);
  const closeAfter = (work: () => unknown) =>
    attempt(async () => {
      await work();
      setText(undefined);
    });
  const submit = () => text.trim() && closeAfter(() => save(text));
  const discard = () => closeAfter(() => cancel?.());

  useEffect(() => {
    if (opened === 0) return;
    area.current?.focus();
    area.current?.setSelectionRange(area.current.value.length, area.current.value.length);
  }, [opened]);

  function onKeyDown(event: KeyboardEvent) {
    if (pressed(event, 'Escape')) void (text === original ? discard() : focusComposer());
    if (!pressed(event, 'Enter')) return;
    event.preventDefault();
    if (!event.repeat) void submit();
  }

  return (
    <div className="stack grow" data-own-keys>
      <TextArea
        ref={area}
        aria-label={label}
        value={text}
        onChange={(event) => setText(event.target.value)}
        onKeyDown={onKeyDown}
      />
      <div className="row">
        <span className="grow small faint">{hint}</span>
        <Button size="small" onClick={discard}>
          Cancel
        </Button>
        <Button once size="small" variant="primary" disabled={!text.trim()} onClick={submit}>
          {verb}
        </Button>
      </div>
    </div>
  );
}
