import type { Restoration } from '../../../shared/changes.ts';
import { choicesFor, type Direction, restoreWith, type Sweeping, sameTurn } from '../../../shared/undo.ts';
import type { Options } from '../options.ts';
import { connectToProject, outputOf, resumedSession, toTheEnd, withClient } from './connect.ts';
import { exitCodes, print, say } from './print.ts';

/** Prints an outcome, and the flags that would answer it. Returns the exit code. */
export function reportRestoration(result: Restoration, options: Options, canSkip = true): number {
  print(outputOf(options).endsWith('json') ? JSON.stringify(result) : result.text);
  const choices = choicesFor(result).filter(([word]) => canSkip || word !== 'skip');
  const help = choices.map(([word, effect]) => `  --${word.padEnd(10)} ${effect}`);
  if (help.length > 0) say(['Run it again with:', ...help].join('\n'));
  return result.done ? exitCodes.done : exitCodes.failed;
}

export async function undoCommand(direction: Direction, options: Options & Sweeping): Promise<number> {
  const output = outputOf(options);
  return withClient(options, async (client) => {
    const workspace = await connectToProject(client, options, 'history');
    const session = await resumedSession(client, workspace, options);
    const result = await toTheEnd(() =>
      restoreWith(options, (choice, first) =>
        client.request(`changes/${direction}`, { workspace, session, ...sameTurn(direction, first), ...choice }),
      ),
    );
    return reportRestoration(result, { ...options, output });
  });
}
