import { z } from 'zod';
import { defineTool } from '../tool.ts';

export const task = defineTool({
  name: 'task',
  description: 'Have a sub-agent research a broad question. It sees only the prompt.',
  schema: z.object({ prompt: z.string().trim().min(1) }),
  everyday: true,
  parallel: true,
  prepare: ({ prompt }, context) => ({
    proposal: {
      kind: 'read',
      activity: 'other',
      summary: `Sub-agent: ${prompt.split('\n', 1)[0]?.slice(0, 120)}`,
      detail: prompt,
    },
    apply: async () => ({ text: await context.runAgent(prompt) }),
  }),
});

export const handOff = defineTool({
  name: 'hand_off',
  description:
    'Pass work to a bot of the team, such as explorer or reviewer, and get its reply. It sees only the prompt. An unknown name lists the team.',
  schema: z.object({ bot: z.string().trim().min(1), prompt: z.string().trim().min(1) }),
  prepare: ({ bot, prompt }, context) => ({
    proposal: { kind: 'read', activity: 'other', summary: `Handed off to @${bot.replace(/^@/, '')}`, detail: prompt },
    apply: async () => ({ text: await context.runAgent(prompt, bot) }),
  }),
});
