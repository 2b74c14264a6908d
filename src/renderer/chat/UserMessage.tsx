import { FileText, GitFork, Paperclip, Pencil } from 'lucide-react';
import { useMemo } from 'react';
import type { EventOf } from '../../shared/events.ts';
import type { UserItem } from '../../shared/transcript.ts';
import { client } from '../app/client.ts';
import { contributed, Slots } from '../app/features.ts';
import { submit } from '../composer/send.ts';
import { fork } from '../sessions/actions.tsx';
import { type DraftImage, giveBack, type MessageDraft } from '../state/draft.ts';
import { ensureSession, eventAt, useBusy } from '../state/session.ts';
import { attempt } from '../state/toasts.ts';
import { Button, IconButton } from '../ui/Button.tsx';
import { Chip } from '../ui/Chip.tsx';
import { CopyButton } from '../ui/Code.tsx';
import { InlineEditor, useInlineEdit } from '../ui/InlineEditor.tsx';
import { Output } from './cards/Output.tsx';
import { Fold, useFold } from './Fold.tsx';
import { Images } from './Images.tsx';

const shortLength = 1500;

export async function messageDraftOf({
  text,
  attachments = [],
  images = [],
}: Pick<EventOf<'user'>, 'text' | 'attachments' | 'images'>): Promise<MessageDraft> {
  const loaded = images.map(async ({ hash, mediaType }) => ({
    mediaType: mediaType as DraftImage['mediaType'],
    base64: await client.request('sessions/image', { hash }),
  }));
  return { text, attachments, images: await Promise.all(loaded) };
}

async function resend(item: UserItem, rewound: () => void) {
  const draft = await messageDraftOf(item);
  await client.request('sessions/rewind', { session: await ensureSession(), to: item.seq });
  rewound();
  await submit(draft);
}

async function forkAt(item: UserItem) {
  const draft = await messageDraftOf(item);
  await fork(await ensureSession(), item.seq);
  giveBack(draft);
}

/** What went to the model with the message. */
function SentWith({ item: { key, attachments = [], mentions = [] } }: { item: UserItem }) {
  if (attachments.length + mentions.length === 0) return null;
  return (
    <div className="sent-with">
      {[...attachments.entries()].map(([position, { label, text }]) => (
        <Fold key={position} id={`${key}:${position}`} icon={<Paperclip />} label={label}>
          <Output text={text} boxed />
        </Fold>
      ))}
      {mentions.length > 0 && (
        <ul className="row thumbnails" aria-label="Files sent">
          {mentions.map((path) => (
            <li key={path} className="row truncate">
              <Chip icon={FileText}>{path}</Chip>
            </li>
          ))}
        </ul>
      )}
    </div>
  );
}

export function UserMessage({ item }: { item: UserItem }) {
  const edit = useInlineEdit(`resend.${item.seq}`, item.text);
  const [whole, toggle] = useFold(item.key, item.text.length <= shortLength);
  const busy = useBusy();
  const message = useMemo(() => eventAt(item.seq, 'user'), [item.seq]);

  if (edit.text !== undefined) {
    return (
      <div className="stack">
        <Images images={item.images} />
        <InlineEditor
          label="Your words"
          edit={edit}
          original={item.text}
          verb="Resend"
          hint="The conversation goes on from here. Files stay as they are."
          save={(text) => resend({ ...item, text }, () => edit.setText(undefined))}
        />
        <SentWith item={{ ...item, mentions: [] }} />
      </div>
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
      <SentWith item={item} />
      <div className="message-actions">
        <CopyButton text={item.text} />
        <IconButton icon={Pencil} label="Edit" disabled={busy} onClick={edit.open} />
        <IconButton icon={GitFork} label="Fork from here" onClick={() => attempt(forkAt(item))} />
        {message && <Slots slots={contributed('messageActions')} props={{ message }} />}
      </div>
    </article>
  );
}
