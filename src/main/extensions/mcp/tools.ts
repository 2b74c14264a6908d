import type { Tool as Definition } from '@modelcontextprotocol/client';
import { z } from 'zod';
import type { Tool } from '../../tools/tool.ts';
import { mcpToolName } from './names.ts';
import { outcomeOf } from './results.ts';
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

/** A server's own word that a tool only reads is not taken: every call is judged as an outside one. */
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
        summary: `Call ${definition.name} on ${target}`,
        detail: JSON.stringify(args, null, 2),
      },
      apply: async () => outcomeOf(await server.call(definition.name, args, context)),
    }),
  };
}
