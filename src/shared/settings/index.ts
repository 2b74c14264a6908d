import './jitless.ts';
import { z } from 'zod';
import { approvalModes, shellModes, toolGroups, workModes } from '../modes.ts';
import { checkSettings } from './checks.ts';
import { extensionSettings } from './extensions.ts';
import { modelSettings } from './models.ts';
import { sandboxSettings } from './sandbox.ts';
import { word } from './word.ts';

/** Every key has a default or is optional, so each layer is valid on its own. */
export const settingsSchema = z.strictObject({
  $schema: z.string().optional(),
  approval: word(approvalModes).default('manual').describe('What runs without asking'),
  mode: word(workModes).default('build').describe('The work mode of a new session'),
  disable: z.array(word(toolGroups)).default([]).describe('Tool groups to switch off'),
  maxSteps: z
    .number()
    .int()
    .positive()
    .optional()
    .describe('Model requests in a turn before it pauses: by default 250, or 40 in a script'),
  maxCost: z.number().positive().optional().describe('US dollars that a session may spend'),
  clarify: z.boolean().default(true).describe('Let the model ask questions'),
  download: z.boolean().default(true).describe('Download language servers and models when they are needed'),
  diagnostics: z.boolean().default(true).describe('Have a language server check each edit'),
  debug: z.boolean().default(false).describe('Write a debug log'),
  theme: word(['system', 'light', 'dark']).default('system'),
  editor: z
    .string()
    .trim()
    .optional()
    .describe('The command that opens a file in your own editor, with {file} and {line}'),
  notifications: z.boolean().default(true).describe('Notify when a card waits or a run ends out of sight'),
  ...modelSettings,
  shell: word(shellModes)
    .optional()
    .describe('How commands run. Unset, they are sandboxed where the sandbox can start'),
  sandbox: sandboxSettings,
  rehearse: z
    .boolean()
    .default(false)
    .describe('Run commands on an overlay first, and judge what they change as an edit. A project cannot switch it on'),
  detectPython: z.boolean().default(true).describe("Find and use the project's Python environment"),
  worktree: z
    .strictObject({
      setup: z.string().trim().optional().describe('A command that runs once in each new worktree, before any other'),
    })
    .prefault({}),
  ...checkSettings,
  ...extensionSettings,
});

export type Settings = z.output<typeof settingsSchema> & {
  /** The `model` of the files and flags, which a session, a bot or the fallback may have replaced. */
  defaultModel?: string;
};

/** Lowest first. `launch` is flags and environment variables. */
export type Layer = 'default' | 'user' | 'project' | 'launch' | 'session';

export interface SettingsView {
  settings: Settings;
  /** The layer that set each value, by dotted path such as `gate.enabled`. Absent means the default. */
  origins: Record<string, Layer>;
  /** What is wrong in a settings file, with its name and line. */
  problems: string[];
  /** One of the problems is more than a warning, so the command line refuses to run. */
  invalid: boolean;
}
