import { readFile, stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { messageOf, UsageError } from '../../shared/errors.ts';
import { limits } from '../../shared/limits.ts';
import type { Params } from '../../shared/protocol/index.ts';
import { fitImage } from '../checkout/files/formats/image.ts';

export type SentImage = NonNullable<Params<'sessions/send'>['images']>[number];

export interface Picture extends SentImage {
  name: string;
}

/** Checks a picture and scales it down, so that a large screenshot fits in a message. */
export async function pictureOf(name: string, load: () => Promise<Buffer>): Promise<Picture> {
  try {
    const { mediaType, base64 } = await fitImage(await load());
    return { name, mediaType: mediaType as Picture['mediaType'], base64 };
  } catch (error) {
    throw new UsageError(`${name} cannot be attached: ${messageOf(error).replace(/\.$/, '')}.`);
  }
}

export function requireRoomFor(pictures: number): void {
  if (pictures > limits.imagesPerMessage)
    throw new UsageError(`A message holds at most ${limits.imagesPerMessage} images.`);
}

/** Pictures from this computer, also when the project is on another. */
export async function readPictures(paths: string[] = []): Promise<Picture[]> {
  requireRoomFor(paths.length);
  const read = async (path: string) => {
    const found = await stat(path).catch(() => undefined);
    if (!found?.isFile()) throw new Error(`there is no file ${path}`);
    if (found.size > limits.editableFileBytes) throw new Error(`it is over ${limits.editableFileBytes / 2 ** 20} MiB`);
    return readFile(path);
  };
  return Promise.all(paths.map((path) => pictureOf(basename(path), () => read(path))));
}
