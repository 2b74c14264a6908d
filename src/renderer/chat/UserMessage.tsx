import { GitFork, Pencil } from 'lucide-react';
import { useMemo, useState } from 'react';
import type { EventOf } from '../../shared/events.ts';
import type { UserItem } from '../../shared/transcript.ts';
import { client } from '../app/client.ts';
import { contributed, Slots } from '../app/features.ts';
import { sendDraft } from '../composer/send.ts';
import { fork } from '../sessions/actions.tsx';
import { type DraftImage, type MessageDraft, useDraft } from '../state/draft.ts';
import { ensureSession, eventAt, useBusy } from '../state/session.ts';
import { attempt } from '../state/toasts.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { CopyButton } from '../ui/Code.tsx';
import { InlineEditor } from '../ui/InlineEditor.tsx';
import { useFold } from './Fold.tsx';
import { Images } from './Images.tsx';

const shortLength = 1500;

export async function messageDraftOf({
  text,
  images = [],
}: Pick<EventOf<'user'>, 'text' | 'images'>): Promise<MessageDraft> {
  const loaded = images.map(async ({ hash, mediaType }) => ({
    mediaType: mediaType as DraftImage['mediaType'],
    base64: await client.request('sessions/image', { hash }),
  }));
  return { text, attachments: [], images: await Promise.all(loaded) };
}

async function resend(item: UserItem) {
  const draft = await messageDraftOf(item);
  await client.request('sessions/rewind', { session: await ensureSession(), to: item.seq });
  await sendDraft(draft);
}

async function forkAt(item: UserItem) {
  const draft = await messageDraftOf(item);
  await fork(await ensureSession(), item.seq);
  useDraft.setState(draft);
}

export function UserMessage({ item }: { item: UserItem }) {
  const [editing, setEditing] = useState(false);
  const [whole, toggle] = useFold(item.key, item.text.length <= shortLength);
  const busy = useBusy();
  const message = useMemo(() => eventAt(item.seq, 'user'), [item.seq]);

  if (editing) {
    return (
      <InlineEditor
        label="Your words"
        text={item.text}
        verb="Resend"
        hint="The conversation goes on from here. Files stay as they are."
        save={(text) => resend({ ...item, text })}
        onClose={() => setEditing(false)}
      />
    );
  }
  return (
    <article className="stack user-message" aria-label="You">
      <Images images={item.images} />
      {item.text && <p>{whole ? item.text : `${item.text.slice(0, shortLength)}…`}</p>}
      {item.text.length > shortLength && (
        <Button variant="ghost" size="small" aria-expanded={whole} onClick={toggle}>
          {whole ? 'Show less' : 'Show all'}
        </Button>
      )}
      <div className="message-actions">
        <CopyButton text={item.text} />
        <IconButton icon={Pencil} label="Edit" disabled={busy} onClick={() => setEditing(true)} />
        <IconButton icon={GitFork} label="Fork from here" onClick={() => attempt(forkAt(item))} />
        {message && <Slots slots={contributed('messageActions')} props={{ message }} />}
      </div>
    </article>
  );
}
