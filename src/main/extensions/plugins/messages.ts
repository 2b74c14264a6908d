import type { MessagePort, Worker } from 'node:worker_threads';
import { z } from 'zod';
import { connectionOver } from '../../../shared/protocol/connection.ts';
import { callable, toolDeclaration, toolName } from '../../tools/declaration.ts';

const command = z.object({
  name: z.string().regex(/^[a-z0-9][\w:-]*$/, 'A command is a lower-case word, without the slash'),
  description: z.string(),
  hint: z.string().optional(),
});

/** Strict, because a misspelled hook would otherwise be ignored silently. */
export const pluginSchema = z.strictObject({
  tools: z.array(toolDeclaration.extend({ run: callable })).default([]),
  aliases: z.record(toolName, z.string()).default({}),
  commands: z.array(command.extend({ run: callable })).default([]),
  beforeCall: callable.optional(),
  afterCall: callable.optional(),
});

export const hooks = ['beforeCall', 'afterCall'] as const;

/** A plugin without its functions, which stay in its thread. */
export const manifestSchema = pluginSchema.pick({ aliases: true }).extend({
  tools: z.array(toolDeclaration),
  commands: z.array(command),
  hooks: z.array(z.enum(hooks)),
});

export type Manifest = z.output<typeof manifestSchema>;

export interface PluginLaunch {
  url: string;
  root: string;
}

export function connectionThrough(port: MessagePort | Worker) {
  return connectionOver({
    send: (message) => port.postMessage(message),
    listen(receive) {
      port.on('message', receive);
      return () => port.off('message', receive);
    },
  });
}
