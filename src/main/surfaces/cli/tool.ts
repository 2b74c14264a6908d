import type { Client } from '../../../shared/protocol/client.ts';
import type { Options } from '../options.ts';
import { connectToProject, onInterrupt, outputOf, resumedSession, withClient } from './connect.ts';
import { exitCodes, print, say } from './print.ts';
import { reportProgress } from './report.ts';
import { unattended } from './run.ts';
import { readStdin } from './stdin.ts';

const title = 'Tool calls';

async function newToolSession(client: Client, workspace: string): Promise<string> {
  const { id } = await client.request('sessions/create', { workspace });
  await client.request('sessions/rename', { session: id, title });
  return id;
}

/** A project's calls share a session, so that a file read by one can be edited by the next. */
export async function toolCommand(name: string, json: string, options: Options): Promise<number> {
  const asJson = outputOf(options).endsWith('json');
  const args = json === '-' ? await readStdin() : json;
  return withClient(options, async (client) => {
    const workspace = await connectToProject(client, options);
    reportProgress(client);
    client.on('sessions/events', ({ events }) => {
      for (const event of events) if (event.type === 'notice') say(event.text);
    });
    const callIn = (session: string) => {
      onInterrupt(() => void client.request('sessions/stop', { session }).catch(() => {}));
      return client.request('sessions/callTool', { session, name, arguments: args, audience: unattended });
    };
    const callInShared = async () => {
      const shared = (await client.request('sessions/list', { workspace })).find(
        (each) => each.title === title && each.status === 'idle',
      );
      // Another `tenon tool` may take the shared session first.
      const result =
        shared &&
        (await callIn(shared.id).catch((error) =>
          /running in another/.test(error.message) ? undefined : Promise.reject(error),
        ));
      return result ?? callIn(await newToolSession(client, workspace));
    };

    const resumed = await resumedSession(client, workspace, options);
    const result = await (resumed ? callIn(resumed) : callInShared());
    print(asJson ? JSON.stringify(result) : result.text);
    if (result.status === 'interrupted') return exitCodes.interrupted;
    return result.status === 'done' ? exitCodes.done : exitCodes.failed;
  });
}
