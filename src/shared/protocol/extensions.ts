import { z } from 'zod';
import type { ExtensionsStatus, Importable, InstructionStatus } from '../extensions.ts';
import { mcpServerSchema } from '../settings/extensions.ts';
import { inWorkspace, method } from './method.ts';

const ofServer = { ...inWorkspace, server: z.string() };

const form = {
  name: z.string().trim().min(1).max(64),
  /** A command line or a URL. */
  address: z.string().trim().min(1).max(8000),
  /** It is saved with the keys of models, not in the settings. */
  key: z.string().trim().optional(),
  /** The variable or header that takes the key. For a URL it is `Authorization` by default. */
  keyField: z
    .string()
    .trim()
    .regex(/^[\w-]*$/, 'The name of a variable or a header has only letters, digits, - and _.')
    .optional(),
};

export const extensionRequests = {
  /** Also starts the servers that have not been needed yet. It does not wait for them. */
  'extensions/status': method(inWorkspace).returns<ExtensionsStatus>(),
  'extensions/reload': method(inWorkspace),
  'extensions/instructions': method(inWorkspace).returns<InstructionStatus[]>(),
  /** What other assistants have that Tenon lacks. With `firstRun`, only what the user has not answered for yet. */
  'extensions/importable': method({ ...inWorkspace, firstRun: z.boolean().optional() }).returns<Importable[]>(),
  /** Imports those items, which may be none, and counts as the answer to the first run's offer. */
  'extensions/import': method({ ...inWorkspace, ids: z.array(z.string()) }),
  /** Adds an editor's servers to a project until Tenon ends. They are stored nowhere. */
  'extensions/provide': method({ ...inWorkspace, servers: z.record(z.string(), mcpServerSchema) }),
  /** Adds a server to the user's settings. */
  'extensions/add': method(form),
  /** Changes one of the user's servers. Without `key`, its saved key stays. */
  'extensions/edit': method({ ...form, ...inWorkspace }),
  /** Takes a server out of the user's settings, with its key. With `workspace`, one that is for that project alone. */
  'extensions/remove': method({ name: z.string(), workspace: z.string().optional() }),
  /** Switches one of the user's servers on or off everywhere, or one of the project's in that project. */
  'extensions/enable': method({ ...ofServer, enabled: z.boolean() }),
  /** Answers once the server has connected or failed. */
  'extensions/restart': method(ofServer),
  /** Gives the page to open in a browser. The server connects when the user comes back from it. */
  'extensions/signIn': method(ofServer).returns<{ url: string }>(),
  'extensions/signOut': method(ofServer),
};

export interface ExtensionNotifications {
  /** What `extensions/status` would answer has changed. */
  'extensions/changed': { workspace: string };
}
