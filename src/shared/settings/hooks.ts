import { z } from 'zod';

export const hookEvents = [
  'SessionStart',
  'UserPromptSubmit',
  'PreToolUse',
  'PostToolUse',
  'PostToolUseFailure',
  'Stop',
  'SubagentStop',
] as const;
export type HookEvent = (typeof hookEvents)[number];

/** Claude Code's shape. It has more keys, events and types, which are reported when the hooks are read. */
const hook = z.object({
  type: z.string().default('command'),
  command: z.string().optional().describe('A shell command, or with args a program'),
  args: z.array(z.string()).optional(),
  timeout: z.number().positive().optional().describe('In seconds'),
  if: z.string().optional().describe('A rule that the call must match, such as Bash(git *)'),
  async: z.boolean().optional().describe('Do not wait for it'),
  statusMessage: z.string().optional().describe('Shown while it runs'),
});

export type HookSettings = z.output<typeof hook>;

export const hookGroupSchema = z.object({
  matcher: z.string().optional().describe('Tool names with | between them, or a regular expression'),
  hooks: z.array(hook),
});

export const hookSettings = {
  hooks: z
    .record(z.string(), z.array(hookGroupSchema))
    .default({})
    .describe(`Commands to run, by event: ${hookEvents.join(', ')}`),
  disableAllHooks: z.boolean().default(false).describe("Run no hooks. In a project's settings, none of that project's"),
};
