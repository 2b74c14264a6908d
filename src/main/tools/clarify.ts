import { z } from 'zod';
import { defineTool, type Tool } from './tool.ts';

const unanswered = {
  skipped: 'The user skipped the question. Use your best judgment.',
  nobody: 'There is no interactive channel, so nobody can answer. Use your best judgment.',
  deferred: 'The user will answer in their next message. End your turn now by restating the question.',
};

const clarify = defineTool({
  name: 'clarify',
  description: 'Ask the user one question, when the answer changes what you do and the project cannot tell you.',
  schema: z.object({
    question: z.string().trim().min(1),
    choices: z.array(z.string().trim().min(1)).max(20).optional(),
  }),
  everyday: true,
  prepare: ({ question, choices = [] }, context) => ({
    proposal: { kind: 'read', activity: 'other', summary: `Asked: ${question}` },
    async apply() {
      const reply = await context.ask(question, choices);
      const view = { kind: 'question', question, choices } as const;
      return typeof reply === 'string'
        ? { text: unanswered[reply], view }
        : { text: `The user answered: ${reply.answer}`, view: { ...view, ...reply } };
    },
  }),
});

export const tools: Tool[] = [clarify];
