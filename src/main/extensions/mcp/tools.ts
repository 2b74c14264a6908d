import type { CallToolResult, ContentBlock, Tool as Definition } from '@modelcontextprotocol/client';
import { z } from 'zod';
import { parseJson } from '../../../shared/json.ts';
import { limits } from '../../../shared/limits.ts';
import { isRecord } from '../../config/jsonc.ts';
import type { Image } from '../../models/model.ts';
import { shortHash } from '../../store/hash.ts';
import type { Outcome, Tool } from '../../tools/tool.ts';
import { identityOf } from './entries.ts';
import type { McpServer } from './server.ts';

/** The server checks the arguments against its own schema, in whatever dialect that is written. */
const anyArguments = z.record(z.string(), z.unknown());

const descriptionCharacters = 2048;

export function toolsOf(servers: McpServer[]): Tool[] {
  const taken = new Set<string>();
  return servers.flatMap((server) =>
    server.definitions.map((definition) => {
      const name = mcpToolName(server.entry.name, definition.name, taken);
      taken.add(name);
      return toolOf(name, server, definition);
    }),
  );
}

/** A server's claim that a tool only reads is not trusted: every call is judged as an outside one. */
function toolOf(name: string, server: McpServer, definition: Definition): Tool<Record<string, unknown>> {
  const { $schema: _dialect, ...parameters } = definition.inputSchema;
  const target = server.entry.name;
  return {
    name,
    description: (definition.description ?? definition.name).slice(0, descriptionCharacters),
    schema: anyArguments,
    parameters,
    prepare: (args, context) => ({
      proposal: {
        kind: 'outside',
        service: 'mcp',
        target,
        identity: identityOf(server.entry),
        summary: `Call ${definition.name} on ${target}`,
        detail: JSON.stringify(args, null, 2),
      },
      apply: async () => outcomeOf(await server.call(definition.name, args, context)),
    }),
  };
}

const longestName = 64;

const legal = (name: string) => name.replace(/[^\w-]/g, '_');

export const prefixOf = (server: string) => `mcp__${legal(server).slice(0, 32)}__`;

/**
 * `mcp__SERVER__TOOL`, in the characters and the length that model servers accept. The prefix keeps it apart
 * from every built-in tool. A name that is too long or is taken ends in a hash of what it stands for.
 */
function mcpToolName(server: string, tool: string, taken: ReadonlySet<string>): string {
  const name = prefixOf(server) + legal(tool);
  if (name.length <= longestName && !taken.has(name)) return name;
  const hash = shortHash(`${server}\0${tool}`, 8);
  return `${name.slice(0, longestName - hash.length - 1)}_${hash}`;
}

const shownTypes = /^image\/(png|jpe?g|gif|webp|bmp|tiff)$/;

/** What a model cannot take is named, so that it knows what it is missing. */
function outcomeOf({ content, structuredContent, isError }: CallToolResult): Outcome {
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
  // The protocol asks servers to repeat structured content as JSON text, but some give only a summary there.
  const spelledOut = content.some((block) => block.type === 'text' && isRecord(parseJson(block.text)));
  if (structuredContent !== undefined && !spelledOut) parts.push(JSON.stringify(structuredContent));
  if (isError)
    return { text: `Error: ${parts.join('\n') || 'The tool failed and did not say why.'}`, images, failed: true };
  return { text: parts.join('\n') || 'Done, with no output.', images };
}
