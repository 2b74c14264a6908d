import { z } from 'zod';
import { hookSettings } from './hooks.ts';
import { word } from './word.ts';

const texts = z.record(z.string(), z.string());

const oauth = z.object({
  grant: word(['authorization_code', 'client_credentials']).optional(),
  clientId: z.string().optional().describe('For a server that does not let clients register themselves'),
  clientSecret: z.string().optional(),
  privateKey: z.string().optional().describe('A PKCS #8 key that signs for the client, instead of a secret'),
  algorithm: z.string().optional().describe("The key's signing algorithm, RS256 by default"),
  issuer: z.string().optional().describe('The only authorization server that may be sent these credentials'),
  clientMetadataUrl: z.string().optional().describe('The address of a client ID metadata document'),
  scope: z.string().optional(),
  callbackPort: z.number().int().min(1).max(65_535).optional().describe('Where the browser returns after sign-in'),
});

/** Other assistants read the same entries and add keys of their own, so unknown keys are ignored. */
export const mcpServerSchema = z.object({
  type: word(['stdio', 'http', 'streamable-http', 'sse']).optional(),
  command: z.string().optional().describe('The program of a stdio server'),
  args: z.array(z.string()).optional(),
  env: texts.optional(),
  cwd: z.string().optional().describe('Relative to the project'),
  url: z.string().optional().describe('The address of an HTTP server'),
  headers: texts.optional(),
  oauth: oauth.optional(),
  timeoutSeconds: z.number().positive().max(86_400).optional().describe('How long the server may stay silent'),
  disabled: z.boolean().optional(),
});

export type McpServerSettings = z.output<typeof mcpServerSchema>;

export const extensionSettings = {
  mcpServers: z.record(z.string(), mcpServerSchema).default({}).describe('MCP servers, by name'),
  mcpDisabled: z.array(z.string()).default([]).describe('MCP servers to leave off, wherever they are configured'),
  ...hookSettings,
  webSearch: z
    .strictObject({
      provider: word(['model', 'brave', 'searxng', 'bing'])
        .optional()
        .describe("Unset, it is the search of the model's own provider, or a feed like Bing's at url"),
      url: z
        .url({ protocol: /^https?$/ })
        .optional()
        .describe("The provider's address. SearXNG needs one"),
    })
    .prefault({}),
};
