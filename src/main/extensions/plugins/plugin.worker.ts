import { parentPort, workerData } from 'node:worker_threads';
import { type CancellationToken, ErrorCodes, ResponseError } from 'vscode-jsonrpc/node';
import { z } from 'zod';
import { messageOf } from '../../../shared/errors.ts';
import { connectionThrough, hooks, manifestSchema, type PluginLaunch, pluginSchema } from './messages.ts';

const { url, root: projectRoot } = workerData as PluginLaunch;
if (!parentPort) throw new Error('A plugin runs in a worker thread.');
const connection = connectionThrough(parentPort);

/** Each function of the plugin is a request, whose parameter is the list of its arguments. */
function serve(method: string, work: (...args: unknown[]) => unknown) {
  connection.onRequest(
    method,
    async ({ args, root = projectRoot }: { args: unknown[]; root?: string }, token: CancellationToken) => {
      const stop = new AbortController();
      token.onCancellationRequested(() => stop.abort());
      try {
        return JSON.parse(JSON.stringify(await work(...args, { root, signal: stop.signal })) ?? 'null');
      } catch (error) {
        return new ResponseError(ErrorCodes.InternalError, messageOf(error));
      }
    },
  );
}

serve('load', async () => {
  const parsed = pluginSchema.safeParse((await import(url)).default);
  if (!parsed.success) throw new Error(`Its default export is not a plugin. ${z.prettifyError(parsed.error)}`);
  const plugin = parsed.data;
  for (const tool of plugin.tools) serve(`tool ${tool.name}`, tool.run);
  for (const command of plugin.commands) serve(`command ${command.name}`, command.run);
  const used = hooks.filter((hook) => plugin[hook]);
  for (const hook of used) serve(hook, (...args) => plugin[hook]?.(...args));
  const { tools, commands, aliases } = plugin;
  return manifestSchema.parse({ tools, commands, aliases, hooks: used });
});

connection.listen();
