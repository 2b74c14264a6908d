import './jitless.ts';
import { z } from 'zod';
import { word } from './word.ts';

export const wireFormats = ['chat', 'responses', 'anthropic', 'gemini', 'vertex', 'bedrock'] as const;
export type WireFormat = (typeof wireFormats)[number];

const reasoningEfforts = ['none', 'low', 'medium', 'high'] as const;
export type ReasoningEffort = (typeof reasoningEfforts)[number];

export const providerName = z
  .string()
  .regex(/^(?!local$)[a-z0-9][a-z0-9._-]*$/, 'Use lower-case letters, digits and dashes, and not "local"');

const tokens = z.number().int().positive();
const dollars = z.number().nonnegative();

const price = z.strictObject({
  input: dollars,
  output: dollars,
  cached: dollars.optional(),
  cacheWrite: dollars.optional(),
});
export type Price = z.output<typeof price>;

const provider = z.strictObject({
  baseUrl: z.string().trim().optional().describe('The address of the server; a preset has its own'),
  api: word(wireFormats).optional().describe('The API format that the server speaks'),
  keyVariable: z.string().optional().describe('The environment variable that holds the key'),
  headers: z.record(z.string(), z.string()).optional().describe('More headers for every request'),
});

export const modelSettings = {
  model: z.string().trim().optional().describe('The model to use: ID, PROVIDER:ID, local or local:NAME-OR-PATH'),
  baseUrl: z.string().trim().optional().describe('The address of the server for a model that names no provider'),
  api: word(wireFormats).optional().describe('The API format that this server speaks'),
  providers: z.record(providerName, provider).default({}).describe('More servers, by the name that models use'),
  fallbackModel: z.string().trim().optional().describe('Takes over when the model is unreachable or out of quota'),
  reasoningEffort: word(reasoningEfforts).optional().describe("How long to think; unset leaves the server's default"),
  contextWindow: tokens.optional().describe('Tokens that fit, in place of what the server says'),
  maxOutputTokens: tokens.optional().describe('The most tokens in one reply'),
  modelRetries: z.number().int().min(0).max(20).default(5).describe('Retries of a request that failed in passing'),
  modelTimeout: z.number().positive().max(86_400).optional().describe('Seconds of silence before a request is retried'),
  localThreads: tokens.optional().describe('Processor threads for the built-in model; unset uses all cores'),
  prices: z.record(z.string(), price).default({}).describe('US dollars for a million tokens, by model'),
};
