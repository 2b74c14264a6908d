import { useCallback, useState } from 'react';
import { attempt } from '../state/toasts.ts';
import { Button } from './Button.tsx';
import { TextArea } from './Input.tsx';
import { pressed } from './keys.ts';

interface InlineEditorProps {
  label: string;
  text: string;
  /** The name of the main button. */
  verb: string;
  hint?: string;
  save(text: string): Promise<unknown>;
  onClose(): void;
}

/** Edits a text in its place. Enter saves, Shift+Enter adds a line and Esc cancels. */
export function InlineEditor({ label, text, verb, hint, save, onClose }: InlineEditorProps) {
  const [edited, setEdited] = useState(text);
  const submit = () => edited.trim() && attempt(save(edited).then(onClose));
  const focusEnd = useCallback((area: HTMLTextAreaElement | null) => {
    area?.focus();
    area?.setSelectionRange(area.value.length, area.value.length);
  }, []);
  return (
    <div className="stack grow" data-own-keys>
      <TextArea
        ref={focusEnd}
        aria-label={label}
        value={edited}
        onChange={(event) => setEdited(event.target.value)}
        onKeyDown={(event) => {
          if (pressed(event, 'Escape')) onClose();
          if (!pressed(event, 'Enter')) return;
          event.preventDefault();
          void submit();
        }}
      />
      <div className="row">
        <span className="grow small faint">{hint}</span>
        <Button size="small" onClick={onClose}>
          Cancel
        </Button>
        <Button size="small" variant="primary" disabled={!edited.trim()} onClick={submit}>
          {verb}
        </Button>
      </div>
    </div>
  );
}
