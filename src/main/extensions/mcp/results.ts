import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import { limits } from '../../../shared/limits.ts';
import type { Image } from '../../models/model.ts';
import type { Outcome } from '../../tools/tool.ts';

const shownTypes = /^image\/(png|jpe?g|gif|webp|bmp|tiff)$/;

/** What a model cannot take is named, so that it knows what it is missing. */
export function outcomeOf({ content, structuredContent, isError }: CallToolResult): Outcome {
  const images: Image[] = [];

  function attach(mediaType: string, base64: string): string {
    const bytes = Buffer.byteLength(base64, 'base64');
    const fits = bytes <= limits.editableFileBytes && images.length < limits.imagesPerMessage;
    if (!fits || !shownTypes.test(mediaType)) return `[${mediaType}, ${bytes} bytes, not shown]`;
    return `[Image ${images.push({ mediaType, base64 })}]`;
  }

  function textOf(block: ContentBlock): string {
    if (block.type === 'text') return block.text;
    if (block.type === 'resource_link') return `[${block.name}](${block.uri}) ${block.description ?? ''}`.trim();
    if (block.type !== 'resource') return attach(block.mimeType, block.data);
    const { resource } = block;
    return `${resource.uri}\n${'text' in resource ? resource.text : attach(resource.mimeType ?? 'data', resource.blob)}`;
  }

  const parts = content.map(textOf);
  const spelledOut = content.some((block) => block.type === 'text');
  if (structuredContent !== undefined && !spelledOut) parts.push(JSON.stringify(structuredContent));
  if (isError)
    return { text: `Error: ${parts.join('\n') || 'The tool failed and did not say why.'}`, images, failed: true };
  return { text: parts.join('\n') || 'Done, with no output.', images };
}
