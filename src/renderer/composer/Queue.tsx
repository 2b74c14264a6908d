import { CornerDownRight, Paperclip, Pencil, X } from 'lucide-react';
import { draftKeys } from '../../shared/drafts.ts';
import { count } from '../../shared/format.ts';
import type { QueuedMessage } from '../../shared/session.ts';
import { client } from '../app/client.ts';
import { focusComposer } from '../state/draft.ts';
import { ensureSession, useBusy, useSession } from '../state/session.ts';
import { draftsSaved } from '../state/stored-drafts.ts';
import { attempt } from '../state/toasts.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Chip } from '../ui/Chip.tsx';
import { InlineEditor, useInlineEdit } from '../ui/InlineEditor.tsx';

function Queued({ message: { id, text, held, attachments = [], images = [] } }: { message: QueuedMessage }) {
  const edit = useInlineEdit(draftKeys.queuedText(id), text);
  const unsent = !useBusy() || held;
  const extras = [...attachments.map(({ label }) => label), ...(images[0] ? [count(images.length, 'image')] : [])];
  async function change(next: string | null) {
    await draftsSaved();
    await client.request('sessions/editQueued', { session: await ensureSession(), id, text: next });
    focusComposer();
  }
  async function send() {
    await client.request('sessions/sendQueued', { session: await ensureSession(), id });
    focusComposer();
  }

  if (edit.text !== undefined) {
    return (
      <li className="strip queued-editor">
        <InlineEditor
          {...{ label: 'Queued text', verb: 'Save', edit, original: text }}
          hint="It waits until you are done."
          save={change}
          cancel={() => change(text)}
        />
      </li>
    );
  }
  return (
    <li className="strip">
      <CornerDownRight className="faint" />
      <span className="grow truncate">{text.slice(0, 400) || extras.join(', ')}</span>
      {text && extras.length > 0 && (
        <Chip icon={Paperclip} title={extras.join('\n')}>
          {attachments.length + images.length}
        </Chip>
      )}
      <span className="faint queued-state">{unsent ? 'Not sent' : 'Queued'}</span>
      <span className="row queued-actions">
        {unsent && (
          <Button once variant="ghost" size="small" tone="accent" onClick={() => attempt(send)}>
            Send now
          </Button>
        )}
        <IconButton icon={Pencil} label="Edit" onClick={edit.open} />
        <IconButton once icon={X} label="Remove" onClick={() => attempt(change(null))} />
      </span>
    </li>
  );
}

export function Queue() {
  const queue = useSession(({ live }) => live.queue);
  if (queue.length === 0) return null;
  return (
    <ul aria-label="Queue">
      {queue.map((message) => (
        <Queued key={message.id} message={message} />
      ))}
    </ul>
  );
}
