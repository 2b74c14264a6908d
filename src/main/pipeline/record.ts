import { messageOf } from '../../shared/errors.ts';
import type { CallResult } from '../../shared/events.ts';
import { count } from '../../shared/format.ts';
import { limits } from '../../shared/limits.ts';
import type { ImageRef } from '../../shared/messages.ts';
import type { Checkout } from '../checkout/checkout.ts';
import { fitImage, isFitted } from '../checkout/files/formats/image.ts';
import { isSecretFile } from '../checkout/files/secret-files.ts';
import { savedOutputsOf } from '../checkout/saved-output.ts';
import type { Masker } from '../checkout/secrets/masker.ts';
import type { Image } from '../models/model.ts';
import type { Outcome } from '../tools/tool.ts';
import type { ImageStore, Run } from './run.ts';

/** What the model gets: the text as it is, or its start and the place where all of it is saved. */
export function resultText({ text, failed, seen }: Outcome, checkout: Checkout): string {
  const shown = text || '(no output)';
  const marked = failed && !shown.startsWith('Error:') ? `Error: ${shown}` : shown;
  if (marked.length <= limits.resultCharacters + 500) return marked;
  const lastBreak = marked.lastIndexOf('\n', limits.resultCharacters);
  const end = lastBreak > limits.resultCharacters - 2000 ? lastBreak : limits.resultCharacters;
  const start = marked.slice(0, end).toWellFormed();
  const nextLine = start.split('\n').length + Number(end === lastBreak);
  // Saved output is read with no card, so a secret file's content is never copied there.
  const isSecret = Object.keys(seen ?? {}).some(isSecretFile);
  const advice = isSecret ? 'Read the file for the rest.' : savedOutputsOf(checkout).save(marked, nextLine);
  return `${start}\n[Cut: ${count(marked.length - end, 'more character')}. ${advice}]`;
}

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

export function storeImages(images: Image[] | undefined, store: ImageStore): ImageRef[] | undefined {
  return images?.map(({ mediaType, base64 }) => ({
    mediaType,
    hash: store.put(Buffer.from(base64, 'base64')),
  }));
}

export async function withFittedImages(outcome: Outcome, signal: AbortSignal): Promise<Outcome> {
  if (!outcome.images?.length) return { ...outcome, images: undefined };
  const { images, notes } = await fitImages(outcome.images, signal);
  const text = [outcome.text, ...notes.map((note) => `[${note}]`)].join('\n');
  return { ...outcome, text, images: images.length > 0 ? images : undefined };
}

const maskNote =
  '[Secret values are masked for you. Programs get the real ones. Never copy a mask into a file or a command.]';

/** Stores a call's one result. `note` comes after the text, and is never cut. */
export function recordResult(
  result: Pick<CallResult, 'call' | 'tool' | 'status' | 'duration'>,
  { note, ...outcome }: Outcome & { note?: string },
  run: Run,
  masker: Masker,
): CallResult {
  const { seen, seenLines, pinned } = outcome;
  const [masked, view] = [masker.text(outcome.text), masker.data(outcome.view)];
  const shown = resultText({ ...outcome, text: masked, failed: result.status !== 'done' }, run.checkout);
  const text = [shown, masked !== outcome.text && maskNote, note].filter(Boolean).join('\n');
  const recorded = { ...result, text, view, images: storeImages(outcome.images, run.images), seen, seenLines, pinned };
  run.record({ type: 'result', ...recorded });
  return recorded;
}
