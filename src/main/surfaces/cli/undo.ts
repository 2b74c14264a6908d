import { type Direction, restoreWith, type Sweeping } from '../../../shared/undo.ts';
import type { Options } from '../options.ts';
import { connectToProject, outputOf, resumedSession, withClient } from './connect.ts';
import { exitCodes, print, say } from './print.ts';

const help = `Run it again with:
  --spare      to leave the listed files alone and restore the rest
  --uncertain  to also restore the files that you may have changed
  --overwrite  to also give up the later work in the files in conflict`;

export async function undoCommand(direction: Direction, options: Options & Sweeping): Promise<number> {
  const asJson = outputOf(options).endsWith('json');
  return withClient(options, async (client) => {
    const workspace = await connectToProject(client, options);
    const session = await resumedSession(client, workspace, options);
    const result = await restoreWith(options, (again) =>
      client.request(`changes/${direction}`, again ?? { workspace, session }),
    );
    print(asJson ? JSON.stringify(result) : result.text);
    if (!result.done) say(help);
    return result.done ? exitCodes.done : exitCodes.failed;
  });
}
