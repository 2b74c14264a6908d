import { fileURLToPath } from 'node:url';
import type { ContentBlock } from '@agentclientprotocol/sdk';
import { UsageError } from '../../../shared/errors.ts';
import type { Params } from '../../../shared/protocol/index.ts';
import type { Editor } from './editor.ts';

export type EditorMessage = Required<Pick<Params<'sessions/send'>, 'text' | 'attachments' | 'images'>>;

const imageTypes = ['image/png', 'image/jpeg', 'image/gif', 'image/webp'] as const;

function imageOf(mimeType: string, base64: string): EditorMessage['images'][number] {
  const mediaType = imageTypes.find((type) => type === mimeType.toLowerCase());
  if (!mediaType) throw new UsageError(`Tenon takes text and images (PNG, JPEG, GIF, WebP), but not ${mimeType}.`);
  return { mediaType, base64 };
}

/** The file that a URI names, and the lines that an editor adds for a selection, as in `#L10:20`. */
function fileOf(uri: string, editor: Editor): { path: string; lines: string } | undefined {
  const url = URL.parse(uri);
  if (url?.protocol !== 'file:' || url.host) return undefined;
  const lines = /^#L(\d+(?:[:-]L?\d+)?)$/.exec(url.hash)?.[1]?.replace(/[:-]L?/, '-');
  return { path: editor.relative(fileURLToPath(url)) || '.', lines: lines ? `:${lines}` : '' };
}

/** A prompt as a message. A link to a file becomes an `@` mention, so the rules judge it as a read. */
export function messageOf(prompt: ContentBlock[], editor: Editor): EditorMessage {
  const message: EditorMessage = { text: '', attachments: [], images: [] };
  const add = (words: string) => {
    message.text += /\S$/.test(message.text) && /^\S/.test(words) ? ` ${words}` : words;
  };
  for (const block of prompt) {
    if (block.type === 'text') add(block.text);
    else if (block.type === 'resource_link') {
      const file = fileOf(block.uri, editor);
      add(file ? `@"${file.path}"${file.lines}` : `[${block.name}](${block.uri})`);
    } else if (block.type !== 'resource') message.images.push(imageOf(block.mimeType, block.data));
    else if ('text' in block.resource) {
      const file = fileOf(block.resource.uri, editor);
      const label = file ? file.path + file.lines : block.resource.uri;
      add(`\`${label}\``);
      message.attachments.push({ label, text: block.resource.text });
    } else message.images.push(imageOf(block.resource.mimeType ?? 'binary data', block.resource.blob));
  }
  return message;
}
