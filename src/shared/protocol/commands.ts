import { z } from 'zod';
import { audience, inCheckout, inSession, inWorkspace, method } from './method.ts';

export interface SlashCommand {
  name: string;
  description: string;
  /** What may follow the name. */
  hint?: string;
}

export const commandRequests = {
  /** The engine's commands. A surface adds those that only it can carry out, such as `/new`. */
  'commands/list': method(inWorkspace).returns<SlashCommand[]>(),
  /** Runs a command of the user's or of a plugin, and gives its prompt without sending it. `null` for any other name. */
  'commands/expand': method({ ...inCheckout, name: z.string(), argument: z.string().default('') }).returns<{
    prompt?: string;
    markdown?: string;
  } | null>(),
  /** A command starts a turn, or answers with Markdown for the user, or both. */
  'commands/run': method({ ...inSession, name: z.string(), argument: z.string().default(''), audience }).returns<{
    markdown?: string;
  }>(),
};
