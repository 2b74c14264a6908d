import { z } from 'zod';
import { workModes } from '../modes.ts';
import { method } from './method.ts';

export const botPolicies = ['allow', 'ask', 'deny'] as const;

export const botName = z
  .string()
  .trim()
  .toLowerCase()
  .regex(/^[a-z][a-z0-9_-]{0,39}$/, 'A name starts with a letter and has only letters, digits, - and _.');

const draft = z.object({
  name: botName,
  description: z.string(),
  instructions: z.string(),
  model: z.string().optional(),
  /** By tool or group, then by work mode. What is not listed is denied. */
  tools: z.record(z.string(), z.partialRecord(z.enum(workModes), z.enum(botPolicies))),
});

export type BotDraft = z.output<typeof draft>;
/** `file` is present for one of Claude Code's agents, which Tenon never writes. */
export type Bot = BotDraft & { source: 'bundled' | 'user' | 'project'; file?: string };

/** A bot's file that has a mistake. */
export interface BrokenBot {
  /** The file's name without `.md`. */
  name: string;
  source: Bot['source'];
  problem: string;
  text: string;
}

export const botRequests = {
  'bots/list': method({ workspace: z.string().optional() }).returns<{
    bots: Bot[];
    broken: BrokenBot[];
    problems: string[];
  }>(),
  /**
   * Writes the user's own file for the bot, which replaces a bundled one of that name. A bot that `isNew` replaces
   * none. The tools of `workspace`'s plugins count as known.
   */
  'bots/save': method({ bot: draft, isNew: z.boolean().optional(), workspace: z.string().optional() }),
  /** Replaces the text of one of the user's files, if it then has no mistake. */
  'bots/repair': method({ name: z.string(), text: z.string() }),
  'bots/delete': method({ name: z.string() }),
};
