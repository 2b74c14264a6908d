import { parseInWorker } from '../../../concurrency/worker-calls.ts';
import type { fit } from './image.worker.ts';

export interface FittedImage {
  mediaType: string;
  base64: string;
  /** Such as "PNG, 9000×300, shown at 2000×67". */
  description: string;
}

/** The first bytes of PNG, JPEG, GIF, WebP, BMP and TIFF, then of HEIC and AVIF, which can only be named. */
const signatures =
  /^(89504e470d0a1a0a|ffd8ff|474946383[79]61|52494646.{8}57454250|424d.{8}00000000|49492a00|4d4d002a|.{8}66747970(68656963|6d696631|61766966))/;

export function isImage(bytes: Buffer): boolean {
  return signatures.test(bytes.toString('hex', 0, 12));
}

const fitted = new WeakSet<object>();

export const isFitted = (image: object) => fitted.has(image);

/** An image as model servers take it: whole, upright, small enough with the right media type. Rejects with the reason. */
export async function fitImage(bytes: Uint8Array, signal?: AbortSignal): Promise<FittedImage> {
  const image = await parseInWorker<typeof fit>('image', [bytes], signal);
  fitted.add(image);
  return image;
}
