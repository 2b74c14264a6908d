import { messageOf } from '../../shared/errors.ts';
import type { ImageRef } from '../../shared/messages.ts';
import { fitImage, isFitted } from '../checkout/files/formats/image.ts';
import type { Image } from '../models/model.ts';
import type { Store } from '../store/store.ts';
import type { Outcome } from '../tools/tool.ts';

/** The images as a model's server takes them, and a line about each one that had to be left out. */
export async function fitImages(given: Image[], signal?: AbortSignal): Promise<{ images: Image[]; notes: string[] }> {
  const images: Image[] = [];
  const notes: string[] = [];
  for (const [index, image] of given.entries()) {
    try {
      images.push(isFitted(image) ? image : await fitImage(Buffer.from(image.base64, 'base64'), signal));
    } catch (error) {
      notes.push(`Image ${index + 1} cannot be shown: ${messageOf(error).replace(/\.$/, '')}.`);
    }
  }
  return { images, notes };
}

export function storeImages(images: Image[] | undefined, store: Store, session: string): ImageRef[] | undefined {
  return images?.map(({ mediaType, base64 }) => ({
    mediaType,
    hash: store.events.putImage(session, Buffer.from(base64, 'base64')),
  }));
}

export async function withFittedImages(outcome: Outcome, signal: AbortSignal): Promise<Outcome> {
  if (!outcome.images?.length) return { ...outcome, images: undefined };
  const { images, notes } = await fitImages(outcome.images, signal);
  const text = [outcome.text, ...notes.map((note) => `[${note}]`)].join('\n');
  return { ...outcome, text, images: images.length > 0 ? images : undefined };
}
