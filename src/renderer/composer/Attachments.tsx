import { Paperclip, X } from 'lucide-react';
import { limits } from '../../shared/limits.ts';
import { Thumbnail } from '../chat/Images.tsx';
import { type DraftImage, useDraft } from '../state/draft.ts';
import { attempt } from '../state/toasts.ts';
import { IconButton } from '../ui/Button.tsx';

export const imageTypes: DraftImage['mediaType'][] = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'];

function base64Of(file: File): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve(String(reader.result).replace(/^.*?,/, ''));
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(file);
  });
}

async function addImage(file: File) {
  const mediaType = imageTypes.find((type) => type === file.type);
  if (!mediaType) throw new Error(`${file.name} is not a PNG, JPEG, GIF or WebP image. Mention a project file with @`);
  if (file.size > limits.imageBytes) throw new Error(`${file.name} is over ${limits.imageBytes / 2 ** 20} MiB`);
  const base64 = await base64Of(file);
  const { images } = useDraft.getState();
  if (images.length >= limits.imagesPerMessage) {
    throw new Error(`A message holds at most ${limits.imagesPerMessage} images`);
  }
  useDraft.setState({ images: [...images, { mediaType, base64 }] });
}

/** A file that is refused does not stop the others from being attached. */
export async function addImages(files: FileList | null) {
  for (const file of [...(files ?? [])]) await attempt(addImage(file));
}

export function Attachments() {
  const images = useDraft((draft) => draft.images);
  const attachments = useDraft((draft) => draft.attachments);
  if (images.length + attachments.length === 0) return null;
  return (
    <ul className="row attachments" aria-label="Attachments">
      {[...images.entries()].map(([position, image]) => (
        <li key={position} className="attached-image">
          <Thumbnail {...image} />
          <IconButton
            icon={X}
            variant="secondary"
            label="Remove image"
            onClick={() => useDraft.setState({ images: images.toSpliced(position, 1) })}
          />
        </li>
      ))}
      {[...attachments.entries()].map(([position, { label, text }]) => (
        <li key={`${label}:${position}`} className="row attached-text" title={text.slice(0, 600)}>
          <Paperclip className="faint" />
          <span className="truncate">{label}</span>
          <IconButton
            icon={X}
            label={`Remove ${label}`}
            onClick={() => useDraft.setState({ attachments: attachments.toSpliced(position, 1) })}
          />
        </li>
      ))}
    </ul>
  );
}
