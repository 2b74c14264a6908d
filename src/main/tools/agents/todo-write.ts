import { z } from 'zod';
import { limits } from '../../../shared/limits.ts';
import { defineTool } from '../tool.ts';

const todo = z.object({
  content: z.string().trim().min(1).max(500),
  status: z.enum(['pending', 'in_progress', 'completed']).default('pending'),
});

export const todoWrite = defineTool({
  name: 'todo_write',
  description: 'Replace the checklist that the user sees. Only for long work.',
  schema: z.object({ todos: z.array(todo).max(limits.todos) }),
  everyday: true,
  prepare: ({ todos }) => ({
    proposal: { kind: 'read', activity: 'other', summary: 'Updated the to-dos' },
    async apply() {
      const done = todos.filter(({ status }) => status === 'completed').length;
      return { text: `${done} of ${todos.length} done.`, view: { kind: 'todos', todos } };
    },
  }),
});
